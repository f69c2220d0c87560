"""Estimates how often a writer makes each family of errors, relative to the essays that the taggers were trained on."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto

import numpy as np


class ErrorFamily(Enum):
    COMMA = auto()
    """A missing comma."""
    MARK = auto()
    """Any other punctuation."""
    ARTICLE = auto()
    PREPOSITION = auto()
    INFLECTION = auto()
    WORD = auto()
    CASE = auto()


DEFAULT_RATE = 0.1
"""The relative rate before any evidence: between that of published prose, about 0.02, and an essay's."""
_ESSAY_RATES = {
    ErrorFamily.COMMA: 0.007,
    ErrorFamily.MARK: 0.002,
    ErrorFamily.ARTICLE: 0.0025,
    ErrorFamily.PREPOSITION: 0.0025,
    ErrorFamily.INFLECTION: 0.006,
    ErrorFamily.WORD: 0.003,
    ErrorFamily.CASE: 0.001,
}
"""Per word, the errors that a tagger detects at a relative rate of 1."""
_OVERALL_PRIOR_COUNT = 3.0
_FAMILY_PRIOR_COUNT = 8.0
"""The weight of a prior, in expected errors. A family's prior is the document's overall rate."""
_MAX_RATE = 1.5
_ITERATION_COUNT = 5


def estimate_overall_rate(log_odds: Sequence[float], word_count: int, prior_rate: float = DEFAULT_RATE) -> float:
    """Return the relative rate of all errors in `word_count` words, where a tagger's detections have `log_odds`."""
    return _estimate_rate(log_odds, sum(_ESSAY_RATES.values()) * word_count, prior_rate, _OVERALL_PRIOR_COUNT)


def estimate_family_shifts(
    log_odds_by_family: Mapping[ErrorFamily, Sequence[float]], word_count: int, prior_rate: float
) -> dict[ErrorFamily, float]:
    """Return, for each family, the log of its relative rate: what to add to a detection's log-odds."""
    all_log_odds = [value for log_odds in log_odds_by_family.values() for value in log_odds]
    overall_rate = estimate_overall_rate(all_log_odds, word_count, prior_rate)
    return {
        family: math.log(_estimate_rate(log_odds, _ESSAY_RATES[family] * word_count, overall_rate, _FAMILY_PRIOR_COUNT))
        for family, log_odds in log_odds_by_family.items()
    }


def _estimate_rate(log_odds: Sequence[float], essay_count: float, prior_rate: float, prior_count: float) -> float:
    """Return the rate, by expectation maximization with a gamma prior. A rate of 1 gives `essay_count` errors."""
    odds = np.exp(log_odds)
    rate = prior_rate
    for _ in range(_ITERATION_COUNT):
        error_count = float((rate * odds / (1 + rate * odds)).sum())
        rate = (error_count + prior_count * prior_rate) / (essay_count + prior_count)
    return min(rate, _MAX_RATE)
