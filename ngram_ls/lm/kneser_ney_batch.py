"""Several held-out versions of one Kneser-Ney model, queried together.

A group is the index of one version. Each method takes `groups` that broadcast against its ids. The cost of a group
depends on its held-out text, not on the size of the vocabulary.
"""

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.lm.kneser_ney import KneserNey, estimate_discounts, sum_by_context
from ngram_ls.lm.model import Scores
from ngram_ls.lm.trie import unpack_keys
from ngram_ls.lm.vocabulary import RESERVED


class KneserNeyBatch:
    """Group `g` equals `model.subtract_sentences` of the sentences in `ids` whose tokens `ids[1:]` have that group."""

    def __init__(self, model: KneserNey, ids: Ints, groups: Ints, group_count: int) -> None:
        self._model = model
        self._overlays = model.compute_overlays(ids, groups, group_count)
        # Indexed by level - 1, group and count.
        self._discounts = np.array(
            [list(map(estimate_discounts, level)) for level in self._overlays.counts_of_counts.swapaxes(0, 1)]
        )
        is_reserved = np.arange(len(model.word_counts)) < len(RESERVED)
        ordinary_sums = self._sum_word_counts(~is_reserved)
        sums = ordinary_sums + self._sum_word_counts(is_reserved)
        self.bigram_counts: Ints = sums[:, 0]
        # What each known word gets of the discounted counts, or of the whole probability if there are no counts.
        shared_counts = np.vecdot(sums[:, 1:], self._discounts[0, :, 1:]) + (self.bigram_counts == 0)
        self._uniform_counts = shared_counts / (ordinary_sums[:, 1:].sum(axis=1) + len(RESERVED))

    def contains_ids(self, ids: Ints, groups: Ints) -> Bools:
        """As `KneserNey.is_known`."""
        is_known: Bools = (self._overlays.word_counts.take_rows(ids, groups) > 0) | (ids < len(RESERVED))
        return is_known

    def sum_unigram_probabilities(self, is_selected: Bools) -> Floats:
        """Return, by group, the total probability of the words that `is_selected`, none of which is reserved."""
        sums = self._sum_word_counts(is_selected)
        adjustments = self._uniform_counts[:, None] - self._discounts[0, :, 1:]
        totals: Floats = (sums[:, 0] + np.vecdot(sums[:, 1:], adjustments)) / np.maximum(self.bigram_counts, 1)
        return totals

    def score_tokens(self, ids: Ints, groups: Ints, context_length: int = 1) -> Scores:
        """As `KneserNey.score_tokens`, for known `ids`. `groups` are those of `ids[..., context_length:]`."""
        counts = self._overlays.word_counts.take_rows(ids[..., context_length:], groups)
        probability = self._discount_counts(1, counts, groups) + self._uniform_counts.take(groups)
        probability /= np.maximum(self.bigram_counts, 1).take(groups)
        matched_order = np.ones(probability.shape, np.int8)
        backoff = np.ones(probability.shape)
        for level, (contexts, nodes) in enumerate(self._model.trie.find_ngram_nodes(ids, context_length), 2):
            counts = self._overlays.counts[level - 2].get_rows(nodes, groups)
            sums = self._overlays.context_sums[level - 2].get_rows(contexts, groups)
            is_unseen = sums[..., 0] == 0
            discounts = self._discounts[level - 1]
            total = sums[..., 0] + is_unseen
            weight = (
                sum(sums[..., count] * discounts[:, count].take(groups) for count in (1, 2, 3)) + is_unseen
            ) / total
            probability = self._discount_counts(level, counts, groups) / total + weight * probability
            matched_order += counts > 0
            backoff *= weight
        return Scores(probability, matched_order, backoff)

    def _discount_counts(self, level: int, counts: Ints, groups: Ints) -> Floats:
        discounted: Floats = counts - self._discounts[level - 1].take(groups * 4 + np.minimum(counts, 3))
        return discounted

    def _sum_word_counts(self, is_selected: Bools) -> Ints:
        """Return a row of `sum_by_context` for each group, over the words that `is_selected`."""
        overlay = self._overlays.word_counts
        group_count = len(self._overlays.counts_of_counts)
        groups, words = unpack_keys(overlay.rows)
        rows = np.flatnonzero(is_selected.take(words))
        counts = overlay.original[is_selected]
        old_sums, new_sums = (
            sum_by_context(groups[rows], array[rows], group_count)
            for array in (overlay.original.take(words), overlay.replacements)
        )
        return sum_by_context(np.zeros(len(counts), np.intp), counts, 1) + new_sums - old_sums
