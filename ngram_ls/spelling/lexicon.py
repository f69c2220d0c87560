"""Dictionary data for the base model's words, as arrays indexed by base id."""

from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.lm import arrayfile
from ngram_ls.lm.class_model import ClassModel
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.vocabulary import RESERVED

_FILE_KIND = "lexicon"


class WordFlag(IntFlag):
    """The values are stored in `english.lexicon`."""

    IN_DICTIONARY = 1
    """Spelled correctly in some dialect."""
    IN_EXTENDED_DICTIONARY = 2
    """Not IN_DICTIONARY, but in a larger dictionary."""
    US_ONLY = 4
    GB_ONLY = 8
    BLOCKED = 16
    """A slur, profanity or filler: never suggested."""
    VOWEL_SOUND = 32
    """Starts with a vowel sound."""
    PROPER_NOUN = 64
    """Never written in lower case."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    flags: Ints
    """uint8: WordFlag values."""
    forms: StringArray
    """The canonical surface form (London, NASA, I'm), or "" if it is lower case."""
    dialect_variants: Ints
    """int32: the id of the spelling in the other dialect (color, colour), or the word's own id."""
    pronunciation_ids: Ints
    """int32: equal for homophones, or 0 if the pronunciation is unknown."""
    class_model: ClassModel

    @classmethod
    def from_forms(cls, forms: StringArray) -> "Lexicon":
        """Return a lexicon in which every word of `forms` is correct, for a base model that has none."""
        zeros = np.zeros(len(forms), np.uint8)
        flags = np.full(len(forms), WordFlag.IN_DICTIONARY, np.uint8)
        flags[: len(RESERVED)] = 0
        return cls(flags, forms, np.arange(len(forms)), zeros, ClassModel(zeros, np.zeros((1, 1, 1), np.uint8)))

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        def build_lexicon(arrays: arrayfile.Arrays, _metadata: object) -> Lexicon:
            return cls(
                flags=arrays["words.traits"],
                forms=StringArray(arrays["forms.utf8"], arrays["forms.starts"]),
                dialect_variants=arrays["words.counterparts"],
                pronunciation_ids=arrays["words.pronunciations"],
                class_model=ClassModel(arrays["words.classes"], arrays["words.class_costs"]),
            )

        return arrayfile.read_arrays(path, _FILE_KIND, build_lexicon)

    def to_arrays(self) -> arrayfile.Arrays:
        """Return the arrays by their names in the file format."""
        return {
            "words.traits": self.flags,
            "words.counterparts": self.dialect_variants,
            "words.pronunciations": self.pronunciation_ids,
            "words.classes": self.class_model.word_classes,
            "words.class_costs": self.class_model.trigram_costs,
            "forms.utf8": self.forms.utf8,
            "forms.starts": self.forms.starts,
        }

    def save(self, path: Path) -> None:
        arrayfile.write_arrays(path, _FILE_KIND, self.to_arrays(), mode=0o644)

    def has_any_flag(self, flags: WordFlag, ids: Ints) -> Bools:
        """Return whether each of `ids` has one of `flags`; False for ids beyond the base vocabulary."""
        has_flag: Bools = (self.flags.take(ids, mode="clip") & flags.value != 0) & (ids < len(self.flags))
        return has_flag

    def has_capitalized_form(self, ids: Ints) -> Bools:
        """Return whether the canonical form of each of `ids` has an upper-case letter."""
        return self.forms.starts.take(ids + 1) - self.forms.starts.take(ids) > 1
