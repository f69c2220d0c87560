"""Detects real-word errors: a member of the word's confusion set is far more probable, or an article is wrong."""

from dataclasses import replace

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import Detection, ErrorType
from ngram_ls.proofreading.checkers.noisy_channel import CandidateBatch, NoisyChannelChecker
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import FUNCTION_WORD_LOG_FREQUENCY, TokenFeatures, mark_neighbors, shift_left
from ngram_ls.spelling.confusion_sets import PHONETIC_COST
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.symbol_table import LetterCase

REAL_WORD = ErrorType(
    "wrong-word",
    "“{fix}” is much likelier here than “{text}”.",
    0.8,
    error_rate_weight=1.0,
    priority=Priority.REAL_WORD,
    margin=1,
    needs_confirmation=True,
)
ARTICLE = replace(
    REAL_WORD, message="The sound that “{next}” starts with calls for “{fix}”, not “{text}”.", needs_confirmation=False
)
_MIN_CLASS_RATIO = -1.5
"""A candidate that the class model finds less likely gets no n-gram query."""
_CONFUSION_BIAS_WEIGHT = 2.5
"""In nats, for each unit of `Language.get_confusion_bias`."""


class RealWordChecker(NoisyChannelChecker):
    error_types = (REAL_WORD, ARTICLE)

    def find_detections(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Detection]:
        language = features.base.language
        get_word = features.tokens.get_word
        detections = []
        for _, log_odds, edits, index, count in super().find_detections(features, scorer, languages):
            observed_word = get_word(index)
            intended_word = edits[0].words[0]
            bias = language.get_confusion_bias(observed_word, intended_word, get_word(index + 1))
            error_type = ARTICLE if {observed_word, intended_word} == set(language.indefinite_articles) else REAL_WORD
            detections.append(Detection(error_type, log_odds + _CONFUSION_BIAS_WEIGHT * bias, edits, index, count))
        return detections

    def generate_candidates(
        self, features: TokenFeatures, scorer: EditScorer, is_base_language: Bools
    ) -> list[CandidateBatch]:
        base = features.base
        index = features.base.dictionary.candidate_index
        is_eligible = features.is_in_dictionary & is_base_language & (features.tokens.cases <= LetterCase.CAPITAL.value)
        eligible_indices = np.flatnonzero(is_eligible)
        set_indices, intended_ids, costs = index.get_confusion_sets(features.base_ids[eligible_indices])
        edits = EditBatch(eligible_indices[set_indices], 1, intended_ids[:, None])
        class_ratios = scorer.score_class_ratios(edits)
        first, second = base.model.vocabulary.get_ids(base.language.indefinite_articles)
        is_article = ((features.ids == first) | (features.ids == second))[edits.token_indices]
        swaps_article = is_article & ((intended_ids == first) | (intended_ids == second))
        is_wrong_article = (_find_wrong_articles(features) & is_base_language)[edits.token_indices]
        # Only the next word's onset decides between the two articles.
        rows = np.flatnonzero(is_wrong_article | (class_ratios > _MIN_CLASS_RATIO) & ~swaps_article)

        indices = edits.token_indices[rows]
        intended_ids = intended_ids[rows]
        costs = costs[rows]
        observed_ids = features.base_ids[indices]
        has_same_key = index.phonetic_hashes[observed_ids] == index.phonetic_hashes[intended_ids]
        candidate_features = {
            "class_log_likelihood_ratio": class_ratios[rows],
            "channel_cost": costs,
            "is_phonetic": (costs <= PHONETIC_COST) & has_same_key,
            "observed_log_frequency": features.log_frequencies[indices],
            "intended_log_frequency": features.get_log_frequencies(intended_ids, indices),
            "observed_passage_count": np.log(np.minimum(features.count_in_passage(features.ids[indices], indices), 5)),
            "intended_passage_count": np.log1p(np.minimum(features.count_in_passage(intended_ids, indices), 5)),
            "is_proper_noun": features.is_probable_proper_noun[indices],
            "is_title_case": (features.is_in_title_case & features.has_capitals)[indices],
            "lacks_capital": base.lexicon.has_capitalized_form(observed_ids) & features.is_lower_case[indices],
            "is_single_letter": features.lengths[indices] == 1,
            "is_in_compound": features.is_in_compound[indices],
            "has_unknown_neighbor": mark_neighbors(features.is_unknown)[indices],
            "is_wrong_article": is_wrong_article[rows],
            "corrects_article": (is_wrong_article & swaps_article)[rows],
        }
        return [CandidateBatch("real_word", REAL_WORD, edits[rows], candidate_features)]


def _find_wrong_articles(features: TokenFeatures) -> Bools:
    """Return whether each token is an indefinite article that disagrees with the onset of the next word."""
    base = features.base
    is_consonant_form, is_vowel_form = map(features.match_word, base.language.indefinite_articles)
    # Capitalized, or before a function word, "a" is a label or a typo for another word.
    is_function_word = base.log_frequencies.take(features.base_ids) > FUNCTION_WORD_LOG_FREQUENCY
    is_function_word &= features.is_in_dictionary  # The id of unknown words is frequent too.
    is_consonant_form &= ~features.is_capitalized_mid_sentence & ~shift_left(is_function_word)
    is_article = (is_consonant_form | is_vowel_form) & ~features.is_in_compound & shift_left(features.is_word)
    has_vowel_onset = base.lexicon.has_any_flag(WordFlag.VOWEL_SOUND, features.base_ids)
    agrees = shift_left(features.is_in_dictionary & features.is_lower_case) & (
        shift_left(has_vowel_onset) == is_vowel_form
    )
    is_wrong = np.zeros(len(is_article), np.bool_)
    for index in (np.flatnonzero(is_article & ~agrees) + 1).tolist():
        is_wrong[index - 1] = features.has_vowel_onset(index) not in (None, is_vowel_form[index - 1])
    return is_wrong
