"""The check of one version of a buffer, as a sequence of short jobs. An edit abandons it between any two."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

from ngram_ls.neural.client import RESULT_TIMEOUT_SECONDS
from ngram_ls.neural.ratios import TextPair
from ngram_ls.proofreading.staging import CheckStage
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.client import Client
from ngram_ls.server.priority_lock import PriorityLock
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.process import Worker

DIAGNOSTICS_METHOD = "textDocument/publishDiagnostics"
STATUS_METHOD = "ngram/status"
_JOB_TIMEOUT_SECONDS = 120.0
_MAX_SLICES_PER_NOTIFICATION = 32
_COMPARISON_SLICE_SECONDS = 1.0
_sequence_numbers = count()
_Result = TypeVar("_Result")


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
        self._new_ratios: list[tuple[TextPair, float]] = []
        if previous:
            previous.is_abandoned = True
            if previous._state_key == self._state_key:
                self._diagnostics = previous._diagnostics
                self._is_status_due = previous._is_status_due

    @property
    def is_current(self) -> bool:
        return not self.is_abandoned and self._buffer.state_key == self._state_key

    async def run_stages(self, on_current_model: Callable[[], None], on_parsed: Callable[[], None]) -> None:
        """Publish the fast checkers' diagnostics, then the slow ones' and the verified ones, then the status.

        `on_current_model` is called after each result from the latest model, and `on_parsed` after the full parse.
        """
        is_parsed = False
        slice_count = 1
        while True:
            while await self._analyze_passages(CheckStage.FAST) == CheckStage.FAST:
                pass
            result = await self._publish_diagnostics()
            if result.is_model_current:
                on_current_model()
            if result.is_complete and not result.pending_pairs and self._is_status_due:
                await self._publish_status()
            if not is_parsed:
                is_parsed = True
                has_mask_changed = await self._reparse_document()
                on_parsed()
                if has_mask_changed:
                    continue
            if not result.is_model_current:
                while not await self._run_job(jobs.UpdateModel, bool, is_background=True):
                    pass
            elif result.is_complete and result.pending_pairs:
                await self._compare_pairs(result.pending_pairs)
            elif result.is_complete:
                return
            else:
                for _ in range(slice_count):
                    if await self._analyze_passages(CheckStage.SLOW) == CheckStage.DONE:
                        break
                # The passages near the cursor are published at once. Each update costs a pass over the document.
                slice_count = min(2 * slice_count, _MAX_SLICES_PER_NOTIFICATION)

    def notify_client(self, method: str, **params: object) -> None:
        self._context.client.notify(method, {"uri": self._buffer.uri, "version": self._buffer.version, **params})

    async def _analyze_passages(self, stage: CheckStage) -> CheckStage:
        arguments = self._buffer.cursor, stage
        return await self._run_job(jobs.Analyze, CheckStage, *arguments, is_background=stage == CheckStage.SLOW)

    async def _compare_pairs(self, pairs: Sequence[TextPair]) -> None:
        """Get the neural model's ratios for as many of `pairs` as it computes in one time slice."""
        client = self._buffer.workspace.engine.neural_client
        get_time = asyncio.get_running_loop().time
        deadline = get_time() + _COMPARISON_SLICE_SECONDS
        for pair in pairs:
            future = asyncio.wrap_future(client.compare_texts(*pair))
            await asyncio.wait([future], timeout=RESULT_TIMEOUT_SECONDS)
            self._raise_if_stale()
            if not future.done():
                client.report_timeout()
            elif (ratio := future.result()) is not None:
                self._new_ratios.append((pair, ratio))
            if get_time() > deadline:
                break

    async def _publish_diagnostics(self) -> jobs.CheckResult:
        buffer = self._buffer
        engine = self._buffer.workspace.engine
        new_ratios = self._new_ratios if engine.settings.neural and engine.neural_client.is_available() else None
        self._new_ratios = []
        result = await self._run_job(jobs.Check, jobs.CheckResult, buffer.cursor, buffer.is_typing, new_ratios)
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
        return result

    async def _publish_status(self) -> None:
        self.notify_client(STATUS_METHOD, **await self._run_job(jobs.GetStatus, dict[str, object]))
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
