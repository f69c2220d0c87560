"""The base of the checkers that generate candidate edits and score them with a two-stage classifier."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.proofreading.checker import MAX_FIXES, Detection, ErrorType, PassageChecker, TokenEdit, split_detections
from ngram_ls.proofreading.classifier import Features, compute_log_odds, select_rows
from ngram_ls.proofreading.edit_scorer import EditBatch, EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures

_MIN_LOG_ODDS = -3.5
"""Below this, no sensitivity or error rate makes a detection a finding."""
_MIN_FIRST_STAGE_LOG_ODDS = -6.5
"""The n-gram query seldom raises lower odds to a finding."""
_FIX_BEAM_WIDTH = 5.0
"""In nats: how much less likely than the best fix another may be."""


@dataclass(frozen=True, eq=False)
class CandidateBatch:
    """Candidate edits, with a row of `features` for each."""

    classifier_name: str
    error_type: ErrorType
    edits: EditBatch
    features: Features

    def add_features(self, features: Features) -> "CandidateBatch":
        return replace(self, features=self.features | features)

    def prune_candidates(self) -> "CandidateBatch":
        """Return the candidates that the first-stage classifier finds worth an n-gram query."""
        log_odds = compute_log_odds(f"{self.classifier_name}_first_stage", self.features)
        rows = np.flatnonzero(log_odds > _MIN_FIRST_STAGE_LOG_ODDS)
        return replace(self, edits=self.edits[rows], features=select_rows(self.features, rows))

    def build_detections(self, get_word: Callable[[int], str]) -> Iterator[Detection]:
        """Yield a detection for each token index. Its candidates are alternative corrections, so their odds add up."""
        edits = self.edits
        log_odds = compute_log_odds(self.classifier_name, self.features)
        rows = np.flatnonzero(log_odds > _MIN_LOG_ODDS - 2)
        rows = rows[np.argsort(-log_odds[rows], kind="stable")]
        totals = np.log(np.bincount(edits.token_indices[rows], np.exp(log_odds[rows].clip(max=50))) + 1e-9)
        rows_by_index: dict[int, list[int]] = {}
        for row in rows[totals[edits.token_indices[rows]] > _MIN_LOG_ODDS].tolist():
            rows_by_index.setdefault(edits.token_indices.item(row), []).append(row)
        for index, ranked_rows in rows_by_index.items():
            token_edits = tuple(
                TokenEdit(index, edits.removed_count, tuple(map(get_word, edits.inserted_ids[row].tolist())))
                for row in ranked_rows[:MAX_FIXES]
                if log_odds[row] > log_odds[ranked_rows[0]] - _FIX_BEAM_WIDTH
            )
            token_range = (index, edits.removed_count) if edits.removed_count else (index - 1, 2)
            yield Detection(self.error_type, totals.item(index), token_edits, *token_range)


class NoisyChannelChecker(PassageChecker):
    """`scripts/fit_proofreading` fits the classifiers of every registered subclass on its own candidates."""

    @abstractmethod
    def generate_candidates(
        self, features: TokenFeatures, scorer: EditScorer, is_base_language: Bools
    ) -> list[CandidateBatch]:
        """Return candidate edits of the tokens set in `is_base_language`, with features that need no n-gram query."""

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[list[Detection]]:
        return split_detections(self.find_detections(features, scorer, languages), features)

    def find_detections(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[Detection]:
        batches = [
            batch.add_features(scorer.extract_original_features(batch.edits)).prune_candidates()
            for batch in self.generate_candidates(features, scorer, languages.is_base_language)
            if len(batch.edits)
        ]
        if not any(len(batch.edits) for batch in batches):
            return []
        edited_features = scorer.extract_edited_features([batch.edits for batch in batches])
        return [
            detection
            for batch, edited in zip(batches, edited_features, strict=True)
            for detection in batch.add_features(edited).build_detections(features.passages[0].get_word)
        ]
