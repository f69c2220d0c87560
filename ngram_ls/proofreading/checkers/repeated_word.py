"""Detects the same word twice in a row."""

import numpy as np

from ngram_ls.lm.model import Scores
from ngram_ls.proofreading.checker import Detection, ErrorType, PassageChecker, TokenEdit, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import (
    FUNCTION_WORD_LOG_FREQUENCY,
    TokenFeatures,
    mark_neighbors,
    shift_left,
)

REPEATED_WORD = ErrorType("repeated-word", "“{first}” is written twice.", priority=Priority.REPEATED_WORD)
_LOG_ODDS = 6.0
"""Above the threshold at every sensitivity."""
_MIN_WORKSPACE_PROBABILITY = 0.02
"""A word that follows itself this often is one of the writer's idioms."""
_MIN_CLAUSE_END_PROBABILITY = 0.06
"""If a comma or a full stop follows a particle this often, it ends a phrasal verb."""
_MIN_LONG_LENGTH = 8
"""In any language, the words that grammar doubles are shorter."""
_MIN_ATTESTED_COUNT = 500
"""A word with this many uses, none doubled, is not one of them."""


class RepeatedWordChecker(PassageChecker):
    error_types = (REPEATED_WORD,)

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[list[Detection]]:
        is_eligible = features.is_word & languages.is_known_language & ~features.is_unknown
        is_eligible = (is_eligible | languages.has_other_dictionary) & ~features.is_in_compound
        is_repeated = np.append(features.ids[:-1] == features.ids[1:], False) & is_eligible & shift_left(is_eligible)
        detections = [
            Detection(REPEATED_WORD, _LOG_ODDS, (TokenEdit(index + 1, 1, ()),), index, 2)
            # Three in a row are intentional.
            for index in np.flatnonzero(is_repeated & ~mark_neighbors(is_repeated)).tolist()
            if (
                _is_never_repeated(features, index)
                if languages.has_other_dictionary[index]
                else not _is_intentional(features, index) and not _ends_constituent(features, index)
            )
        ]
        return split_detections(detections, features)


def _score_in_workspace(features: TokenFeatures, index: int) -> Scores:
    """Return the workspace model's score of the token after `index`, given only the one at `index`."""
    return features.score_rows(features.ids[None, index : index + 2], np.array([index])).workspace


def _is_never_repeated(features: TokenFeatures, index: int) -> bool:
    """Return whether the word at `index`, in a language without rules, is long or is frequent but never doubled."""
    is_doubled = _score_in_workspace(features, index).matched_order.item() > 1
    count = features.get_word_counts(features.ids[index : index + 1], np.array([index])).item()
    is_attested = count >= _MIN_ATTESTED_COUNT or features.lengths[index] >= _MIN_LONG_LENGTH
    return bool(is_attested and not is_doubled and features.is_lower_case[index : index + 2].all())


def _is_intentional(features: TokenFeatures, index: int) -> bool:
    """Return whether the token at `index` is a repeatable word, a letter, a name or a repetition in the workspace."""
    tokens = features.tokens
    word = features.tokens.get_word(index)
    is_letter = len(word) == 1 and (word not in "ai" or tokens.get_form(index + 1) == "A")
    # A name repeats a content word ("Bora Bora"), or starts after markup (the *The Times* archive).
    follows_markup = tokens.starts[index + 1] - tokens.ends[index] > 1 and word != "i"
    is_content_word = features.log_frequencies[index] < FUNCTION_WORD_LOG_FREQUENCY
    is_name = features.has_capitals[index + 1] and (follows_markup or is_content_word)
    scores = _score_in_workspace(features, index)
    is_in_workspace = scores.matched_order.item() > 1 and scores.probability.item() > _MIN_WORKSPACE_PROBABILITY
    return bool(word in features.base.language.repeatable_words or is_letter or is_name or is_in_workspace)


def _starts_adverbial(features: TokenFeatures, index: int) -> bool:
    """Return whether the base model has the preposition at `index` with the two tokens after it: "in the evening"."""
    scores = features.base.model.score_tokens(features.base_ids[index : index + 3])
    return bool(scores.matched_order[-1] > 2 or features.has_capitals[index + 1] or not features.is_word[index + 1])


def _ends_constituent(features: TokenFeatures, index: int) -> bool:
    """Return whether the token at `index` ends a subject clause or a phrasal verb, so that its copy starts the next."""
    tokens = features.tokens
    language = features.base.language
    model = features.base.model
    if tokens.get_word(index) in language.particles:
        if language.is_phrasal_verb(tokens.get_word(index - 1), tokens.get_word(index)):
            return _starts_adverbial(features, index + 1)
        trigrams = (
            np.append(features.base_ids[index - 1 : index + 1], [word_id])
            for word_id in model.vocabulary.get_ids([".", ","])
        )
        return bool(sum(model.score_tokens(ids).probability[-1] for ids in trigrams) > _MIN_CLAUSE_END_PROBABILITY)
    boundary = int(features.sentence_indices.searchsorted(features.sentence_indices[index]))
    return language.ends_subject_clause(
        [tokens.get_word(token_index) for token_index in range(boundary + 1, index + 1)]
    )
