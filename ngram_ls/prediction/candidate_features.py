"""The inputs of the MLP rescorer. They are unlexicalized: none identifies a word."""

import math
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import BaseIds, Floats, WorkspaceIds
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.cache_model import COMPONENT_NAMES
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.prediction.nbest import CaseFeatures, NBestList
from ngram_ls.prediction.stems import StemCounts
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.symbol_table import TokenType


class FeatureArray(NamedTuple):
    names: tuple[str, ...]
    values: Floats
    """The last axis is in the order of `names`."""


_SMOOTHING_BY_FEATURE = {
    "first_pass_probability": 1e-9,
    "probability_given_prefix": 1e-5,
    "remaining_length": 0.3,
    "same_stem_count": 0.02,
    "base_probability": 1e-9,
    "base_unigram": 1e-8,
    "workspace_probability": 1e-8,
    "workspace_count": 0.3,
    "passage_frequency": 0.3,
    "class_trigram_lift": 0.0,
    "class_bigram_lift": 0.0,
    "class_unigram": 0.0,
    "same_class_lift": 0.02,
    "next_token_base_lift": 0.0,
    "next_token_workspace_lift": 0.0,
    **dict.fromkeys(CaseFeatures._fields, 0.02),
    **dict.fromkeys(COMPONENT_NAMES, 0.05),
}
"""The word features in the order of their rows, each with what is added before its logarithm is taken."""
_WORD_FEATURE_NAMES = tuple(_SMOOTHING_BY_FEATURE)
_SMOOTHING = np.array(list(_SMOOTHING_BY_FEATURE.values()), np.float32)


class FeatureExtractor:
    """The constructor computes what is independent of the prefix."""

    def __init__(self, first_pass: FirstPassModel) -> None:
        self._first_pass = first_pass
        self._context = first_pass.context
        document = self._context.document
        base = self._context.base_statistics
        self._next_id = document.ids[document.cursor_index + 1 : document.cursor_index + 2]
        self._has_next_token = bool(document.types[document.cursor_index + 1] != TokenType.BOUNDARY)
        second_last_class, last_class, unknown_class = base.get_classes(np.array([*document.history[-2:], UNKNOWN]))
        all_classes = np.arange(len(base.class_unigrams))
        first_classes = np.array([[second_last_class], [unknown_class]])
        lifts = base.get_class_lift(first_classes, last_class, all_classes)
        ids = first_pass.likely_ids
        class_probabilities = np.bincount(base.get_classes(ids), first_pass.probabilities.take(ids), len(all_classes))
        self._class_features = np.array([*lifts, base.class_unigrams, class_probabilities])
        self._stem_counts = StemCounts(document, self._context.corpus.statistics.stem_index)

    def extract_list_features(self, nbest: NBestList) -> FeatureArray:
        """Return the features that all words of `nbest` share: those of the context and of the prefix."""
        prefix = nbest.prefix
        prefix_length = len(normalize_word(nbest.prefix))
        is_title_cased = self._context.is_title_cased
        features = self._first_pass.context_features | {
            "has_next_token": self._has_next_token,
            "previous_is_title_cased": is_title_cased[0],
            "second_previous_is_title_cased": is_title_cased[1],
            "title_cased_count": sum(is_title_cased),
            "prefix_is_empty": prefix_length == 0,
            "prefix_is_one_letter": prefix_length == 1,
            "prefix_length": math.log1p(prefix_length),
            "prefix_is_capitalized": prefix[:1].isupper(),
            "prefix_is_all_caps": len(prefix) > 1 and prefix.isupper(),
            "prefix_probability": math.log(nbest.prefix_probability),
            "other_probability": math.log(nbest.pruned_probability / nbest.prefix_probability),
            "top_probability": math.log(sum(nbest.probabilities[:1]) + 1e-5),
        }
        return FeatureArray(tuple(features), np.array(list(features.values()), np.float32))

    def extract_word_features(self, nbest: NBestList) -> FeatureArray:
        """Return a row for each word of `nbest`. Each value is the logarithm of a smoothed count or probability."""
        first_pass = self._first_pass
        context = self._context
        ids = nbest.ids
        base = context.base_statistics
        corpus = context.corpus
        base_ids = context.vocabulary.to_base_ids(ids)
        workspace_ids = context.mixture.to_workspace_ids(ids)
        is_in_base = base_ids != UNKNOWN
        canonical_ids = base.canonical_ids.take(base_ids)
        probabilities = first_pass.probabilities.take(ids)
        prefix_length = len(normalize_word(nbest.prefix))
        *class_rows, class_unigrams, class_probabilities = self._class_features.take(base.get_classes(ids), axis=1)
        rows = (
            probabilities,
            nbest.probabilities,
            [len(word) - prefix_length for word in nbest.words],
            self._stem_counts.count_other_inflections(nbest.words),
            first_pass.base_probabilities.take(base_ids) * is_in_base,
            base.unigrams.take(canonical_ids) * is_in_base,
            first_pass.workspace_probabilities.take(workspace_ids) * (workspace_ids != UNKNOWN),
            *corpus.word_and_passage_counts.take(workspace_ids, axis=1),
            *class_rows,
            class_unigrams,
            np.maximum(class_probabilities - probabilities, 0) / class_unigrams,
            *self._get_next_token_lifts(canonical_ids, workspace_ids),
            *nbest.case_features,
        )
        values = np.concatenate((np.array(rows), nbest.cache_counts), dtype=np.float32).T
        return FeatureArray(_WORD_FEATURE_NAMES, np.log(values + _SMOOTHING))

    def _get_next_token_lifts(self, base_ids: BaseIds, workspace_ids: WorkspaceIds) -> list[Floats]:
        """Return P(next token | previous token, word) / P(next token) under the base and workspace models."""
        if not self._has_next_token:
            return [np.ones(len(base_ids))] * 2
        context = self._context
        base = self._context.base_statistics
        mixture = self._context.mixture
        lifts: list[Floats] = []
        base_next = base.canonical_ids.take(self._next_id, mode="clip")
        workspace_next = mixture.to_workspace_ids(self._next_id)
        for model, unigrams, history, word_ids, next_id in (
            (mixture.base, base.unigrams, context.base_history, base_ids, base_next),
            (mixture.workspace, context.corpus.unigrams, context.workspace_history, workspace_ids, workspace_next),
        ):
            trigrams = np.empty((len(word_ids), 3), np.intp)
            trigrams[:, 0] = history[-1]
            trigrams[:, 1] = word_ids
            trigrams[:, 2] = next_id
            lifts.append(model.score_tokens(trigrams, 2).probability[:, 0] / (unigrams[next_id] + 1e-30) + 1e-3)
        return lifts
