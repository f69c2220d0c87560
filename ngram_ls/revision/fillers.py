"""The base model's likeliest words for the wildcards of a pattern, by beam search."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import BaseIds, Bools, Floats
from ngram_ls.revision.patterns import Pattern
from ngram_ls.spelling.lexicon import WordFlag

MAX_PREDICTIONS = 10
_MIN_PROBABILITY = 0.005
"""Less would be displayed as 0%."""
_BEAM_SIZE = 20
_CANDIDATE_COUNT = 3000
"""For one wildcard, by the words before it. The words after it can promote an unlikely one."""


@dataclass(frozen=True)
class PredictedPhrase:
    text: str
    probability: float
    """Among the phrases that were tried."""


class FillerPredictor:
    def __init__(self, base: BaseModel, blocked_words: Collection[str]) -> None:
        """It proposes dictionary words, other than `blocked_words` and profanity."""
        self._base = base
        vocabulary = base.model.vocabulary
        ids = np.arange(len(vocabulary))
        self._is_allowed = base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)
        self._is_allowed &= ~base.lexicon.has_any_flag(WordFlag.BLOCKED, ids)
        self._is_allowed[vocabulary.find_non_word_ids()] = False
        self._is_allowed[vocabulary.get_ids(list(blocked_words))] = False

    def predict_phrases(self, pattern: Pattern, similar_word: str | None = None) -> list[PredictedPhrase]:
        """Return the likeliest phrases that match `pattern`, with fillers of the class of `similar_word`."""
        model = self._base.model
        is_allowed = self._is_allowed
        if similar_word:
            classes = self._base.lexicon.class_model.word_classes
            word_id = model.vocabulary.get_id(similar_word)
            is_similar = is_allowed & (classes == classes[word_id])
            # The commonest words have classes of their own.
            is_allowed = is_similar if np.count_nonzero(is_similar) > MAX_PREDICTIONS else is_allowed
        hypotheses: BaseIds = np.empty((1, 0), np.int32)
        probabilities: Floats = np.ones(1)
        for length, token in enumerate(pattern.tokens):
            if token.word is None:
                beam = (-probabilities).argsort(kind="stable")[:_BEAM_SIZE]
                hypotheses, probabilities = self._expand_hypotheses(hypotheses[beam], probabilities[beam], is_allowed)
            else:
                word_ids = np.full(len(hypotheses), model.vocabulary.get_id(token.word))
                hypotheses = np.column_stack((hypotheses, word_ids))
                if len(hypotheses) > 1:
                    probabilities *= model.score_tokens(hypotheses, length).probability[:, 0]
            probabilities /= probabilities.sum() or 1
        predictions = []
        for row in (-probabilities).argsort(kind="stable")[:MAX_PREDICTIONS].tolist():
            if probabilities[row] >= _MIN_PROBABILITY:
                fillers = tuple(map(self._get_form, hypotheses[row, pattern.wildcard_indices].tolist()))
                predictions.append(PredictedPhrase(pattern.format_text(fillers), float(probabilities[row])))
        return predictions

    def _get_form(self, word_id: int) -> str:
        return self._base.lexicon.forms[word_id] or self._base.model.vocabulary.get_word(word_id)

    def _expand_hypotheses(
        self, hypotheses: BaseIds, probabilities: Floats, is_allowed: Bools
    ) -> tuple[BaseIds, Floats]:
        """Return each of `hypotheses` followed by each of its likeliest next words, with the joint probabilities."""
        rows = []
        joint_probabilities = []
        candidate_count = min(_CANDIDATE_COUNT, len(is_allowed) - 1)
        for hypothesis, probability in zip(hypotheses, probabilities, strict=True):
            distribution = self._base.model.get_distribution(hypothesis.tolist()) * is_allowed
            word_ids = (-distribution).argpartition(candidate_count)[:candidate_count]
            rows.append(np.column_stack((np.tile(hypothesis, (candidate_count, 1)), word_ids)))
            joint_probabilities.append(probability * distribution[word_ids])
        return np.concatenate(rows), np.concatenate(joint_probabilities)
