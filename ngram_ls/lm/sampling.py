"""Sampling from a next-word distribution, with temperature, top-k and top-p."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from ngram_ls.arrays import Floats, Ints
from ngram_ls.errors import NgramError

_TOLERANCE = 1e-6
"""Keeps rounding from adding a word to a nucleus whose sum is exactly `top_p`."""
_BLOCK_SIZE = 512
"""A block is sampled first, and then a word in it, which avoids a cumulative sum of the whole vocabulary."""


@dataclass(frozen=True)
class SamplingOptions:
    """Applied in this order: the temperature, then `top_k`, then `top_p`."""

    top_k: int | None = None
    top_p: float = 1.0
    temperature: float = 1.0
    """Below 1 it sharpens the distribution; 0 is greedy decoding."""

    def __post_init__(self) -> None:
        if self.top_k is not None and self.top_k < 1:
            raise NgramError(f"top-k must be 1 or more, not {self.top_k}")
        if not 0 < self.top_p <= 1:
            raise NgramError(f"top-p must be above 0 and at most 1, not {self.top_p}")
        if not 0 <= self.temperature < math.inf:
            raise NgramError(f"the temperature must be 0 or more, not {self.temperature}")

    def truncate_distribution(self, weights: Floats) -> tuple[Ints, Floats]:
        """Return the ids that can be sampled and their probabilities. At least one of `weights` must be positive."""
        word_ids = np.flatnonzero(weights > 0)
        weights = weights[word_ids] / weights.max()
        if self.temperature not in (0, 1):
            weights **= 1 / self.temperature
        top_k = self.top_k if self.temperature else 1
        if top_k and top_k < len(word_ids):
            candidates = np.flatnonzero(weights >= np.partition(weights, -top_k)[-top_k])
            kept = candidates[(-weights[candidates]).argsort(kind="stable")[:top_k]]
            word_ids = word_ids[kept]
            weights = weights[kept]
        if self.top_p < 1:
            ranked = np.sort(weights)[::-1]
            count = int(ranked.cumsum().searchsorted((self.top_p - _TOLERANCE) * ranked.sum())) + 1
            is_kept = weights > ranked[count - 1]
            is_kept[np.flatnonzero(weights == ranked[count - 1])[: count - np.count_nonzero(is_kept)]] = True
            word_ids = word_ids[is_kept]
            weights = weights[is_kept]
        return word_ids, weights / weights.sum()

    def sample_token(self, weights: Floats, rng: Random) -> int:
        if self == SamplingOptions():
            return _sample_index(weights, rng)
        word_ids, probabilities = self.truncate_distribution(weights)
        return int(word_ids[_sample_index(probabilities, rng)])


def _sample_index(weights: Floats, rng: Random) -> int:
    """Return a random index in proportion to `weights`. Sampling a block first avoids a full cumulative sum."""

    def sample_within(block: Floats) -> int:
        cumulative = block.cumsum()
        return int(cumulative.searchsorted((1 - rng.random()) * cumulative[-1]))

    start = _BLOCK_SIZE * sample_within(np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK_SIZE)))
    return start + sample_within(weights[start : start + _BLOCK_SIZE])
