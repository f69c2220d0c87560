"""The dialects of English spelling: which the writer uses, and the base model's probabilities for it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.lm.vocabulary import Vocabulary
from ngram_ls.spelling.lexicon import Lexicon, WordFlag
from ngram_ls.spelling.supplement import SupplementFlag, load_supplement

_OTHER_DIALECT_SHARE = 0.01
"""The share of a word's probability that is left to the spelling that the writer does not use."""


class Dialect(NamedTuple):
    """Two choices, since Oxford and Canadian spelling have both "colour" and "organize"."""

    uses_our: bool
    uses_ise: bool
    region: str = ""
    """A value of the `english` setting whose word list makes exceptions to the two choices."""


_FIXED_DIALECTS = {"us": Dialect(False, False), "ca": Dialect(True, False, "ca"), "au": Dialect(True, True, "au")}
_REJECTED_LEXICON_FLAGS = {"us": WordFlag.GB_ONLY, "gb": WordFlag.US_ONLY}
_REJECTED_SUPPLEMENT_FLAGS = {"ca": SupplementFlag.NOT_CANADIAN, "au": SupplementFlag.NOT_AUSTRALIAN}


class Dialects:
    def __init__(self, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon
        self._vocabulary = vocabulary
        self._get_mismatches = cache(self._compute_mismatches)
        self._list_rejected_ids = cache(self._load_rejected_ids)
        british = np.flatnonzero(lexicon.flags & WordFlag.GB_ONLY.value)
        american = lexicon.dialect_variants[british]
        # "Cheque" maps to "check", but not the reverse: British English has both.
        is_pair = (american != british) & (lexicon.dialect_variants[american] == british)
        self.british = british[is_pair]
        self.american = american[is_pair].astype(np.intp)
        self._choice_of_pair = (~lexicon.has_any_flag(WordFlag.US_ONLY, self.american)).astype(np.intp)
        self._category_of_word = np.zeros(len(lexicon.flags) + 1, np.uint8)
        self._category_of_word[self.american] = 1 + 2 * self._choice_of_pair
        self._category_of_word[self.british] = 2 + 2 * self._choice_of_pair

    def get_categories(self, ids: Ints) -> Ints:
        """Return, for each of `ids`: 1 for "color", 2 for "colour", 3 for "organize", 4 for "organise", else 0."""
        return self._category_of_word.take(ids, mode="clip")

    def count_dialect_evidence(self, ids: Ints, counts: Ints) -> Floats:
        """Return, for each choice, the British minus the American spellings among `ids` whose `counts` are positive."""
        totals = np.bincount(self._category_of_word.take(ids, mode="clip"), counts > 0, 5)
        return np.asarray(totals[2::2] - totals[1::2], np.float64)

    @staticmethod
    def choose_dialect(document: Floats, workspace: Floats, english: str) -> Dialect:
        """Return the dialect of the `english` setting, else by the evidence of `document`, else of `workspace`."""
        (document_our, document_ise) = document.tolist()
        (workspace_our, workspace_ise) = workspace.tolist()
        if english in _FIXED_DIALECTS:
            return _FIXED_DIALECTS[english]
        is_british = english == "gb" or (document_our or max(document_ise, 0) or workspace_our or workspace_ise) > 0
        matches_workspace = is_british == (workspace_our > 0)
        return Dialect(is_british, (document_ise or matches_workspace * workspace_ise or is_british) > 0)

    def distribute_probability(self, probabilities: Floats, dialect: Dialect) -> None:
        """Split, in place and by `dialect`, the `probabilities` that the base model gives to American spellings."""
        totals = probabilities[self.american] + probabilities[self.british]
        is_american = self._get_mismatches(dialect).take(self.british)
        british = totals * np.where(is_american, _OTHER_DIALECT_SHARE, 1 - _OTHER_DIALECT_SHARE)
        probabilities[self.british] = british
        probabilities[self.american] = totals - british

    def find_dialect_mismatches(self, ids: Ints, dialect: Dialect) -> Ints:
        """Return the indices into `ids` of the words whose spelling is not the one that `dialect` prefers."""
        return self._get_mismatches(dialect).take(ids, mode="clip").nonzero()[0]

    def find_rejected_spellings(self, ids: Ints, english: str) -> Ints:
        """Return the indices into the base `ids` of the words that the setting `english`, not "any", rules out."""
        if english in _REJECTED_LEXICON_FLAGS:
            return self._lexicon.has_any_flag(_REJECTED_LEXICON_FLAGS[english], ids).nonzero()[0]
        return np.isin(ids, self._list_rejected_ids(english)).nonzero()[0]

    def _compute_mismatches(self, dialect: Dialect) -> Bools:
        """Return whether each id, and a last one for other words, has a spelling that `dialect` does not prefer."""
        is_british = np.array([dialect.uses_our, dialect.uses_ise]).take(self._choice_of_pair)
        if dialect.region:
            rejected_ids = self._list_rejected_ids(dialect.region)
            is_british = (is_british | np.isin(self.american, rejected_ids)) & ~np.isin(self.british, rejected_ids)
        is_mismatch = np.zeros(len(self._category_of_word), np.bool_)
        is_mismatch[self.american] = is_british
        is_mismatch[self.british] = ~is_british
        return is_mismatch

    def _load_rejected_ids(self, region: str) -> Ints:
        return self._vocabulary.get_ids(load_supplement().list_words(_REJECTED_SUPPLEMENT_FLAGS[region]))
