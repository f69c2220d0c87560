"""What the product relies on in english.model and english.lexicon."""

import numpy as np
import pytest

from models.recipe.build import MAX_BYTES
from models.recipe.packages import load_packages
from ngram_ls.bundled import get_bundled_path
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.class_model import CLASS_COST_UNIT
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.spelling.lexicon import Lexicon, WordFlag
from ngram_ls.text.chunks import normalize_word

MODEL = get_bundled_path("models") / "english.model"
LEXICON = get_bundled_path("models") / "english.lexicon"


@pytest.fixture(scope="module")
def model():
    return BackoffModel.load(MODEL)


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon.load(LEXICON)


@pytest.fixture(scope="module")
def filter_by_flag(model, lexicon):
    def filter_by_flag(flag, words):
        return " ".join(word for word in words.split() if lexicon.flags[model.vocabulary.get_id(word)] & flag)

    return filter_by_flag


def test_the_files_fit_the_budget():
    assert MODEL.stat().st_size + LEXICON.stat().st_size <= MAX_BYTES


def test_every_source_has_its_notice_and_its_row_in_the_card():
    card = (get_bundled_path("models") / "README.md").read_text("utf-8")
    for package in load_packages().values():
        assert f"`{package.name}`" in card
        assert (get_bundled_path("models") / "licenses" / f"{package.slug}.txt").exists() == bool(package.notices)


def test_the_lexicon_is_aligned_with_the_model(model, lexicon):
    words = model.vocabulary.words
    assert {
        len(a)
        for a in (lexicon.flags, lexicon.dialect_variants, lexicon.pronunciation_ids, lexicon.class_model.word_classes)
    } == {len(words)}
    assert [normalize_word(form or word) for form, word in zip(lexicon.forms.to_list(), words, strict=True)] == words


def test_distributions_sum_to_one(model):
    rng = np.random.default_rng(0)
    bigrams = model.trie.get_ngrams(2)
    with_trigrams = bigrams[rng.choice(model.trie.get_parents(3), 100)]
    unseen = rng.integers(len(model.vocabulary), size=(30, 2))
    for history in [[], [BOUNDARY], [UNKNOWN], *with_trigrams.tolist(), *unseen.tolist()]:
        distribution = model.get_distribution(history)
        assert distribution.sum() == pytest.approx(1, abs=2e-3)
        assert distribution.min() > 0


def test_class_distributions_sum_to_one(lexicon):
    sums = np.exp(lexicon.class_model.trigram_costs * -CLASS_COST_UNIT).sum(-1)
    assert np.abs(sums - 1).max() < CLASS_COST_UNIT


def test_an_unknown_word_has_a_realistic_probability(model):
    assert 0.003 < model.get_distribution(model.vocabulary.get_ids(["of", "the"]).tolist())[UNKNOWN] < 0.05


@pytest.mark.parametrize(
    ("history", "word"),
    [
        ("as well", "as"),
        ("thank", "you"),
        ("</s> however", ","),
        ("mr", "."),
        ("in order", "to"),
        ("the united", "states"),
    ],
)
def test_predicts_words_and_punctuation(model, history, word):
    assert (
        model.vocabulary.get_word(model.get_distribution(model.vocabulary.get_ids(history.split()).tolist()).argmax())
        == word
    )


def test_dictionary_has_both_dialects_contractions_names_and_modern_words(filter_by_flag):
    words = (
        "color colour organize organise centre traveled travelled don't i'm e.g. café london github smartphone async"
    )
    assert filter_by_flag(WordFlag.IN_DICTIONARY, words) == words


def test_common_misspellings_are_not_in_the_dictionary(filter_by_flag):
    words = """teh recieve seperate definately occured untill wich becuase accomodate alot thier freind goverment
        tommorow wierd truely existance dont doesnt im thats upto everytime noone lenght paramter retreive succesful"""
    assert filter_by_flag(WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY, words) == ""


def test_likely_short_typos_are_not_ordinary_words(filter_by_flag):
    assert (
        filter_by_flag(WordFlag.IN_EXTENDED_DICTIONARY | WordFlag.PROPER_NOUN, "th ou os ar ca of to ok non pre cat")
        == "th ou os ar ca"
    )


def test_dialect_variants_map_both_ways(model, lexicon, filter_by_flag):
    american = "color center defense analyze gray"
    british = "colour centre defence analyse grey"
    us, gb = (model.vocabulary.get_ids(words.split()) for words in (american, british))
    assert lexicon.dialect_variants[us].tolist() == gb.tolist()
    assert lexicon.dialect_variants[gb].tolist() == us.tolist()
    assert filter_by_flag(WordFlag.GB_ONLY, f"{american} {british} organize table") == british
    assert filter_by_flag(WordFlag.US_ONLY, "color center colour organize check table") == "color center"
    unigrams = model.get_distribution([])
    assert (unigrams[gb] > unigrams[us] / 10).all()


def test_surface_forms_have_their_capitalization(model, lexicon, filter_by_flag):
    forms = ["London", "iPhone", "NASA", "I'm", "I", "Monday", "GitHub", "English"]
    assert [lexicon.forms[model.vocabulary.get_id(form.lower())] for form in forms] == forms
    assert {lexicon.forms[model.vocabulary.get_id(word)] for word in ["the", "may", "us", "will", "bill", "it"]} == {""}
    assert filter_by_flag(WordFlag.PROPER_NOUN, "london monday china march table") == "london monday"


def test_blocks_profanity_and_fillers_but_not_similar_words(filter_by_flag):
    assert filter_by_flag(WordFlag.BLOCKED, "fuck shitty bitch uh um") == "fuck shitty bitch uh um"
    assert (
        filter_by_flag(WordFlag.BLOCKED, "assess class welfare loser spit gay jewish black kill cocktail gonna") == ""
    )
    assert filter_by_flag(WordFlag.IN_DICTIONARY, "fuck uh um gonna") == "fuck gonna"


def test_vowel_sounds_and_homophones(model, lexicon, filter_by_flag):
    vowels = "apple hour honest umbrella fbi html"
    assert filter_by_flag(WordFlag.VOWEL_SOUND, f"{vowels} university one european house nasa url") == vowels
    their, there, these = lexicon.pronunciation_ids[model.vocabulary.get_ids(["their", "there", "these"])]
    assert their == there != these


def test_classes_follow_grammar(model, lexicon):
    def score_trigram(words):
        return lexicon.class_model.score_trigrams(
            *lexicon.class_model.word_classes[model.vocabulary.get_ids(words.split())]
        )

    assert score_trigram("could have eaten") > score_trigram("could have eats") + 1
    assert score_trigram("of the aardvarks") > score_trigram("of the of") + 1
