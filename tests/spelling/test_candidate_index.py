import random

import pytest
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.bundled import get_bundled_path
from ngram_ls.spelling.candidate_index import CandidateIndex
from ngram_ls.spelling.error_model import find_edit_operations
from ngram_ls.spelling.lexicon import WordFlag


@pytest.fixture
def dictionary():
    return load_default_model().dictionary


def test_index_scan_finds_every_word_that_exhaustive_search_finds(dictionary):
    rng = random.Random(0)
    is_in_dictionary = (dictionary.lexicon.flags & WordFlag.IN_DICTIONARY.value).tolist()
    words = {
        word_id: word
        for word_id, word in enumerate(dictionary.vocabulary.words)
        if is_in_dictionary[word_id] and word[0].isalpha()
    }
    for word in rng.sample(list(words.values()), 25):
        index = rng.randrange(len(word))
        typo = word[:index] + rng.choice(["", "e", "st"]) + word[index + 1 :]
        expected = {
            word_id for _, _, word_id in process.extract(typo, words, scorer=OSA.distance, score_cutoff=2, limit=None)
        }
        assert expected <= set(dictionary.candidate_index.find_by_edit_distance(typo, 2)[0].tolist())


def test_bundled_index_matches_only_the_bundled_model(dictionary):
    _, ids, _ = dictionary.candidate_index.get_confusion_sets(dictionary.vocabulary.get_ids(["their"]))
    assert {"there", "they're"} <= set(dictionary.vocabulary.get_words(ids))
    assert CandidateIndex.load(get_bundled_path("models") / "english.candidates", dictionary.fingerprint + 1) is None


def test_saving_reproduces_the_bundled_files(dictionary, tmp_path):
    dictionary.lexicon.save(tmp_path / "english.lexicon")
    dictionary.candidate_index.save(tmp_path / "english.candidates", dictionary.fingerprint)
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (get_bundled_path("models") / path.name).read_bytes()


@pytest.mark.parametrize(
    ("observed", "intended"),
    [("enuff", "enough"), ("fisix", "physics"), ("nolij", "knowledge"), ("stashun", "station")],
)
def test_phonetic_search_finds_distant_words(dictionary, observed, intended):
    assert intended in [candidate.word for candidate in dictionary.suggest_corrections(observed)]


@pytest.mark.parametrize(
    ("observed", "intended", "expected"),
    [
        ("teh", "the", ("transposition",)),
        ("ocur", "occur", ("undoubling",)),
        ("untill", "until", ("doubling",)),
        ("wasnt", "wasn't", ("apostrophe_deletion",)),
        ("rhe", "the", ("adjacent_key_substitution", "first_letter")),
        ("seperatly", "separately", ("vowel_substitution", "vowel_deletion")),
    ],
)
def test_edit_operations_are_classified(observed, intended, expected):
    assert find_edit_operations(observed, intended) == expected
