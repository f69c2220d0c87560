"""Selects the own prose of plain text and of the formats whose blocks are marked at the start of a line.

A line is selected if it is prose from its indentation or bullet to its end. That leaves out headings, table rows,
fields and quoted lines without naming their syntax.
"""

import re
from collections.abc import Iterator

from ngram_ls.arrays import Bools
from ngram_ls.text.formats.containers import find_containers
from ngram_ls.text.mask_codes import BREAK, HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.own_prose.nested_markup import ADMONITIONS, blank_comments, mark_unknown_containers
from ngram_ls.text.own_prose.spans import Span, mark_matches, mark_spans

_BULLET = r"[-*+•]|\(?(?:\d{1,3}|[a-z#])[.)]"
_PROSE_START = re.compile(rf"[^\W_]|[(\"'“‘{HIDDEN_MARKUP}{PLACEHOLDER}]")
_UNDERLINED_HEADING = r"^.++\n[ \t]*+([^\w\s])\1++ *+$"
_QUOTED_LINES = r"^[ \t]*+>.*+(?:\n[ \t]*+\S.*+)*+"
"""A line that starts with ">", and the rest of its paragraph."""


class _LineSyntax:
    def __init__(self, bullet: str, *exclusions: str, is_indent_quotation: bool = False) -> None:
        """`bullet` and `exclusions` are patterns. With `is_indent_quotation`, an indented block is not selected."""
        line = rf"^(?P<indent>[ \t]*+)(?P<bullet>(?:{bullet})(?:[ \t]++(?:\[[ xX]\] )?|$))?(?P<text>.*+)"
        self._line_pattern = re.compile(line, re.MULTILINE)
        self._exclusions = (*exclusions, _UNDERLINED_HEADING, _QUOTED_LINES)
        self._is_indent_quotation = is_indent_quotation

    def select_prose(self, text: str, mask: str) -> Bools:
        is_selected = mark_spans(len(text), self._find_prose_lines(text, mask))
        for pattern in self._exclusions:
            is_selected &= ~mark_matches(re.compile(pattern, re.MULTILINE), text)
        return is_selected

    def _find_prose_lines(self, text: str, mask: str) -> Iterator[Span]:
        """Yield the span of each line that is only prose after its indentation and bullet."""
        lines = list(self._line_pattern.finditer(text))
        content_columns = [0]  # Of the document and of each open item.
        for line, next_line in zip(lines, [*lines[1:], None], strict=True):
            if not line[0].strip():
                continue
            column = len(line["indent"].expandtabs())
            while column < content_columns[-1]:
                content_columns.pop()
            has_first_line_indent = next_line and next_line[0][:1].isalpha()
            if self._is_indent_quotation and column != content_columns[-1] and not has_first_line_indent:
                continue
            if bullet := line["bullet"]:
                content_columns.append(
                    column + len(_DIRECTIVE_PREFIX if bullet.startswith(_DIRECTIVE_PREFIX) else bullet)
                )
            start, end = line.span("text")
            if _PROSE_START.match(mask, start, end) and BREAK not in mask[start:end].rstrip():
                yield start, end


_DIRECTIVE_PREFIX = ".. "
_FENCED_CODE = r"^(```|~~~)(?s:.*?)(?:^\1|\Z)"
_DATA_LINE = r"^(?=.*?(?:\S\t|[|={}<>\\]|[,;][^\W\d]|[^\W\d][,;]\d|\w\(|\d:\d\d:\d\d)).*+"
"""A line of a table, a configuration, code, a log or a transcript."""
_ASCIIDOC_BLOCK = r'^(_{4,}+|\|={3,}+|""|--) *+$(?s:.*?)(?:^\1 *+$|\Z)'
_ASCIIDOC_QUOTED_PARAGRAPH = r"^\[(?:quote|verse)\b.*+(?:\n[ \t]*+\S.*+)++"
_ORG_BLOCK = r"^[ \t]*+#\+(?i:begin_(\w++)(?s:.*?)(?:#\+end_\1|\Z))"
_TYPST_BRACKET = re.compile(r"\\.|(?P<open>\[)|(?P<close>\])")

PLAIN = _LineSyntax(_BULLET, _FENCED_CODE, _DATA_LINE, is_indent_quotation=True)
RST = _LineSyntax(rf"{_BULLET}|\.\. (?:{ADMONITIONS})::", is_indent_quotation=True)
ASCIIDOC = _LineSyntax(
    r"[*.]{1,5}+|-|\d{1,3}\.|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):", _ASCIIDOC_BLOCK, _ASCIIDOC_QUOTED_PARAGRAPH
)
ORG = _LineSyntax(r"[-+]|(?<=[ \t])\*|\d{1,3}[.)]", _ORG_BLOCK)
_TYPST = _LineSyntax(r"[-+]|\d{1,3}\.")


def select_typst_prose(text: str, mask: str) -> Bools:
    content_blocks = find_containers(_TYPST_BRACKET.finditer(blank_comments(text, mask)))
    return _TYPST.select_prose(text, mask) & ~mark_unknown_containers(text, content_blocks, lambda _: False)
