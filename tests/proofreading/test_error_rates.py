import numpy as np
import pytest

from ngram_ls.proofreading.error_rates import (
    DEFAULT_RATE,
    ErrorEvidence,
    ErrorFamily,
    estimate_family_shifts,
    estimate_overall_rate,
)

CERTAIN = 20.0


def estimate_article_rate(log_odds, word_count, *prior_rate):
    return estimate_overall_rate(ErrorEvidence(word_count, {ErrorFamily.ARTICLE: log_odds}), *prior_rate)


def test_rate_without_evidence_is_the_prior():
    assert estimate_article_rate([], 0) == pytest.approx(DEFAULT_RATE)
    assert estimate_article_rate([], 0, 0.6) == pytest.approx(0.6)


def test_rate_is_proportional_to_the_density_of_errors_in_a_long_text():
    rates = [estimate_article_rate([CERTAIN] * count, 100_000) for count in (300, 600, 1200)]
    assert np.diff(np.log2(rates)) == pytest.approx([1, 1], abs=0.01)


def test_doubtful_detections_do_not_raise_the_rate_of_edited_prose():
    assert estimate_article_rate([-2.0] * 200, 10_000) < DEFAULT_RATE / 10


def test_misspellings_raise_the_overall_rate_and_missing_commas_do_not():
    rate = estimate_overall_rate(ErrorEvidence(500, {}))
    assert estimate_overall_rate(ErrorEvidence(500, {}, [CERTAIN] * 5)) > 10 * rate
    assert estimate_overall_rate(ErrorEvidence(500, {ErrorFamily.COMMA: [CERTAIN] * 5})) == rate


def test_family_follows_its_own_errors_and_less_so_the_others():
    evidence = ErrorEvidence(5000, {ErrorFamily.ARTICLE: [CERTAIN] * 40, ErrorFamily.PREPOSITION: [-1.0]})
    shifts = estimate_family_shifts(evidence, DEFAULT_RATE)
    alone = estimate_family_shifts(ErrorEvidence(5000, {ErrorFamily.PREPOSITION: [-1.0]}), DEFAULT_RATE)
    assert alone[ErrorFamily.PREPOSITION] < shifts[ErrorFamily.PREPOSITION] < shifts[ErrorFamily.ARTICLE] - 1
