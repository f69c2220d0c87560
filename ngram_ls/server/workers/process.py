"""The server's end of the pipes: a worker that starts on demand, and restarts after a crash."""

import asyncio
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread
from typing import NamedTuple, TypeVar

from msgspec import Raw, json

from ngram_ls.errors import NgramError
from ngram_ls.server.logs import log_message
from ngram_ls.server.workers.jobs import Job, Reply

_Result = TypeVar("_Result")


class WorkerCrashError(NgramError):
    """The worker process exited before it replied."""


class _PendingJob(NamedTuple):
    future: asyncio.Future[Raw]
    on_progress: Callable[[int, int], None] | None


class _Process:
    """A subprocess with one blocking thread per pipe. asyncio's subprocesses can hang when cancelled."""

    def __init__(self, module: str, on_line: Callable[["_Process", bytes | None], None]) -> None:
        # -P keeps the working directory, which is the user's workspace, off the import path.
        self.popen = Popen([sys.executable, "-P", "-m", module], stdin=PIPE, stdout=PIPE)
        self.write_queue = SimpleQueue[bytes]()
        self._loop = asyncio.get_running_loop()
        self._on_line = on_line
        for target in self._write_jobs, self._read_replies:
            Thread(target=target, daemon=True).start()

    def _write_jobs(self) -> None:
        assert self.popen.stdin
        with suppress(OSError), self.popen.stdin as pipe:
            while line := self.write_queue.get():
                pipe.write(line)
                pipe.flush()

    def _read_replies(self) -> None:
        assert self.popen.stdout
        with suppress(RuntimeError), self.popen.stdout as pipe:  # The loop may have closed.
            while (line := pipe.readline()).endswith(b"\n"):
                self._loop.call_soon_threadsafe(self._on_line, self, line)
            self.write_queue.put(b"")
            self.popen.wait()
            self._loop.call_soon_threadsafe(self._on_line, self, None)


class Worker:
    def __init__(self, name: str) -> None:
        self.name = name
        self.generation = 0
        """Incremented whenever the process, and with it all its state, is lost."""
        self._process: _Process | None = None
        self._pending_jobs = deque[_PendingJob]()

    async def send_request(
        self, job: Job, result_type: type[_Result], on_progress: Callable[[int, int], None] | None = None
    ) -> _Result:
        return json.decode(await self._send_job(job, on_progress), type=result_type)

    def send_notification(self, job: Job) -> None:
        with suppress(WorkerCrashError):
            self._send_job(job, None).cancel()

    def stop_process(self, should_wait: bool = False) -> None:
        """Kill the process. That is safe, since workers write files atomically. A large one takes 50 ms to exit."""
        if self._process:
            self._process.popen.kill()
            if should_wait:
                self._process.popen.wait()
            self._discard_process(f"the {self.name} was stopped")

    def _send_job(self, job: Job, on_progress: Callable[[int, int], None] | None) -> asyncio.Future[Raw]:
        try:
            self._process = self._process or _Process(f"{__package__}.{self.name}", self._receive_line)
        except OSError as error:
            self.generation += 1
            raise WorkerCrashError(f"the {self.name} could not start: {error.strerror}") from None
        self._process.write_queue.put(json.encode(job) + b"\n")
        self._pending_jobs.append(_PendingJob(asyncio.get_running_loop().create_future(), on_progress))
        return self._pending_jobs[-1].future

    def _receive_line(self, process: _Process, line: bytes | None) -> None:
        if process is not self._process:
            return
        if line is None:
            reason = f"the {self.name} stopped unexpectedly"
            log_message(f"{reason}, with status {process.popen.returncode}")
            self._discard_process(reason)
        elif (reply := json.decode(line, type=Reply)).progress:
            if on_progress := self._pending_jobs[0].on_progress:
                on_progress(*reply.progress)
        elif not (future := self._pending_jobs.popleft().future).cancelled():
            if reply.error is None:
                future.set_result(reply.result)
            else:
                future.set_exception(NgramError(reply.error))

    def _discard_process(self, reason: str) -> None:
        self.generation += 1
        self._process = None
        while self._pending_jobs:
            future = self._pending_jobs.popleft().future
            # A timer can start a job while the event loop shuts down, after the tasks were cancelled.
            if not future.cancelled() and not future.get_loop().is_closed():
                future.set_exception(WorkerCrashError(reason))
