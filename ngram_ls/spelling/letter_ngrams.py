"""The letter n-grams of a word list, which rule out most edits of a word far faster than Hunspell can."""

from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Ints

_ORDER = 4
_TABLE_BITS = 22
_MULTIPLIER = np.uint32(0x9E3779B1)


class LetterNgrams:
    """A hash set of the n-grams of `text`. A collision makes an unseen n-gram count as seen."""

    def __init__(self, text: str) -> None:
        self._is_seen = np.zeros(1 << _TABLE_BITS, np.bool_)
        self._is_seen[_hash_ngrams(text)] = True

    def select_plausible_edits(self, word: str, edits: Sequence[str]) -> list[str]:
        """Return those of `edits` that have no more unseen n-grams than `word`, whose compound joints may be unseen."""
        words = [word, *edits]
        unseen_counts = np.append(0, (~self._is_seen[_hash_ngrams("".join(words) + " " * _ORDER)]).cumsum())
        ends = np.cumsum([0, *map(len, words)])
        counts = unseen_counts[np.maximum(ends[1:] - (_ORDER - 1), ends[:-1])] - unseen_counts[ends[:-1]]
        return [edits[index] for index in np.flatnonzero(counts[1:] <= counts[0]).tolist()]


def _hash_ngrams(text: str) -> Ints:
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(0, len(codes) - _ORDER + 1), np.uint32)
    for offset in range(_ORDER):
        hashes ^= codes[offset : offset + len(hashes)]
        hashes *= _MULTIPLIER
    hashes >>= 32 - _TABLE_BITS
    return hashes
