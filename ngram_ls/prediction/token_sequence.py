"""A token sequence that can be searched for occurrences of an n-gram history."""

from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Bools, Ints, MergedIds
from ngram_ls.text.symbol_table import LetterCase

MAX_MATCH_LENGTH = 8
_LOOKBACK_DISTANCES = np.arange(MAX_MATCH_LENGTH)


@dataclass(frozen=True, eq=False)
class TokenSequence:
    """Positions out of range are clipped to the sentence boundary at either end."""

    form_ids: Ints
    id_of_form: MergedIds
    case_of_form: Ints

    def get_ids(self, positions: Ints) -> MergedIds:
        return self.id_of_form.take(self.form_ids.take(positions, mode="clip"))

    def is_capitalized(self, positions: Ints) -> Bools:
        return self.case_of_form.take(self.form_ids.take(positions, mode="clip")) > LetterCase.LOWER.value

    def get_match_lengths(self, positions: Ints, history: MergedIds) -> Ints:
        """Return the length of the suffix of `history` (MAX_MATCH_LENGTH ids) that ends at each of `positions`."""
        is_equal = np.zeros((len(positions), MAX_MATCH_LENGTH + 1), np.bool_)
        is_equal[:, :-1] = self.get_ids(positions[:, None] - _LOOKBACK_DISTANCES) == history[::-1]
        lengths: Ints = is_equal.argmin(axis=1)
        return lengths
