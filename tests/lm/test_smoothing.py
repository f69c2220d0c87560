import random
from collections import Counter

import nltk.lm
import numpy as np
import pytest

from ngram_ls.lm import counts as counts_module
from ngram_ls.lm import smoothing
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.smoothing import METHODS, smooth_counts
from ngram_ls.lm.tuning import tune_constants
from ngram_ls.lm.vocabulary import BOUNDARY, Vocabulary
from tests.lm.naive import NaiveKneserNey, encode_sentences, make_random_sentences

TRAINING = make_random_sentences(random.Random(0), 300, words=60)
TEST = make_random_sentences(random.Random(1), 15, words=80)
for_each_order = pytest.mark.parametrize("order", [1, 2, 3, 4, 5])


def count_ngrams(sentences, order):
    vocabulary = Vocabulary.from_words(word for sentence in sentences for word in sentence)
    return NgramCounts.from_ids(vocabulary, encode_sentences(vocabulary, sentences), order)


def score_sentences(model, sentences=TEST):
    return model.score_tokens(encode_sentences(model.vocabulary, sentences)).probability


def get_padded_ngrams(sentences, order):
    """Return the n-grams of `sentences`, padded with one symbol at both ends so that NLTK has our vocabulary size."""
    padded = [["</s>"] * (order - 1) + sentence + ["</s>"] for sentence in sentences]
    return [tuple(words[end - order : end]) for words in padded for end in range(order, len(words) + 1)]


def fit_nltk_model(model, order):
    model.vocab.update(["</s>", *(word for sentence in TRAINING for word in sentence)])
    model.fit([[ngram[start:] for ngram in get_padded_ngrams(TRAINING, order) for start in range(order)]])
    return model


@for_each_order
@pytest.mark.parametrize("size", [0, 1, 300])
@pytest.mark.parametrize("name", [name for name in METHODS if name != "stupid-backoff"])
def test_every_distribution_sums_to_one(name, size, order):
    counts = count_ngrams(TRAINING[:size], order)
    ids = encode_sentences(counts.vocabulary, TEST[:3] + TRAINING[:2])
    model = smooth_counts(counts, name, tune_constants(counts, name, ids[:8]))
    distributions = np.array([model.get_distribution(ids[:index].tolist()) for index in range(1, len(ids))])
    assert distributions.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert name == "mle" or distributions.min() > 0


@for_each_order
@pytest.mark.parametrize(
    ("name", "constants", "create_reference"),
    [
        ("mle", [], nltk.lm.MLE),
        ("laplace", [], nltk.lm.Laplace),
        ("add-k", [0.05], lambda order: nltk.lm.Lidstone(0.05, order)),
        ("stupid-backoff", [], lambda order: nltk.lm.StupidBackoff(0.4, order)),
    ],
)
def test_agreement_with_nltk(name, constants, create_reference, order):
    reference = fit_nltk_model(create_reference(order), order)
    actual = score_sentences(smooth_counts(count_ngrams(TRAINING, order), name, constants))
    for ngram, score in zip(get_padded_ngrams(TEST, order), actual, strict=True):
        # Maximum likelihood is undefined after an unseen context: NLTK returns 0, and we back off.
        if name != "mle" or reference.context_counts(reference.vocab.lookup(ngram[:-1])).N():
            assert score == pytest.approx(reference.score(ngram[-1], ngram[:-1]), rel=1e-5)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("name", ["witten-bell", "absolute-discounting", "kneser-ney"])
def test_agreement_with_nltks_interpolated_models(name, order):
    """NLTK does not smooth unigrams, uses one discount for all orders, and repeats <s>. It is therefore given our
    lower-order probability, and compared on full-length contexts only.
    """
    counts = count_ngrams(TRAINING, order)
    model = smooth_counts(counts, name)
    n = Counter(counts.counts[-1].tolist())
    discount = n[1] / (n[1] + 2 * n[2])
    reference = {
        "witten-bell": nltk.lm.WittenBellInterpolated(order),
        "absolute-discounting": nltk.lm.AbsoluteDiscountingInterpolated(order, discount),
        "kneser-ney": nltk.lm.KneserNeyInterpolated(order, discount),
    }[name]
    fit_nltk_model(reference, order)
    compared = 0
    for ngram in get_padded_ngrams(TEST, order):
        *context, word = reference.vocab.lookup(ngram)
        if "</s>" not in context[1:] and reference.context_counts(tuple(context)).N():
            ids = counts.vocabulary.get_ids(ngram)
            alpha, gamma = reference.estimator.alpha_gamma(word, tuple(context))
            lower_order = model.score_tokens(ids[1:], order - 2).probability[0]
            assert model.score_tokens(ids, order - 1).probability[0] == pytest.approx(
                alpha + gamma * lower_order, rel=1e-5
            )
            compared += 1
    assert compared > 10


