"""Estimates how often a writer makes each family of errors, relative to the essays that the taggers were trained on."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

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


DEFAULT_RATE = 0.3
"""The relative rate before any evidence, as in a short note. That of published prose is about 0.02."""
_ESSAY_RATES = {
    ErrorFamily.COMMA: 0.012,
    ErrorFamily.MARK: 0.0035,
    ErrorFamily.ARTICLE: 0.004,
    ErrorFamily.PREPOSITION: 0.004,
    ErrorFamily.INFLECTION: 0.01,
    ErrorFamily.WORD: 0.006,
}
"""Per word, the errors that a tagger detects at a relative rate of 1."""
_ESSAY_MISSPELLING_RATE = 0.008
_MISSPELLING_WEIGHT = 2
"""A misspelling counts as this many other errors, as it is a surer sign that nobody has edited the text."""
_OVERALL_PRIOR_COUNT = 2.0
_FAMILY_PRIOR_COUNT = 20.0
"""The weight of a prior, in expected errors. A family's prior is the document's overall rate."""
_COMMA_RATE_EXPONENT = 1.5
"""Above 1, since in careful prose most of the commas that a tagger misses were left out on purpose."""
_MAX_RATE = 1.5
MAX_LOG_ODDS = 30
"""Keeps `exp` finite."""
_ITERATION_COUNT = 5


class ErrorEvidence(NamedTuple):
    """The log-odds of the detections in `word_count` words."""

    word_count: int
    log_odds_by_family: Mapping[ErrorFamily, Sequence[float]]
    misspelling_log_odds: Sequence[float] = ()


def estimate_overall_rate(evidence: ErrorEvidence, prior_rate: float = DEFAULT_RATE) -> float:
    """Return the relative rate of all errors but missing commas, of which even careful writers have their own rate."""
    families = [family for family in ErrorFamily if family != ErrorFamily.COMMA]
    log_odds = [value for family in families for value in evidence.log_odds_by_family.get(family, ())]
    log_odds += np.repeat(evidence.misspelling_log_odds, _MISSPELLING_WEIGHT).tolist()
    essay_rate = sum(_ESSAY_RATES[family] for family in families) + _MISSPELLING_WEIGHT * _ESSAY_MISSPELLING_RATE
    return _estimate_rate(log_odds, essay_rate * evidence.word_count, prior_rate, _OVERALL_PRIOR_COUNT)


def estimate_family_shifts(evidence: ErrorEvidence, prior_rate: float) -> dict[ErrorFamily, float]:
    """Return what to add to the log-odds of each family's detections: the log of its relative rate."""
    overall_rate = estimate_overall_rate(evidence, prior_rate)
    shifts = {}
    for family, log_odds in evidence.log_odds_by_family.items():
        rate = _estimate_rate(log_odds, _ESSAY_RATES[family] * evidence.word_count, overall_rate, _FAMILY_PRIOR_COUNT)
        shifts[family] = math.log(rate) * (_COMMA_RATE_EXPONENT if family == ErrorFamily.COMMA else 1)
    return shifts


def _estimate_rate(log_odds: Sequence[float], essay_count: float, prior_rate: float, prior_count: float) -> float:
    """Return the rate, by expectation maximization with a gamma prior. A rate of 1 gives `essay_count` errors."""
    odds = np.exp(np.minimum(log_odds, MAX_LOG_ODDS))
    rate = prior_rate
    for _ in range(_ITERATION_COUNT):
        error_count = float((rate * odds / (1 + rate * odds)).sum())
        rate = (error_count + prior_count * prior_rate) / (essay_count + prior_count)
    return min(rate, _MAX_RATE)
