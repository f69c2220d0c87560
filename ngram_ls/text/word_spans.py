"""Vectorized searches over the runs of ASCII letters in a text, as pre-filters for slow regular expressions."""

from functools import cache

import numpy as np

from ngram_ls.arrays import Bools

_LETTER_CODES = bytes(code & 31 if chr(code).isascii() and chr(code).isalpha() else 0 for code in range(256))
_KEY_LENGTH = 4
"""In characters of 5 bits, for a lookup table of 1 MB."""


class WordSpans:
    def __init__(self, text: str) -> None:
        self._text = text
        # One byte a character, with padding on both sides. Letters are 1 to 26 in either case, and all else is 0.
        codes = np.frombuffer(f" {text}    ".encode("ascii", "replace").translate(_LETTER_CODES), np.uint8)
        is_letter = codes != 0
        boundaries = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
        self._starts = boundaries[::2].copy()
        self._ends = boundaries[1::2]
        # The first four codes from the start of each word, at five bits each.
        self._keys = np.zeros(len(self._starts), np.int32)
        for index in range(1, _KEY_LENGTH + 1):
            self._keys = self._keys << 5 | codes[index:].take(self._starts)

    def find_prefixes(self, prefixes: tuple[str, ...]) -> list[int]:
        """Return the offsets of the words that start, in either case, with one of the lower-case `prefixes`."""
        offsets: list[int] = self._starts[_build_prefix_table(prefixes).take(self._keys)].tolist()
        length = max(map(len, prefixes))
        return [offset for offset in offsets if self._text[offset : offset + length].lower().startswith(prefixes)]

    def find_runs(self, lengths: range, word_count: int, excluded_prefixes: tuple[str, ...]) -> list[tuple[int, int]]:
        """Return the spans of at least `word_count` consecutive words with `lengths` and no `excluded_prefixes`."""
        word_lengths = self._ends - self._starts
        is_break = (word_lengths < lengths.start) | (word_lengths >= lengths.stop)
        is_break |= _build_prefix_table(excluded_prefixes).take(self._keys)
        breaks = np.concatenate(([-1], is_break.nonzero()[0], [len(is_break)]))
        runs = (breaks[1:] - breaks[:-1] > word_count).nonzero()[0]
        starts = self._starts.take(breaks.take(runs) + 1)
        ends = self._ends.take(breaks.take(runs + 1) - 1)
        return list(zip(starts.tolist(), ends.tolist(), strict=True))


@cache
def _build_prefix_table(prefixes: tuple[str, ...]) -> Bools:
    """Return whether each key of four letter codes can start one of `prefixes`. A space stands for any non-letter."""
    table = np.zeros((32,) * _KEY_LENGTH, np.bool_)
    for prefix in prefixes:
        table[tuple(prefix[:_KEY_LENGTH].encode().translate(_LETTER_CODES))] = True
    return table.ravel()
