"""Revises the odds of doubtful detections by the neural model's likelihood of each fix against the original text."""

import time
from concurrent.futures import wait
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.adaptation.passage_cache import Passage
from ngram_ls.neural.client import RESULT_TIMEOUT_SECONDS, NeuralClient
from ngram_ls.neural.context_text import unmask_prose
from ngram_ls.neural.ratios import PENDING, RatioLookup, TextPair
from ngram_ls.proofreading.checker import CheckedDocument, Detection, TokenEdit
from ngram_ls.proofreading.checkers.grammar import THRESHOLD, GrammarChecker
from ngram_ls.proofreading.checkers.real_word import REAL_WORD
from ngram_ls.proofreading.classifier import Features, compute_log_odds
from ngram_ls.proofreading.fixes import build_fix
from ngram_ls.proofreading.passage_analysis import DocumentPassage
from ngram_ls.proofreading.ranking import Rescorer
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import BOUNDARY

MIN_LOG_ODDS = -4.0
MAX_LOG_ODDS = 4.0
"""Outside this range, verification would rarely change what is reported."""
VERIFIED_THRESHOLD = -1.625
"""The verified log-odds above which a detection is a finding, at normal sensitivity."""
_VERIFIED_TYPES = frozenset({*GrammarChecker.error_types, REAL_WORD})
_MAX_VERIFIED_EDITS = 2
_RANK_PENALTY = 2.0
"""In nats: how much likelier the neural model must find a later edit than the checker's first."""
_TOKENS_BEFORE = 20
_TOKENS_AFTER = 7
_PENDING_PENALTY = 1.5
"""A finding that verification may well retract is shown late rather than shown and removed."""
_MAX_CURSOR_DISTANCE = 30_000
"""In characters. Verification takes 1 to 3 s of CPU time for every 1,000 words, so it stays near the cursor."""
_MAX_STORED_RATIOS = 20_000


class VerifiedDetection(NamedTuple):
    detection: Detection
    """With its edits in the order of their ratios."""
    ratio: float
    """That of the first edit."""


class Verifier:
    """Waits for `get_ratio`."""

    def __init__(self, get_ratio: RatioLookup) -> None:
        self._get_ratio = get_ratio
        self._passage_verifiers: WeakKeyDictionary[Passage, PassageVerifier] = WeakKeyDictionary()

    def create_rescorer(self, passages: list[DocumentPassage], statistics: CheckedDocument) -> Rescorer:
        def verify_passage(index: int, detections: list[Detection]) -> list[Detection]:
            verifier = self._passage_verifiers.setdefault(passages[index].passage, PassageVerifier())
            return verifier.verify_detections(passages[index].document, statistics, detections, self._get_ratio)

        return verify_passage


class BackgroundVerifier(Verifier):
    """Never waits in a report. It records the missing pairs near the cursor, for `compare_pending_pairs`."""

    def __init__(self, client: NeuralClient) -> None:
        super().__init__(self.get_ratio)
        self._client = client
        self._ratios: dict[TextPair, float | None] = {}
        self._cursor = 0
        self._pending_distances: dict[TextPair, int] = {}
        self._waited_seconds = 0.0

    @property
    def is_pending(self) -> bool:
        return bool(self._pending_distances)

    def start_report(self, cursor: int) -> None:
        if len(self._ratios) > _MAX_STORED_RATIOS:
            self._ratios.clear()
        self._cursor = cursor
        self._pending_distances = {}

    def get_ratio(self, pair: TextPair, offset: int) -> float | None:
        distance = abs(offset - self._cursor)
        if pair not in self._ratios and distance <= _MAX_CURSOR_DISTANCE:
            self._pending_distances[pair] = distance
            return PENDING
        return self._ratios.get(pair)

    def compare_pending_pairs(self, deadline: float) -> bool:
        """Get ratios, nearest to the cursor first, until `deadline`. Return whether none is pending."""
        for pair in sorted(self._pending_distances, key=self._pending_distances.__getitem__):
            future = self._client.compare_texts(*pair)
            timeout = max(0, deadline - time.monotonic())
            if wait([future], timeout).not_done:
                self._waited_seconds += timeout
                if self._waited_seconds > RESULT_TIMEOUT_SECONDS:
                    self._client.report_timeout()
                return False
            self._waited_seconds = 0
            self._ratios[pair] = future.result()
            del self._pending_distances[pair]
        return True


