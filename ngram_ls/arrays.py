"""Array type aliases, one for each id space, and a few array operations that numpy lacks."""

# mypy: disable-error-code="type-var"
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# The shape parameter tags the id space, so mypy rejects one space where another is expected. Untagged ids pass.
_IdSpace = TypeVar("_IdSpace")
_Ids = np.ndarray[tuple[int | _IdSpace, ...], np.dtype[np.integer[Any]]]
FormIds = _Ids[Literal["form"]]
"""Indices into `SymbolTable.forms`."""
TableWordIds = _Ids[Literal["table_word"]]
"""Indices into `SymbolTable.words`."""
CorpusFormIds = _Ids[Literal["corpus_form"]]
"""Indices into `Corpus.forms`."""
BaseIds = _Ids[Literal["base"]]
"""Ids in the base model's vocabulary."""
WorkspaceIds = _Ids[Literal["workspace"]]
"""Ids in the workspace model's vocabulary."""
MergedIds = _Ids[Literal["merged"]]
"""Ids in a `MergedVocabulary`. Ids from its length on denote words that neither model contains."""
_Item = TypeVar("_Item")


def raise_mmap_threshold() -> None:
    """Avoid page faults on the vocabulary-sized arrays that each keystroke allocates.

    glibc returns freed memory to the system once it exceeds twice the largest block yet freed: see mallopt(3).
    """
    np.empty(8 << 20, np.uint8)


def concatenate_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return the concatenation of `range(start, start + length)` for each of `starts` and `lengths`."""
    ends = np.cumsum(lengths, dtype=np.int64)
    ranges: Ints = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)
    return ranges


def count_values(values: Ints, size: int) -> Ints:
    """Return `np.bincount(values, minlength=size)` as int32, without making a 64-bit copy of `values`."""
    counts = np.zeros(size, np.int32)
    np.add.at(counts, values, np.int32(1))
    return counts


def sort_distinct(*arrays: Ints) -> Ints:
    """Return the distinct values of `arrays`, sorted. `np.unique` would import `numpy.ma`, which takes 20 ms."""
    values: Ints = np.concatenate(arrays)
    values.sort()
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))


def sum_by_group(groups: Ints, values: Array, size: int = 0) -> Floats:
    """Return the sum of `values` for each index in `groups`, as an array of at least `size` elements."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def split_by_size(items: Iterable[_Item], get_size: Callable[[_Item], int], max_size: int) -> Iterator[list[_Item]]:
    """Yield consecutive batches of `items` whose sizes total at most `max_size`. A larger item is a batch alone."""
    batch: list[_Item] = []
    total_size = 0
    for item in items:
        if batch and total_size + get_size(item) > max_size:
            yield batch
            batch = []
            total_size = 0
        batch.append(item)
        total_size += get_size(item)
    if batch:
        yield batch


class GrowableArray:
    """An append-only array: cheap to grow one item at a time, and to read whole."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.empty(64, dtype)
        self._length = 0
        self._pending: list[int] = []
        self.append = self._pending.append
        self.extend = self._pending.extend

    def __len__(self) -> int:
        return self._length + len(self._pending)

    @property
    def values(self) -> Array:
        if self._pending:
            self.extend_array(())
        return self._buffer[: self._length]

    def extend_array(self, items: Sequence[int] | Array) -> None:
        """Append `items`. Faster than `extend` for an array."""
        old_length = len(self)
        length = old_length + len(items)
        if length > len(self._buffer):
            old_buffer = self._buffer
            self._buffer = np.empty(2 * length, self._buffer.dtype)
            self._buffer[: self._length] = old_buffer[: self._length]
        self._buffer[self._length : old_length] = self._pending
        self._buffer[old_length:length] = items
        self._length = length
        self._pending.clear()
