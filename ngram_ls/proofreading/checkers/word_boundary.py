"""Detects a space inside a word ("with out") or one character from where it belongs ("th enext")."""

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.proofreading.checker import ErrorType
from ngram_ls.proofreading.checkers.noisy_channel import CandidateBatch, NoisyChannelChecker
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.symbol_table import LetterCase

WORD_BOUNDARY = ErrorType(
    "spelling",
    "“{text}” looks like “{fix}” with a misplaced space.",
    -0.5,
    error_rate_weight=1.0,
    priority=Priority.WORD_BOUNDARY,
)


class WordBoundaryChecker(NoisyChannelChecker):
    error_types = (WORD_BOUNDARY,)

    def generate_candidates(
        self, features: TokenFeatures, scorer: EditScorer, is_base_language: Bools
    ) -> list[CandidateBatch]:
        tokens = features.tokens
        words = features.tokens.table.words
        is_eligible = features.is_word & is_base_language & ~features.is_in_compound
        is_eligible &= tokens.cases <= LetterCase.CAPITAL.value
        is_unseen_trigram = features.scores.interpolated.matched_order < 3
        starts = np.flatnonzero(is_eligible[:-1] & is_eligible[1:] & features.is_lower_case[1:] & is_unseen_trigram)
        bigrams = zip(tokens.words[starts].tolist(), tokens.words[starts + 1].tolist(), strict=True)
        joined = [words[first] + words[second] for first, second in bigrams]
        rows = np.flatnonzero(~(features.is_in_dictionary[starts] & features.is_in_dictionary[starts + 1]))
        splits = [
            (joined[row], len(tokens.get_word(starts[row])) + shift) for row in rows.tolist() for shift in (-1, 1)
        ]
        parts = [[text[:offset] for text, offset in splits], [text[offset:] for text, offset in splits]]
        return [
            _build_batch(features, scorer, starts, [joined]),
            _build_batch(features, scorer, starts[rows].repeat(2), parts),
        ]


def _build_batch(features: TokenFeatures, scorer: EditScorer, starts: Ints, columns: list[list[str]]) -> CandidateBatch:
    """Return the edits that replace the two tokens at each of `starts` with dictionary words, one from each column."""
    inserted_ids = np.stack([features.base.model.vocabulary.get_ids(words) for words in columns], axis=1)
    is_valid = features.base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, inserted_ids).all(axis=1)
    edits = EditBatch(starts, 2, inserted_ids)[np.flatnonzero(is_valid)]
    pairs = edits.token_indices + np.arange(2)[:, None]
    candidate_features = {
        "class_log_likelihood_ratio": scorer.score_class_ratios(edits),
        "non_word_count": (~features.is_in_dictionary[pairs]).sum(axis=0),
        "unknown_letter_count": (features.is_unknown[pairs] * features.lengths[pairs]).sum(axis=0),
        "intended_log_frequency": features.get_log_frequencies(edits.inserted_ids, edits.token_indices[:, None]).min(
            axis=1
        ),
        "observed_log_frequency": features.log_frequencies[pairs].min(axis=0),
    }
    return CandidateBatch("word_boundary", WORD_BOUNDARY, edits, candidate_features)
