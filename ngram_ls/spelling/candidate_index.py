"""An index of the base model's words by letters, length and phonetic key, with their confusion sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints, concatenate_ranges
from ngram_ls.languages.english.phonetics import get_consonant_key
from ngram_ls.lm import arrayfile

_FILE_KIND = "spelling index"
_ARRAY_NAMES = {
    "letter_masks": "letters",
    "lengths": "lengths",
    "phonetic_hashes": "sounds",
    "confusion_starts": "rival_starts",
    "confusion_ids": "rivals",
    "confusion_costs": "rival_costs",
}
"""The name in the file format of each field of `CandidateIndex`."""
_LETTER_BIT_COUNT = 26
"""One for each of a to z. Other letters share them."""
_OFTEN_REPEATED_LETTERS = "eisnta"
_EXCLUDED_LENGTH = 255
"""The stored length of a word that is never a candidate."""
_COST_UNIT = 1 / 16


@dataclass(frozen=True, eq=False)
class CandidateIndex:
    """Arrays by base id. A scan of `letter_masks` and `lengths` leaves a few hundred words to compare in full."""

    letter_masks: Ints
    lengths: Ints
    phonetic_hashes: Ints
    confusion_starts: Ints
    confusion_ids: Ints
    confusion_costs: Ints

    @classmethod
    def from_words(cls, words: Sequence[str], encodings: Sequence[str], is_candidate: Bools) -> "CandidateIndex":
        """Return an index of `words`, whose phonetic `encodings` are given, with empty confusion sets."""
        lengths = np.minimum([len(word) for word in words], _EXCLUDED_LENGTH)
        return cls(
            np.array(list(map(_get_letter_mask, words)), np.uint32),
            np.where(is_candidate, lengths, _EXCLUDED_LENGTH).astype(np.uint8),
            (np.array(list(map(_hash_encoding, encodings))) * is_candidate).astype(np.uint32),
            np.zeros(len(words) + 1, np.int32),
            np.zeros(0, np.int32),
            np.zeros(0, np.uint8),
        )

    @classmethod
    def load(cls, path: Path, fingerprint: int) -> "CandidateIndex | None":
        """Return the index at `path`, or None if it was not built for the base model with `fingerprint`."""

        def build_index(arrays: arrayfile.Arrays, metadata: dict[str, object]) -> CandidateIndex | None:
            fields = {field: arrays[name] for field, name in _ARRAY_NAMES.items()}
            return cls(**fields) if metadata["base"] == fingerprint else None

        return arrayfile.read_arrays(path, _FILE_KIND, build_index) if path.exists() else None

    def save(self, path: Path, fingerprint: int) -> None:
        arrays = {name: getattr(self, field) for field, name in _ARRAY_NAMES.items()}
        arrayfile.write_arrays(path, _FILE_KIND, arrays, {"base": fingerprint}, 0o644)

    def replace_confusion_sets(self, confusion_sets: list[list[tuple[int, float]]]) -> "CandidateIndex":
        """Return a copy with `confusion_sets`, which has the intended ids and channel costs for each base id."""
        ids, costs = np.array([member for members in confusion_sets for member in members]).T
        return replace(
            self,
            confusion_starts=np.cumsum([0, *map(len, confusion_sets)], dtype=np.int32),
            confusion_ids=ids.astype(np.int32),
            confusion_costs=np.rint(costs / _COST_UNIT).astype(np.uint8),
        )

    def find_by_edit_distance(self, word: str, max_distance: int) -> tuple[Ints, Ints]:
        """Return a superset of the ids within `max_distance` of `word`, and a lower bound on the distance of each."""
        ids, masks, length_starts = self._sorted_by_length
        start, end = (
            length_starts[min(max(0, length), _EXCLUDED_LENGTH)]
            for length in (len(word) - max_distance, len(word) + max_distance + 1)
        )
        word_mask = np.uint32(_get_letter_mask(word))
        rows = (np.bitwise_count(masks[start:end] ^ word_mask) <= 2 * max_distance).nonzero()[0] + start
        ids = ids.take(rows)
        masks = masks.take(rows)
        length_deltas = self.lengths.take(ids).astype(np.int16) - len(word)
        added = np.bitwise_count(masks & ~word_mask)
        removed = np.bitwise_count(word_mask & ~masks)
        bounds = np.maximum(added - np.minimum(length_deltas, 0), removed + np.maximum(length_deltas, 0))
        rows = (bounds <= max_distance).nonzero()[0]
        return ids.take(rows), np.maximum(bounds.take(rows), 1)

    def find_by_phonetic_key(self, encoding: str) -> Ints:
        """Return the ids of the words whose phonetic encoding has the consonants of `encoding`."""
        return np.flatnonzero(self.phonetic_hashes == np.uint32(_hash_encoding(encoding)))

    def get_confusion_sets(self, ids: Ints) -> tuple[Ints, Ints, Floats]:
        """Return, for each member of each confusion set: an index into `ids`, the intended id and the channel cost."""
        starts = self.confusion_starts.take(ids)
        sizes = self.confusion_starts.take(ids + 1) - starts
        rows = concatenate_ranges(starts, sizes)
        costs = self.confusion_costs.take(rows) * _COST_UNIT
        return np.arange(len(ids)).repeat(sizes), self.confusion_ids.take(rows), costs

    @cached_property
    def _sorted_by_length(self) -> tuple[Ints, Ints, list[int]]:
        ids = self.lengths.argsort(kind="stable").astype(np.int32)
        length_starts = [0, *np.bincount(self.lengths, minlength=_EXCLUDED_LENGTH).cumsum().tolist()]
        return ids, self.letter_masks.take(ids), length_starts


def _hash_encoding(encoding: str) -> int:
    return crc32(get_consonant_key(encoding).encode())


def _get_letter_mask(word: str) -> int:
    """Return a bit for each letter of `word`, and for each common letter repeated. An edit flips two at most."""
    mask = 0
    for letter in word:
        bit = 1 << ord(letter) % _LETTER_BIT_COUNT
        if mask & bit and letter in _OFTEN_REPEATED_LETTERS:
            bit = 1 << _LETTER_BIT_COUNT + _OFTEN_REPEATED_LETTERS.index(letter)
        mask |= bit
    return mask
