import math

import numpy as np
import pytest

from ngram_ls.proofreading.error_rates import DEFAULT_RATE, ErrorFamily, estimate_family_shifts, estimate_overall_rate

CERTAIN = 20.0


def test_rate_without_evidence_is_the_prior():
    assert estimate_overall_rate([], 0) == pytest.approx(DEFAULT_RATE)
    assert estimate_overall_rate([], 0, 0.6) == pytest.approx(0.6)


def test_rate_is_proportional_to_the_density_of_errors_in_a_long_text():
    rates = [estimate_overall_rate([CERTAIN] * count, 100_000) for count in (300, 600, 1200)]
    assert np.diff(np.log2(rates)) == pytest.approx([1, 1], abs=0.01)


def test_doubtful_detections_do_not_raise_the_rate_of_edited_prose():
    assert estimate_overall_rate([-2.0] * 200, 10_000) < DEFAULT_RATE / 10


def test_family_follows_its_own_errors_and_less_so_the_others():
    log_odds = {ErrorFamily.COMMA: [CERTAIN] * 15, ErrorFamily.ARTICLE: [-1.0]}
    shifts = estimate_family_shifts(log_odds, 1500, DEFAULT_RATE)
    assert math.log(DEFAULT_RATE) < shifts[ErrorFamily.ARTICLE] < shifts[ErrorFamily.COMMA] - 1
