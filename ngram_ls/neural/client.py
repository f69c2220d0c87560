"""The caller's side of the worker process. Only `wait_for_result` and a blocking `score_word` wait."""

import itertools
import os
import subprocess
import sys
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Literal

from ngram_ls.neural import installation, messages
from ngram_ls.neural.messages import ExtensionRequest, PredictionRequest, Request

if TYPE_CHECKING:
    from ngram_ls.neural.tokenizer import Tokenizer
    from ngram_ls.neural.word_scores import WordScores

ModelState = Literal["not-installed", "unloaded", "loading", "running", "failed"]

IDLE_TIMEOUT_SECONDS = 15 * 60
RESULT_TIMEOUT_SECONDS = 120
RESTART_DELAY_SECONDS = 60
"""After a crash. It doubles with each one."""
_MAX_QUEUED_REQUESTS = 2000
_MAX_CACHED_CONTEXTS = 24

PendingResult = Future["list[WordScores] | None"]
"""The scores of each text of an `ExtensionRequest`, none for a `PredictionRequest`, or None if the worker failed."""


class _WorkerProcess:
    def __init__(self, model_directory: Path) -> None:
        self.popen = subprocess.Popen(
            # -P keeps the working directory, which is the writer's, off the import path.
            [sys.executable, "-P", "-m", "ngram_ls.neural.worker", str(model_directory)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A traceback could quote the writer's text.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"},
        )
        self.outbox = SimpleQueue[Request | None]()
        self.is_ready = False
        self.kill = weakref.finalize(self, self.popen.kill)


class NeuralClient:
    """Starts the worker when it is needed, stops it when idle, and answers None while the model is unavailable.

    `report_failure` gets one message for each installation, on any thread. All methods are thread-safe.
    `is_blocking` makes `score_word` wait for the worker.
    """

    def __init__(
        self,
        model_directory: Path,
        report_failure: Callable[[str], object] = lambda message: None,
        idle_timeout: float = IDLE_TIMEOUT_SECONDS,
        is_blocking: bool = False,
    ) -> None:
        self.model_directory = model_directory
        self.is_blocking = is_blocking
        self.failure_reason: str | None = None
        self._report_failure = report_failure
        self._idle_timeout = idle_timeout
        self._lock = threading.RLock()
        self._worker: _WorkerProcess | None = None
        self._tokenizer: Tokenizer | None = None
        self._install_stamp: int | None = None
        self._failure_count = 0
        self._restart_time = 0.0
        self._request_ids = itertools.count()
        self._futures: dict[int, PendingResult] = {}
        self.last_prediction: PendingResult | None = None
        """It is done when the passes that `score_word` last started are."""
        self._last_prediction_key: tuple[str, str, tuple[str, ...]] | None = None
        self._scores_by_context: OrderedDict[str, WordScores] = OrderedDict()

    @property
    def worker_pid(self) -> int | None:
        return self._worker.popen.pid if self._worker else None

    def get_state(self) -> ModelState:
        with self._lock:
            if (stamp := installation.get_install_stamp(self.model_directory)) != self._install_stamp:
                self.stop_worker()
                self._tokenizer = None
                self._install_stamp = stamp
                self.failure_reason = None
                self._failure_count = 0
                self._restart_time = 0.0
            if stamp is None:
                return "not-installed"
            if self._worker:
                return "running" if self._worker.is_ready else "loading"
            return "failed" if time.monotonic() < self._restart_time else "unloaded"

    def is_available(self) -> bool:
        return self.get_state() not in ("not-installed", "failed")

    def start_worker(self) -> bool:
        """Start the worker unless it runs, and return whether it does."""
        with self._lock:
            if self.get_state() == "unloaded":
                try:
                    self._spawn_process()
                except OSError as error:
                    self._record_failure(f"the neural model's process could not start: {error.strerror}")
            return self._worker is not None

    def stop_worker(self) -> None:
        """Unload the model. Pending results become None."""
        with self._lock:
            if worker := self._worker:
                worker.kill()
                worker.outbox.put(None)
            self._worker = None
            self._last_prediction_key = None
            self._scores_by_context.clear()
            while self._futures:
                self._futures.popitem()[1].set_result(None)

    def score_word(
        self, context: str, prefix: str = "", likely_forms: Mapping[str, float] | None = None
    ) -> "WordScores | None":
        """Start the passes for the word that follows `context` and starts with `prefix`, and return its scores so far.

        Without `likely_forms`, it starts none unless `context` is new.
        """
        key = context, prefix, tuple(likely_forms or ())
        with self._lock:
            last_key = self._last_prediction_key
            if not last_key or last_key[0] != context or (likely_forms is not None and last_key != key):
                forms = dict(likely_forms or {})
                self.last_prediction = self._submit_request(
                    lambda request_id: PredictionRequest(request_id, context, prefix, forms, self.is_blocking)
                )
                self._last_prediction_key = key if self._worker else None
            future = self.last_prediction
        if self.is_blocking and future:
            self.wait_for_result(future)
        return self._scores_by_context.get(context.removesuffix(" "))

    def score_extensions(self, context: str, texts: list[str]) -> PendingResult:
        """Return a future of the first-token scores after `context` plus each of `texts`, or of None on failure."""
        with self._lock:
            self._last_prediction_key = None
            return self._submit_request(
                lambda request_id: ExtensionRequest(request_id, context, texts, self.is_blocking)
            )

    def wait_for_result(self, future: PendingResult) -> "list[WordScores] | None":
        """Return the result of `future`. A worker that takes RESULT_TIMEOUT_SECONDS counts as dead."""
        try:
            return future.result(RESULT_TIMEOUT_SECONDS)
        except TimeoutError:
            self._record_timeout()
            return None

    def _record_timeout(self) -> None:
        """Treat the worker as dead."""
        self._record_failure("the neural model's process stopped responding")

    def _submit_request(self, build_request: Callable[[int], Request]) -> PendingResult:
        future: PendingResult = Future()
        future.set_running_or_notify_cancel()  # Callers share it, so none may cancel it.
        if self.start_worker():
            self._futures[request_id := next(self._request_ids)] = future
            self._send_request(build_request(request_id))
        else:
            future.set_result(None)
        return future

    def _send_request(self, request: Request) -> None:
        assert self._worker
        self._worker.outbox.put(request)
        if self._worker.outbox.qsize() > _MAX_QUEUED_REQUESTS:
            self._record_timeout()

    def _record_failure(self, reason: str, is_permanent: bool = False) -> None:
        with self._lock:
            delay = float("inf") if is_permanent else RESTART_DELAY_SECONDS * 2**self._failure_count
            self._restart_time = time.monotonic() + delay
            self.failure_reason = reason
            self._failure_count += 1
            if self._failure_count == 1:
                self._report_failure(f"{reason}. The n-gram model continues alone.")
            self.stop_worker()

    def _spawn_process(self) -> None:
        if missing_modules := installation.find_missing_modules():
            self._record_failure(installation.describe_missing_module(missing_modules[0]), is_permanent=True)
            return
        self._worker = _WorkerProcess(self.model_directory)
        for target in self._write_requests, self._read_replies:
            threading.Thread(target=target, args=[self._worker], daemon=True).start()

    def _write_requests(self, worker: _WorkerProcess) -> None:
        assert worker.popen.stdin
        with suppress(OSError), worker.popen.stdin as pipe:
            while True:
                try:
                    if (request := worker.outbox.get(timeout=self._idle_timeout)) is None:
                        return
                    messages.write_message(pipe, request)
                except Empty:
                    with self._lock:
                        if worker is self._worker and worker.outbox.empty() and not self._futures:
                            self.stop_worker()

    def _read_replies(self, worker: _WorkerProcess) -> None:
        assert worker.popen.stdout
        failure = None
        try:
            with worker.popen.stdout as pipe:
                replies = messages.read_messages(pipe, messages.Reply)
                first_reply = next(replies, None)
                if isinstance(first_reply, messages.Failure):
                    failure = first_reply.reason
                elif first_reply:
                    self._receive_results(worker, replies)
        finally:
            worker.kill()
            exit_status = worker.popen.wait()
            with self._lock:
                if worker is self._worker:
                    self._record_failure(
                        failure or f"the neural model's process exited with status {exit_status}", bool(failure)
                    )

    def _receive_results(self, worker: _WorkerProcess, replies: Iterator[messages.Scores | messages.Result]) -> None:
        from ngram_ls.neural.tokenizer import Tokenizer
        from ngram_ls.neural.word_scores import WordScores

        tokenizer = self._tokenizer = self._tokenizer or Tokenizer(self.model_directory / installation.TOKENIZER_FILE)
        worker.is_ready = True
        self.failure_reason = None
        for reply in replies:
            with self._lock:
                if worker is not self._worker:
                    return
                if isinstance(reply, messages.Result):
                    rows = [WordScores.from_bytes(tokenizer, row, {}) for row in reply.distributions]
                    self._futures.pop(reply.request_id).set_result(rows)
                elif scores := WordScores.from_message(tokenizer, reply, self._scores_by_context.get(reply.context)):
                    self._store_scores(reply.context, scores)

    def _store_scores(self, context: str, scores: "WordScores") -> None:
        self._scores_by_context[context] = scores
        self._scores_by_context.move_to_end(context)
        if len(self._scores_by_context) > _MAX_CACHED_CONTEXTS:
            self._scores_by_context.popitem(last=False)


@cache
def get_blocking_client(model_directory: Path) -> NeuralClient:
    """Return the client that all synchronous callers in this process share, so that one copy of the model loads."""
    return NeuralClient(model_directory, is_blocking=True)
