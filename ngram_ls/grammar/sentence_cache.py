"""The grammar model's output by sentence. It depends on no corpus, so it remains valid after training."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain

from ngram_ls.arrays import split_by_size

SentenceResults = dict[bytes, bytes]
"""The encoded edits of each encoded sentence."""
_MAX_SENTENCE_COUNT = 1 << 17
_MAX_BATCH_BYTES = 6000
"""Of keys: 750 tokens, whose candidates take about 4 MB while they are scored."""


class SentenceCache:
    """A least-recently-used cache that computes its missing entries in batches."""

    def __init__(self) -> None:
        self._results: OrderedDict[bytes, bytes] = OrderedDict()
        self._recorded: SentenceResults | None = None
        self._thread_count = 1

    def get_results(self, keys: list[bytes], score_sentences: Callable[[list[bytes]], list[bytes]]) -> list[bytes]:
        """Return the result of each of `keys`. The thread-safe `score_sentences` computes those that are missing."""
        if missing_keys := [key for key in dict.fromkeys(keys) if key not in self._results]:
            self._results.update(zip(missing_keys, self._score_in_batches(missing_keys, score_sentences), strict=True))
        results = [self._results[key] for key in keys]
        for key in keys:
            self._results.move_to_end(key)
        while len(self._results) > _MAX_SENTENCE_COUNT:
            self._results.popitem(last=False)
        if self._recorded is not None:
            self._recorded.update(zip(keys, results, strict=True))
        return results

    @contextmanager
    def record_results(self, known_results: Mapping[bytes, bytes], thread_count: int = 1) -> Iterator[SentenceResults]:
        """Add `known_results`, and yield a dictionary that receives each result requested within the context.

        Within it, missing results are computed in up to `thread_count` threads.
        """
        self._results.update(known_results)
        self._recorded = {}
        self._thread_count = thread_count
        try:
            yield self._recorded
        finally:
            self._recorded = None
            self._thread_count = 1

    def _score_in_batches(
        self, keys: list[bytes], score_sentences: Callable[[list[bytes]], list[bytes]]
    ) -> Iterator[bytes]:
        batches = list(split_by_size(keys, len, _MAX_BATCH_BYTES))
        if (thread_count := min(self._thread_count, len(batches))) == 1:
            return chain.from_iterable(map(score_sentences, batches))
        with ThreadPoolExecutor(thread_count) as executor:  # ONNX Runtime releases the GIL.
            return chain.from_iterable(list(executor.map(score_sentences, batches)))


BUNDLED_MODEL_CACHE = SentenceCache()
"""The cache of the bundled model, which can be filled without loading that model."""
