"""Autocorrect: the certain fix for a word that was just finished, through on-type formatting."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ngram_ls.proofreading.findings import Fix
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.params import PositionParams
from ngram_ls.server.session import Session
from ngram_ls.server.workers import jobs

_TRIGGER_CHARACTERS = (" ", "\n", ",", ";", "!", "?")
"""A full stop or colon may be part of a file name or an address, so it counts only with the space after it."""
_MAX_LOOKBEHIND = 200
_CLOSING_MARKS = r"""[.,:;!?…)\]}"'”’»*_]*"""
_WORD_END_BEFORE_TRIGGER = re.compile(rf"(?<=[^\W\d_]){_CLOSING_MARKS}[ ,;!?]\Z")
_WORD_END_BEFORE_LINE_BREAK = re.compile(rf"(?<=[^\W\d_]){_CLOSING_MARKS}(?:\r\n?|\n)[^\r\n]*\Z")
"""An editor may insert an indent or a list marker with the line break."""
_MAX_TRACKED_CORRECTIONS = 50


class _OnTypeParams(PositionParams):
    ch: str


class _Correction(NamedTuple):
    start: int
    original: str
    replacement: str


@dataclass
class _History:
    """The corrections of one buffer."""

    offered: _Correction | None = None
    applied: list[_Correction] = field(default_factory=list)
    undone_words: set[str] = field(default_factory=set)


_histories = WeakKeyDictionary[Buffer, _History]()


async def _format_on_type(session: Session, params: _OnTypeParams) -> list[dict[str, Any]]:
    buffer = session.get_buffer(params.text_document.uri)
    if not buffer.workspace.engine.settings.autocorrect or buffer.is_too_large:
        return []
    offset = buffer.get_offset(params.position)
    window_start = max(0, offset - _MAX_LOOKBEHIND)
    window = buffer.lines.text.get_slice(window_start, offset)
    pattern = _WORD_END_BEFORE_LINE_BREAK if params.ch == "\n" else _WORD_END_BEFORE_TRIGGER
    if not (match := pattern.search(window)):
        return []
    word_end = offset - len(match[0])
    job = jobs.FindCertainFix(*session.take_update(buffer), word_end)
    fixes = await session.checker.send_request(job, list[Fix])
    source = buffer.lines.text
    if not fixes or source.get_slice(window_start, offset) != window:
        return []
    [fix] = fixes
    history = _histories.setdefault(buffer, _History())
    original = source.get_slice(fix.start, fix.end)
    if original.lower() in history.undone_words:
        return []
    history.offered = _Correction(fix.start, original, fix.text)
    return [{"range": buffer.lines.get_range(fix.start, fix.end), "newText": fix.text}]


def track_corrections(session: Session, buffer: Buffer) -> None:
    """After an edit of `buffer`, announce a correction that the client applied, and remember any that was undone."""
    if not (history := _histories.get(buffer)):
        return
    for correction in history.applied.copy():
        if _has_word(buffer, correction.start, correction.original):
            history.undone_words.add(correction.original.lower())
            history.applied.remove(correction)
    if history.offered and _has_word(buffer, history.offered.start, history.offered.replacement):
        start, original, replacement = history.offered
        history.applied = [*history.applied, history.offered][-_MAX_TRACKED_CORRECTIONS:]
        history.offered = None
        params = {"uri": buffer.uri, "version": buffer.version, "original": original, "replacement": replacement}
        corrected_range = buffer.lines.get_range(start, start + len(replacement))
        session.client.notify("ngram/autocorrected", params | {"range": corrected_range})


def _has_word(buffer: Buffer, start: int, word: str) -> bool:
    """Return whether `word` is at `start` and is finished. Backspacing through "until" to "unti" is not an undo."""
    text = buffer.lines.text.get_slice(start, start + len(word) + 1)
    return text[:-1] == word and not text[-1].isalpha()


CAPABILITIES = {
    "documentOnTypeFormattingProvider": {
        "firstTriggerCharacter": _TRIGGER_CHARACTERS[0],
        "moreTriggerCharacter": _TRIGGER_CHARACTERS[1:],
    }
}
HANDLERS = {"textDocument/onTypeFormatting": _format_on_type}
