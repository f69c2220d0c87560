"""A character trigram model that scores out-of-vocabulary words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Floats, Ints
from ngram_ls.lm.vocabulary import RESERVED, Vocabulary

_SAMPLE_SIZE = 6000
"""The number of vocabulary words that the letter trigrams are counted in, which bounds the time."""
_SYMBOL_COUNT = 32
"""The 30 commonest letters, and the two symbols below."""
_WORD_BOUNDARY = 0
_OTHER = 1
_OTHER_LETTER_COUNT = 40
"""Letters outside the sample's alphabet share one symbol, whose probability is divided by this."""
_PRIOR_WEIGHT = 8.0
"""The pseudo-count of the lower-order distribution, in Dirichlet smoothing."""


class CharacterModel:
    def __init__(self, vocabulary: Vocabulary) -> None:
        sample = vocabulary.get_words(np.arange(len(RESERVED), len(vocabulary), 1 + len(vocabulary) // _SAMPLE_SIZE))
        alphabet = [ord(letter) for letter, _ in Counter("".join(sample)).most_common(_SYMBOL_COUNT - 2)]
        self._symbol_of_letter = np.full(max([ord(" "), *alphabet]) + 2, _OTHER)
        self._symbol_of_letter[alphabet] = np.arange(len(alphabet)) + 2
        self._symbol_of_letter[ord(" ")] = _WORD_BOUNDARY
        counts = np.bincount(self._encode_trigrams(sample), minlength=_SYMBOL_COUNT**3).reshape((_SYMBOL_COUNT,) * 3)
        probabilities = np.full(_SYMBOL_COUNT, 1 / _SYMBOL_COUNT)
        for level in (counts.sum((0, 1)), counts.sum(0), counts):
            probabilities = (level + _PRIOR_WEIGHT * probabilities) / (level.sum(-1, keepdims=True) + _PRIOR_WEIGHT)
        probabilities[..., _OTHER] /= _OTHER_LETTER_COUNT
        self._log_probabilities = np.log(probabilities).ravel()

    def score_words(self, words: Sequence[str]) -> Floats:
        """Return the natural log probability of each of `words`."""
        lengths = np.fromiter(map(len, words), np.intp, len(words)) + 1
        return np.add.reduceat(self._log_probabilities.take(self._encode_trigrams(words)), lengths.cumsum() - lengths)

    def _encode_trigrams(self, words: Sequence[str]) -> Ints:
        letters = np.frombuffer(" ".join(["", "", *words, ""]).encode("utf-32-le"), np.uint32)
        symbols = self._symbol_of_letter.take(letters, mode="clip")
        first = symbols[:-2]
        second = symbols[1:-1]
        third = symbols[2:]
        trigrams: Ints = (first * (second != _WORD_BOUNDARY) * _SYMBOL_COUNT + second) * _SYMBOL_COUNT + third
        return trigrams[: len(trigrams) if words else 0]
