"""Selects the fixes that can be applied without review, and applies fixes to a source text."""

import re
from collections.abc import Iterable, Sequence

from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.text.document import Document
from ngram_ls.text.line_index import LINE_END
from ngram_ls.text.mask_codes import BREAK, COMMENT, HIDDEN_MARKUP, PLACEHOLDER

_NOT_MARKUP = re.compile(f"[^{BREAK}{COMMENT}{HIDDEN_MARKUP}{PLACEHOLDER}]+")
_MAX_LABEL_LENGTH = 200
_MAX_QUOTATION_LENGTH = 2000
_OPEN_STRAIGHT_QUOTE = re.compile(r'(?<![^\s(\[—])"(?!\s)[^"]*\Z')
_RST_REFERENCE_END = re.compile(r"(?:[^`<\r\n]{0,200}`)?_(?!\w)")
_COLUMN_SENSITIVE_FORMATS = ("rst", "asciidoc")
# The rest of a line that is a table row, or a heading with its underline.
_TABLE_ROW_OR_HEADING = re.compile(
    r"[^\r\n]*?(?:(?:  | \|)[ ]*\S| \|)|[^\r\n]*(?:\r\n?|\n)([^\w\s])\1{2,}[ \t]*(?:[\r\n]|\Z)"
)


def apply_fixes(source: str, fixes: Iterable[Fix]) -> str:
    """Return `source` with `fixes`, which must not overlap."""
    parts = []
    offset = 0
    for fix in sorted(fixes, key=lambda fix: fix.start):
        parts += [source[offset : fix.start], fix.text]
        offset = fix.end
    return "".join([*parts, source[offset:]])


def select_certain_fixes(document: Document, findings: Iterable[Finding]) -> list[Fix]:
    """Return the first fix of each certain one of `findings`, unless it would alter the markup of `document`."""
    findings = [
        finding
        for finding in findings
        if finding.is_certain and not (finding.code == "spelling" and _is_quoted(document, finding.start))
    ]
    fixes = [finding.fixes[0] for finding in findings if finding.fixes]
    fixes = [fix for fix in fixes if _keeps_layout(document, fix) and not _is_link_label(document, fix)]
    return _select_markup_preserving(document, _NOT_MARKUP.sub("", document.mask), fixes) if fixes else []


def _is_quoted(document: Document, offset: int) -> bool:
    """Return whether `offset` is in a quotation, where a misspelling may be dialect or the source's own."""
    before = document.mask[max(0, offset - _MAX_QUOTATION_LENGTH) : offset].rpartition(BREAK)[2]
    return before.rfind("“") > before.rfind("”") or bool(_OPEN_STRAIGHT_QUOTE.search(before))


def _keeps_layout(document: Document, fix: Fix) -> bool:
    if LINE_END.search(document.source, fix.start, fix.end):
        return False
    is_column_sensitive = document.format.name in _COLUMN_SENSITIVE_FORMATS and len(fix.text) != fix.end - fix.start
    return not (is_column_sensitive and _TABLE_ROW_OR_HEADING.match(document.source, fix.end))


def _is_link_label(document: Document, fix: Fix) -> bool:
    """Return whether `fix` is in the label of a reference or wiki link, which must match its target."""
    source = document.source
    if document.format.name == "rst" and _RST_REFERENCE_END.match(source, fix.end):
        return True
    start = source.rfind("[", max(0, fix.start - _MAX_LABEL_LENGTH), fix.start)
    end = source.find("]", start, fix.end + _MAX_LABEL_LENGTH)
    if start < 0 or end < fix.end:
        return False
    return source[start - 1 : start] == "[" or f"{source[start : end + 1]}:".lower() in source.lower()


def _select_markup_preserving(document: Document, markup: str, fixes: Sequence[Fix]) -> list[Fix]:
    """Return those of `fixes` that leave the mask codes `markup` unchanged, found by bisection."""
    if _NOT_MARKUP.sub("", document.format.mask_source(apply_fixes(document.source, fixes))) == markup:
        return list(fixes)
    halves = (fixes[: len(fixes) // 2], fixes[len(fixes) // 2 :]) if len(fixes) > 1 else ()
    return [fix for half in halves for fix in _select_markup_preserving(document, markup, half)]
