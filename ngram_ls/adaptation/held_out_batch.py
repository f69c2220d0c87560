"""The held-out models of several passages, queried together, so that short passages share the cost of each call."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel, HeldOutModel
from ngram_ls.arrays import Ints, MergedIds, WorkspaceIds
from ngram_ls.lm.kneser_ney_batch import KneserNeyBatch
from ngram_ls.lm.mixture import WorkspaceStatistics
from ngram_ls.lm.model import Scores
from ngram_ls.lm.vocabulary import RESERVED, UNKNOWN


class MixtureScores(NamedTuple):
    base: Scores
    workspace: Scores
    interpolated: Scores


class HeldOutBatch(Protocol):
    """A held-out model for each group. `groups` broadcast against `ids`."""

    token_counts: Ints
    """The size of the workspace, by group."""

    def get_word_counts(self, ids: MergedIds, groups: Ints) -> Ints: ...

    def get_passage_frequencies(self, ids: MergedIds, groups: Ints) -> Ints: ...

    def to_workspace_ids(self, ids: MergedIds, groups: Ints) -> WorkspaceIds:
        """Return the workspace ids of `ids`, with UNKNOWN for the words that only held-out sentences contain."""

    def score_tokens(self, ids: MergedIds, groups: Ints, context_length: int = 1) -> MixtureScores:
        """Return the scores of `ids[..., context_length:]`. Sentences of different groups may follow each other."""


def hold_out_groups(model: AdaptedModel, sentences_by_group: Sequence[Ints]) -> HeldOutBatch:
    """Return the batch whose group `g` equals `model.hold_out_sentences(sentences_by_group[g])`."""
    if len(sentences_by_group) == 1 or not any(map(len, sentences_by_group)):
        return _UniformBatch(model.hold_out_sentences(sentences_by_group[0]), len(sentences_by_group))
    return _OverlayBatch(model, sentences_by_group)


class _UniformBatch(HeldOutBatch):
    """All groups have one `model`."""

    def __init__(self, model: HeldOutModel, group_count: int) -> None:
        self._model = model
        self.token_counts = np.full(group_count, model.word_counts.sum())

    def get_word_counts(self, ids: MergedIds, groups: Ints) -> Ints:
        return self._model.get_word_counts(ids)

    def get_passage_frequencies(self, ids: MergedIds, groups: Ints) -> Ints:
        return self._model.get_passage_frequencies(ids)

    def to_workspace_ids(self, ids: MergedIds, groups: Ints) -> WorkspaceIds:
        return self._model.mixture.to_workspace_ids(ids)

    def score_tokens(self, ids: MergedIds, groups: Ints, context_length: int = 1) -> MixtureScores:
        scores = self._model.mixture.score_components(ids, context_length)
        return MixtureScores(*scores, self._model.mixture.interpolate_scores(*scores))


class _OverlayBatch(HeldOutBatch):
    def __init__(self, model: AdaptedModel, sentences_by_group: Sequence[Ints]) -> None:
        self._mixture = model.mixture
        self._vocabulary = model.vocabulary
        group_count = len(sentences_by_group)
        sentence_groups = np.arange(group_count).repeat(list(map(len, sentences_by_group)))
        ids, groups, self._word_counts, self._passage_frequencies = model.subtract_word_counts(
            np.concatenate(sentences_by_group), sentence_groups
        )
        self.token_counts = model.full_model.word_counts.sum() - np.bincount(groups, minlength=group_count)
        self._workspace = KneserNeyBatch(model.corpus.model, ids, groups, group_count)
        is_ordinary = np.arange(len(model.vocabulary.workspace)) >= len(RESERVED)
        is_workspace_only = model.vocabulary.workspace_to_merged >= len(model.vocabulary.base)
        total, base_oov_total = map(self._workspace.sum_unigram_probabilities, (is_ordinary, is_workspace_only))
        self._base_oov_rates = base_oov_total / np.maximum(total, 1e-9)

    def get_word_counts(self, ids: MergedIds, groups: Ints) -> Ints:
        return self._word_counts.take_rows(self._vocabulary.to_workspace_ids(ids), groups)

    def get_passage_frequencies(self, ids: MergedIds, groups: Ints) -> Ints:
        return self._passage_frequencies.take_rows(self._vocabulary.to_workspace_ids(ids), groups)

    def to_workspace_ids(self, ids: MergedIds, groups: Ints) -> WorkspaceIds:
        workspace_ids = self._vocabulary.to_workspace_ids(ids)
        return np.where(self._workspace.contains_ids(workspace_ids, groups), workspace_ids, UNKNOWN)

    def score_tokens(self, ids: MergedIds, groups: Ints, context_length: int = 1) -> MixtureScores:
        workspace_ids = self.to_workspace_ids(ids, groups)
        groups = groups[..., context_length - int(ids.shape[-1]) :]
        workspace = self._workspace.score_tokens(workspace_ids, groups, context_length)
        scores = self._mixture.add_base_scores(ids, workspace_ids, workspace, context_length)
        statistics = WorkspaceStatistics(self._workspace.bigram_counts.take(groups), self._base_oov_rates.take(groups))
        return MixtureScores(*scores, self._mixture.interpolate_scores(*scores, statistics))
