"""The first pass: a linear interpolation of the base, workspace and cache models over the whole vocabulary."""

from functools import cached_property

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints, MergedIds
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.cache_model import INTERPOLATED_COMPONENT_NAMES, CacheModel
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.context_features import extract_context_features
from ngram_ls.prediction.weights import load_weight_array

MIXTURE_COMPONENT_NAMES = ("base", "workspace", *INTERPOLATED_COMPONENT_NAMES)
_USER_WORD_PROBABILITY = 2e-6
"""The prior of each entry in the word list: that of an uncommon dictionary word."""
_MIN_LIKELY_PROBABILITY = 1e-4
"""Without a prefix, a less likely word is never among the best."""
_PRUNING_THRESHOLD = 1e-5
"""As a share of the total score. Pruning first makes the selection faster."""
_MIN_CANDIDATE_COUNT = 8


def select_top_candidates(scores: Floats, count: int) -> Ints:
    """Return the unordered indices of up to `count` of the largest `scores`, without those negligible in the sum."""
    indices: Ints = (scores > np.add.reduce(scores) * _PRUNING_THRESHOLD).nonzero()[0]
    if len(indices) < _MIN_CANDIDATE_COUNT:
        # One word has nearly all the probability. Keep alternatives in case it is filtered out.
        indices = scores.nonzero()[0]
        count = min(count, _MIN_CANDIDATE_COUNT)
    return indices if len(indices) <= count else indices.take(scores.take(indices).argpartition(-count)[-count:])


class FirstPassModel:
    """The next-token distribution in `context`. The interpolation weights are a softmax over `context_features`."""

    def __init__(self, context: PredictionContext) -> None:
        self.context = context
        self.cache = CacheModel(context)
        self.base_probabilities = context.mixture.base.get_distribution(context.base_history)
        context.base_statistics.dialects.distribute_probability(self.base_probabilities, context.dialect)
        self.workspace_probabilities = context.mixture.workspace.get_distribution(context.workspace_history)
        self.context_features = extract_context_features(
            context, self.cache, self.base_probabilities[UNKNOWN], self.workspace_probabilities[UNKNOWN]
        )
        self._non_word_ids = np.concatenate((context.corpus.statistics.non_word_ids, context.document.oov_non_word_ids))
        self._prefix_probabilities: dict[str, float] = {}

    @property
    def is_component_active(self) -> Bools:
        """Whether each of MIXTURE_COMPONENT_NAMES has any counts."""
        has_cache_counts = self.cache.totals[: len(INTERPOLATED_COMPONENT_NAMES)] > 0
        return np.concatenate(([True, self.context.mixture.workspace.bigram_count > 0], has_cache_counts))

    @cached_property
    def probabilities(self) -> Floats:
        """P(token | context) by merged id. The sum is 1."""
        features = self.context_features
        document = self.context.document
        base_size = len(self.base_probabilities)
        gating_weights = load_weight_array("gating", tuple(features), MIXTURE_COMPONENT_NAMES)
        logits = np.array(list(features.values()), np.float32) @ gating_weights
        weights = np.exp(logits, dtype=np.float64) * self.is_component_active
        user_words_weight = min(len(document.user_word_ids) * _USER_WORD_PROBABILITY, 0.01)
        weights *= (1 - user_words_weight) / weights.sum()
        probabilities = np.empty(document.vocabulary_size)
        np.multiply(self.base_probabilities, weights[0], out=probabilities[:base_size])
        probabilities[base_size:] = 0
        np.add.at(probabilities, self.context.vocabulary.workspace_to_merged, self.workspace_probabilities * weights[1])
        np.add.at(probabilities, document.user_word_ids, user_words_weight / max(1, len(document.user_word_ids)))
        self.cache.add_distributions(probabilities, weights[2:])
        return probabilities

    @cached_property
    def word_probability(self) -> float:
        """The probability that the next token is a known word, not punctuation, a number or a sentence boundary."""
        return max(1 - float(self.probabilities.take(self._non_word_ids).sum()), 1e-6)

    @cached_property
    def likely_ids(self) -> MergedIds:
        return (self.probabilities > _MIN_LIKELY_PROBABILITY * self.word_probability).nonzero()[0]

    def find_top_words(self, normalized_prefix: str, count: int) -> MergedIds:
        """Return up to `count` of the likeliest words with `normalized_prefix`, in no order."""
        if normalized_prefix:
            ids = self.context.document.find_ids_with_prefix(normalized_prefix)
        else:
            ids = self.likely_ids
            ids = ids[self._non_word_ids.take(self._non_word_ids.searchsorted(ids), mode="clip") != ids]
        probabilities = self.probabilities.take(ids)
        total = float(np.add.reduce(probabilities)) if normalized_prefix else self.word_probability
        self._prefix_probabilities[normalized_prefix] = total
        return ids.take(select_top_candidates(probabilities, count))

    def get_prefix_probability(self, normalized_prefix: str) -> float:
        """Return the probability that the next token is a known word with `normalized_prefix`."""
        if normalized_prefix not in self._prefix_probabilities:
            self.find_top_words(normalized_prefix, 1)
        return self._prefix_probabilities[normalized_prefix]