class PassageVerifier:
    """Caches the text pairs of one passage."""

    def __init__(self) -> None:
        self._pairs: dict[TokenEdit, TextPair] = {}

    def verify_detections(
        self, document: Document, statistics: CheckedDocument, detections: list[Detection], get_ratio: RatioLookup
    ) -> list[Detection]:
        """Return `detections` with revised odds. The tokens of `document` are those of the passage."""
        verified, others = self.look_up_ratios(document, statistics, detections, get_ratio)
        if not verified:
            return others
        margins = compute_log_odds("verification", extract_features(verified), "neural") - VERIFIED_THRESHOLD
        for (detection, ratio), margin in zip(verified, margins.tolist(), strict=True):
            threshold = REAL_WORD.threshold if detection.error_type is REAL_WORD else THRESHOLD
            # A detection gains nothing if the neural model prefers the text as written.
            log_odds = threshold + margin if ratio > 0 else min(threshold + margin, detection.log_odds)
            others.append(detection._replace(log_odds=log_odds))
        return others

    def look_up_ratios(
        self, document: Document, statistics: CheckedDocument, detections: list[Detection], get_ratio: RatioLookup
    ) -> tuple[list[VerifiedDetection], list[Detection]]:
        """Return those of `detections` that are doubtful and have ratios, and the others."""
        verified = []
        others = []
        for detection in detections:
            if not MIN_LOG_ODDS < detection.log_odds < MAX_LOG_ODDS or detection.error_type not in _VERIFIED_TYPES:
                others.append(detection)
                continue
            edits = detection.edits[:_MAX_VERIFIED_EDITS]
            offset = document.tokens.starts.item(detection.token_index)
            for edit in edits:
                if edit not in self._pairs:
                    self._pairs[edit] = _build_text_pair(document, statistics, edit)
            results = [get_ratio(self._pairs[edit], offset) for edit in edits]
            ratios = [ratio for ratio in results if ratio is not None]
            if len(ratios) < len(edits):
                others.append(detection)
            elif np.isnan(ratios).any():
                others.append(detection._replace(log_odds=detection.log_odds - _PENDING_PENALTY))
            else:
                verified.append(_rank_edits(detection, ratios))
        return verified, others


def extract_features(verified: list[VerifiedDetection]) -> Features:
    detections = [item.detection for item in verified]
    ratios = np.array([detection.ratio for detection in verified])
    removed_counts = np.array([detection.edits[0].removed_count for detection in detections])
    inserted_counts = np.array([len(detection.edits[0].words) for detection in detections])
    return {
        "bias": np.ones(len(verified)),
        "log_odds": np.array([detection.log_odds for detection in detections]),
        "ratio": ratios.clip(-3, 12),
        "is_trigram_detection": np.array([detection.error_type is REAL_WORD for detection in detections]),
        "is_insertion": removed_counts == 0,
        "is_deletion": inserted_counts == 0,
        "is_swap": (removed_counts == 2) & (inserted_counts == 2),
        "is_join_or_split": removed_counts * inserted_counts == 2,
    }


def _rank_edits(detection: Detection, ratios: list[float]) -> VerifiedDetection:
    best_index = int(np.argmax([ratio - _RANK_PENALTY * index for index, ratio in enumerate(ratios)]))
    edits = list(detection.edits)
    edits.insert(0, edits.pop(best_index))
    return VerifiedDetection(detection._replace(edits=tuple(edits)), ratios[best_index])


def _build_text_pair(document: Document, statistics: CheckedDocument, edit: TokenEdit) -> TextPair:
    """Return the text around `edit`, within its sentence, without and with the edit."""
    tokens = document.tokens
    first_index = edit.token_index
    end_index = edit.token_index + edit.removed_count
    while edit.token_index - first_index < _TOKENS_BEFORE and tokens.forms[first_index - 1] != BOUNDARY:
        first_index -= 1
    max_end_index = end_index + _TOKENS_AFTER
    while end_index < max_end_index and tokens.forms[end_index] != BOUNDARY:
        end_index += 1
    text, _ = build_fix(document, statistics, edit, False)
    start = tokens.starts.item(first_index)
    end = tokens.ends.item(end_index - 1)
    edit_start = tokens.starts.item(edit.token_index)
    edit_end = tokens.ends.item(edit.token_index + edit.removed_count - 1)
    if not edit.removed_count:
        edit_start = edit_end
        text = f" {text}"
    elif not text and first_index < edit.token_index:
        edit_start = tokens.ends.item(edit.token_index - 1)
    mask = document.mask
    return unmask_prose(mask[start:end]), unmask_prose(mask[start:edit_start] + text + mask[edit_end:end])
