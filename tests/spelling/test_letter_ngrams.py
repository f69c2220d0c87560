import random

from ngram_ls.spelling.error_model import enumerate_single_edits
from ngram_ls.spelling.letter_ngrams import LetterNgrams


def test_selection_matches_a_naive_count():
    rng = random.Random(0)
    alphabet = "abcäß"
    text = "\n".join("".join(rng.choices(alphabet, k=8)) for _ in range(60))

    def count_unseen(word):
        return sum(word[index : index + 4] not in text for index in range(len(word) - 3))

    for length in range(1, 14):
        word = "".join(rng.choices(alphabet, k=length))
        edits = list(enumerate_single_edits(word, alphabet))
        expected = [edit for edit in edits if count_unseen(edit) <= count_unseen(word)]
        assert LetterNgrams(text).select_plausible_edits(word, edits) == expected


def test_a_compound_with_an_unseen_joint_is_kept():
    edits = ["gartenschlauch", "gartenschlauxh", "gartenschlsuch"]
    assert LetterNgrams("garten\nschlauch").select_plausible_edits("gartenschlauh", edits) == edits[:1]
