"""A perfect hash table over a fixed set of 64-bit hashes, so that numpy can look up a batch without probing.

It uses "hash and displace": the top bits of a hash select a bucket, whose multiplier maps its hashes to empty slots. As
in KenLM, two keys with the same 64-bit hash are treated as equal.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from ngram_ls.arrays import Array, Bools, Ints
from ngram_ls.byte_split import ByteFields

_EMPTY_SLOT = 0


class PerfectHash:
    def __init__(self, hashes: Array, values: Array) -> None:
        """`hashes` and `values` are uint64, and `hashes` must be uniformly distributed."""
        slot_bits = (len(hashes) * 4 // 3 + 8).bit_length()
        self._bucket_shift = np.uint64(65 - slot_bits)
        self._slot_shift = np.uint64(64 - slot_bits)
        # Lookups are bound by memory latency, so a bucket is one byte and each value is stored next to its hash.
        self._multipliers = np.frombuffer(Random(0).randbytes(8 * 256), np.uint64) | np.uint64(1)
        self._multiplier_indices = np.zeros(1 << slot_bits - 1, np.uint8)
        self._slots = np.full((1 << slot_bits, 2), _EMPTY_SLOT, np.uint64)
        buckets = self._get_buckets(hashes)
        bucket_sizes = np.bincount(buckets).take(buckets)
        # Large buckets collide most, so they are assigned first.
        for group in (bucket_sizes > 3, bucket_sizes == 3, bucket_sizes == 2, bucket_sizes == 1):
            self._assign_slots(hashes[group])
        self._slots[self._get_slots(hashes), 1] = values

    def find_values(self, hashes: Array) -> tuple[Array, Bools]:
        """Return the value of each of `hashes`, or 0, and whether it was found."""
        slots = self._slots.take(self._get_slots(hashes), axis=0)
        is_found = slots[:, 0] == hashes
        return slots[:, 1] * is_found, is_found

    def _get_buckets(self, hashes: Array) -> Ints:
        buckets: Ints = (hashes >> self._bucket_shift).view(np.int64)
        return buckets

    def _get_slots(self, hashes: Array) -> Ints:
        slots: Array = self._multipliers.take(self._multiplier_indices.take(self._get_buckets(hashes)))
        slots *= hashes
        slots >>= self._slot_shift
        return slots.view(np.int64)

    def _assign_slots(self, pending: Array) -> None:
        """Store the `pending` hashes. A bucket with a collision removes them all and retries with a new multiplier."""
        rng = Random(0)
        has_collision = np.zeros(len(self._multiplier_indices), np.bool_)
        stored_hashes = self._slots[:, 0]
        while len(pending):
            buckets = self._get_buckets(pending)
            self._multiplier_indices[buckets] = np.frombuffer(rng.randbytes(len(buckets)), np.uint8)
            slots = self._get_slots(pending)
            occupants = stored_hashes[slots]
            stored_hashes[slots] = np.where(occupants == _EMPTY_SLOT, pending, occupants)
            is_stored = stored_hashes[slots] == pending
            has_collision[buckets.compress(~is_stored)] = True
            must_retry = has_collision.take(buckets)
            has_collision[buckets] = False
            stored_hashes[slots.compress(is_stored & must_retry)] = _EMPTY_SLOT
            pending = pending.compress(must_retry)


class WordIndex:
    """A vectorized map from `words`, which contain no whitespace, to `ids`. Other fields get `missing_id`."""

    def __init__(self, words: Sequence[bytes], ids: Ints, missing_id: int) -> None:
        self._missing_id = missing_id
        offsets = np.subtract(ids, missing_id, dtype=np.int64)
        self._table = PerfectHash(ByteFields.from_bytes(b" ".join(words)).compute_hashes(), offsets.view(np.uint64))

    def get_ids(self, fields: ByteFields) -> Ints:
        return self._table.find_values(fields.compute_hashes())[0].view(np.int64) + self._missing_id
