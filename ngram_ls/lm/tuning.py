"""Maximum-likelihood tuning of a smoothing method's constants on development text."""

from dataclasses import replace

import numpy as np

from ngram_ls.arrays import Array, Floats, Ints, sum_by_group
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.kneser_ney import count_frequencies
from ngram_ls.lm.smoothing import Level, find_complete_contexts, get_method
from ngram_ls.lm.trie import ABSENT

_MAX_SAMPLE_SIZE = 20_000
"""In tokens. It bounds the cost of one evaluation of the objective."""
_INITIAL_STEP = 2.0
_MIN_STEP = 0.02
"""The search ends when the parameters are known to about 2%."""
_SEARCH_RADIUS = 14
"""The bound on each coordinate, in natural logarithms."""


def tune_constants(counts: NgramCounts, name: str, development: Ints) -> list[float]:
    """Return the constants of the method `name` that maximize the likelihood of the ids `development`.

    This is a compass search over logarithms, or log-odds for interpolation weights. Empty text gives k = 1, λ = 1/2.
    """
    method = get_method(name)
    if not method.constant_name:
        return []
    are_weights = method.constant_name == "lambdas"
    levels = _sample_levels(counts, development)

    def to_constants(point: Floats) -> list[float]:
        return [float(value) for value in (1 / (1 + np.exp(-point)) if are_weights else np.exp(point))]

    def compute_log_likelihood(point: Floats) -> float:
        probabilities = levels[0].lower_order
        for level in levels:
            probabilities = method.estimate(
                replace(level, lower_order=probabilities), *to_constants(point)
            ).probabilities
        return float(np.log(probabilities).sum())

    point: Floats = np.zeros(counts.trie.order if are_weights else 1)
    best = compute_log_likelihood(point)
    step = _INITIAL_STEP
    while step >= _MIN_STEP:
        previous_best = best
        for move in np.vstack((np.eye(len(point)), -np.eye(len(point)))) * step:
            while (
                abs(point + move).max() <= _SEARCH_RADIUS
                and (candidate := compute_log_likelihood(point + move)) > best + 1e-6
            ):
                point = point + move
                best = candidate
        step /= 2 if best > previous_best else 4
    return to_constants(point)


def _sample_levels(counts: NgramCounts, ids: Ints) -> list[Level]:
    """Return a Level per order for an evenly spaced sample of `ids`, with a separate context for each token."""
    trie = counts.trie
    sample = slice(None, None, 1 + len(ids) // _MAX_SAMPLE_SIZE)
    uniform = np.full(len(ids[1:][sample]), 1 / trie.word_count)
    levels = []
    for length, (contexts, nodes) in enumerate([(np.zeros_like(ids[1:]), ids[1:]), *trie.find_ngram_nodes(ids, 1)], 1):
        ngram_counts = counts.counts[length - 1]
        is_complete = find_complete_contexts(counts, length)
        totals = sum_by_group(trie.get_parents(length), ngram_counts, len(is_complete))
        by_ngram = _gather_values(ngram_counts, nodes[sample]), np.arange(len(uniform)), uniform
        by_context = _gather_values(totals, contexts[sample]), _gather_values(is_complete, contexts[sample])
        levels.append(
            Level(length, trie.order, trie.word_count, count_frequencies(ngram_counts), *by_ngram, *by_context)
        )
    return levels


def _gather_values(values: Array, nodes: Ints) -> Array:
    gathered = np.zeros(len(nodes), values.dtype)
    gathered[nodes != ABSENT] = values[nodes[nodes != ABSENT]]
    return gathered