@for_each_order
def test_modified_kneser_ney_matches_the_naive_model(order):
    expected = NaiveKneserNey(TRAINING, order).score_sentences(TEST[:4])
    assert score_sentences(smooth_counts(count_ngrams(TRAINING, order)), TEST[:4]) == pytest.approx(expected, rel=1e-5)


def test_the_prior_and_interpolation_follow_their_formulas():
    counts = count_ngrams(TRAINING, 2)
    bigrams = Counter(get_padded_ngrams(TRAINING, 2))
    words = Counter(word for _, word in bigrams.elements())
    size = len(counts.vocabulary)
    prior = []
    interpolated = []
    for before, word in get_padded_ngrams(TEST, 2):
        prior.append((bigrams[before, word] + 7 * (words[word] + 1) / (words.total() + size)) / (words[before] + 7))
        unigram = 0.9 * words[word] / words.total() + 0.1 / size
        interpolated.append(0.6 * bigrams[before, word] / words[before] + 0.4 * unigram if words[before] else unigram)
    assert score_sentences(smooth_counts(counts, "unigram-prior", [7])) == pytest.approx(prior, rel=1e-5)
    assert score_sentences(smooth_counts(counts, "interpolation", [0.9, 0.6])) == pytest.approx(interpolated, rel=1e-5)


def test_katz_uses_good_turing_and_gives_unseen_words_the_singleton_mass():
    n = {1: 120, 2: 40, 3: 20, 4: 12, 5: 8, 6: 5}
    sentence = [f"w{count}-{number}" for count in n for number in range(n[count]) for _ in range(count)]
    counts = count_ngrams([sentence[start::10] for start in range(10)], 1)
    probabilities = smooth_counts(counts, "katz").get_distribution(())
    total = len(sentence) + 10
    correction = 6 * n[6] / n[1]
    for count in range(1, 7):
        ratio = ((count + 1) * n[count + 1] / n[count] / count - correction) / (1 - correction) if count <= 5 else 1
        assert probabilities[counts.vocabulary.get_id(f"w{count}-0")] == pytest.approx(ratio * count / total, rel=1e-5)
    assert probabilities[counts.vocabulary.get_id("<unk>")] == pytest.approx(n[1] / total, rel=1e-5)


def test_katz_backs_off_in_proportion_to_the_shorter_context():
    counts = count_ngrams(TRAINING, 2)
    model = smooth_counts(counts, "katz")
    context = counts.vocabulary.get_id("w3")
    seen = counts.trie.get_last_words(2)[counts.trie.get_parents(2) == context]
    ratios = np.delete(model.get_distribution([context]) / model.get_distribution(()), seen)
    assert ratios == pytest.approx(ratios[0])


@pytest.mark.parametrize("name", ["add-k", "unigram-prior", "interpolation"])
def test_tuned_constants_beat_their_neighbours_on_the_development_text(name):
    counts = count_ngrams(TRAINING, 3)
    development = make_random_sentences(random.Random(2), 60, words=80)
    tuned = tune_constants(counts, name, encode_sentences(counts.vocabulary, development))
    best = np.log(score_sentences(smooth_counts(counts, name, tuned), development)).sum()
    for index, value in enumerate(tuned):
        for other in (value * 0.7, value**0.7 if name == "interpolation" else value * 1.4):
            changed = [*tuned[:index], other, *tuned[index + 1 :]]
            assert np.log(score_sentences(smooth_counts(counts, name, changed), development)).sum() <= best + 1e-3


@pytest.mark.parametrize("sorted_bits", [0, 64])
def test_block_size_and_sort_method_do_not_change_the_model(monkeypatch, sorted_bits):
    expected = smooth_counts(count_ngrams([[], *TRAINING], 4), "katz")
    monkeypatch.setattr(counts_module, "_BLOCK_SIZE", 37)
    monkeypatch.setattr(counts_module, "_MAX_PACKED_BITS", sorted_bits)
    monkeypatch.setattr(smoothing, "_BLOCK_SIZE", 7)
    in_blocks = smooth_counts(count_ngrams([[], *TRAINING], 4), "katz")
    assert all(np.array_equal(array, expected.to_arrays()[name]) for name, array in in_blocks.to_arrays().items())
    assert in_blocks.trie.find_nodes(np.array([[BOUNDARY, BOUNDARY]])) == 0
