"""Turns detections into findings, with their messages and fixes."""

from collections.abc import Hashable

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.proofreading.checker import Detection
from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.proofreading.fixes import build_fix, get_visible_text
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType


class FindingBuilder:
    """Keeps one passage's last findings, so that one which has only moved is not built again."""

    def __init__(self) -> None:
        self._findings: dict[Hashable, Finding] = {}

    def build_findings(
        self, document: Document, statistics: DocumentStatistics, detections: list[Detection]
    ) -> list[Finding]:
        """Return a finding for each of `detections`. `document` has the tokens of their passage only."""
        cached = self._findings
        self._findings = {}
        tokens = document.tokens
        for detection in detections:
            error_type, _, edits, index, count = detection
            span = slice(max(0, tokens.ends.item(index - 1) - 1), tokens.ends.item(index + count) + 1)
            forms = tuple(statistics.get_preferred_form(word) for edit in edits for word in edit.words)
            key = error_type, index, edits, forms, document.source[span], document.mask[span]
            self._findings[key] = (
                _move_finding(cached[key], tokens.starts.item(index))
                if key in cached
                else _build_finding(document, statistics, detection)
            )
        return list(self._findings.values())


def _move_finding(finding: Finding, start: int) -> Finding:
    if not (shift := start - finding.start):
        return finding
    fixes = tuple(Fix(fix.start + shift, fix.end + shift, fix.text, fix.title) for fix in finding.fixes)
    return Finding(
        finding.code,
        start,
        finding.end + shift,
        finding.text,
        finding.message,
        fixes,
        finding.context,
        finding.is_certain,
    )


def _build_finding(document: Document, statistics: DocumentStatistics, detection: Detection) -> Finding:
    tokens = document.tokens
    error_type = detection.error_type
    start = detection.token_index
    end = detection.token_index + detection.token_count
    text = " ".join(map(tokens.get_form, range(start, end)))
    if not all(tokens.get_word(index)[0].isalpha() for index in range(start, end)):
        text = get_visible_text(document, tokens.starts.item(start), tokens.ends.item(end - 1)) or text
    fixes = [build_fix(document, statistics, edit, error_type.keeps_possessive) for edit in detection.edits]
    fix_text = fixes[0][0] if fixes else ""
    first_text, next_text = (_get_token_text(document, index) for index in (start, end))
    return Finding(
        error_type.code,
        int(tokens.starts[start]),
        int(tokens.ends[end - 1]),
        text,
        error_type.message.format(text=text, fix=fix_text, first=first_text, next=next_text),
        tuple(dict.fromkeys(fix for text, fix in fixes if document.escape_text(text, fix.start) is not None)),
        " ".join(tokens.get_word(index) for index in range(start - 1, end + 1) if tokens.forms[index]),
        error_type.is_certain,
    )


def _get_token_text(document: Document, index: int) -> str:
    """Return the token at `index` as it is written: a number or code is not shown by the name of its class."""
    tokens = document.tokens
    if tokens.types[index] == TokenType.WORD:
        return tokens.get_form(index)
    return get_visible_text(document, tokens.starts.item(index), tokens.ends.item(index))
