"""A full-precision backoff trigram model, for interpolation and pruning."""

from dataclasses import dataclass

import numpy as np

_WORD_BITS = 21
_EPSILON = 1e-12


def pack_ngrams(ngrams: np.ndarray) -> np.ndarray:
    """Return one integer per row of `ngrams`, with the same sort order as the rows."""
    keys = np.zeros(len(ngrams), np.int64)
    for column in ngrams.T:
        keys = keys << _WORD_BITS | column
    return keys


def unpack_ngrams(keys: np.ndarray, order: int) -> np.ndarray:
    shifts = _WORD_BITS * np.arange(order)[::-1]
    return np.column_stack([(keys >> shift & (1 << _WORD_BITS) - 1).astype(np.int32) for shift in shifts])


def merge_ngrams(*ngram_lists: np.ndarray) -> np.ndarray:
    """Return the sorted distinct rows of `ngram_lists`."""
    keys = np.sort(np.concatenate([pack_ngrams(ngrams) for ngrams in ngram_lists]))
    return unpack_ngrams(keys[np.diff(keys, prepend=-1) > 0], ngram_lists[0].shape[1])


@dataclass
class BackoffTable:
    """Lists indexed by order, unigrams first.

    N-grams are sorted rows of word ids. Every word has a unigram, and a trigram's first two words have a bigram.
    """

    ngrams: list[np.ndarray]
    probabilities: list[np.ndarray]
    backoffs: list[np.ndarray]

    def __post_init__(self) -> None:
        self._keys = [pack_ngrams(ngrams) for ngrams in self.ngrams]

    @classmethod
    def from_probabilities(cls, ngrams: list[np.ndarray], probabilities: list[np.ndarray]) -> "BackoffTable":
        """Return a table of `ngrams` and `probabilities`, with backoff weights that normalize each distribution."""
        table = cls(ngrams, probabilities, [])
        for level in (1, 2):
            explicit_mass = table.sum_by_context(level, probabilities[level])
            lower_order_mass = table.sum_by_context(level, table.get_probabilities(ngrams[level][:, 1:]))
            table.backoffs.append(np.maximum(1 - explicit_mass, _EPSILON) / np.maximum(1 - lower_order_mass, _EPSILON))
        return table

    def find_ngrams(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the index of each of `ngrams` within its order, or -1."""
        if ngrams.shape[1] == 1:
            return ngrams[:, 0]
        keys = self._keys[ngrams.shape[1] - 1]
        queries = pack_ngrams(ngrams)
        indices = np.minimum(np.searchsorted(keys, queries), len(keys) - 1)
        return np.where(keys[indices] == queries, indices, -1)

    def get_backoffs(self, contexts: np.ndarray) -> np.ndarray:
        indices = self.find_ngrams(contexts)
        return np.where(indices >= 0, self.backoffs[contexts.shape[1] - 1][indices], 1.0)

    def get_probabilities(self, ngrams: np.ndarray) -> np.ndarray:
        """Return P(last word | preceding words) for each row of `ngrams`."""
        indices = self.find_ngrams(ngrams)
        result = self.probabilities[ngrams.shape[1] - 1][indices]
        is_missing = indices < 0
        if is_missing.any():
            result[is_missing] = self.get_backoffs(ngrams[is_missing, :-1]) * self.get_probabilities(
                ngrams[is_missing, 1:]
            )
        return result

    def sum_by_context(self, level: int, values: np.ndarray) -> np.ndarray:
        """Return the sum of `values`, one per n-gram of `level`, for each context at `level - 1`."""
        return np.bincount(self.find_ngrams(self.ngrams[level][:, :-1]), values, len(self.ngrams[level - 1]))


class Expectation:
    """The sum over all words of P(word | context) * value[word], for any context of a table."""

    def __init__(self, table: BackoffTable, value: np.ndarray) -> None:
        self._table = table
        self._without_context = float(table.probabilities[0] @ value)
        self._by_level: list[np.ndarray] = []
        for level in (1, 2):
            ngrams = table.ngrams[level]
            backed_off = table.get_backoffs(ngrams[:, :-1]) * table.get_probabilities(ngrams[:, 1:])
            surplus = table.sum_by_context(level, (table.probabilities[level] - backed_off) * value[ngrams[:, -1]])
            self._by_level.append(
                surplus + table.backoffs[level - 1] * self.get_expectations(table.ngrams[level - 1][:, 1:])
            )

    def get_expectations(self, contexts: np.ndarray) -> np.ndarray:
        if contexts.shape[1] == 0:
            return np.full(len(contexts), self._without_context)
        indices = self._table.find_ngrams(contexts)
        return np.where(
            indices >= 0, self._by_level[contexts.shape[1] - 1][indices], self.get_expectations(contexts[:, 1:])
        )
