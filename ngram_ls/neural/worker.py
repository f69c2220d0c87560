"""The inference process: `python -m ngram_ls.neural.worker MODEL_DIRECTORY`.

In order of priority it runs the latest prediction request, reads a longer context, and compares texts. A request for
another context interrupts any forward pass but the one for the next token.
"""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation, messages
from ngram_ls.neural.comparison import TextComparer
from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.messages import ComparisonRequest, PredictionRequest, Reply, Request
from ngram_ls.neural.prediction_session import PredictionSession
from ngram_ls.neural.tokenizer import Tokenizer
from ngram_ls.neural.transformer import PassInterrupted, Transformer


def load_model(model_directory: Path) -> tuple[Transformer, Tokenizer]:
    config = ModelConfig.from_file(model_directory / installation.CONFIG_FILE)
    tokenizer = Tokenizer(model_directory / installation.TOKENIZER_FILE)
    return Transformer(config, model_directory / installation.GRAPH_FILE), tokenizer


class Scheduler:
    def __init__(self, transformer: Transformer, tokenizer: Tokenizer, send: Callable[[Reply], None]) -> None:
        self._transformer = transformer
        self._send = send
        self._session = PredictionSession(transformer, tokenizer)
        self._comparer = TextComparer(transformer, tokenizer)
        self._condition = threading.Condition()
        self._pending_prediction: PredictionRequest | None = None
        self._last_prediction: PredictionRequest | None = None
        self._superseded_ids: list[int | None] = []
        self._comparisons = deque[ComparisonRequest]()
        self._is_interrupted_by: Callable[[PredictionRequest], bool] | None = None

    def submit_request(self, request: Request) -> None:
        """Thread-safe."""
        with self._condition:
            if isinstance(request, ComparisonRequest):
                self._comparisons.append(request)
            else:
                if self._pending_prediction:
                    self._superseded_ids.append(self._pending_prediction.request_id)
                self._pending_prediction = request
                if self._is_interrupted_by and self._is_interrupted_by(request):
                    self._transformer.set_interrupted(True)
            self._condition.notify()

    def run_next_task(self) -> None:
        """Run the task with the highest priority, after waiting for one."""
        with self._condition:
            self._condition.wait_for(
                lambda: self._pending_prediction or self._session.has_short_context or self._comparisons
            )
            request = self._pending_prediction
            self._pending_prediction = None
            superseded_ids = self._superseded_ids
            self._superseded_ids = []
        for request_id in superseded_ids:
            if request_id is not None:
                self._send(messages.Result(request_id))
        if request:
            self._run_prediction(request)
            return
        with self._allow_interruption(lambda _: True):
            if not self._session.has_short_context:
                self._compare_next()
            elif self._session.extend_context():
                with self._condition:
                    self._pending_prediction = self._pending_prediction or self._last_prediction

    def _run_prediction(self, request: PredictionRequest) -> None:
        self._last_prediction = request
        is_background = request.request_id is None
        if scores := self._session.set_context(request.context, allow_short=is_background):
            self._send(scores)
        separator = " " if request.context.endswith(" ") else ""
        with self._allow_interruption(lambda newer: newer.context != request.context):
            for results in self._session.expand_tree(separator, request.prefix, speculate=is_background):
                for scores in results:
                    self._send(scores)
                if self._pending_prediction:
                    break
        if request.request_id is not None:
            self._send(messages.Result(request.request_id))

    def _compare_next(self) -> None:
        request = self._comparisons[0]
        ratio = self._comparer.compute_log_likelihood_ratio(request.original, request.corrected)
        self._comparisons.popleft()
        self._send(messages.Result(request.request_id, ratio))

    @contextmanager
    def _allow_interruption(self, is_interrupted_by: Callable[[PredictionRequest], bool]) -> Iterator[None]:
        with self._condition:
            self._is_interrupted_by = is_interrupted_by
            if self._pending_prediction and is_interrupted_by(self._pending_prediction):
                self._transformer.set_interrupted(True)
        with suppress(PassInterrupted):
            yield
        with self._condition:
            self._is_interrupted_by = None
            self._transformer.set_interrupted(False)


def _read_requests(scheduler: Scheduler) -> None:
    """The input ends when the parent process does, however it ends. Then this one exits, even during a pass."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            for request in messages.read_messages(stream, Request):
                scheduler.submit_request(request)
    finally:
        os._exit(0)


def _serve_requests(model_directory: Path, replies: IO[bytes]) -> None:
    send = partial(messages.write_message, replies)
    try:
        installation.verify_installation(model_directory)
    except NgramError as error:
        send(messages.Failure(str(error)))
        return
    scheduler = Scheduler(*load_model(model_directory), send)
    send(messages.Ready())
    threading.Thread(target=_read_requests, args=[scheduler], daemon=True).start()
    while True:
        scheduler.run_next_task()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    reply_stream = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's output must not be read as a reply.
    _serve_requests(Path(sys.argv[1]), reply_stream)
