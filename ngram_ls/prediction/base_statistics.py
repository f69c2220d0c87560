"""Arrays that prediction derives from the base model, computed once."""

from functools import lru_cache

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import BaseIds, Floats, Ints
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.spelling.lexicon import WordFlag

_SIMILARITY_EXPONENT = 4


class BaseStatistics:
    """`canonical_ids` and `has_capitalized_form` end with an entry for all larger ids: index with `mode="clip"`."""

    def __init__(self, base: BaseModel) -> None:
        lexicon = self.lexicon = base.lexicon
        class_model = self._class_model = lexicon.class_model
        self.dialects = base.dialects
        self.non_word_ids = base.model.vocabulary.find_non_word_ids()
        self.hyphen_id = base.model.vocabulary.get_id("-")
        self.unigrams = base.model.unigram_probabilities
        base_ids = np.arange(len(self.unigrams), dtype=np.int32)
        is_british = lexicon.has_any_flag(WordFlag.GB_ONLY, base_ids)
        self.canonical_ids: BaseIds = np.append(
            np.where(is_british, lexicon.dialect_variants, base_ids), np.int32(UNKNOWN)
        )
        """The id that holds each word's counts: the base model counts British spellings as American."""
        self.has_capitalized_form = np.append(lexicon.has_capitalized_form(base_ids), False)
        self._class_of_word = class_model.word_classes.take(self.canonical_ids)
        self.class_unigrams = (
            np.bincount(class_model.word_classes, self.unigrams, len(class_model.trigram_costs)) + 1e-9
        )

        class_pairs = np.indices(class_model.trigram_costs.shape[1:])
        successors = np.exp(class_model.score_trigrams(class_model.word_classes[UNKNOWN], *class_pairs))
        unit_vectors = np.sqrt(successors / successors.sum(axis=1, keepdims=True))
        self.class_similarity: Floats = (unit_vectors @ unit_vectors.T) ** _SIMILARITY_EXPONENT
        """A power of the Bhattacharyya coefficient of two classes' successor distributions, from 0 to 1."""

    def get_classes(self, ids: Ints) -> Ints:
        return self._class_of_word.take(ids, mode="clip")

    def get_class_lift(self, first: Ints, second: Ints, third: Ints) -> Floats:
        """Return P(`third` | `first`, `second`) / P(`third`), where all three are word classes."""
        lift: Floats = np.exp(self._class_model.score_trigrams(first, second, third)) / self.class_unigrams.take(third)
        return lift


get_base_statistics = lru_cache(4)(BaseStatistics)
