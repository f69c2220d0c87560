"""Uses the time after an edit for the work that the next keystroke would otherwise wait for."""

import asyncio

from ngram_ls.server.buffers import Buffer
from ngram_ls.server.features.inline_completion import is_completion_enabled
from ngram_ls.server.logs import log_exceptions
from ngram_ls.server.session import Session

_DELAY_SECONDS = 0.01
"""After an edit or a list. The requests for that keystroke come sooner, and the next keystroke later."""


def schedule_prefetch(session: Session, buffer: Buffer) -> None:
    """Replace the pending prefetch with one for the cursor of `buffer`."""
    loop = asyncio.get_running_loop()

    def start_task() -> None:
        """A task costs more than a timer, and fast typing would cancel each."""
        session.prefetch_handle = loop.create_task(_prefetch_completions(session, buffer))

    if session.prefetch_handle:
        session.prefetch_handle.cancel()
    session.prefetch_handle = loop.call_later(_DELAY_SECONDS, start_task)


async def _prefetch_completions(session: Session, buffer: Buffer) -> None:
    """An edit that has arrived by the start of a step is handled first, and cancels the rest."""

    def is_useful() -> bool:
        return session.buffers.get(buffer.uri) is buffer and is_completion_enabled(buffer)

    completer = buffer.workspace.engine.completer
    with log_exceptions():
        if is_useful():
            completer.prefetch_completions(buffer.get_completion_document(), buffer.cursor)
        pending_passes = completer.get_pending_passes()
        await (asyncio.wait([asyncio.wrap_future(pending_passes)]) if pending_passes else asyncio.sleep(0))
        if is_useful():
            completer.prefetch_letters(buffer.get_completion_document(), buffer.cursor)
