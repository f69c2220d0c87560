"""Error-tolerant completion: words that start with a string one edit away from the typed prefix."""

from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.arrays import Floats, MergedIds
from ngram_ls.prediction.first_pass import FirstPassModel, select_top_candidates

_MIN_PREFIX_LENGTH = 3
_MAX_PREFIX_PROBABILITY = 3e-5
"""A likelier prefix is assumed to be correct."""
_EDIT_PROBABILITY = 3e-4
"""The channel probability of one particular insertion, deletion or substitution."""
_TRANSPOSITION_PROBABILITY = 5 * _EDIT_PROBABILITY
_MIN_ODDS = 0.1
_MAX_WORDS_PER_SEARCH_PREFIX = 80
_MAX_SEARCH_PREFIX_LENGTH = 6


class PrefixCorrections(NamedTuple):
    ids: MergedIds
    words: list[str]
    odds: Floats
    """Of each word, against the hypothesis that the prefix is correct."""


def correct_prefix(first_pass: FirstPassModel, prefix: str, prefix_probability: float) -> PrefixCorrections | None:
    """Return the corrections of the normalized `prefix`, or None if it is too short or too likely to be corrected."""
    # A final apostrophe may be a closing quotation mark.
    if len(prefix) < _MIN_PREFIX_LENGTH or prefix_probability > _MAX_PREFIX_PROBABILITY or prefix.endswith("'"):
        return None
    document = first_pass.context.document
    probabilities = first_pass.probabilities
    length = len(prefix)
    candidate_ids: set[int] = set()
    # The error may be at any index, so search under each shorter prefix, and under the first two letters transposed.
    for search_prefix in (
        prefix[1::-1],
        *(prefix[:end] for end in range(1, min(length, _MAX_SEARCH_PREFIX_LENGTH + 1))),
    ):
        ids = document.find_ids_with_prefix(search_prefix)
        ids = ids[probabilities.take(ids) > _MIN_ODDS * prefix_probability / _TRANSPOSITION_PROBABILITY]
        candidate_ids.update(
            ids.take(select_top_candidates(probabilities.take(ids), _MAX_WORDS_PER_SEARCH_PREFIX)).tolist()
        )
    ids = np.array(sorted(candidate_ids), np.intp)
    words = document.get_words(ids)
    word_prefixes = [word[:end] for word in words for end in (length - 1, length, length + 1)]
    distances = process.cdist([prefix], word_prefixes, scorer=OSA.distance, score_cutoff=1).reshape(-1, 3)
    indices = np.flatnonzero(distances.min(axis=1) == 1)
    ids = ids.take(indices)
    words = [words[index] for index in indices.tolist()]
    channel_probabilities = [
        _TRANSPOSITION_PROBABILITY if sorted(word[:length]) == sorted(prefix) else _EDIT_PROBABILITY for word in words
    ]
    return PrefixCorrections(ids, words, probabilities.take(ids) * channel_probabilities / prefix_probability)
