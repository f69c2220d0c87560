"""Straight quotation marks and apostrophes in a document of curly ones, and the reverse."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ngram_ls.proofreading.findings import Fix
from ngram_ls.text.declarations import LATEX_FORMATS
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType

_STRAIGHT_QUOTATION = re.compile(r'"(?<![^\s(—]")\w[^"“”\n]{0,2000}"')
_CURLY_QUOTATION = re.compile(r'“[^"“”\n]{1,2000}”')
_STRAIGHT_APOSTROPHE = re.compile(r"'(?<=[A-Za-z]')(?=[a-z])")
_CURLY_APOSTROPHE = re.compile(r"’(?<=[A-Za-z]’)(?=[a-z])")


class RareShape(NamedTuple):
    message: str
    token_index: int
    relative_fix: Fix
    """With offsets from the start of that token."""


class _Shape(NamedTuple):
    name: str
    marks: str
    """The opening and the closing mark, or the apostrophe."""
    pattern: re.Pattern[str]


_SHAPES_BY_KIND = {
    "quotation marks": (_Shape("straight", '""', _STRAIGHT_QUOTATION), _Shape("curly", "“”", _CURLY_QUOTATION)),
    "apostrophes": (_Shape("straight", "'", _STRAIGHT_APOSTROPHE), _Shape("curly", "’", _CURLY_APOSTROPHE)),
}


def find_rare_quote_shapes(document: Document, is_preferred: Callable[[int, int], bool]) -> Iterator[RareShape]:
    """Yield the first use of each shape, if `is_preferred` holds for the other shape's count and its own."""
    if document.format.is_source_code or document.format.name in LATEX_FORMATS:
        return
    for kind, shapes in _SHAPES_BY_KIND.items():
        if all(shape.marks[-1] in document.mask for shape in shapes):
            counts = {shape: sum(map(document.mask.count, set(shape.marks))) for shape in shapes}
            rare, usual = sorted(shapes, key=counts.__getitem__)
            if is_preferred(counts[usual] // len(usual.marks), counts[rare] // len(rare.marks)):
                message = f"The document’s {kind} are {usual.name} {counts[usual]:,} times, and {rare.name} here."
                if rare_shape := _find_first_use(document, rare, usual, message):
                    yield rare_shape


def _find_first_use(document: Document, rare: _Shape, usual: _Shape, message: str) -> RareShape | None:
    tokens = document.tokens
    for match in rare.pattern.finditer(document.mask):
        start, end = match.span()
        text = document.source[start:end]
        token_index = tokens.find_first_token(start + 1) - 1
        is_literal = (text[0], text[-1]) == (rare.marks[0], rare.marks[-1])
        # In an attribute or a front matter string, a straight mark may be a delimiter.
        is_allowed = document.escape_text(usual.marks[0], start) == usual.marks[0]
        if is_literal and is_allowed and tokens.types[token_index] != TokenType.CODE:
            replacement = text[1:-1].join(usual.marks)
            token_start = tokens.starts.item(token_index)
            fix = Fix(start - token_start, end - token_start, replacement, f"Change to {'…'.join(usual.marks)}")
            return RareShape(message, token_index, fix)
    return None
