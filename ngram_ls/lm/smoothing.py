"""The classical smoothing methods. Each turns one level of counts into probabilities and backoff weights.

Below, h is a context, h' is h without its first word, c a count, and V the size of the vocabulary. Sections are those
of Chen and Goodman 1998, "An Empirical Study of Smoothing Techniques for Language Modeling".
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints, sum_by_group
from ngram_ls.errors import NgramError
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.kneser_ney import FALLBACK_DISCOUNTS, count_frequencies, estimate_discounts
from ngram_ls.lm.threads import run_in_threads
from ngram_ls.lm.trie import Trie

DEFAULT_METHOD = "modified-kneser-ney"
_KATZ_THRESHOLD = 5
"""Larger counts are not discounted, as Katz (1987) suggests."""
_STUPID_BACKOFF_FACTOR = 0.4
"""From Brants et al. (2007)."""
_BLOCK_SIZE = 1 << 15
"""The number of elements in one pass, which keeps temporary arrays small."""


class Estimate(NamedTuple):
    probabilities: Floats
    """By n-gram."""
    backoffs: Floats
    """By context: what P(w|h') is multiplied by, for a word that was never seen after h."""


@dataclass(frozen=True, eq=False)
class Level:
    """A block of contexts with their n-grams of `length` words. Unigrams back off to the uniform distribution."""

    length: int
    order: int
    word_count: int
    counts_of_counts: Ints
    """Of all the n-grams of this length: how many have count 0, 1, 2 and so on."""
    counts: Ints
    contexts: Ints
    lower_order: Floats
    """By n-gram: c(h w), the index of its context h, and P(w|h')."""
    totals: Floats
    is_complete: Bools
    """By context: c(h), and whether h is a complete history, having full length or starting at <s>."""

    def sum_by_context(self, values: Floats | Bools) -> Floats:
        """Return the sum of `values` over the n-grams of each context."""
        return sum_by_group(self.contexts, values, len(self.totals))

    def divide_by_total(self, counts: Ints | Floats) -> Floats:
        """Return `counts` / c(h) for each n-gram."""
        return counts / np.maximum(self.totals, 1).take(self.contexts)

    def interpolate_lower_order(self, weights: Floats | float) -> Estimate:
        """(1 - weight) c(h w) / c(h) + weight P(w|h'). An unseen context has weight 1."""
        backoffs = np.where(self.totals > 0, weights, 1.0)
        weight = backoffs.take(self.contexts)
        return Estimate((1 - weight) * self.divide_by_total(self.counts) + weight * self.lower_order, backoffs)

    def get_prior_weight(self, weight: Floats | float) -> Floats:
        """Return the interpolation weight that gives (c(h w) + `weight` P(w|h')) / (c(h) + `weight`)."""
        return weight / np.where(self.totals > 0, self.totals + weight, 1)

    def apply_discounts(self, discounts: Floats) -> Estimate:
        """(c(h w) - D) / c(h) + γ(h) P(w|h'), where D is `discounts[c(h w)]` and γ(h) is the discounted mass."""
        ngram_discounts = discounts.take(self.counts, mode="clip")
        reserved_counts = self.sum_by_context(ngram_discounts)
        backoffs = np.divide(reserved_counts, self.totals, out=np.ones_like(reserved_counts), where=self.totals > 0)
        return Estimate(
            self.divide_by_total(self.counts - ngram_discounts) + backoffs.take(self.contexts) * self.lower_order,
            backoffs,
        )


def estimate_maximum_likelihood(level: Level) -> Estimate:
    """c(h w) / c(h)."""
    return level.interpolate_lower_order(0)


def estimate_add_k(level: Level, k: float = 1) -> Estimate:
    """(c(h w) + k) / (c(h) + k V): section 2.1. Incomplete contexts pass the uniform distribution through."""
    return level.interpolate_lower_order(np.where(level.is_complete, level.get_prior_weight(k * level.word_count), 1))


def estimate_unigram_prior(level: Level, m: float) -> Estimate:
    """(c(h w) + m P(w)) / (c(h) + m), after MacKay and Peto 1995. P(w) is Laplace-smoothed, so never 0."""
    if level.length == 1:
        return level.interpolate_lower_order(level.get_prior_weight(level.word_count))
    return level.interpolate_lower_order(np.where(level.is_complete, level.get_prior_weight(m), 1))


def estimate_jelinek_mercer(level: Level, *lambdas: float) -> Estimate:
    """λ c(h w) / c(h) + (1 - λ) P(w|h'), with one λ for each length: Jelinek and Mercer, section 2.3."""
    return level.interpolate_lower_order(1 - lambdas[level.length - 1])


def estimate_witten_bell(level: Level) -> Estimate:
    """(c(h w) + N(h) P(w|h')) / (c(h) + N(h)), where N(h) different words follow h: section 2.5."""
    return level.interpolate_lower_order(level.get_prior_weight(level.sum_by_context(level.counts > 0)))


def estimate_absolute_discounting(level: Level) -> Estimate:
    """One discount, D = n1 / (n1 + 2 n2): section 2.6. On continuation counts it is Kneser-Ney: section 2.7."""
    return level.apply_discounts(estimate_discounts(level.counts_of_counts)[:2])


def estimate_modified_discounting(level: Level) -> Estimate:
    """For counts of 1, 2, and 3 or more. On continuation counts it is modified Kneser-Ney: section 3."""
    return level.apply_discounts(estimate_discounts(level.counts_of_counts))


def estimate_katz(level: Level) -> Estimate:
    """d(c) c(h w) / c(h) if h w was seen, or else α(h) P(w|h'), with the α that makes the sum 1: section 2.4."""
    is_seen = level.counts > 0
    discounted_counts = level.counts * _compute_good_turing_ratios(level.counts_of_counts).take(
        level.counts, mode="clip"
    )
    # If no count of a context is discounted, reserve one extra count, as SRILM does, to avoid zeros.
    reserved_counts = level.sum_by_context(level.counts - discounted_counts)
    reserved_counts[reserved_counts == 0] = 1
    has_unseen = level.sum_by_context(is_seen) < level.word_count
    totals = level.sum_by_context(discounted_counts) + reserved_counts * has_unseen
    unseen_mass = np.maximum(1 - level.sum_by_context(level.lower_order * is_seen), np.finfo(float).eps)
    backoffs = np.where(has_unseen, reserved_counts / totals / unseen_mass, 1)
    unseen = backoffs.take(level.contexts) * level.lower_order
    return Estimate(np.where(is_seen, discounted_counts / totals.take(level.contexts), unseen), backoffs)


def _compute_good_turing_ratios(n: Ints) -> Floats:
    """Return Katz's d for each count from 0, from r* = (r + 1) n(r + 1) / n(r). The last, 1, covers higher counts."""
    # In a small corpus n(r) is too noisy for the formula, so lower the threshold k.
    for k in range(_KATZ_THRESHOLD, 1, -1):
        if n[1 : k + 2].all() and (correction := (k + 1) * n[k + 1] / n[1]) < 1:
            r = np.arange(1, k + 1)
            ratios = ((r + 1) * n[r + 1] / n[r] / r - correction) / (1 - correction)
            if ((ratios > 0) & (ratios <= 1)).all():
                return np.array([1, *ratios, 1])
    return np.array([1, 1 - FALLBACK_DISCOUNTS[1], 1])


def estimate_stupid_backoff(level: Level) -> Estimate:
    """c(h w) / c(h) if h w was seen, or else 0.4 S(w|h'): Brants et al. 2007, section 4.

    Even a context that was never seen costs its 0.4, so the factors go into the shorter n-grams' own scores.
    """
    factors = np.where(level.is_complete, 1, _STUPID_BACKOFF_FACTOR ** (level.order - level.length))
    return Estimate(level.divide_by_total(level.counts) * factors.take(level.contexts), np.ones(len(level.totals)))


@dataclass(frozen=True)
class Method:
    estimate: Callable[..., Estimate]
    """Takes a Level, then the constants."""
    constant_name: str = ""
    """The name of its tunable constants, or "" if it has none."""
    uses_continuation_counts: bool = False
    no_arpa_reason: str = ""
    no_perplexity_reason: str = ""


_NO_DISTRIBUTION = "its scores do not sum to 1, so they are not probabilities"
METHODS = {
    "mle": Method(
        estimate_maximum_likelihood, no_arpa_reason="it gives unseen n-grams probability 0, which has no logarithm"
    ),
    "laplace": Method(estimate_add_k),
    "add-k": Method(estimate_add_k, "k"),
    "unigram-prior": Method(estimate_unigram_prior, "m"),
    "interpolation": Method(estimate_jelinek_mercer, "lambdas"),
    "katz": Method(estimate_katz),
    "absolute-discounting": Method(estimate_absolute_discounting),
    "witten-bell": Method(estimate_witten_bell),
    "kneser-ney": Method(estimate_absolute_discounting, uses_continuation_counts=True),
    DEFAULT_METHOD: Method(estimate_modified_discounting, uses_continuation_counts=True),
    "stupid-backoff": Method(
        estimate_stupid_backoff, no_arpa_reason=_NO_DISTRIBUTION, no_perplexity_reason=_NO_DISTRIBUTION
    ),
}


def get_method(name: str) -> Method:
    if name not in METHODS:
        raise NgramError(f"there is no smoothing method {name!r}: choose from {', '.join(METHODS)}")
    return METHODS[name]


def find_complete_contexts(counts: NgramCounts, length: int) -> Bools:
    """Return `Level.is_complete` for all contexts of the n-grams of `length` words."""
    trie = counts.trie
    is_complete = np.full(trie.count_nodes(length - 1), length == trie.order)
    is_complete[: 1 if length == 2 else trie.count_sentence_initial_nodes(length - 1)] = True
    return is_complete


def smooth_counts(counts: NgramCounts, name: str = DEFAULT_METHOD, constants: Sequence[float] = ()) -> BackoffModel:
    """Return the model that the method `name`, with `constants`, estimates from `counts`."""
    method = get_method(name)
    probabilities: Floats = np.array([1 / counts.trie.word_count])
    log_probabilities = []
    log_backoffs = []
    for length, ngram_counts in enumerate(
        counts.get_continuation_counts() if method.uses_continuation_counts else counts.counts, 1
    ):
        probabilities, backoffs = _estimate_level(
            counts, length, ngram_counts, probabilities, lambda level: method.estimate(level, *constants)
        )
        with np.errstate(divide="ignore"):
            log_probabilities.append(np.log10(probabilities, dtype=np.float32))
            log_backoffs.append(np.log10(backoffs))
    metadata = {"smoothing": name} | ({method.constant_name: list(constants)} if constants else {})
    return BackoffModel(counts.vocabulary, counts.trie, log_probabilities, log_backoffs[1:], metadata=metadata)


def _estimate_level(
    counts: NgramCounts,
    length: int,
    ngram_counts: Ints,
    lower_probabilities: Floats,
    estimate: Callable[[Level], Estimate],
) -> Estimate:
    """Return `estimate` of all the n-grams of `length` words, which have the raw or adjusted `ngram_counts`."""
    trie = counts.trie
    is_complete = find_complete_contexts(counts, length)
    counts_of_counts = count_frequencies(ngram_counts, _KATZ_THRESHOLD + 2)
    suffixes = counts.suffixes[length - 2] if length > 1 else np.zeros(len(ngram_counts), np.int32)
    probabilities: Floats = np.empty(len(ngram_counts), np.float64 if length < trie.order else np.float32)
    backoffs = np.empty(len(is_complete), np.float32)

    def estimate_block(block: tuple[slice, slice]) -> None:
        contexts, nodes = block
        parents = trie.get_parents(length, nodes) - contexts.start
        lower_order = lower_probabilities.take(suffixes[nodes])
        totals = sum_by_group(parents, ngram_counts[nodes], contexts.stop - contexts.start)
        by_ngram = (ngram_counts[nodes], parents, lower_order)
        by_context = (totals, is_complete[contexts])
        level = Level(length, trie.order, trie.word_count, counts_of_counts, *by_ngram, *by_context)
        probabilities[nodes], backoffs[contexts] = estimate(level)

    run_in_threads(estimate_block, _iterate_blocks(trie, length))
    return Estimate(probabilities, backoffs)


def _iterate_blocks(trie: Trie, length: int) -> Iterator[tuple[slice, slice]]:
    """Yield slices of contexts and of all their n-grams of `length` words, sized to fit the CPU cache."""
    if length == 1:
        yield slice(0, 1), slice(0, trie.word_count)
        return
    first_contexts = sorted(
        {0, *trie.get_parents(length, slice(None, None, _BLOCK_SIZE)).tolist(), trie.count_nodes(length - 1)}
    )
    first_nodes = [trie.find_successors(length - 1, context, range(0)).start for context in first_contexts]
    yield from zip(starmap(slice, pairwise(first_contexts)), starmap(slice, pairwise(first_nodes)), strict=True)
