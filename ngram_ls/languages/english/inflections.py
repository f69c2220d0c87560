"""The parts of speech and the inflected forms of English words, which `python -m models.recipe.inflections` builds."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from pathlib import Path

import marisa_trie
import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.lm import arrayfile

INFLECTIONS_FILE = "english.inflections"
_FILE_KIND = "inflections"


class Tag(IntFlag):
    """What a word can be. The values are stored in the file."""

    VERB = 1 << 0
    """The base form."""
    PAST = 1 << 1
    PARTICIPLE = 1 << 2
    GERUND = 1 << 3
    THIRD_PERSON = 1 << 4
    NOUN = 1 << 5
    """The singular."""
    PLURAL = 1 << 6
    ADJECTIVE = 1 << 7
    COMPARATIVE = 1 << 8
    SUPERLATIVE = 1 << 9
    ADVERB = 1 << 10
    USUAL_VERB = 1 << 11
    """A base form that is seldom anything but a verb."""
    USUAL_NOUN = 1 << 12
    """A singular that is seldom anything but a noun."""
    USUAL_PLURAL = 1 << 13
    """The plural of one."""
    USUAL_ADJECTIVE = 1 << 14


PARADIGMS = (
    (Tag.VERB, Tag.PAST, Tag.PARTICIPLE, Tag.GERUND, Tag.THIRD_PERSON),
    (Tag.NOUN, Tag.PLURAL),
    (Tag.ADJECTIVE, Tag.COMPARATIVE, Tag.SUPERLATIVE, Tag.ADVERB),
)
FORM_TAGS = tuple(tag for paradigm in PARADIGMS for tag in paradigm)
NO_FORM = 0xFFFF
"""The largest uint16: the lemma has no such form."""


@dataclass(frozen=True, eq=False)
class Inflections:
    trie: marisa_trie.Trie
    tags: Ints
    """By key id, with a final 0 for the words that `trie` lacks."""
    forms: Ints
    """At [key id, index in FORM_TAGS]: the key id of that form of the word's most frequent lemma, or NO_FORM."""

    def save(self, path: Path) -> None:
        arrays = {"trie": np.frombuffer(self.trie.tobytes(), np.uint8), "tags": self.tags, "forms": self.forms}
        arrayfile.write_arrays(path, _FILE_KIND, arrays, mode=0o644)

    def get_tags(self, word: str) -> int:
        """Return the sum of the `Tag` values of `word`."""
        return int(self.tags.item(self.trie.get(word, -1)))

    def inflect_word(self, word: str, tag: Tag) -> str | None:
        """Return the form of `word` that has `tag`, one of FORM_TAGS, or None if there is none."""
        key_id = self.trie.get(word)
        form_id = NO_FORM if key_id is None else self.forms.item(key_id, FORM_TAGS.index(tag))
        return None if form_id == NO_FORM else str(self.trie.restore_key(form_id))


@cache
def load_inflections() -> Inflections:
    def build_inflections(arrays: arrayfile.Arrays, _metadata: object) -> Inflections:
        return Inflections(marisa_trie.Trie().frombytes(arrays["trie"].tobytes()), arrays["tags"], arrays["forms"])

    return arrayfile.read_arrays(get_bundled_path("models") / INFLECTIONS_FILE, _FILE_KIND, build_inflections)
