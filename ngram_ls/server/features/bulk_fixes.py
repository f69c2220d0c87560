"""Code actions that apply many fixes at once, and the workspace edit that every fix action carries."""

from collections.abc import Sequence
from typing import Any

from ngram_ls.proofreading.autofix import select_certain_fixes
from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.server.buffers import Buffer

FIX_ALL = "source.fixAll"
FIX_ALL_KINDS = (f"{FIX_ALL}.ngram-ls", FIX_ALL, "source")
"""The values of a request's `only` that select the action."""
_CONTEXT_FREE_CODES = ("spelling", "terminology", "consistency")


def build_workspace_edit(buffer: Buffer, fixes: Sequence[Fix], is_versioned: bool) -> dict[str, Any]:
    """Return the edit that applies `fixes` to `buffer`. With `is_versioned`, the client can reject a stale one."""
    ranges = buffer.lines.get_ranges([(fix.start, fix.end) for fix in fixes])
    edits = [{"range": range, "newText": fix.text} for fix, range in zip(fixes, ranges, strict=True)]
    change = {"textDocument": {"uri": buffer.uri, "version": buffer.version}, "edits": edits}
    return {"documentChanges": [change]} if is_versioned else {"changes": {buffer.uri: edits}}


def get_occurrence_actions(buffer: Buffer, finding: Finding, is_versioned: bool) -> list[dict[str, Any]]:
    """Return the action that applies the first fix of `finding` wherever its text is flagged, if that is elsewhere."""
    if finding.code not in _CONTEXT_FREE_CODES or not finding.fixes:
        return []
    title = finding.fixes[0].title
    fixes = [
        fix
        for other in buffer.get_findings(0, len(buffer.lines.text), include_deferred=True, flagged_text=finding.text)
        for fix in [fix for fix in other.fixes if fix.title.lower() == title.lower()][:1]
    ]
    title = f"Fix all {len(fixes):,} occurrences of “{finding.text}”"
    return [{"title": title, "edit": build_workspace_edit(buffer, fixes, is_versioned)}] if len(fixes) > 1 else []


def get_fix_all_actions(buffer: Buffer, requested_kinds: Sequence[str], is_versioned: bool) -> list[dict[str, Any]]:
    """Return the action that applies the certain fixes of `buffer`, if `requested_kinds` include it."""
    if not set(requested_kinds) & set(FIX_ALL_KINDS):
        return []
    findings = buffer.get_findings(0, len(buffer.lines.text), include_deferred=False)
    if not any(finding.is_certain for finding in findings):
        return []
    if not (fixes := select_certain_fixes(buffer.get_document().reparse_document(), findings)):
        return []
    kind = FIX_ALL_KINDS[0] if FIX_ALL_KINDS[0] in requested_kinds else FIX_ALL
    return [
        {"title": "Apply all certain fixes", "kind": kind, "edit": build_workspace_edit(buffer, fixes, is_versioned)}
    ]
