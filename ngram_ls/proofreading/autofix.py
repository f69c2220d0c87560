"""Selects the fixes that can be applied without review, and applies fixes to a source text."""

import re
from collections.abc import Iterable, Sequence

from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.text.document import Document
from ngram_ls.text.line_index import LINE_END
from ngram_ls.text.mask_codes import BREAK, COMMENT, HIDDEN_MARKUP, PLACEHOLDER

_NOT_MARKUP = re.compile(f"[^{BREAK}{COMMENT}{HIDDEN_MARKUP}{PLACEHOLDER}]+")


def apply_fixes(source: str, fixes: Iterable[Fix]) -> str:
    """Return `source` with `fixes`, which must not overlap."""
    parts = []
    offset = 0
    for fix in sorted(fixes, key=lambda fix: fix.start):
        parts += [source[offset : fix.start], fix.text]
        offset = fix.end
    return "".join([*parts, source[offset:]])


def select_certain_fixes(document: Document, findings: Iterable[Finding]) -> list[Fix]:
    """Return the first fix of each certain one of `findings` that is in the writer's own running prose."""
    certain_findings = [finding for finding in findings if finding.is_certain and finding.fixes]
    if not certain_findings:
        return []
    from ngram_ls.text.own_prose import OwnProse  # It imports the readers of several formats.

    own_prose = OwnProse(document)
    fixes = [
        finding.fixes[0]
        for finding in certain_findings
        if own_prose.allows_replacement((finding.start, finding.end), finding.fixes[0].text)
        and not LINE_END.search(document.source, finding.start, finding.end)
    ]
    return _select_markup_preserving(document, _NOT_MARKUP.sub("", document.mask), fixes) if fixes else []


def _select_markup_preserving(document: Document, markup: str, fixes: Sequence[Fix]) -> list[Fix]:
    """Return those of `fixes` that leave the mask codes `markup` unchanged, found by bisection."""
    if _NOT_MARKUP.sub("", document.format.mask_source(apply_fixes(document.source, fixes))) == markup:
        return list(fixes)
    halves = (fixes[: len(fixes) // 2], fixes[len(fixes) // 2 :]) if len(fixes) > 1 else ()
    return [fix for half in halves for fix in _select_markup_preserving(document, markup, half)]
