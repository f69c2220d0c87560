"""A neural model's output by sentence. It depends on no corpus, so it remains valid after training."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Protocol

from ngram_ls.arrays import Bools, split_by_size
from ngram_ls.text.tokens import Tokens

SentenceOutputs = dict[bytes, bytes]
"""A model's encoded output for each `SentenceWindow.key`."""
_MAX_SENTENCE_COUNT = 1 << 17
_BATCH_SECONDS = 0.05
"""The cost of one call of a model, which bounds both its memory and the delay of an edit's check."""


class SentenceWindow(NamedTuple):
    """A sentence, or a part of a long one, as a model's input. The other fields are token indices."""

    key: bytes
    """All that the model's output depends on."""
    start: int
    reported_start: int
    reported_end: int
    """The windows of a long sentence overlap, but their reported ranges do not."""

    @property
    def token_count(self) -> int:
        return self.reported_end - self.reported_start

    def shift_indices(self, distance: int) -> "SentenceWindow":
        """Return this window with `distance` added to its token indices."""
        return SentenceWindow(
            self.key, self.start + distance, self.reported_start + distance, self.reported_end + distance
        )


class SentenceModel(Protocol):
    def list_windows(self, tokens: Tokens, is_checked: Bools) -> list[SentenceWindow]:
        """Return, in order, the windows of the sentences of `tokens` whose first token is set in `is_checked`."""

    def score_windows(self, keys: list[bytes]) -> list[bytes]:
        """Return the output for each of `keys`, which must not depend on the others. It is thread-safe."""


class TaggerTraits(NamedTuple):
    """How far a model's tags are trusted, beside those of the bundled tagger."""

    threshold_offset: float = 0.0
    """In nats, for all families of error but commas."""
    review_penalty: float = 0.0
    """In nats, on the other checkers' detections that it reviews."""
    removes_capitals: bool = False
    """Whether it knows enough names to report a needless capital."""


@dataclass(frozen=True)
class ModelSpec:
    """What is known of a `SentenceModel` before it is loaded."""

    name: str
    tokens_per_second: int
    """Its approximate speed on one core."""
    load_model: Callable[[], SentenceModel]
    """Called at each use, so it must cache the model."""
    can_retract: bool = False
    """Whether it overrules the trigram, whose context-dependent findings then wait until it has read their sentence."""
    tagger_traits: TaggerTraits = TaggerTraits()  # noqa: RUF009 (immutable)

    @property
    def batch_token_count(self) -> int:
        return int(self.tokens_per_second * _BATCH_SECONDS)


class SentenceCache:
    """A least-recently-used cache of the outputs of any number of models."""

    def __init__(self) -> None:
        self.max_sentence_count = _MAX_SENTENCE_COUNT
        """For each model."""
        self._outputs: dict[str, OrderedDict[bytes, bytes]] = {}

    def add_outputs(self, model_name: str, outputs: Mapping[bytes, bytes]) -> None:
        cached_outputs = self._outputs.setdefault(model_name, OrderedDict())
        cached_outputs.update(outputs)
        while len(cached_outputs) > self.max_sentence_count:
            cached_outputs.popitem(last=False)

    def get_outputs(self, model_name: str, windows: Iterable[SentenceWindow]) -> SentenceOutputs:
        """Return the outputs of those of `windows` that are cached."""
        cached_outputs = self._outputs.get(model_name, OrderedDict())
        outputs = {window.key: cached_outputs[window.key] for window in windows if window.key in cached_outputs}
        for key in outputs:
            cached_outputs.move_to_end(key)
        return outputs

    def compute_outputs(self, spec: ModelSpec, windows: list[SentenceWindow], thread_count: int = 1) -> SentenceOutputs:
        """Return the outputs of all `windows`. Those that are not cached are scored in up to `thread_count` threads."""
        outputs = self.get_outputs(spec.name, windows)
        token_counts = {window.key: window.token_count for window in windows if window.key not in outputs}
        keys = sorted(token_counts, key=token_counts.__getitem__)  # Sentences of similar length share a run.
        batches = list(split_by_size(keys, token_counts.__getitem__, spec.batch_token_count))
        score_windows = spec.load_model().score_windows
        if min(thread_count, len(batches)) > 1:
            from concurrent.futures import ThreadPoolExecutor  # A slow import.

            with ThreadPoolExecutor(thread_count) as executor:  # ONNX Runtime releases the GIL.
                batch_outputs = list(executor.map(score_windows, batches))
        else:
            batch_outputs = list(map(score_windows, batches))
        new_outputs = dict(zip(keys, chain.from_iterable(batch_outputs), strict=True))
        self.add_outputs(spec.name, new_outputs)
        return outputs | new_outputs
