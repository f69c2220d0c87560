"""Adds sentences to a Kneser-Ney model and removes others, without counting the rest of its text again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Bools, Ints, sum_by_group
from ngram_ls.lm.kneser_ney import KneserNey, OverlayArray, count_frequencies, sum_by_context
from ngram_ls.lm.splice import Splice
from ngram_ls.lm.trie import ABSENT, WORD_BITS, WORD_MASK, Trie, pack_keys
from ngram_ls.lm.vocabulary import BOUNDARY, Vocabulary


@dataclass
class _Level:
    """The distinct n-grams of one order in the removed and added sentences, in the order of the trie."""

    positions: Ints
    """The old node, or the insertion point among the old nodes if not `is_old`."""
    is_old: Bools
    is_sentence_initial: Bools
    count_changes: Ints
    parents: Ints
    suffixes: Ints
    """The n-gram without its last word and without its first, as indices into the level below."""
    last_words: Ints
    """Indices into the first level."""


def update_model(
    model: KneserNey, vocabulary: Vocabulary, word_splice: Splice, removed_ids: Ints, added_ids: Ints
) -> KneserNey:
    """Return the model that training would give without the sentences `removed_ids` and with `added_ids`.

    `word_splice` turns the vocabulary of `model`, which `removed_ids` refer to, into `vocabulary`, that of `added_ids`.
    The arrays of the bigrams and longer n-grams are lazy: see `Splice.apply_lazily`.
    """
    levels = _list_changed_ngrams(model.trie, word_splice, removed_ids, added_ids)
    stored_counts = [model.word_counts, *(level.original for level in model.counts)]
    old_counts, new_counts = _compute_adjusted_counts(levels, stored_counts)

    splice = word_splice
    word_ids = word_splice.find_new_indices(levels[0].positions, levels[0].is_old)
    nodes = word_ids
    word_counts = splice.apply_to(model.word_counts)
    is_kept = ~(levels[0].is_old & np.isin(levels[0].positions, word_splice.deleted_indices))
    word_counts[nodes[is_kept]] = new_counts[0][is_kept]
    counts_of_counts = model.counts_of_counts.copy()
    trie = Trie(len(vocabulary), [])
    counts = []
    sums = []
    counts_of_counts[0] = count_frequencies(word_counts)
    for index, level in enumerate(levels[1:], 1):
        old = old_counts[index]
        new = new_counts[index]
        parent_splice = splice
        parent_nodes = nodes
        is_parent_kept = is_kept
        is_kept = new > 0
        splice = Splice(len(stored_counts[index]), level.positions[~is_kept], level.positions[~level.is_old])
        nodes = splice.find_new_indices(level.positions, level.is_old)

        new_keys = pack_keys(parent_nodes[level.parents], word_ids[level.last_words])[~level.is_old]
        renumber_keys = _build_key_renumbering(parent_splice, word_splice)
        trie.keys.append(
            splice.apply_lazily(model.trie.keys[index - 1], splice.inserted_indices, new_keys, renumber_keys)
        )
        counts.append(splice.apply_lazily(stored_counts[index], nodes[is_kept], new[is_kept]))
        counts_of_counts[index, 1:] += (count_frequencies(new) - count_frequencies(old))[1:]

        stored_sums = model.context_sums[index - 1].original
        parents = levels[index - 1]
        new_sums = sum_by_context(level.parents, new, len(parent_nodes))
        new_sums -= sum_by_context(level.parents, old, len(parent_nodes))
        new_sums[parents.is_old] += stored_sums[parents.positions[parents.is_old]]
        sums.append(parent_splice.apply_lazily(stored_sums, parent_nodes[is_parent_kept], new_sums[is_parent_kept]))
    return KneserNey(
        vocabulary, trie, word_counts, [*map(OverlayArray, counts)], [*map(OverlayArray, sums)], counts_of_counts
    )


def _list_changed_ngrams(trie: Trie, word_splice: Splice, removed_ids: Ints, added_ids: Ints) -> list[_Level]:
    """Return a `_Level` for each order, with the changes in raw counts."""
    # Ids that cover both vocabularies, so that the old and the new sentences can be counted together.
    union = Splice(trie.word_count, word_splice.deleted_indices[:0], word_splice.insertion_points)
    union_of_new = word_splice.apply_to(union.index_map, union.inserted_indices)
    ids = np.concatenate((union.index_map.take(removed_ids), union_of_new.take(added_ids[1:])))
    signs = np.repeat([0, -1, 1], [1, len(removed_ids) - 1, len(added_ids) - 1])

    union_ids = np.union1d(ids, union.inserted_indices)
    words = union_ids.searchsorted(ids)
    word_positions = union.apply_to(np.arange(trie.word_count), union.insertion_points).take(union_ids)
    is_word_old = ~np.isin(union_ids, union.inserted_indices)
    unused = words[:0]
    changes = sum_by_group(words, signs, len(union_ids)).astype(np.int64)
    levels = [_Level(word_positions, is_word_old, np.zeros_like(is_word_old), changes, unused, unused, unused)]
    nodes = words
    for order, old_keys in enumerate(trie.keys, 2):
        below = levels[-1]
        ends = 1 + np.flatnonzero((nodes[:-1] != ABSENT) & ((ids[:-1] != BOUNDARY) | (order == 2)))
        _, first_indices, inverse = np.unique(
            pack_keys(nodes[ends - 1], words[ends]), return_index=True, return_inverse=True
        )
        first_ends = ends[first_indices]
        parents = nodes[first_ends - 1]
        suffixes = nodes[first_ends]
        last_words = words[first_ends]
        # The successors of a new context go before all those of the next old one.
        queries = pack_keys(below.positions[parents], word_positions[last_words] * below.is_old[parents])
        positions = old_keys.searchsorted(queries)
        is_old = below.is_old[parents] & is_word_old[last_words] & (old_keys.searchsorted(queries, "right") > positions)
        is_initial = ids[first_ends - (order - 1)] == BOUNDARY
        changes = sum_by_group(inverse, signs[ends], len(queries)).astype(np.int64)
        levels.append(_Level(positions, is_old, is_initial, changes, parents, suffixes, last_words))
        nodes = np.full(len(ids), ABSENT)
        nodes[ends] = inverse
    return levels


def _compute_adjusted_counts(levels: list[_Level], stored_counts: list[Ints]) -> tuple[list[Ints], list[Ints]]:
    """Return the old and the new adjusted count of each n-gram of `levels`."""
    old_counts: list[Ints] = []
    new_counts: list[Ints] = []
    for index, level in reversed(list(enumerate(levels))):
        changes = level.count_changes
        if old_counts:
            predecessor_changes = np.sign(new_counts[0]) - np.sign(old_counts[0])
            continuation_changes = sum_by_group(levels[index + 1].suffixes, predecessor_changes, len(changes))
            changes = np.where(level.is_sentence_initial, changes, continuation_changes.astype(np.int64))
        counts = np.zeros(len(changes), np.int64)
        counts[level.is_old] = stored_counts[index][level.positions[level.is_old]]
        old_counts.insert(0, counts)
        new_counts.insert(0, counts + changes)
    return old_counts, new_counts


def _build_key_renumbering(parent_splice: Splice, word_splice: Splice) -> Callable[[Ints], Ints]:
    """Return a function that gives keys the new indices of their parents and words, in place."""
    parent_shifts = parent_splice.build_shift_table(WORD_BITS)
    word_shifts = word_splice.build_shift_table()

    def renumber_keys(keys: Ints) -> Ints:
        if not word_splice.is_identity:
            keys += word_shifts.take(keys & WORD_MASK, mode="clip")
        if not parent_splice.is_identity:
            keys += parent_shifts.take(keys >> WORD_BITS, mode="clip")
        return keys

    return renumber_keys
