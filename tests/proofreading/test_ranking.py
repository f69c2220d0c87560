from dataclasses import replace

import pytest

from ngram_ls.proofreading.checker import Detection, ErrorType
from ngram_ls.proofreading.ranking import apply_thresholds

MISSING = ErrorType("unlikely-phrase", "missing", threshold=-1.0, baseline_rate=5e-4)
EXTRA = replace(MISSING, message="extra")


def is_reported(log_odds, other_detections, word_count=1000):
    detection = Detection(MISSING, log_odds, (), 0, 1)
    return apply_thresholds([[detection], other_detections], word_count, "normal")[0] == [detection]


@pytest.mark.parametrize(
    ("other_type", "other_count", "word_count", "expected"),
    [
        (MISSING, 0, 20, False),
        (MISSING, 1, 1000, False),
        (MISSING, 8, 1000, True),
        (MISSING, 8, 20_000, False),
        (EXTRA, 8, 1000, False),
    ],
)
def test_a_threshold_falls_with_the_rate_of_its_own_type(other_type, other_count, word_count, expected):
    assert is_reported(-2.5, [Detection(other_type, 3.0, (), 0, 1)] * other_count, word_count) == expected


def test_a_threshold_falls_by_a_bounded_amount():
    assert not is_reported(-5.3, [Detection(MISSING, 3.0, (), 0, 1)] * 500)
