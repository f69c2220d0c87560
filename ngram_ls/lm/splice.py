"""Deletions from and insertions into a sorted array, applied in one pass to it and to its parallel arrays."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from ngram_ls.arrays import Array, Bools, Ints, concatenate_ranges

_BLOCK_SIZE = 1 << 17
"""In rows. A block stays in the CPU cache from its computation until it is written."""
_MAX_COMPARED_STEPS = 16
"""With more changes of the shift, a binary search is faster than a comparison for each."""


@dataclass(frozen=True, eq=False)
class Splice:
    old_length: int
    deleted_indices: Ints
    insertion_points: Ints
    """The old index before which each new row goes. Both arrays are sorted."""

    @property
    def new_length(self) -> int:
        return self.old_length - len(self.deleted_indices) + len(self.insertion_points)

    @property
    def is_identity(self) -> bool:
        return not len(self.deleted_indices) and not len(self.insertion_points)

    @cached_property
    def inserted_indices(self) -> Ints:
        """The new index of each new row."""
        points = self.insertion_points
        indices: Ints = points - self.deleted_indices.searchsorted(points) + np.arange(len(points))
        return indices

    @cached_property
    def index_map(self) -> Ints:
        """The new index of each old row. That of a deleted row is meaningless."""
        return (np.arange(self.old_length) + self.build_shift_table()).astype(np.int32)

    def build_shift_table(self, bit_offset: int = 0) -> Ints:
        """Return, by old index, what to add to an integer that has this index at `bit_offset`, to get the new one."""
        starts, shifts = self._shift_steps
        return (shifts.astype(np.int64) << bit_offset).repeat(np.diff(starts, append=self.old_length))

    def compute_shifts(self, old_indices: Ints) -> Ints:
        """Return `build_shift_table()[old_indices]`, without building the table."""
        starts, shifts = self._shift_steps
        if len(starts) > _MAX_COMPARED_STEPS:
            return shifts.take(starts.searchsorted(old_indices, side="right") - 1)
        result = np.zeros(len(old_indices), np.int32)
        for start, step in zip(starts.tolist(), np.diff(shifts, prepend=np.int32(0)), strict=True):
            if step:
                result += (old_indices >= start) * step
        return result

    def find_new_indices(self, positions: Ints, is_old: Bools) -> Ints:
        """Return the new index of old rows at `positions`, and where not `is_old`, of all new rows in order."""
        indices: Ints = positions - self.deleted_indices.searchsorted(positions)
        indices += self.insertion_points.searchsorted(positions, side="right")
        indices[~is_old] = self.inserted_indices
        return indices

    def expand_rows(self, starts: Ints, new_lengths: Ints) -> "Splice":
        """Return the splice of the rows' elements. Old row `n` has those from `starts[n]` to `starts[n + 1]`."""
        deleted_starts = starts[self.deleted_indices]
        return Splice(
            int(starts[-1]),
            concatenate_ranges(deleted_starts, starts[self.deleted_indices + 1] - deleted_starts),
            starts[self.insertion_points].repeat(new_lengths),
        )

    def apply_to_starts(self, starts: Ints, new_lengths: Ints) -> Ints:
        """Return the `starts` of `expand_rows` for the new rows. They begin at 0."""
        new_starts = np.zeros(self.new_length + 1, starts.dtype)
        self.apply_to(np.diff(starts), new_lengths).cumsum(out=new_starts[1:])
        return new_starts

    def apply_to(self, rows: Array, new_rows: Array | int = 0) -> Array:
        """Return a copy of the old `rows` without the deleted ones, and with `new_rows` inserted."""
        result = self.copy_kept_rows(rows, 0, self.new_length)
        result[self.inserted_indices] = new_rows
        return result

    def apply_lazily(
        self, rows: Array, indices: Ints, values: Array, convert_block: Callable[[Array], Array] | None = None
    ) -> Array:
        """Return a `SplicedArray`, typed as the array that it stands in for until it is saved."""
        return cast(Array, SplicedArray(self, rows, indices, values, None if self.old_length == 0 else convert_block))

    def copy_kept_rows(self, rows: Array, first: int, last: int) -> Array:
        """Return the range from `first` to `last` of `apply_to(rows)`, with the new rows uninitialized."""
        result = np.empty((last - first, *rows.shape[1:]), rows.dtype)
        runs = self._kept_runs
        for start, end, shift in runs[max(0, bisect_right(runs, (first,)) - 1) : bisect_left(runs, (last,))]:
            if (start := max(start, first)) < (end := min(end, last)):
                result[start - first : end - first] = rows[start - shift : end - shift]
        return result

    @cached_property
    def _kept_runs(self) -> list[tuple[int, int, int]]:
        """The new start and end of each run of kept rows, and their distance from the old ones."""
        deleted = self.deleted_indices
        points = self.insertion_points
        edges = np.sort(np.concatenate(([0, self.old_length], deleted, deleted + 1, points)), kind="stable")
        deleted_counts = deleted.searchsorted(edges)
        is_kept = (np.diff(edges) > 0) & (np.diff(deleted_counts) == 0)
        starts = edges[:-1][is_kept]
        ends = edges[1:][is_kept]
        shifts = points.searchsorted(starts, side="right") - deleted_counts[:-1][is_kept]
        return list(zip((starts + shifts).tolist(), (ends + shifts).tolist(), shifts.tolist(), strict=True))

    @cached_property
    def _shift_steps(self) -> tuple[Ints, Ints]:
        """The old indices at which the shift changes, from 0 on, and the shift from each."""
        starts, _, shifts = np.array([(0, 0, 0), *self._kept_runs], np.int32).T
        return starts - shifts, shifts


@dataclass(frozen=True, eq=False)
class SplicedArray:
    """`splice.apply_to(rows)`, computed one block at a time, so that it can be written without being in memory."""

    splice: Splice
    rows: Array
    indices: Ints
    values: Array
    """The rows to store at the sorted new `indices`, which include those of all new rows."""
    convert_block: Callable[[Array], Array] | None
    """Applied to the kept rows. It also gets the new ones, uninitialized, and may modify its argument."""

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return self.rows.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.splice.new_length, *self.rows.shape[1:])

    def __len__(self) -> int:
        return self.splice.new_length

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Array:
        return self._compute_rows(0, len(self))

    def __getitem__(self, sorted_indices: Ints) -> Array:
        block_indices, counts = np.unique(sorted_indices // _BLOCK_SIZE, return_counts=True)
        parts = np.split(sorted_indices % _BLOCK_SIZE, counts.cumsum())
        blocks = map(self.compute_block, (block_indices * _BLOCK_SIZE).tolist())
        return np.concatenate([self.rows[:0], *(block[part] for block, part in zip(blocks, parts, strict=False))])

    @property
    def block_starts(self) -> range:
        return range(0, len(self), _BLOCK_SIZE)

    def compute_block(self, first: int) -> Array:
        """Return the block that starts at the new index `first`."""
        return self._compute_rows(first, min(first + _BLOCK_SIZE, len(self)))

    def _compute_rows(self, first: int, last: int) -> Array:
        result = self.splice.copy_kept_rows(self.rows, first, last)
        if self.convert_block:
            result = self.convert_block(result)
        changed = slice(*self.indices.searchsorted([first, last]))
        result[self.indices[changed] - first] = self.values[changed]
        return result
