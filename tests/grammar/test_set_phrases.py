import pytest

from ngram_ls.grammar.set_phrases import SetPhrases
from ngram_ls.proofreading.checkers.set_phrase import load_set_phrases
from ngram_ls.text.tokens import tokenize_mask


def find_matches(phrases, mask):
    return [(start, phrase.right_words) for start, phrase in phrases.find_matches(tokenize_mask(mask))]


@pytest.mark.parametrize(
    ("mask", "expected_matches"),
    [
        ("We Could of gone", [(2, ("have",))]),
        ("would of", [(1, ("have",))]),
        ("We could of course go", []),
        ("We could\nof them", []),
        ("of", []),
        ("an escape goat", [(2, ("scapegoat",))]),
    ],
)
def test_alternatives_exceptions_and_boundaries(tmp_path, mask, expected_matches):
    path = tmp_path / "phrases.txt"
    path.write_text("# A comment.\ncould|would [of > have] ! course\n[escape goat > scapegoat]\n")
    assert find_matches(SetPhrases(path), mask) == expected_matches


def test_a_malformed_line_is_named(tmp_path):
    path = tmp_path / "phrases.txt"
    path.write_text("sneak peak > peek\n")
    with pytest.raises(ValueError, match="sneak peak > peek"):
        SetPhrases(path)


def test_every_bundled_phrase_matches_its_error_and_not_its_correction():
    phrases = load_set_phrases()
    for phrase in (phrase for group in phrases.by_wrong_word.values() for phrase in group):
        words = [max(words) for words in phrase.alternatives]
        positions = phrase.wrong_positions
        assert (1, phrase.right_words) in find_matches(phrases, " ".join(words).replace(" - ", "-"))
        words[positions.start : positions.stop] = phrase.right_words
        assert find_matches(phrases, " ".join(words).replace(" - ", "-")) == []
