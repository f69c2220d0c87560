"""Jupyter notebooks (nbformat 4): the Markdown cells, masked in place in the JSON so that offsets are the file's."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ngram_ls.text.formats import markdown
from ngram_ls.text.formats.masking import RAW_BREAK, mask_embedded
from ngram_ls.text.text_buffer import TextBuffer

# No JSON parser gives offsets, or accepts the window of lines around an edit.
_TOKEN = re.compile(r'"(?P<string>(?:[^"\\\n]++|\\.)*+)"?(?P<colon>\s*+:)?|[{}]')
_ESCAPE = re.compile(r'(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])')


@dataclass
class _JsonObject:
    current_key: str = ""
    cell_type: str = ""
    source_spans: list[tuple[int, int]] = field(default_factory=list)


def _find_objects(text: str) -> Iterator[_JsonObject]:
    """Yield each JSON object in `text`, including those whose braces lie outside it."""
    stack = [_JsonObject()]
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            stack[-1].current_key = token["string"]
        elif token["string"] is not None:
            if stack[-1].current_key == "source":
                stack[-1].source_spans.append(token.span("string"))
            elif stack[-1].current_key == "cell_type":
                stack[-1].cell_type = token["string"]
        elif token[0] == "{":
            stack.append(_JsonObject())
        else:
            yield stack.pop()
            stack = stack or [_JsonObject()]
    yield from stack


def _decode_strings(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, str]]:
    """Return the `mask_embedded` parts of the JSON strings at `spans` of `text`, and of the separators between them."""
    parts: list[tuple[str, str]] = []
    position = spans[0][0]
    for start, end in spans:
        # The separator joins the escaped line end before it, so that a fix replaces both or neither.
        source, decoded = parts.pop() if parts and parts[-1][1] == "\n" else ("", "")
        parts.append((source + text[position:start], decoded))
        for index, part in enumerate(_ESCAPE.split(text[start:end])):
            if part:
                parts.append((part, json.loads(f'"{part}"') if index % 2 else part))
        position = end
    return parts


def find_markdown_cells(text: str) -> Iterator[tuple[int, int, list[tuple[str, str]]]]:
    """Yield the start, end and `mask_embedded` parts of the source of each Markdown cell."""
    position = 0
    for cell in _find_objects(text):
        if cell.cell_type == "markdown" and (spans := cell.source_spans) and spans[0][0] >= position:
            position = spans[-1][1]
            yield spans[0][0], position, _decode_strings(text, spans)


def mask_markup(text: str) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, parts in find_markdown_cells(text):
        pieces += RAW_BREAK * (start - position), mask_embedded(parts, markdown.mask_markup)
        position = end
    return "".join(pieces).ljust(len(text), RAW_BREAK)


def find_cell_lines(text: str, offsets: Iterable[int]) -> list[tuple[int, int]]:
    """Return the index of the cell at each of `offsets`, which are in prose, and that of the line in the cell."""
    cells = [cell for cell in _find_objects(text) if cell.cell_type]
    starts = [(cell.source_spans[0][0], index) for index, cell in enumerate(cells) if cell.source_spans]
    positions = []
    for offset in offsets:
        start, index = starts[bisect_right(starts, (offset, len(cells))) - 1]
        positions.append((index, _ESCAPE.findall(text, start, offset).count("\\n")))
    return positions


def escape_text(text: str, source: TextBuffer, offset: int) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
