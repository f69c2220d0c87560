"""Interpolated modified Kneser-Ney, computed from counts at query time so that sentences can be held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.lm import arrayfile
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.model import Scores
from ngram_ls.lm.trie import ABSENT, Trie, pack_keys, unpack_keys
from ngram_ls.lm.vocabulary import RESERVED, Vocabulary

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
"""For the counts 0, 1, 2 and more: those of KenLM's --discount_fallback."""


def count_frequencies(counts: Ints, limit: int = 5) -> Ints:
    """Return how many of `counts` equal 0, 1, 2 and so on. The last element covers `limit` or more."""
    clipped = np.minimum(counts, limit).astype(np.uint8)
    # `np.bincount` takes five times as long on so few distinct values.
    return np.array([np.count_nonzero(clipped == count) for count in range(limit + 1)])


def estimate_discounts(counts_of_counts: Ints) -> Floats:
    """Return the discounts for counts 0, 1, 2, and 3 or more (Chen and Goodman 1998, equation 26).

    If `counts_of_counts` is too sparse for the formula, return FALLBACK_DISCOUNTS.
    """
    n = counts_of_counts.tolist()
    if min(n[1:5]) > 0:
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        if min(discounts) > 0:
            return np.array([0.0, *discounts])
    return np.array(FALLBACK_DISCOUNTS)


def sum_by_context(parents: Ints, counts: Ints, context_count: int) -> Ints:
    """Return a row per context: its total count, and its numbers of successors with count 1, 2, and 3 or more."""
    sums = np.bincount(parents * 4 + np.minimum(counts, 3), minlength=4 * context_count).astype(np.int32).reshape(-1, 4)
    sums[:, 0] = np.bincount(parents, counts, context_count)
    return sums


@dataclass(frozen=True, eq=False)
class OverlayArray:
    """A view of `original` in which the sorted `rows` have the values `replacements`.

    It can hold a view for each of several groups: `rows` are `pack_keys(groups, nodes)`, and group 0 is the default.
    """

    original: Ints
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    replacements: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    @classmethod
    def from_decrements(cls, original: Ints, groups: Ints, nodes: Ints) -> "OverlayArray":
        """Return the views in which each of `nodes` is decremented once in its group."""
        rows, decrements = np.unique(pack_keys(groups, nodes), return_counts=True)
        return cls(original, rows, original.take(unpack_keys(rows)[1]) - decrements)

    def take_rows(self, nodes: Ints, groups: Ints | None = None) -> Ints:
        """Return the row of each of `nodes`, none of which is ABSENT. `groups` broadcast against them."""
        values: Ints = self.original.take(nodes, axis=0)
        if len(self.rows):
            queries = nodes if groups is None else pack_keys(groups, nodes)
            indices = self.rows.searchsorted(queries)
            is_replaced = self.rows.take(indices, mode="clip") == queries
            values[is_replaced] = self.replacements[indices[is_replaced]]
        return values

    def get_rows(self, nodes: Ints, groups: Ints | None = None) -> Ints:
        """Return the row of each of `nodes`, or zeros for ABSENT."""
        values = np.zeros(nodes.shape + self.original.shape[1:], np.int32)
        is_present = nodes != ABSENT
        groups = None if groups is None else np.broadcast_to(groups, nodes.shape)[is_present]
        values[is_present] = self.take_rows(nodes[is_present], groups)
        return values

    def to_array(self) -> Ints:
        """Return a copy of the view, which must have one group."""
        values = self.original.copy()
        values[self.rows] = self.replacements
        return values


class CountOverlays(NamedTuple):
    """The fields of `KneserNey` for each of several groups."""

    word_counts: OverlayArray
    counts: list[OverlayArray]
    context_sums: list[OverlayArray]
    counts_of_counts: Ints


