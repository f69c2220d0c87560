"""The pretrained language model with its dictionary and language rules."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from ngram_ls.arrays import BaseIds, Floats, GrowableArray
from ngram_ls.bundled import get_bundled_path
from ngram_ls.languages.english.rules import ENGLISH
from ngram_ls.languages.language import Language
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.character_model import CharacterModel
from ngram_ls.lm.strings import StringArray
from ngram_ls.spelling.dialects import Dialects
from ngram_ls.spelling.lexicon import Lexicon
from ngram_ls.spelling.lexicon_dictionary import LexiconDictionary
from ngram_ls.text.symbol_table import SymbolTable


@dataclass(frozen=True, eq=False)
class BaseModel:
    model: BackoffModel
    lexicon: Lexicon
    language: Language = ENGLISH
    _ids: WeakKeyDictionary[SymbolTable, GrowableArray] = field(default_factory=WeakKeyDictionary, init=False)

    @classmethod
    def from_model(cls, model: BackoffModel) -> "BaseModel":
        """Return a base model for a user-supplied `model`, whose vocabulary serves as the dictionary."""
        return cls(model, Lexicon.from_forms(model.forms or StringArray.from_strings([""] * len(model.vocabulary))))

    def get_ids(self, table: SymbolTable) -> BaseIds:
        """Return the id of each word of `table`. They are cached across snapshots, for the keystroke after a save."""
        ids = self._ids.setdefault(table, GrowableArray(np.int32))
        ids.extend_array(self.model.vocabulary.get_ids(table.words[len(ids) :]))
        return ids.values

    @cached_property
    def dictionary(self) -> LexiconDictionary:
        return LexiconDictionary(
            self.model.vocabulary,
            self.lexicon,
            self.log_frequencies,
            self.character_model,
            self.fingerprint,
            self.language,
        )

    @cached_property
    def dialects(self) -> Dialects:
        return Dialects(self.lexicon, self.model.vocabulary)

    @cached_property
    def character_model(self) -> CharacterModel:
        return CharacterModel(self.model.vocabulary)

    @cached_property
    def log_frequencies(self) -> Floats:
        """The unigram log probability of each id, in nats. Dialect variants share the larger one."""
        log_probabilities = np.log(np.maximum(self.model.get_distribution(()), 1e-12)).astype(np.float32)
        return np.maximum(log_probabilities, log_probabilities[self.lexicon.dialect_variants])

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of the vocabulary and its word flags."""
        return crc32(self.model.vocabulary.to_arrays()["trie"].data, crc32(self.lexicon.flags.data))


@cache
def load_default_model() -> BaseModel:
    directory = get_bundled_path("models")
    return BaseModel(BackoffModel.load(directory / "english.model"), Lexicon.load(directory / "english.lexicon"))
