"""Inline completion: ghost text while typing, and continuations when the user invokes it."""

import asyncio
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol.types import InlineCompletionTriggerKind

from ngram_ls.neural.client import PendingResult
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.params import Params, PositionParams
from ngram_ls.server.positions import Range
from ngram_ls.server.session import Session

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import WordScores
    from ngram_ls.prediction.continuations import ContinuationSearch

_GHOST_TEXT_TIMEOUT_SECONDS = 0.1
"""For the neural passes that may add a phrase. Editors request ghost text asynchronously, so no key waits for it."""
_FIRST_REPLY_TIMEOUT_SECONDS = 0.24
"""With the step that is then running, the first words are sent within 0.3 s."""
_FIRST_WORD_POLL_SECONDS = 0.01
_FIRST_STEP_TIMEOUT_SECONDS = 0.2
_STEP_TIMEOUT_SECONDS = 0.5
"""For the neural scores of one word of a continuation. After it, the n-gram model chooses that word."""
_NEURAL_SEARCH_TIMEOUT_SECONDS = 2.0
"""After it, the n-gram model chooses all remaining words."""


class _SelectedCompletionInfo(Params):
    range: Range
    text: str


class _InlineContext(Params):
    trigger_kind: int = InlineCompletionTriggerKind.Automatic
    selected_completion_info: _SelectedCompletionInfo | None = None


class _InlineCompletionParams(PositionParams):
    context: _InlineContext | None = None


class _RunningSearch(NamedTuple):
    key: tuple[object, int]
    """The buffer's state and the cursor's offset."""
    search: "ContinuationSearch"
    task: asyncio.Task[None]


_last_searches = WeakKeyDictionary[Buffer, _RunningSearch]()


def is_completion_enabled(buffer: Buffer) -> bool:
    return buffer.workspace.engine.settings.suggest and not buffer.is_too_large


async def get_inline_completions(session: Session, params: _InlineCompletionParams) -> dict[str, Any]:
    buffer = session.get_buffer(params.text_document.uri)
    offset = buffer.get_offset(params.position)
    context = params.context or _InlineContext()
    if not is_completion_enabled(buffer):
        return {"items": []}
    if context.trigger_kind == InlineCompletionTriggerKind.Invoked:
        return await _get_continuations(buffer, offset)
    selected = context.selected_completion_info
    if not (ghost_text := await _get_ghost_text(buffer, offset, selected.text if selected else None)):
        return {"items": []}
    # Beside an open list, an editor shows ghost text only if it replaces the same text as the selected item.
    start = min(offset, buffer.get_offset(selected.range.start)) if selected else offset
    text = buffer.lines.text.get_slice(start, offset) + ghost_text
    return {"items": [{"insertText": text, "range": buffer.lines.get_range(start, offset)}]}


async def _get_ghost_text(buffer: Buffer, offset: int, selected_text: str | None) -> str:
    engine = buffer.workspace.engine
    state_key = buffer.state_key
    ghost_text = engine.ghost_text(buffer.get_completion_document(), offset, selected_text)
    pending_passes = engine.completer.get_pending_passes()
    if not pending_passes or (not ghost_text and engine.used_neural_scores):
        return ghost_text
    await _wait_for_result(pending_passes, _GHOST_TEXT_TIMEOUT_SECONDS)
    if buffer.state_key != state_key:
        return ""
    return engine.ghost_text(buffer.get_completion_document(), offset, selected_text)


async def _get_continuations(buffer: Buffer, offset: int) -> dict[str, Any]:
    """Return the first words in time, or all of them if this request repeats the last one."""
    completer = buffer.workspace.engine.completer
    document = buffer.get_document()
    key = buffer.state_key, offset
    running = _last_searches.get(buffer)
    timeout = None
    if not running or running.key != key:
        if running:
            running.task.cancel()
        search = completer.create_continuation_search(document, offset)
        running = _last_searches[buffer] = _RunningSearch(key, search, asyncio.create_task(_run_search(buffer, search)))
        timeout = _FIRST_REPLY_TIMEOUT_SECONDS

    def get_texts() -> list[str]:
        return completer.format_continuations(document, offset, running.search.get_texts())

    try:
        await asyncio.wait([running.task], timeout=timeout)
        # After an empty reply, VS Code would not ask again at this position.
        while not running.task.done() and not get_texts():
            await asyncio.wait([running.task], timeout=_FIRST_WORD_POLL_SECONDS)
    except asyncio.CancelledError:  # The user has dismissed the continuation.
        if _last_searches.get(buffer) is running:
            _last_searches.pop(buffer).task.cancel()
        raise
    if running.task.cancelled() or buffer.state_key != key[0]:
        return {"items": [], "isIncomplete": False}
    if running.task.done():
        running.task.result()  # It raises the search's exception, if any.
    cursor_range = buffer.lines.get_range(offset, offset)
    return {
        "items": [{"insertText": text, "range": cursor_range} for text in get_texts()],
        "isIncomplete": not running.search.is_finished,
    }


async def _run_search(buffer: Buffer, search: "ContinuationSearch") -> None:
    """Run the steps of `search` until it is finished or `buffer` is edited."""
    loop = asyncio.get_running_loop()
    state_key = buffer.state_key
    neural_deadline = loop.time() + _NEURAL_SEARCH_TIMEOUT_SECONDS
    timeout = _FIRST_STEP_TIMEOUT_SECONDS
    while not search.is_finished and buffer.state_key == state_key:
        future = search.begin_step(uses_neural_model=loop.time() < neural_deadline)
        search.finish_step(await _wait_for_result(future, timeout) if future else None)
        timeout = _STEP_TIMEOUT_SECONDS
        await asyncio.sleep(0)  # A keystroke is handled between any two steps.


async def _wait_for_result(future: PendingResult, timeout: float) -> "list[WordScores] | None":
    """Return the result of `future`, or None after `timeout` seconds. `future` is never cancelled."""
    await asyncio.wait([asyncio.wrap_future(future)], timeout=timeout)
    return future.result() if future.done() else None
