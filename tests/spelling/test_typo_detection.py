import pytest

from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.spelling.specialist_words import is_specialist_word
from ngram_ls.spelling.typo_detection import is_likely_typo, is_rare_variant


@pytest.mark.parametrize(
    ("word", "count", "is_proper_noun", "expected"),
    [
        ("widnow", 1, False, True),
        ("ysmerel", 1, False, False),
        ("recieve", 10_000, False, True),
        ("publically", 10_000, False, True),
        ("febuary", 10_000, True, True),
        ("portugese", 10_000, True, True),
        ("cemetary", 10_000, False, True),
        ("playwrite", 10_000, False, True),
        ("wensday", 10_000, True, True),
        ("curiousity", 10_000, False, True),
        ("flexable", 10_000, False, True),
        ("equiptment", 10_000, False, True),
        ("coinductive", 30, False, False),
        ("wyrmling", 4, False, False),
        ("elems", 1, False, True),
        ("elems", 30, False, False),
        ("kirstie", 30, True, False),
    ],
)
def test_use_establishes_a_word_unless_it_is_a_habitual_misspelling(word, count, is_proper_noun, expected):
    assert is_likely_typo(load_default_model().dictionary, word, count, is_proper_noun) == expected


@pytest.mark.parametrize(
    ("word", "count", "expected"), [("maern", 1, True), ("maern", 4, False), ("marek", 1, False), ("moran", 1, False)]
)
def test_a_variant_is_rare_and_one_edit_away(word, count, expected):
    assert is_rare_variant(word, count, "maren", 10) == expected


@pytest.mark.parametrize(("word", "expected"), [("hyponatraemia", True), ("paedantic", False), ("decomission", False)])
def test_specialist_words_include_british_digraphs_but_no_chance_derivations(word, expected):
    assert is_specialist_word(load_default_model().dictionary, word) == expected
