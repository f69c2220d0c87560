"""Selects the detections to report, by thresholds that adapt to the document's error rate."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ngram_ls.proofreading.checker import Detection, ErrorType
from ngram_ls.proofreading.findings import Sensitivity

_SENSITIVITY_SHIFTS = {"low": -1.5, "normal": 0.0, "high": 1.5}
_BASELINE_ERROR_RATE = 0.012
_TYPE_RATE_WEIGHT = 1.5
_MAX_TYPE_SHIFT = 4.2
"""A type's threshold falls by the weight times the log excess over its `baseline_rate`, up to the maximum, in nats."""
_ERROR_DISCOUNT = 1.5
_PSEUDO_WORD_COUNT = 60
"""Smoothing, so that one typo in a short note is not a high error rate."""


def apply_thresholds(
    passages: Sequence[Sequence[Detection]], word_count: int, sensitivity: Sensitivity
) -> list[list[Detection]]:
    """Return the detections of each of `passages`, `word_count` words in all, that exceed their type's threshold."""
    general_log_odds: list[float] = []
    log_odds_by_type: dict[ErrorType, list[float]] = defaultdict(list)
    for detection in chain.from_iterable(passages):
        if detection.error_type.measures_error_rate:
            general_log_odds.append(detection.log_odds)
        if detection.error_type.baseline_rate:
            log_odds_by_type[detection.error_type].append(detection.log_odds)
    log_excess = _estimate_log_excess(general_log_odds, word_count, _BASELINE_ERROR_RATE)
    shift = _SENSITIVITY_SHIFTS[sensitivity]
    shift_by_type = {
        error_type: min(
            _TYPE_RATE_WEIGHT * _estimate_log_excess(log_odds, word_count, error_type.baseline_rate), _MAX_TYPE_SHIFT
        )
        for error_type, log_odds in log_odds_by_type.items()
    }

    def exceeds_threshold(detection: Detection) -> bool:
        error_type = detection.error_type
        type_shift = shift_by_type[error_type] if error_type.baseline_rate else 0
        return (
            detection.log_odds + shift + error_type.error_rate_weight * log_excess + type_shift > error_type.threshold
        )

    return [list(filter(exceeds_threshold, detections)) for detections in passages]


def _estimate_log_excess(log_odds: list[float], word_count: int, baseline_rate: float) -> float:
    """Return the log ratio, at least 0, of the error rate that detections with `log_odds` imply to `baseline_rate`."""
    error_count = (1 / (1 + np.exp(-np.clip(log_odds, -30, 30) - 2))).sum()
    return math.log(max(1, (error_count - _ERROR_DISCOUNT) / (word_count + _PSEUDO_WORD_COUNT) / baseline_rate))


def remove_overlaps(detections: Sequence[Detection], ignored_indices: set[int]) -> list[Detection]:
    """Return, in token order, the best of `detections` that overlap neither each other nor `ignored_indices`."""
    selected = []
    used_indices = set(ignored_indices)
    for detection in sorted(
        detections, key=lambda detection: (-detection.error_type.priority, -detection.log_odds, detection.token_index)
    ):
        start = detection.token_index
        margin = detection.error_type.margin
        if used_indices.isdisjoint(range(start - margin, start + detection.token_count + margin)):
            used_indices.update(range(start, start + detection.token_count))
            selected.append(detection)
    return sorted(selected, key=lambda detection: detection.token_index)
