"""Quick fixes, from the findings of the last check."""

import re
from collections.abc import Iterator
from typing import Any

from lsprotocol.types import CodeActionTriggerKind

from ngram_ls.proofreading.findings import Finding
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.features import commands
from ngram_ls.server.features.bulk_fixes import (
    FIX_ALL,
    FIX_ALL_KINDS,
    build_workspace_edit,
    get_fix_all_actions,
    get_occurrence_actions,
)
from ngram_ls.server.params import DocumentParams, Params
from ngram_ls.server.positions import Range
from ngram_ls.server.session import Session
from ngram_ls.text.text_buffer import TextBuffer
from ngram_ls.workspace.word_lists import choose_entry_form

_QUICK_FIX = "quickfix"
_POSSESSIVE_SUFFIX = re.compile(r"['’][sS]$")
_MAX_MENU_FINDINGS = 10
"""Keeps the menu of a large selection short."""

_Action = dict[str, Any]


class _CodeActionContext(Params):
    diagnostics: list[dict[str, Any]] | None = None
    only: list[str] | None = None
    trigger_kind: int | None = None


class _CodeActionParams(DocumentParams):
    range: Range
    context: _CodeActionContext


def _get_code_actions(session: Session, params: _CodeActionParams) -> list[_Action]:
    buffer = session.get_buffer(params.text_document.uri)
    context = params.context
    start, end = buffer.get_span(params.range)
    if buffer.is_too_large:
        return []
    is_versioned = bool(session.client.get_capability("workspace.workspaceEdit.documentChanges"))
    source_actions = get_fix_all_actions(buffer, context.only or (), is_versioned)
    if context.only and not {"", _QUICK_FIX} & set(context.only):
        return source_actions
    if buffer.is_typing and not _is_same_word(buffer.lines.text, start, buffer.cursor):
        # Clients request code actions whenever the cursor moves, and report the movement in no other way.
        buffer.is_typing = False
        session.check_scheduler.schedule_check(buffer)
    # Any action in the response to an automatic request shows a light bulb icon.
    is_invoked = context.trigger_kind == CodeActionTriggerKind.Invoked
    findings = buffer.get_findings(start, end, include_deferred=is_invoked)[:_MAX_MENU_FINDINGS]
    findings.sort(key=lambda finding: (finding.start, finding.end) != (start, end))
    fixes = []
    command_actions = []
    for finding in findings:
        common_fields = {"kind": _QUICK_FIX, **_get_diagnostics_field(buffer, finding, context)}
        fixes += [{**common_fields, **fix} for fix in _get_fix_actions(buffer, finding, is_versioned)]
        command_actions += [{**common_fields, **action} for action in _get_suppression_actions(buffer, finding)]
    # Some clients send no `triggerKind`, so only an explicitly automatic request is left without these.
    if context.trigger_kind != CodeActionTriggerKind.Automatic and (
        word := commands.find_enclosing_word(buffer, start, end)
    ):
        actions = list(_get_unknown_word_actions(buffer, word, findings))
        if is_invoked and not findings:
            actions.append(
                _build_command_action(f"Never suggest “{word}”", commands.NEVER_SUGGEST, uri=buffer.uri, word=word)
            )
        command_actions += [{"kind": _QUICK_FIX, **action} for action in actions]
    return fixes + command_actions + source_actions


def _get_fix_actions(buffer: Buffer, finding: Finding, is_versioned: bool) -> Iterator[_Action]:
    """Yield an action for each fix of `finding`. With `is_versioned`, the client can reject a stale edit."""
    for rank, fix in enumerate(finding.fixes):
        yield {"title": fix.title, "isPreferred": rank == 0, "edit": build_workspace_edit(buffer, [fix], is_versioned)}
    yield from get_occurrence_actions(buffer, finding, is_versioned)


def _get_suppression_actions(buffer: Buffer, finding: Finding) -> Iterator[_Action]:
    if _is_misspelled_word(finding):
        yield from _get_word_list_actions(buffer, finding.text)
    yield _build_command_action("This is right here", commands.ACCEPT_FINDING, uri=buffer.uri, finding=finding)


def _is_misspelled_word(finding: Finding) -> bool:
    return finding.code == "spelling" and len(finding.text.split()) == 1


def _get_unknown_word_actions(buffer: Buffer, word: str, findings: list[Finding]) -> Iterator[_Action]:
    """Yield the word list actions for `word`, unless it is known or one of `findings` already has them."""
    word = _POSSESSIVE_SUFFIX.sub("", word)
    if not any(map(_is_misspelled_word, findings)) and not buffer.workspace.engine.is_word_known(word):
        yield from _get_word_list_actions(buffer, word)


def _get_word_list_actions(buffer: Buffer, word: str) -> Iterator[_Action]:
    uri = buffer.uri
    word = choose_entry_form(word, buffer.lines.text.text)
    if buffer.workspace.engine.root:
        yield _build_command_action(f"Add “{word}” to the workspace's word list", commands.ADD_WORD, uri=uri, word=word)
    yield _build_command_action(
        f"Add “{word}” to your personal word list", commands.ADD_WORD, uri=uri, word=word, personal=True
    )


def _build_command_action(title: str, command: str, **argument: object) -> _Action:
    return {"title": title, "command": {"title": title, "command": command, "arguments": [argument]}}


def _get_diagnostics_field(buffer: Buffer, finding: Finding, context: _CodeActionContext) -> _Action:
    """Return the `diagnostics` field of an action for `finding`: the matching diagnostic of `context`, if any."""
    start = buffer.lines.get_range(finding.start, finding.start).start
    position = {"line": start.line, "character": start.character}
    for diagnostic in context.diagnostics or []:
        match diagnostic:
            case {"code": finding.code, "range": {"start": other_position}} if other_position == position:
                return {"diagnostics": [diagnostic]}
    return {}


def _is_same_word(source: TextBuffer, offset: int, other_offset: int) -> bool:
    return not any(map(str.isspace, source.get_slice(*sorted((offset, other_offset)))))


CAPABILITIES = {"codeActionProvider": {"codeActionKinds": [_QUICK_FIX, FIX_ALL, FIX_ALL_KINDS[0]]}}
HANDLERS = {"textDocument/codeAction": _get_code_actions}
