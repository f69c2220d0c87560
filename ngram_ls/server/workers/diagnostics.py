"""Conversion of a document's findings to the diagnostics to publish."""

from bisect import bisect_left

from msgspec import Raw, json

from ngram_ls.proofreading.findings import Finding
from ngram_ls.server.positions import PositionIndex
from ngram_ls.server.workers.jobs import CheckResult
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType
from ngram_ls.workspace.settings import Settings

_MAX_FINDINGS = 2000
"""Editors slow down with more diagnostics in one document."""
_SEVERITIES = {"error": 1, "warning": 2, "information": 3, "hint": 4}


def build_diagnostics(
    findings: list[Finding], settings: Settings, document: Document, lines: PositionIndex, cursor: int, is_typing: bool
) -> CheckResult:
    deferred = _find_deferred_findings(findings, document, cursor) if is_typing else []
    publishable = [finding for finding in findings if finding not in deferred] if deferred else findings
    published = _select_nearest_findings(publishable, cursor)
    diagnostics = [
        {
            "range": range,
            "severity": _SEVERITIES[settings.severity[finding.code]],
            "code": finding.code,
            "source": "ngram-ls",
            "message": finding.message,
        }
        for finding, range in zip(
            published, lines.get_ranges([(finding.start, finding.end) for finding in published]), strict=True
        )
    ]
    return CheckResult(Raw(json.encode(diagnostics)), published, deferred, len(publishable) > len(published))


def _find_deferred_findings(findings: list[Finding], document: Document, cursor: int) -> list[Finding]:
    """Return the `findings` on the word at `cursor`, and the context-dependent ones on the preceding word."""
    tokens = document.tokens
    # An apostrophe or a hyphen does not end a word: "doesn'" is a prefix of "doesn't".
    word_end = cursor - document.source.endswith(("'", "’", "-"), 0, cursor)
    index = tokens.find_first_token(word_end) - 1
    if index <= 0 or tokens.ends[index] < word_end or tokens.types[index] != TokenType.WORD:
        return []
    start = int(tokens.starts[index])
    end = int(tokens.ends[index])
    previous_end = int(tokens.ends[index - 1])
    return [
        finding
        for finding in findings
        if finding.start < end and (finding.end > start or (finding.end >= previous_end and finding.code != "spelling"))
    ]


def _select_nearest_findings(findings: list[Finding], cursor: int) -> list[Finding]:
    """Return up to `_MAX_FINDINGS` consecutive `findings`, centered on `cursor`."""
    middle = bisect_left(findings, cursor, key=lambda finding: finding.start)
    first = max(0, min(middle - _MAX_FINDINGS // 2, len(findings) - _MAX_FINDINGS))
    return findings[first : first + _MAX_FINDINGS]
