from dataclasses import replace

import numpy as np
import pytest

from ngram_ls.grammar.encoder_model import ENCODER_MODEL
from ngram_ls.grammar.model import GRAMMAR_MODEL
from ngram_ls.grammar.tags import Action, Tag
from ngram_ls.proofreading.checker import Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.tagger_error_types import describe_tag
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.ranking import PassageDetections, apply_thresholds, rank_detections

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


def test_a_reviewed_detection_loses_a_nat_only_where_the_encoder_has_read():
    error_type = ErrorType("grammar", "reviewed", threshold=-9.0, is_reviewed_by_tagger=True)
    detections = [Detection(error_type, 3.0, (TokenEdit(index, 1, ("word",)),), index, 1) for index in (0, 9)]
    is_unread = {GRAMMAR_MODEL: np.zeros(10, np.bool_), ENCODER_MODEL: np.arange(10) > 4}
    [[read, unread]] = rank_detections([PassageDetections(detections, set(), is_unread)], 10, CheckOptions())
    assert unread.log_odds - read.log_odds == pytest.approx(1.0)


@pytest.mark.parametrize(("text", "expected_offset"), [("the", -0.4), (",", 0.0)])
def test_the_encoder_has_lower_thresholds_except_for_commas(text, expected_offset):
    bundled, encoder = (
        describe_tag(Tag(Action.INSERT, text), "cat", model) for model in (GRAMMAR_MODEL, ENCODER_MODEL)
    )
    assert encoder.threshold - bundled.threshold == pytest.approx(expected_offset)
