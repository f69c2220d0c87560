"""Detects swapped words, and missing or extra function words."""

import numpy as np

from ngram_ls.arrays import Bools, Floats
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.proofreading.checker import ErrorType
from ngram_ls.proofreading.checkers.noisy_channel import CandidateBatch, NoisyChannelChecker
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, shift_left, shift_right

_ERROR_TYPES = {
    name: ErrorType("unlikely-phrase", message, threshold, priority=Priority.TRIGRAM_HINT, margin=1)
    for name, threshold, message in (
        ("swapped_words", -1.0, "These words may be swapped: “{fix}” is much likelier here."),
        ("missing_word", -1.8, "A small word, such as “{fix}”, may be missing in “{text}”."),
        ("extra_word", -0.5, "“{text}” may not belong here: the phrase is much likelier without it."),
    )
}
_MIN_CLASS_RATIOS = {"swapped_words": -1.0, "missing_word": -1.0, "extra_word": 3.0}


class PhraseChecker(NoisyChannelChecker):
    error_types = tuple(_ERROR_TYPES.values())

    def generate_candidates(
        self, features: TokenFeatures, scorer: EditScorer, is_base_language: Bools
    ) -> list[CandidateBatch]:
        ids = features.ids
        function_ids = features.base.model.vocabulary.get_ids(features.base.language.function_words)
        function_ids = function_ids[function_ids != UNKNOWN]
        is_known = features.is_word & is_base_language & ~features.is_unknown
        is_movable = features.is_lower_case & ~features.is_in_compound
        gaps = np.flatnonzero(is_known[:-1] & is_known[1:] & (ids[:-1] != ids[1:])) + 1
        starts = gaps[is_movable[gaps - 1] & is_movable[gaps]] - 1
        swaps = EditBatch(starts, 2, np.stack((ids[starts + 1], ids[starts]), axis=1))
        starts = np.flatnonzero(np.isin(ids, function_ids) & is_movable & shift_right(is_known) & shift_left(is_known))
        deletions = EditBatch(starts, 1, np.empty((len(starts), 0), np.int32))
        insertion_ratios = scorer.score_class_ratios(EditBatch(gaps[:, None], 0, function_ids[None, :, None]))
        rows, columns = np.nonzero(insertion_ratios > _MIN_CLASS_RATIOS["missing_word"])
        insertions = EditBatch(gaps[rows], 0, function_ids[columns, None])
        return [
            _build_batch("swapped_words", features, swaps, scorer.score_class_ratios(swaps)),
            _build_batch("missing_word", features, insertions, insertion_ratios[rows, columns]),
            _build_batch("extra_word", features, deletions, scorer.score_class_ratios(deletions)),
        ]


def _build_batch(name: str, features: TokenFeatures, edits: EditBatch, class_ratios: Floats) -> CandidateBatch:
    rows = np.flatnonzero(class_ratios > _MIN_CLASS_RATIOS[name])
    edits = edits[rows]
    is_capitalized = features.is_capitalized_mid_sentence
    starts = edits.token_indices
    ends = edits.token_indices + edits.removed_count
    edited_ids = features.ids[starts] if edits.removed_count else edits.inserted_ids[:, 0]
    candidate_features = {
        "class_log_likelihood_ratio": class_ratios[rows],
        "log_frequency": features.get_log_frequencies(edited_ids, starts),
        "previous_log_frequency": features.log_frequencies[starts - 1],
        "next_log_frequency": features.log_frequencies[ends],
        "capitalized_neighbor_count": is_capitalized[starts - 1] * 1.0 + is_capitalized[ends],
        "is_in_compound": features.is_in_compound[starts - 1] | features.is_in_compound[ends],
    }
    return CandidateBatch(name, _ERROR_TYPES[name], edits, candidate_features)
