"""A vectorized `bytes.split()`, with hashing and interning that create no Python object per field."""

import os
from collections import defaultdict
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from ngram_ls.arrays import Array, Ints, concatenate_ranges

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SALT = np.uint64(int.from_bytes(os.urandom(8)))
"""Random, so that no input can be constructed to cause hash collisions."""
_SPACE, _TAB, _LINE_FEED = b" \t\n"
_CONTROL_WHITESPACE_COUNT = 5
"""The number of bytes from tab to carriage return."""
_MIN_FIELDS_TO_HASH = 20_000
_CACHE_BITS = 19
_WINDOW_SIZE = 16
_PADDING = np.triu(np.full((_WINDOW_SIZE + 1, _WINDOW_SIZE), 0xFF, np.uint8)).view(np.uint64)
"""Row `n` fills a window after its first `n` bytes with 0xFF, which UTF-8 never uses."""


@dataclass(frozen=True, eq=False)
class ByteFields:
    data: bytes
    starts: Ints
    ends: Ints

    @classmethod
    def from_bytes(cls, data: bytes) -> "ByteFields":
        """Return the fields of `data.split()`."""
        data = b"".join((b" ", data, b" " * _WINDOW_SIZE))
        characters = np.frombuffer(data, np.uint8)
        is_space = characters - np.uint8(_TAB) < _CONTROL_WHITESPACE_COUNT
        is_boundary = characters == _SPACE
        is_space |= is_boundary
        is_boundary[0] = False
        np.not_equal(is_space[1:], is_space[:-1], out=is_boundary[1:])
        boundaries = np.flatnonzero(is_boundary)
        return cls(data, boundaries[::2], boundaries[1::2])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, indices: Ints) -> "ByteFields":
        return ByteFields(self.data, self.starts[indices], self.ends[indices])

    def get_offsets(self) -> Ints:
        """Return the start of each field in the `data` that was passed to `from_bytes`."""
        return self.starts - 1

    def decode_fields(self) -> list[bytes]:
        byte_indices = concatenate_ranges(self.starts, self.ends + 1 - self.starts)
        return np.frombuffer(self.data, np.uint8).take(byte_indices).tobytes().split()

    def find_line_ends(self) -> Ints:
        """Return, for each line feed, the number of fields before it."""
        return self.starts.searchsorted(np.flatnonzero(np.frombuffer(self.data, np.uint8) == _LINE_FEED))

    def get_windows(self) -> Array:
        """Return one row per field: the 16 bytes from its start."""
        windows: Array = np.ndarray(len(self.data) - _WINDOW_SIZE + 1, f"V{_WINDOW_SIZE}", self.data, strides=(1,))[
            self.starts
        ]
        return windows.view(np.uint8).reshape(-1, _WINDOW_SIZE)

    def compute_hashes(self) -> Array:
        """Return a 64-bit hash of each field. The values differ between processes."""
        lengths = self.ends - self.starts
        hashes = self._hash_windows(lengths)
        long_indices = np.flatnonzero(lengths > _WINDOW_SIZE)
        hashed_length = _WINDOW_SIZE
        while len(long_indices):
            remainders = ByteFields(self.data, self.starts[long_indices] + hashed_length, self.ends[long_indices])
            hashes[long_indices] = hashes[long_indices].byteswap() * HASH_MULTIPLIER + remainders._hash_windows(
                lengths[long_indices] - hashed_length
            )
            hashed_length += _WINDOW_SIZE
            long_indices = long_indices[lengths[long_indices] > hashed_length]
        return hashes

    def _hash_windows(self, lengths: Ints) -> Array:
        halves = self.get_windows().view(np.uint64)
        halves |= _PADDING.take(lengths, axis=0, mode="clip")
        halves ^= _SALT
        halves *= HASH_MULTIPLIER
        hashes: Array = halves[:, 0] ^ halves[:, 1].byteswap()
        return hashes


class FieldInterner:
    """Assigns consecutive ids, from 0, to distinct fields."""

    def __init__(self) -> None:
        self._ids: dict[bytes, int] = defaultdict(count().__next__)
        self._cache: Array | None = None

    def __len__(self) -> int:
        return len(self._ids)

    def get_fields_from(self, first_id: int) -> list[str]:
        """Return the fields whose id is `first_id` or greater, in order of id."""
        newest = list(islice(reversed(self._ids), len(self) - first_id))
        return b" ".join([*reversed(newest), b""]).decode().split(" ")[:-1]

    def intern_fields(self, fields: ByteFields) -> Ints:
        """Return the id of each of `fields`, which must be a whole result of `ByteFields.from_bytes`.

        For a long text, a direct-mapped cache of hashes answers most lookups without the dict.
        """
        if len(fields) < _MIN_FIELDS_TO_HASH:
            return self._look_up_ids(fields.data.split())
        if self._cache is None:
            self._cache = np.zeros((1 << _CACHE_BITS, 2), np.int64)
        cache = self._cache
        hashes = fields.compute_hashes()
        slots = (hashes >> np.uint64(64 - _CACHE_BITS)).view(np.int64)
        hashes = hashes.view(np.int64)
        cached_hashes, ids = cache.take(slots, axis=0).T
        misses = np.flatnonzero(cached_hashes != hashes)
        slots = slots.take(misses)
        hashes = hashes.take(misses)
        # Of the misses that share a slot and a hash, only one is looked up.
        cache[slots, 1] = misses
        slot_owners = cache[slots, 1]
        cache[slots[slot_owners == misses], 0] = hashes[slot_owners == misses]
        representatives = np.where(cache[slots, 0] == hashes, slot_owners, misses)
        lookup_indices = misses[representatives == misses]
        ids[lookup_indices] = self._look_up_ids(fields[lookup_indices].decode_fields())
        ids[misses] = ids[representatives]
        cache[slots, 1] = ids[slot_owners]
        return np.ascontiguousarray(ids)

    def _look_up_ids(self, fields: list[bytes]) -> Ints:
        return np.fromiter(map(self._ids.__getitem__, fields), np.intp, len(fields))
