"""The check of one version of a buffer, as a sequence of short jobs. An edit abandons it between any two."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar, cast

from ngram_ls.server.buffers import Buffer
from ngram_ls.server.client import Client
from ngram_ls.server.priority_lock import PriorityLock
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.process import Worker
from ngram_ls.text.text_buffer import TextBuffer

DIAGNOSTICS_METHOD = "textDocument/publishDiagnostics"
_STATUS_METHOD = "ngram/status"
_JOB_TIMEOUT_SECONDS = 120.0
"""Far above the slowest job on the largest document, so the checker has hung."""
_TYPING_PAUSE_SECONDS = 0.3
"""With the debounce delay, longer than nearly all gaps between keystrokes."""
_STEP_RESULT = cast("type[jobs.CheckResult | None]", jobs.CheckResult | None)
_sequence_numbers = count()
_Result = TypeVar("_Result")


def is_sentence_unfinished(source: TextBuffer, cursor: int) -> bool:
    """Return whether `cursor` is at the end of a line of `source`, and does not follow the end of a sentence."""
    is_line_end = source.get_slice(cursor, cursor + 1) in ("", "\n", "\r")
    return is_line_end and not source.get_slice(cursor - 2, cursor).rstrip().endswith((".", "?", "!"))


class StaleCheckError(Exception):
    """The buffer was edited or closed, or a newer check of it has started."""


@dataclass(frozen=True)
class CheckContext:
    """What all checks share."""

    client: Client
    checker: Worker
    lock: PriorityLock = field(default_factory=PriorityLock)


class BufferCheck:
    def __init__(self, context: CheckContext, buffer: Buffer, previous: "BufferCheck | None") -> None:
        """`previous` is the last check of `buffer`, which this one abandons."""
        self._context = context
        self._buffer = buffer
        self._state_key = buffer.state_key
        self._sequence_number = next(_sequence_numbers)
        self.is_abandoned = False
        self.has_published = False
        self._diagnostics: bytes | None = None
        """The last ones published for this version of the buffer."""
        self._is_status_due = False
        if previous:
            previous.is_abandoned = True
            if previous._state_key == self._state_key:
                self._diagnostics = previous._diagnostics
                self._is_status_due = previous._is_status_due

    @property
    def is_current(self) -> bool:
        return not self.is_abandoned and self._buffer.state_key == self._state_key

    async def run_steps(self, on_current_model: Callable[[], None], on_parsed: Callable[[], None]) -> None:
        """Publish the diagnostics of each step that has new ones, and then the status.

        `on_current_model` is called after each result from the latest model, and `on_parsed` after the full parse.
        """
        is_parsed = False
        should_restart = True
        while True:
            result = await self._wait_for_result(should_restart)
            self._publish_diagnostics(result)
            if result.is_model_current:
                on_current_model()
            if result.is_complete and self._is_status_due:
                await self._publish_status()
            should_restart = False
            if not is_parsed:
                is_parsed = True
                should_restart = await self._reparse_document()
                on_parsed()
                await self._wait_for_typing_pause(result)
            if result.is_complete and result.is_model_current and not should_restart:
                return

    def notify_client(self, method: str, **params: object) -> None:
        self._context.client.notify(method, {"uri": self._buffer.uri, "version": self._buffer.version, **params})

    def notify_status(self, **params: object) -> None:
        settings = self._buffer.workspace.engine.settings
        self.notify_client(_STATUS_METHOD, suggest=settings.suggest, check=settings.check, **params)

    async def _wait_for_typing_pause(self, result: jobs.CheckResult) -> None:
        """Delay the slow models that `result` lacks, if the next keystroke is likely to make their work useless."""
        buffer = self._buffer
        if buffer.is_typing and not result.is_complete and is_sentence_unfinished(buffer.lines.text, buffer.cursor):
            await asyncio.sleep(_TYPING_PAUSE_SECONDS)

    async def _wait_for_result(self, should_restart: bool) -> jobs.CheckResult:
        """Run steps until one has a result. Only the steps from a restart to its first result are urgent."""
        buffer = self._buffer
        is_background = not should_restart
        while True:
            arguments = buffer.cursor, buffer.is_typing, should_restart
            if result := await self._run_job(jobs.CheckStep, _STEP_RESULT, *arguments, is_background=is_background):
                return result
            should_restart = False

    def _publish_diagnostics(self, result: jobs.CheckResult) -> None:
        buffer = self._buffer
        buffer.set_findings(result.findings, result.deferred_findings)
        diagnostics = bytes(result.diagnostics)
        if diagnostics != self._diagnostics or (result.is_model_current and not self.has_published):
            self._diagnostics = diagnostics
            self.has_published = True
            self._is_status_due = True
            self.notify_client(DIAGNOSTICS_METHOD, diagnostics=result.diagnostics)
        self._is_status_due |= result.is_model_current
        if result.is_truncated:
            limit = f"{len(result.findings):,}"
            self._context.client.warn_once(f"{buffer.name} has over {limit} findings; those near your edits are shown")
        for problem in result.problems:
            self._context.client.warn_once(problem)

    async def _publish_status(self) -> None:
        self.notify_status(**await self._run_job(jobs.GetStatus, dict[str, object]))
        self._is_status_due = False

    async def _reparse_document(self) -> bool:
        """Return whether a full parse changed the mask, as it does when a delimiter pairs with a distant one."""
        has_mask_changed, checksum, mask = await self._run_job(jobs.Reparse, tuple[bool, int, str | None])
        self._buffer.reparse_document(checksum, mask)
        return has_mask_changed

    async def _run_job(
        self,
        job_type: Callable[..., jobs.BufferJob],
        result_type: type[_Result],
        *arguments: object,
        is_background: bool = False,
    ) -> _Result:
        """Return the result of a job on the buffer. Foreground jobs run first, and then those of the newest check."""
        checker = self._context.checker
        async with self._context.lock.acquire_lock((not is_background, self._sequence_number)):
            self._raise_if_stale()
            job = job_type(*self._buffer.take_update(checker.generation), *arguments)
            timeout = asyncio.get_running_loop().call_later(_JOB_TIMEOUT_SECONDS, checker.stop_process)
            try:
                result = await checker.send_request(job, result_type)
            finally:
                timeout.cancel()
        self._raise_if_stale()
        return result

    def _raise_if_stale(self) -> None:
        if not self.is_current:
            raise StaleCheckError
