"""Deletions from and insertions into a sorted array, applied in one pass to it and to its parallel arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ngram_ls.arrays import Array, Bools, Ints


@dataclass(frozen=True, eq=False)
class Splice:
    old_length: int
    deleted_indices: Ints
    insertion_points: Ints
    """The old index before which each new row goes. Both arrays are sorted."""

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
        steps = np.ones(self.old_length + 1, np.int32)
        steps[0] = 0
        steps[self.deleted_indices + 1] -= 1
        np.add.at(steps, self.insertion_points, np.int32(1))
        return steps.cumsum(out=steps)[:-1]

    def find_new_indices(self, positions: Ints, is_old: Bools) -> Ints:
        """Return the new index of old rows at `positions`, and where not `is_old`, of all new rows in order."""
        indices: Ints = positions - self.deleted_indices.searchsorted(positions)
        indices += self.insertion_points.searchsorted(positions, side="right")
        indices[~is_old] = self.inserted_indices
        return indices

    def apply_to(self, rows: Array, new_rows: Array | int = 0) -> Array:
        """Return a copy of the old `rows` without the deleted ones, and with `new_rows` inserted."""
        length = self.old_length - len(self.deleted_indices) + len(self.insertion_points)
        result = np.empty((length, *rows.shape[1:]), rows.dtype)
        for start, end, new_start in self._kept_runs:
            result[new_start : new_start + end - start] = rows[start:end]
        result[self.inserted_indices] = new_rows
        return result

    @cached_property
    def _kept_runs(self) -> list[tuple[int, int, int]]:
        deleted = self.deleted_indices
        edges = np.unique(np.concatenate(([0, self.old_length], deleted, deleted + 1, self.insertion_points)))
        is_kept = ~np.isin(edges[:-1], deleted)
        starts = edges[:-1][is_kept]
        ends = edges[1:][is_kept]
        new_starts = starts - deleted.searchsorted(starts) + self.insertion_points.searchsorted(starts, side="right")
        return list(zip(starts.tolist(), ends.tolist(), new_starts.tolist(), strict=True))
