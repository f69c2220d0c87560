import pytest

from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.spelling.specialist_words import is_specialist_word
from ngram_ls.spelling.typo_detection import is_habitual_misspelling


@pytest.mark.parametrize(
    "source",
    [
        "The gene was upregulated, and the hepatologist found the tumour resectable.",
        "After the laryngoscopy, the nephrologist stopped the apixaban.",
        "The tortfeasor pleaded estoppel and res judicata, and lost ab initio.",
        "Trust is the sine qua non of any deal, mutatis mutandis.",
        "Every presheaf has a cokernel, and the map is semicontinuous.",
        "The loop is parallelisable, and the records are serialisable.",
        "We ran valgrind and tcpdump, and gave the doi.",
        "Copy the src folder to tmp and load booktabs and siunitx.",
    ],
)
def test_specialist_prose_passes(find_errors, source):
    assert find_errors(source) == []


@pytest.mark.parametrize(
    "word", ["noticable", "accessable", "uncompatible", "truely", "overaching", "occurence", "basicly"]
)
def test_an_ill_formed_derivation_is_not_accepted(word):
    assert not is_specialist_word(load_default_model().dictionary, word)


def test_a_typo_in_a_term_is_corrected_to_the_term(apply_fixes):
    assert apply_fixes("We asked the hepatologst for advice.") == "We asked the hepatologist for advice."


@pytest.mark.parametrize(("word", "expected"), [("resectable", False), ("alot", True), ("rythm", True)])
def test_habitual_misspellings(word, expected):
    assert is_habitual_misspelling(load_default_model().dictionary, word, False) == expected


@pytest.mark.parametrize(
    ("english", "expected"),
    [
        ("us", "We organize and analyze the color of the aluminum at the center."),
        ("ca", "We organize and analyze the colour of the aluminum at the centre."),
        ("au", "We organise and analyse the colour of the aluminium at the centre."),
    ],
)
def test_each_dialect_has_its_own_spellings(apply_fixes, english, expected):
    for source in (
        "We organize and analyze the color of the aluminum at the center.",
        "We organise and analyse the colour of the aluminium at the centre.",
    ):
        assert apply_fixes(source, english=english, hints=False) == expected
