"""A list of strings that can be mapped from a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Array, Ints, concatenate_ranges

_TERMINATOR = "\n"


@dataclass(frozen=True, eq=False)
class StringArray:
    """No string may contain a line feed."""

    utf8: Array
    starts: Ints

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> "StringArray":
        utf8 = np.frombuffer(_TERMINATOR.join([*strings, ""]).encode(), np.uint8)
        return cls(utf8, np.concatenate(([0], np.flatnonzero(utf8 == ord(_TERMINATOR)) + 1)).astype(np.int32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "StringArray":
        return cls(arrays["utf8"], arrays["starts"])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> str:
        return self.utf8[self.starts[index] : self.starts[index + 1] - 1].tobytes().decode()

    def get_strings(self, indices: Ints) -> list[str]:
        starts = self.starts.take(indices)
        utf8 = self.utf8.take(concatenate_ranges(starts, self.starts.take(indices + 1) - starts))
        return utf8.tobytes().decode().split(_TERMINATOR)[:-1]

    def to_list(self) -> list[str]:
        return self.utf8.tobytes().decode().split(_TERMINATOR)[:-1]

    def to_arrays(self) -> dict[str, Array]:
        return {"utf8": self.utf8, "starts": self.starts}
