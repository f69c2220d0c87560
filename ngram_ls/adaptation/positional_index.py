"""A positional index of a token sequence, as one sorted array.

An entry packs a word id, the low bits of the two preceding ids, and the position. The positions of a word are then one
slice, and those of a bigram or trigram a narrower slice, with false positives that the caller must filter out.
"""

from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Ints, WorkspaceIds

_SHIFTS = (42, 34, 28)
_MASKS = ((1 << 21) - 1, (1 << 8) - 1, (1 << 6) - 1)
_POSITION_MASK = (1 << _SHIFTS[-1]) - 1
_BATCH_SIZE = 1 << 16
"""In entries. It bounds the size of temporary arrays."""


def build_positional_index(form_ids: Ints, word_of_form: WorkspaceIds) -> Ints:
    """Return the index of the words of the tokens `form_ids`."""
    entries = np.empty(len(form_ids), np.int64)
    for start in range(0, len(entries), _BATCH_SIZE):
        first = max(0, start - len(_SHIFTS))
        end = min(len(entries), start + _BATCH_SIZE)
        ids = word_of_form.take(form_ids[first:end]).astype(np.int64)
        batch = np.arange(first, end)
        for distance, (shift, mask) in enumerate(zip(_SHIFTS, _MASKS, strict=True)):
            batch[distance:] |= (ids[: -distance or None] & mask) << shift
        entries[start:end] = batch[start - first :]
    entries.sort()
    return entries


def sample_word_positions(index: Ints, ids: WorkspaceIds, max_count: int) -> tuple[Ints, Ints]:
    """Return up to `max_count` evenly spaced positions of each of `ids`, concatenated, and each sample's size."""
    keys = ids.astype(np.int64) << _SHIFTS[0]
    return _sample_ranges(index, keys, keys + (1 << _SHIFTS[0]), max_count)


def sample_history_positions(index: Ints, history: Sequence[int], max_count: int) -> Ints:
    """Return sorted positions of `history[-1]`: up to `max_count` each for its unigram, bigram and trigram."""
    key = 0
    lower_bounds = []
    upper_bounds = []
    for word_id, shift, mask in zip(reversed(history), _SHIFTS, _MASKS, strict=False):
        key |= (word_id & mask) << shift
        lower_bounds.append(key)
        upper_bounds.append(key + (1 << shift))
    positions = np.sort(_sample_ranges(index, np.array(lower_bounds), np.array(upper_bounds), max_count)[0])
    return positions[np.diff(positions, prepend=-1) > 0]


def _sample_ranges(index: Ints, lower_bounds: Ints, upper_bounds: Ints, max_count: int) -> tuple[Ints, Ints]:
    starts = index.searchsorted(lower_bounds)
    counts = index.searchsorted(upper_bounds) - starts
    sizes = np.minimum(counts, max_count)
    ranks = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
    entries = index.take(starts.repeat(sizes) + ranks * counts.repeat(sizes) // sizes.repeat(sizes))
    return entries & _POSITION_MASK, sizes
