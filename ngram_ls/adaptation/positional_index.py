"""A positional index of a token sequence, as one sorted array.

An entry packs a word id, a hash of each of the two preceding words, and the position. The positions of a word are then
one slice, and those of a bigram or trigram a narrower slice, with false positives that the caller must filter out.

Unlike ids, hashes do not change with the vocabulary, and no context extends past a boundary. So replacing a document
preserves the order of all other entries.
"""

from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Ints, WorkspaceIds, sort_distinct
from ngram_ls.lm.splice import Splice
from ngram_ls.lm.vocabulary import BOUNDARY

_SHIFTS = (42, 34, 28)
_MASKS = ((1 << 21) - 1, (1 << 8) - 1, (1 << 6) - 1)
MAX_WORD_COUNT = _MASKS[0]
_WORD_SHIFT = _SHIFTS[0]
_POSITION_MASK = (1 << _SHIFTS[-1]) - 1
_BATCH_SIZE = 1 << 16
"""In entries. It bounds the size of temporary arrays."""


def build_positional_index(form_ids: Ints, word_of_form: WorkspaceIds, word_hashes: Ints) -> Ints:
    """Return the index of the words of the tokens `form_ids`. `word_hashes` are by word id."""
    entries = np.empty(len(form_ids), np.int64)
    for start in range(0, len(entries), _BATCH_SIZE):
        first = max(0, start - len(_SHIFTS))
        end = min(len(entries), start + _BATCH_SIZE)
        ids = word_of_form.take(form_ids[first:end]).astype(np.int64)
        hashes = word_hashes.take(ids).astype(np.int64)
        batch = (ids & _MASKS[0]) << _WORD_SHIFT | np.arange(first, end)
        batch[1:] |= (hashes[:-1] & _MASKS[1]) << _SHIFTS[1]
        batch[2:] |= (hashes[:-2] & _MASKS[2]) * (ids[1:-1] != BOUNDARY) << _SHIFTS[2]
        entries[start:end] = batch[start - first :]
    entries.sort()
    return entries


def update_positional_index(
    index: Ints, tokens: Splice, words: Splice, removed_index: Ints, added_index: Ints, word_of_added: WorkspaceIds
) -> Ints:
    """Return, as a lazy array, `index` after the splices of its `tokens` and `words`.

    `removed_index` is that of the deleted tokens and `added_index` that of the new ones, each after a boundary.
    `word_of_added` has the new id of each word id of `added_index`.
    """
    removed_entries = _replace_positions(removed_index[1:], tokens.deleted_indices)
    added_words = word_of_added.take(added_index[1:] >> _WORD_SHIFT).astype(np.int64)
    added_entries = added_index[1:] & (1 << _WORD_SHIFT) - 1
    # The entries of a new word go before all those of the next old one.
    old_words = words.apply_to(np.arange(words.old_length), words.insertion_points).take(added_words)
    is_word_old = ~np.isin(added_words, words.inserted_indices)
    queries = old_words << _WORD_SHIFT | _replace_positions(added_entries, tokens.insertion_points) * is_word_old
    splice = Splice(len(index), index.searchsorted(removed_entries), index.searchsorted(queries))
    word_shifts = words.build_shift_table(_WORD_SHIFT)

    def renumber_entries(entries: Ints) -> Ints:
        if not words.is_identity:
            entries += word_shifts.take(entries >> _WORD_SHIFT, mode="clip")
        entries += tokens.compute_shifts(entries.astype(np.int32) & _POSITION_MASK)
        return entries

    new_entries = added_words << _WORD_SHIFT | _replace_positions(added_entries, tokens.inserted_indices)
    return splice.apply_lazily(index, splice.inserted_indices, new_entries, renumber_entries)


def _replace_positions(entries: Ints, positions: Ints) -> Ints:
    """Return `entries` with `positions[n - 1]` in place of each position `n`."""
    new_entries: Ints = entries & ~_POSITION_MASK | positions.take((entries & _POSITION_MASK) - 1)
    return new_entries


def sample_word_positions(index: Ints, workspace_id: int, max_count: int) -> Ints:
    """Return up to `max_count` evenly spaced positions of the word `workspace_id`."""
    start, end = index.searchsorted([workspace_id << _WORD_SHIFT, (workspace_id + 1) << _WORD_SHIFT])
    return _sample_entries(index[start:end], max_count) & _POSITION_MASK


def sample_history_positions(index: Ints, word_hashes: Ints, history: Sequence[int], max_count: int) -> Ints:
    """Return sorted positions of `history[-1]`: up to `max_count` each for its unigram, bigram and trigram."""
    key = 0
    bounds = []
    context = history[-2:-1] if BOUNDARY in history[-2:-1] else history[-3:-1]
    # The ids of a trained model that replaces the corpus are out of range. The corpus is then empty.
    fields = [*word_hashes.take(np.array(context, np.intp), mode="clip").tolist(), *history[-1:]]
    for field, shift, mask in zip(reversed(fields), _SHIFTS, _MASKS, strict=False):
        key |= (field & mask) << shift
        bounds.append((key, key + (1 << shift)))
    samples = []
    for start, end in index.searchsorted(bounds).tolist():
        samples.append(_sample_entries(index[start:end], max_count))
        if end - start <= max_count:  # The ranges of the longer n-grams are inside this one.
            break
    return sort_distinct(*(entries & _POSITION_MASK for entries in samples))


def _sample_entries(entries: Ints, max_count: int) -> Ints:
    if len(entries) <= max_count:
        return entries
    return entries.take(np.arange(0, max_count * len(entries), len(entries)) // max_count)
