"""The inference process: `python -m ngram_ls.neural.worker MODEL_DIRECTORY`.

In order of priority it extends continuations, runs the latest prediction request, and reads a longer context. Only the
last is interrupted: a prediction pass is short, and the next context often reuses it.
"""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation, messages
from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.context_cache import ContextLimits
from ngram_ls.neural.cpu_budget import MIN_PASS_PROBABILITY, CpuBudget
from ngram_ls.neural.messages import ExtensionRequest, PredictionRequest, Reply, Request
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
        self._budget = CpuBudget()
        self._condition = threading.Condition()
        self._extensions = deque[ExtensionRequest]()
        self._predictions = deque[PredictionRequest]()
        self._context = ""
        self._is_interruptible = False

    def submit_request(self, request: Request) -> None:
        """Thread-safe."""
        with self._condition:
            if isinstance(request, ExtensionRequest):
                self._extensions.append(request)
            else:
                self._predictions.append(request)
            self._update_interruption()
            self._condition.notify()

    def run_next_task(self) -> None:
        """Run the task with the highest priority, after waiting for one."""
        session = self._session
        with self._condition:
            self._condition.wait_for(lambda: self._extensions or self._predictions or session.has_short_context)
        if self._extensions:
            extension = self._extensions.popleft()
            self._set_context(extension.context, extension.is_blocking)
            self._send(messages.Result(extension.request_id, session.score_extensions(extension.texts)))
        elif self._predictions:
            prediction = self._predictions.popleft()
            if not self._predictions:  # Or else a later request supersedes it.
                self._run_prediction(prediction)
            self._send(messages.Result(prediction.request_id))
        else:
            self._extend_context()

    def _set_context(self, context: str, is_blocking: bool) -> None:
        self._context = context
        limits = ContextLimits()
        if not is_blocking:
            limits = limits.scale_to_speed(self._transformer.get_seconds_per_token())
        self._session.context_cache.limits = limits
        if scores := self._session.set_context(context, allow_short=not is_blocking):
            self._send(scores)

    def _extend_context(self) -> None:
        is_complete = False
        self._set_interruptible(True)
        with suppress(PassInterrupted):
            is_complete = self._session.extend_context()
        self._set_interruptible(False)
        if is_complete:
            self._set_context(self._context, is_blocking=False)

    def _run_prediction(self, request: PredictionRequest) -> None:
        session = self._session
        budget = self._budget
        budget.record_text_length(len(request.context) + len(request.prefix))
        with budget.charge_cpu_time():
            self._set_context(request.context, request.is_blocking)
        separator = " " if request.context.endswith(" ") else ""
        starts = session.find_starts(separator, request.prefix, request.likely_forms)
        while True:
            if request.prefix and (speculated := session.get_speculated_scores(separator + request.prefix)):
                self._send(speculated)
            if self._predictions or self._extensions:
                return
            min_probability = MIN_PASS_PROBABILITY if request.is_blocking else budget.get_min_probability()
            with budget.charge_cpu_time():
                scores = session.expand_tree(starts, min_probability)
            if not scores:
                return
            self._send(scores)

    def _set_interruptible(self, is_interruptible: bool) -> None:
        with self._condition:
            self._is_interruptible = is_interruptible
            self._update_interruption()

    def _update_interruption(self) -> None:
        """Interrupt the current pass for urgent work. A keystroke in the same word is not urgent."""
        has_new_context = bool(self._predictions) and self._predictions[-1].context != self._context
        self._transformer.set_interrupted(self._is_interruptible and (has_new_context or bool(self._extensions)))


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