@dataclass(frozen=True, eq=False)
class KneserNey:
    vocabulary: Vocabulary
    trie: Trie
    word_counts: Ints
    counts: list[OverlayArray]
    """Adjusted counts, indexed by level - 2."""
    context_sums: list[OverlayArray]
    counts_of_counts: Ints

    @classmethod
    def from_counts(cls, counts: NgramCounts) -> "KneserNey":
        trie = counts.trie
        adjusted = counts.get_continuation_counts()
        sums = [
            OverlayArray(sum_by_context(trie.get_parents(level), adjusted[level - 1], trie.count_nodes(level - 1)))
            for level in range(2, trie.order + 1)
        ]
        counts_of_counts = np.array([count_frequencies(level) for level in adjusted])
        return cls(
            counts.vocabulary,
            trie,
            adjusted[0],
            [OverlayArray(level) for level in adjusted[1:]],
            sums,
            counts_of_counts,
        )

    @classmethod
    def from_arrays(cls, arrays: arrayfile.Arrays) -> "KneserNey":
        vocabulary = Vocabulary.from_arrays(arrayfile.select_prefix("vocabulary", arrays))
        keys, counts, sums = (
            list(arrayfile.select_prefix(name, arrays).values()) for name in ("keys", "counts", "sums")
        )
        return cls(
            vocabulary,
            Trie(len(vocabulary), keys),
            arrays["word_counts"],
            [OverlayArray(level) for level in counts],
            [OverlayArray(level) for level in sums],
            arrays["counts_of_counts"],
        )

    def to_arrays(self) -> dict[str, Array]:
        return {
            "word_counts": self.word_counts,
            "counts_of_counts": self.counts_of_counts,
            **arrayfile.add_prefix("vocabulary", self.vocabulary.to_arrays()),
            **arrayfile.name_by_index("keys", self.trie.keys),
            **arrayfile.name_by_index("counts", [level.original for level in self.counts]),
            **arrayfile.name_by_index("sums", [level.original for level in self.context_sums]),
        }

    def subtract_sentences(self, ids: Ints) -> "KneserNey":
        """Return the model that training without `ids` would give. Its sentences must be in the training text."""
        word_counts, counts, sums, counts_of_counts = self.compute_overlays(ids, np.zeros(len(ids) - 1, np.intp), 1)
        return KneserNey(self.vocabulary, self.trie, word_counts.to_array(), counts, sums, counts_of_counts[0])

    def compute_overlays(self, ids: Ints, groups: Ints, group_count: int) -> CountOverlays:
        """Return, for each group, the counts without the sentences whose tokens in `ids[1:]` have those `groups`."""
        nodes_by_level = [ids[1:], *(nodes for _, nodes in self.trie.find_ngram_nodes(ids, 1))]
        originals = [self.word_counts, *(level.original for level in self.counts)]
        counts: list[OverlayArray] = []
        sums: list[OverlayArray] = []
        counts_of_counts = np.tile(self.counts_of_counts, (group_count, 1, 1))
        # The tokens whose n-gram's adjusted count falls by one: all of them at the highest order.
        is_decremented = np.ones(len(ids) - 1, np.bool_)
        for level in range(self.trie.order, 0, -1):
            token_nodes = nodes_by_level[level - 1]
            original = originals[level - 1]
            indices = np.flatnonzero(is_decremented & (token_nodes != ABSENT))
            rows, first_indices, decrements = np.unique(
                pack_keys(groups[indices], token_nodes[indices]), return_index=True, return_counts=True
            )
            row_groups, nodes = unpack_keys(rows)
            old_counts = original[nodes]
            new_counts = original[nodes] - decrements
            for level_counts, change in (new_counts, 1), (old_counts, -1):
                columns = np.minimum(level_counts, counts_of_counts.shape[2] - 1)
                np.add.at(counts_of_counts[:, level - 1], (row_groups, columns), change)
            counts.insert(0, OverlayArray(original, rows, new_counts))
            if level == 1:
                break
            contexts, parents = np.unique(
                pack_keys(row_groups, self.trie.get_parents(level, nodes)), return_inverse=True
            )
            old_sums, new_sums = (sum_by_context(parents, counts, len(contexts)) for counts in (old_counts, new_counts))
            original_sums = self.context_sums[level - 2].original
            replacements = original_sums[unpack_keys(contexts)[1]] + new_sums - old_sums
            sums.insert(0, OverlayArray(original_sums, contexts, replacements))
            # One order lower, decrement sentence-initial n-grams per occurrence, and others per removed predecessor.
            is_decremented = token_nodes == ABSENT
            is_decremented[indices[first_indices[new_counts == 0]]] = True
        return CountOverlays(counts[0], counts[1:], sums, counts_of_counts)

    @cached_property
    def discounts(self) -> list[Floats]:
        return [estimate_discounts(level) for level in self.counts_of_counts]

    @cached_property
    def is_known(self) -> Bools:
        is_known = self.word_counts > 0
        is_known[: len(RESERVED)] = True
        return is_known

    @cached_property
    def bigram_count(self) -> int:
        return int(self.word_counts.sum())

    @cached_property
    def _unigram_probabilities(self) -> Floats:
        discounts = self.discounts[0].take(np.minimum(self.word_counts, 3))
        uniform = self.is_known / np.count_nonzero(self.is_known)
        return (
            (self.word_counts - discounts + discounts.sum() * uniform) / self.bigram_count
            if self.bigram_count
            else uniform
        )

    def score_tokens(self, ids: Ints, context_length: int = 1) -> Scores:
        probability = self._unigram_probabilities.take(ids[..., context_length:])
        matched_order = np.ones(probability.shape, np.int8)
        backoff = np.ones(probability.shape)
        for level, (contexts, nodes) in enumerate(self.trie.find_ngram_nodes(ids, context_length), 2):
            counts = self.counts[level - 2].get_rows(nodes)
            total, weight = self._get_total_and_backoff(level, contexts)
            probability = self._discount_counts(level, counts) / total + weight * probability
            matched_order += counts > 0
            backoff *= weight
        return Scores(probability, matched_order, backoff)

    def get_distribution(self, history: Sequence[int], words: range | None = None) -> Floats:
        words = range(len(self.vocabulary)) if words is None else words
        probabilities = self._unigram_probabilities[words.start : words.stop].copy()
        for length, context in self.trie.find_contexts(history):
            level = length + 1
            nodes = self.trie.find_successors(length, context, words)
            total, weight = self._get_total_and_backoff(level, np.array([context]))
            probabilities *= weight[0]
            discounted = self._discount_counts(
                level, self.counts[level - 2].get_rows(np.arange(nodes.start, nodes.stop))
            )
            probabilities[self.trie.get_last_words(level, nodes) - words.start] += discounted / total[0]
        return probabilities

    def _discount_counts(self, level: int, counts: Ints) -> Floats:
        return counts - self.discounts[level - 1].take(counts, mode="clip")

    def _get_total_and_backoff(self, level: int, contexts: Ints) -> tuple[Ints, Floats]:
        """Return the total count and the backoff weight of each of `contexts`. Both are 1 for an unseen context."""
        sums = self.context_sums[level - 2].get_rows(contexts)
        is_unseen = sums[..., 0] == 0
        total = sums[..., 0] + is_unseen
        return total, (sums[..., 1:] @ self.discounts[level - 1][1:] + is_unseen) / total
