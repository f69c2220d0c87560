import random

import numpy as np
import pytest

from ngram_ls.errors import NgramError
from ngram_ls.lm.sampling import SamplingOptions

PROBABILITIES = np.array([0.10, 0.40, 0.04, 0.25, 0.06, 0.15])


def truncate_weights(weights=PROBABILITIES, **settings):
    return dict(
        zip(*(array.tolist() for array in SamplingOptions(**settings).truncate_distribution(weights)), strict=True)
    )


def test_top_k_3_keeps_three_words():
    assert truncate_weights(top_k=3) == pytest.approx({1: 0.5, 3: 0.3125, 5: 0.1875})


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_top_p_09_keeps_four_words(dtype):
    assert truncate_weights(PROBABILITIES.astype(dtype), top_p=0.9).keys() == {0, 1, 3, 5}


def test_ties_do_not_exceed_top_k_or_top_p():
    assert truncate_weights(np.ones(10), top_k=2).keys() == truncate_weights(np.ones(10), top_p=0.15).keys() == {0, 1}


def test_temperature():
    assert list(truncate_weights(temperature=0.5).values()) == pytest.approx(
        PROBABILITIES**2 / (PROBABILITIES**2).sum()
    )
    assert truncate_weights(temperature=0) == {1: 1}
    assert truncate_weights(temperature=1e-9)[1] == 1


@pytest.mark.parametrize("sampling", [SamplingOptions(), SamplingOptions(top_k=6)])
def test_samples_follow_the_probabilities(sampling):
    rng = random.Random(0)
    weights = np.zeros(2000)
    words = [1, 511, 512, 513, 1600, 1999]
    weights[words] = 3 * PROBABILITIES
    counts = np.bincount([sampling.sample_token(weights, rng) for _ in range(4000)])
    assert np.flatnonzero(counts).tolist() == words
    assert counts[words] / 4000 == pytest.approx(PROBABILITIES, abs=0.025)


@pytest.mark.parametrize("settings", [{"top_k": 0}, {"top_p": 0}, {"top_p": 1.1}, {"temperature": float("nan")}])
def test_invalid_options_are_refused(settings):
    with pytest.raises(NgramError, match="must be"):
        SamplingOptions(**settings)
