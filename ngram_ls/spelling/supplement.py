"""The supplement to the base lexicon, which `python -m models.recipe.supplement` builds."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from pathlib import Path

import marisa_trie
import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.lm import arrayfile

SUPPLEMENT_FILE = "english.supplement"
_FILE_KIND = "lexicon supplement"


class SupplementFlag(IntFlag):
    """The values are stored in the file."""

    TERM = 1
    """A specialist term, correct even where it resembles a common word."""
    RARE_WORD = 2
    """In a very large word list, which also has obsolete spellings and strings that are usually typos."""
    ALWAYS_CAPITALIZED = 4
    """A place, person, language, day or month that is no common noun and no name of a program."""
    NOT_CANADIAN = 8
    NOT_AUSTRALIAN = 16
    SOFTWARE_NAME = 32
    """A program or computing term, which may start a sentence in lower case."""


@dataclass(frozen=True, eq=False)
class Supplement:
    trie: marisa_trie.Trie
    flags: Ints
    """By key id, with a final 0 for the words that `trie` lacks."""

    @classmethod
    def from_flags(cls, flags_by_word: Mapping[str, int]) -> "Supplement":
        trie = marisa_trie.Trie(sorted(flags_by_word))
        flags = np.zeros(len(trie) + 1, np.uint8)
        flags[list(map(trie.key_id, flags_by_word))] = list(flags_by_word.values())
        return cls(trie, flags)

    def save(self, path: Path) -> None:
        arrays = {"trie": np.frombuffer(self.trie.tobytes(), np.uint8), "flags": self.flags}
        arrayfile.write_arrays(path, _FILE_KIND, arrays, mode=0o644)

    def has_any_flag(self, flags: SupplementFlag, word: str) -> bool:
        return bool(self.flags.item(self.trie.get(word, -1)) & flags.value)

    def list_words(self, flag: SupplementFlag) -> list[str]:
        return list(map(self.trie.restore_key, np.flatnonzero(self.flags & flag.value).tolist()))


@cache
def load_supplement() -> Supplement:
    return arrayfile.read_arrays(
        get_bundled_path("models") / SUPPLEMENT_FILE,
        _FILE_KIND,
        lambda arrays, _: Supplement(marisa_trie.Trie().frombytes(arrays["trie"].tobytes()), arrays["flags"]),
    )
