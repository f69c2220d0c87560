import random

import numpy as np
import pytest

from ngram_ls.errors import NgramError
from ngram_ls.lm.kneser_ney import KneserNey
from ngram_ls.lm.vocabulary import UNKNOWN
from tests.lm.naive import NaiveKneserNey, encode_sentences, make_random_sentences, train_model

for_each_order = pytest.mark.parametrize("order", [1, 2, 3, 4, 5])


@for_each_order
@pytest.mark.parametrize("size", [0, 1, 5, 120])
def test_scores_match_the_naive_model(order, size):
    rng = random.Random(size)
    sentences = make_random_sentences(rng, size)
    test = make_random_sentences(rng, 4, words=40) + sentences[:2]
    model = train_model(sentences, order)
    scores = model.score_tokens(encode_sentences(model.vocabulary, test))
    assert scores.probability == pytest.approx(NaiveKneserNey(sentences, order).score_sentences(test))


@for_each_order
@pytest.mark.parametrize("size", [0, 1, 120])
def test_every_distribution_sums_to_one_and_agrees_with_scoring(order, size):
    rng = random.Random(size)
    sentences = make_random_sentences(rng, size)
    full_model = train_model(sentences, order)
    ids = encode_sentences(full_model.vocabulary, sentences[:3] + make_random_sentences(rng, 2, words=40))
    for model in (full_model, full_model.subtract_sentences(encode_sentences(full_model.vocabulary, sentences[::2]))):
        scores = model.score_tokens(ids).probability
        for index in range(1, len(ids)):
            distribution = model.get_distribution(ids[:index].tolist())
            assert distribution.sum() == pytest.approx(1)
            assert distribution[ids[index]] == pytest.approx(scores[index - 1])
            assert model.get_distribution(ids[:index].tolist(), range(1, 2)) == pytest.approx(distribution[1:2])


@for_each_order
@pytest.mark.parametrize("seed", range(4))
def test_holding_out_equals_retraining(order, seed):
    rng = random.Random(seed)
    others = make_random_sentences(rng, 60 * seed)
    passage = [*make_random_sentences(rng, 30), ["w1", "only-here"]]
    full_model = train_model(others + passage, order)
    retrained = train_model(others, order)
    ids = encode_sentences(full_model.vocabulary, passage)
    held_out = full_model.subtract_sentences(ids)
    assert not held_out.is_known[full_model.vocabulary.get_id("only-here")]
    expected = retrained.score_tokens(encode_sentences(retrained.vocabulary, passage))
    actual = held_out.score_tokens(np.where(held_out.is_known[ids], ids, UNKNOWN))
    for field, expected_field in zip(actual, expected, strict=True):
        assert field == pytest.approx(expected_field)


def test_a_batch_of_ngrams_scores_as_the_text_does():
    sentences = make_random_sentences(random.Random(0), 100)
    model = train_model(sentences, 3)
    ids = encode_sentences(model.vocabulary, sentences)
    rows = np.lib.stride_tricks.sliding_window_view(ids, 5)
    in_text = model.score_tokens(ids, context_length=2).probability
    assert model.score_tokens(rows, context_length=2).probability == pytest.approx(
        np.lib.stride_tricks.sliding_window_view(in_text, 3)
    )


def test_model_round_trips_through_arrays():
    sentences = make_random_sentences(random.Random(0), 50)
    model = train_model(sentences, 3)
    ids = encode_sentences(model.vocabulary, sentences)
    assert (
        KneserNey.from_arrays(model.to_arrays()).score_tokens(ids).probability == model.score_tokens(ids).probability
    ).all()


def test_an_order_out_of_range_is_refused():
    with pytest.raises(NgramError, match="from 1 to 5"):
        train_model([["a"]], 6)
