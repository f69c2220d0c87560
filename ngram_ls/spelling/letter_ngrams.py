"""The letter n-grams of a word list, which rule out most edits of a word far faster than Hunspell can."""

from collections.abc import Iterator, Sequence

import numpy as np

from ngram_ls.arrays import Floats, Ints

_MIN_ORDER = 3
_MAX_ORDER = 5
_TABLE_BITS = 22
_MULTIPLIER = np.uint32(0x9E3779B1)
_PENALTY_BY_COUNT = np.log(16 / (np.arange(16) + 1), dtype=np.float32)
"""In nats. An n-gram with the last of these counts, or more, is common."""


class LetterNgrams:
    """The hashed n-gram counts of the whitespace-separated words of `text`. A collision overstates a count."""

    def __init__(self, text: str) -> None:
        self._counts = np.zeros(1 << _TABLE_BITS, np.uint8)
        for hashes in _hash_ngrams(" ".join(text.split())):
            distinct_hashes, counts = np.unique(hashes, return_counts=True)
            self._counts[distinct_hashes] = np.minimum(
                counts + self._counts[distinct_hashes], len(_PENALTY_BY_COUNT) - 1
            )

    def compute_penalties(self, words: Sequence[str]) -> Floats:
        """Return, for each of `words`, the summed penalties of its rare n-grams, with the spaces around it."""
        # Each word's span is " word ", and the padding lets every n-gram start inside the last one.
        ends = np.cumsum([len(word) + 2 for word in words])
        starts = np.append(0, ends[:-1])
        totals = np.zeros(len(words))
        all_hashes = _hash_ngrams(" " + "  ".join(words) + " " * _MAX_ORDER)
        for order, hashes in enumerate(all_hashes, _MIN_ORDER):
            sums = np.append(0, _PENALTY_BY_COUNT.take(self._counts.take(hashes)).cumsum(dtype=np.float64))
            totals += sums[np.maximum(ends - (order - 1), starts)] - sums[starts]
        return totals


def _hash_ngrams(text: str) -> Iterator[Ints]:
    """Yield, for each order, the table index of the n-gram that starts at each offset of `text`."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hashes = codes * _MULTIPLIER
    for order in range(2, _MAX_ORDER + 1):
        hashes = (hashes[:-1] ^ codes[order - 1 :]) * _MULTIPLIER
        if order >= _MIN_ORDER:
            yield hashes >> (32 - _TABLE_BITS)
