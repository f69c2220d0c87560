"""Interpolation, pruning and clustering on synthetic text, against brute-force sums."""

from itertools import product

import numpy as np
import pytest

from models.recipe.classes import classify_rare_words, cluster_words, estimate_class_trigrams
from models.recipe.measure import fit_weights
from models.recipe.mixture import GenreMixture, SpeechMixture, build_speech_table, flatten_mixture
from models.recipe.prune import BIGRAM_BYTES, TRIGRAM_BYTES, compute_marginals, compute_removal_costs, prune_table
from models.recipe.table import BackoffTable, Expectation
from models.recipe.words import WordLists

DICTIONARY_WORDS = {"a", "cat", "dog", "ran", "sat", "the", "uh"}
WORDS = WordLists(DICTIONARY_WORDS, set(), set(), {}, {}, {}, set(), {})
SIZE = len(WORDS.vocabulary)
EVERY_TRIGRAM = np.array(list(product(range(SIZE), repeat=3)))


def make_random_text(seed):
    rng = np.random.default_rng(seed)
    tokens = WORDS.vocabulary.get_ids([*sorted(DICTIONARY_WORDS), ",", ".", "<unk>"])
    odds = rng.dirichlet(np.ones(len(tokens)))
    return np.concatenate([[0], *([*rng.choice(tokens, 6, p=odds), 0] for _ in range(60))]).astype(np.int32)


def get_all_probabilities(table):
    return table.get_probabilities(EVERY_TRIGRAM).reshape(SIZE, SIZE, SIZE)


@pytest.fixture(scope="module")
def genres():
    genres = GenreMixture(
        WORDS.vocabulary, {"first": make_random_text(1), "second": make_random_text(2)}, np.full(SIZE, 1 / SIZE)
    )
    genres.weights = np.array([0, 0.5, 0.1, 0.4, -0.5])
    return genres


@pytest.fixture(scope="module")
def written(genres):
    return flatten_mixture(genres)


@pytest.fixture(scope="module")
def speech():
    spoken = ["<s>", "</s>", "the", "cat", "uh", "zzz"]
    ngrams = [np.arange(6)[:, None], np.array([[0, 2], [2, 3], [2, 2], [2, 4], [3, 1]]), np.array([[0, 2, 3]])]
    probabilities = [np.full(6, 0.2), np.array([0.6, 0.5, 0.1, 0.2, 0.5]), np.array([0.9])]
    return build_speech_table(WORDS, spoken, ngrams, probabilities, [np.full(6, 0.5), np.full(5, 0.2)])


def test_flattened_mixture_is_normalized_and_positive(written):
    assert get_all_probabilities(written).sum(-1) == pytest.approx(1)
    assert get_all_probabilities(written).min() > 0


def test_expectation_equals_the_plain_sum(written):
    value = np.random.default_rng(0).random(SIZE)
    contexts = EVERY_TRIGRAM[::SIZE, :2]
    assert Expectation(written, value).get_expectations(contexts) == pytest.approx(
        (get_all_probabilities(written) @ value).ravel()
    )


def test_speech_table_drops_fillers_repetitions_and_sentence_ends(speech):
    assert [WORDS.vocabulary.get_words(row) for row in speech.ngrams[1]] == [["</s>", "the"], ["the", "cat"]]
    assert speech.probabilities[0][WORDS.vocabulary.get_id("uh")] == 0


def test_speech_component_changes_word_but_not_punctuation_probabilities(written, speech):
    mixture = SpeechMixture(WORDS, written, speech)
    by_writing, by_speech = mixture.score_components(EVERY_TRIGRAM).T.reshape(2, -1, SIZE)
    assert by_speech.sum(1) == pytest.approx(1)
    assert by_speech[:, ~WORDS.is_word] == pytest.approx(by_writing[:, ~WORDS.is_word])
    flattened = flatten_mixture(mixture)
    after_comma = WORDS.vocabulary.get_ids([",", "the", "cat"])[None]
    assert flattened.get_probabilities(after_comma) > written.get_probabilities(after_comma)
    assert get_all_probabilities(flattened).sum(-1) == pytest.approx(1)


def test_fitting_favours_the_genre_that_the_text_is_like(genres):
    for seed, genre in [(1, 0), (2, 1)]:
        weights = fit_weights(genres, [np.lib.stride_tricks.sliding_window_view(make_random_text(seed), 3)])
        assert weights[:2].argmax() == genre


def test_marginals_equal_the_stationary_distribution(written):
    pairs = np.full((SIZE, SIZE), SIZE**-2)
    transitions = get_all_probabilities(written)
    for _ in range(50):
        pairs = np.einsum("uv,uvw->vw", pairs, transitions)
    word_marginals, bigram_marginals = compute_marginals(written)
    assert word_marginals == pytest.approx(pairs.sum(0), abs=1e-4)
    assert bigram_marginals == pytest.approx(pairs[tuple(written.ngrams[1].T)], abs=1e-4)


def test_a_removal_costs_its_relative_entropy(written):
    costs = compute_removal_costs(written, 2, np.ones(len(written.ngrams[1])))
    before = get_all_probabilities(written)
    for index in range(0, len(costs), 40):
        pruned = BackoffTable.from_probabilities(
            [*written.ngrams[:2], np.delete(written.ngrams[2], index, 0)],
            [*written.probabilities[:2], np.delete(written.probabilities[2], index)],
        )
        assert costs[index] == pytest.approx((before * np.log(before / get_all_probabilities(pruned))).sum(), abs=1e-9)


def test_pruning_fits_the_budget_sums_to_one_and_keeps_word_frequencies(written):
    pruned = prune_table(written, 900)
    assert 880 < BIGRAM_BYTES * len(pruned.ngrams[1]) + TRIGRAM_BYTES * len(pruned.ngrams[2]) <= 900
    assert (pruned.find_ngrams(pruned.ngrams[2][:, :2]) >= 0).all()
    assert get_all_probabilities(pruned).sum(-1) == pytest.approx(1)
    assert compute_marginals(pruned)[0] == pytest.approx(compute_marginals(written)[0], abs=2e-3)


def test_clustering_groups_words_with_the_same_contexts():
    nouns = [1, 3, 5]
    verbs = [2, 4, 6]
    bigrams = np.array([*product([0], nouns), *product(nouns, verbs), *product(verbs, [0])])
    classes = cluster_words(bigrams, np.full(len(bigrams), 10.0), 7, 1, 3)
    assert classes.tolist() == [0, 1, 2, 1, 2, 1, 2]

    forms = ["the", "cats", "walked", "dogs", "jumped", "rats", "looked", "bats", "talked", "xy"]
    all_classes = classify_rare_words(np.append(classes, [-1] * 3), forms, np.vstack([bigrams, [[1, 9], [9, 0]]]))
    assert all_classes[7:].tolist() == [1, 2, 2]


def test_the_class_trigram_smooths_its_counts():
    counts = np.zeros((3, 3, 3))
    counts[0, 1, 2] = 50
    probability = estimate_class_trigrams(counts)
    assert probability.sum(-1) == pytest.approx(1)
    assert probability.min() > 0
    assert probability[0, 1, 2] > probability[2, 1, 2] > probability[2, 2, 2]
