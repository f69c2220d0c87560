"""Context-dependent linear interpolation of a base model and a workspace model, over their merged vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import BaseIds, Bools, Floats, Ints, MergedIds, WorkspaceIds
from ngram_ls.lm.model import NgramModel, Scores
from ngram_ls.lm.vocabulary import RESERVED, UNKNOWN, Vocabulary

_TYPICAL_BIGRAM_COUNT = 50_000
"""Centres the feature `workspace_size`, for which the weights were fitted."""


class MergedVocabulary:
    """One id space for two vocabularies: base words keep their ids, and the rest follow in alphabetical order.

    Callers may assign ids from `len(self)` on to words that neither vocabulary contains.
    """

    def __init__(self, base: Vocabulary, workspace: Vocabulary, base_ids: BaseIds | None = None) -> None:
        """`base_ids` is the precomputed `base.get_ids(workspace.words)`."""
        self.base = base
        self.workspace = workspace
        self.workspace_to_merged = (base.get_ids(workspace.words) if base_ids is None else base_ids).astype(np.int32)
        self.workspace_only_ids = np.flatnonzero(self.workspace_to_merged == UNKNOWN)[1:]
        self.workspace_to_merged[self.workspace_only_ids] = len(base) + np.arange(len(self.workspace_only_ids))
        self._merged_to_workspace = np.full(len(self) + 1, UNKNOWN, np.int32)
        self._merged_to_workspace[self.workspace_to_merged] = np.arange(len(workspace))

    def __len__(self) -> int:
        return len(self.base) + len(self.workspace_only_ids)

    def get_ids(self, words: Sequence[str], base_ids: BaseIds | None = None) -> MergedIds:
        ids = np.array(self.base.get_ids(words) if base_ids is None else base_ids)
        missing = np.flatnonzero(ids == UNKNOWN)
        ids[missing] = self.workspace_to_merged.take(
            self.workspace.get_ids([words[index] for index in missing.tolist()])
        )
        return ids

    def get_word(self, word_id: int) -> str:
        return (
            self.base.get_word(word_id)
            if word_id < len(self.base)
            else self.workspace.get_word(self.to_workspace_id(word_id))
        )

    def to_workspace_id(self, word_id: int) -> int:
        return int(self._merged_to_workspace[min(word_id, len(self._merged_to_workspace) - 1)])

    def to_base_ids(self, ids: MergedIds) -> BaseIds:
        return np.where(ids < len(self.base), ids, UNKNOWN)

    def to_workspace_ids(self, ids: MergedIds) -> WorkspaceIds:
        return self._merged_to_workspace.take(ids, mode="clip")


class InterpolationParameters(NamedTuple):
    """The weight of each context feature in the log-odds of the workspace model against the base model."""

    bias: float
    workspace_size: float
    base_oov_rate: float
    workspace_backoff: float
    base_backoff: float


class WorkspaceStatistics(NamedTuple):
    """The properties of the workspace model that its weight depends on: as numbers, or one for each score."""

    bigram_count: int | Ints
    base_oov_rate: float | Floats


@dataclass(frozen=True, eq=False)
class InterpolatedModel:
    """Each component assigns 0 to words that only the other contains, and both score UNKNOWN, so the sum is 1."""

    base: NgramModel
    workspace: NgramModel
    vocabulary: MergedVocabulary
    parameters: InterpolationParameters

    @cached_property
    def base_oov_rate(self) -> float:
        """The workspace unigram mass outside the base vocabulary: about 0.02 in English, 0.7 in German."""
        unigrams = self.workspace.get_distribution(())
        return float(unigrams[self.vocabulary.workspace_only_ids].sum() / max(unigrams[len(RESERVED) :].sum(), 1e-9))

    def contains_ids(self, ids: MergedIds) -> Bools:
        is_contained: Bools = (self.vocabulary.to_base_ids(ids) != UNKNOWN) | (self.to_workspace_ids(ids) != UNKNOWN)
        return is_contained

    def to_workspace_ids(self, ids: MergedIds) -> WorkspaceIds:
        workspace_ids = self.vocabulary.to_workspace_ids(ids)
        return np.where(self.workspace.is_known.take(workspace_ids), workspace_ids, UNKNOWN)

    def score_tokens(self, ids: MergedIds, context_length: int = 1) -> Scores:
        """As `NgramModel.score_tokens`. A word that neither model contains gets the probability of UNKNOWN."""
        return self.interpolate_scores(*self.score_components(ids, context_length))

    def interpolate_scores(
        self, base: Scores, workspace: Scores, statistics: WorkspaceStatistics | None = None
    ) -> Scores:
        """`statistics` are those of the model that gave the `workspace` scores, if it is not `self.workspace`."""
        weight = self.get_interpolation_weight(base, workspace, statistics)
        return Scores(
            base.probability + weight * (workspace.probability - base.probability),
            np.maximum(base.matched_order, workspace.matched_order),
            base.backoff + weight * (workspace.backoff - base.backoff),
        )

    def score_components(self, ids: MergedIds, context_length: int = 1) -> tuple[Scores, Scores]:
        """Return the unweighted scores of `ids[context_length:]` under the base model and the workspace model."""
        workspace_ids = self.to_workspace_ids(ids)
        workspace = self.workspace.score_tokens(workspace_ids, context_length)
        return self.add_base_scores(ids, workspace_ids, workspace, context_length)

    def add_base_scores(
        self, ids: MergedIds, workspace_ids: WorkspaceIds, workspace: Scores, context_length: int
    ) -> tuple[Scores, Scores]:
        """Return what `score_components` does, given the `workspace` scores of `workspace_ids`, which it modifies."""
        base_ids = self.vocabulary.to_base_ids(ids)
        base = self.base.score_tokens(base_ids, context_length)
        is_in_base = base_ids[..., context_length:] != UNKNOWN
        is_in_workspace = workspace_ids[..., context_length:] != UNKNOWN
        base.probability[is_in_workspace & ~is_in_base] = 0
        workspace.probability[is_in_base & ~is_in_workspace] = 0
        return base, workspace

    def get_interpolation_features(
        self, base: Scores, workspace: Scores, statistics: WorkspaceStatistics | None = None
    ) -> dict[str, Floats | float]:
        """Return the value of each field of InterpolationParameters in the contexts of the two components' scores."""
        bigram_count, base_oov_rate = statistics or (self.workspace.bigram_count, self.base_oov_rate)
        return {
            "bias": 1.0,
            "workspace_size": np.log(np.maximum(bigram_count, 1) / _TYPICAL_BIGRAM_COUNT),
            "base_oov_rate": base_oov_rate,
            "workspace_backoff": np.log(np.maximum(workspace.backoff, 1e-4)),
            "base_backoff": np.log(np.maximum(base.backoff, 1e-4)),
        }

    def get_interpolation_weight(
        self, base: Scores, workspace: Scores, statistics: WorkspaceStatistics | None = None
    ) -> Floats:
        """Return the weight of the workspace model in the context of each score."""
        has_counts = (statistics or self.workspace).bigram_count > 0
        features = self.get_interpolation_features(base, workspace, statistics)
        log_odds = sum(getattr(self.parameters, name) * value for name, value in features.items())
        weight: Floats = has_counts / (1 + np.exp(-np.clip(log_odds, -9, 9)))
        return weight

    def get_distribution(self, history: MergedIds) -> Floats:
        """Return P(word | `history`) by merged id."""
        weight = self.get_interpolation_weight(*self.score_components(np.append(history, [UNKNOWN]), len(history)))[0]
        probabilities = np.zeros(len(self.vocabulary))
        base = self.base.get_distribution(self.vocabulary.to_base_ids(history).tolist())
        workspace = self.workspace.get_distribution(self.to_workspace_ids(history).tolist())
        probabilities[: len(base)] = (1 - weight) * base
        probabilities[self.vocabulary.workspace_to_merged] += weight * workspace
        return probabilities
