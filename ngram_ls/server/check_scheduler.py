"""Starts the checks of buffers, with debouncing, and handles their failures."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from ngram_ls.errors import NgramError
from ngram_ls.server.buffer_check import DIAGNOSTICS_METHOD, BufferCheck, CheckContext, StaleCheckError
from ngram_ls.server.buffers import TOO_LARGE_MESSAGE, Buffer
from ngram_ls.server.client import Client
from ngram_ls.server.logs import log_exceptions
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.process import Worker, WorkerCrashError
from ngram_ls.server.workspaces import Workspace

DEBOUNCE_SECONDS = 0.2
"""Longer than most gaps between keystrokes."""
_WARM_UP_DELAY_SECONDS = 0.002
"""Lets the check send its next job first, so that the checker works while the server warms up."""
_MAX_BACKOFF_SECONDS = 60.0
"""Of the delay for a document that crashes the checker."""


@dataclass
class _BufferState:
    timer: asyncio.TimerHandle | None = None
    check: BufferCheck | None = None
    """The last one started."""
    published: asyncio.Future[None] | None = None
    crash_count: int = 0
    """The number of consecutive checks that crashed the checker."""

    def resolve_published(self) -> None:
        if self.published and not self.published.done():
            self.published.set_result(None)


class CheckScheduler:
    def __init__(self, client: Client, checker: Worker) -> None:
        self._context = CheckContext(client, checker)
        self._states: dict[Buffer, _BufferState] = {}
        """Ordered by the time of the last open or edit."""
        self._tasks: set[asyncio.Task[None]] = set()

    def request_check(self, buffer: Buffer) -> asyncio.Future[None]:
        """Start a check of `buffer`. Return a future that completes when diagnostics reflect the latest model."""
        state = self._cancel_timer(buffer)
        state.check = BufferCheck(self._context, buffer, state.check)
        if not state.published or state.published.done():
            state.published = asyncio.get_running_loop().create_future()
        self._tasks.add(task := asyncio.create_task(self._run_check(buffer, state, state.check)))
        task.add_done_callback(self._tasks.discard)
        return state.published

    def schedule_check(self, buffer: Buffer) -> None:
        """Start a check of `buffer` when it has not been edited for `DEBOUNCE_SECONDS`."""
        state = self._cancel_timer(buffer)
        self._states[buffer] = self._states.pop(buffer)
        # Exponential backoff, for a document that crashes the checker.
        delay = min(DEBOUNCE_SECONDS * 4 ** min(state.crash_count, 9), _MAX_BACKOFF_SECONDS)
        state.timer = asyncio.get_running_loop().call_later(delay, self.request_check, buffer)

    def recheck_workspace(self, workspace: Workspace) -> list[asyncio.Future[None]]:
        return [
            self.request_check(buffer)
            for buffer, state in self._states.items()
            if buffer.workspace is workspace and state.crash_count < 2
        ]

    def close_buffer(self, buffer: Buffer) -> None:
        state = self._cancel_timer(buffer)
        state.resolve_published()
        if state.check:
            state.check.is_abandoned = True
        del self._states[buffer]
        self._context.checker.send_notification(jobs.Close(buffer.workspace.config, buffer.uri))
        self._context.client.notify(DIAGNOSTICS_METHOD, {"uri": buffer.uri, "diagnostics": []})

    def _cancel_timer(self, buffer: Buffer) -> _BufferState:
        state = self._states.setdefault(buffer, _BufferState())
        if state.timer:
            state.timer.cancel()
        return state

    async def _run_check(self, buffer: Buffer, state: _BufferState, check: BufferCheck) -> None:
        def warm_up_active_buffer() -> None:
            with log_exceptions():
                if check.is_current and buffer is next(reversed(self._states)):
                    buffer.warm_up()

        def schedule_warm_up() -> None:
            asyncio.get_running_loop().call_later(_WARM_UP_DELAY_SECONDS, warm_up_active_buffer)

        with log_exceptions(), suppress(StaleCheckError):
            try:
                await check.run_steps(state.resolve_published, schedule_warm_up)
                state.crash_count = 0
            except NgramError as error:
                state.crash_count += isinstance(error, WorkerCrashError)
                if check.is_current and isinstance(error, WorkerCrashError) and state.crash_count == 1:
                    self.request_check(buffer)
                elif check.is_current:
                    self._report_failure(buffer, check, error)
        if check.is_current:
            state.resolve_published()

    def _report_failure(self, buffer: Buffer, check: BufferCheck, error: NgramError) -> None:
        if buffer.is_too_large:
            reason = f"{buffer.name} {TOO_LARGE_MESSAGE}"
        else:
            reason = f"{buffer.name} could not be checked: {error}"
        # A damaged model gives the same error for every document.
        self._context.client.warn_once(reason, key=str(error))
        if not check.has_published:
            buffer.set_findings([], [])
            check.notify_client(DIAGNOSTICS_METHOD, diagnostics=[])
        check.notify_status(perplexity=None, tokens=0, oovRate=0, explanation=f"{reason}.")
