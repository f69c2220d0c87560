import math
import random

import pytest

from ngram_ls.spelling.letter_ngrams import LetterNgrams


def list_ngrams(text):
    return [text[index : index + order] for order in (3, 4, 5) for index in range(len(text) - order + 1)]


def test_penalties_match_a_naive_count():
    generator = random.Random(0)
    text = " ".join("".join(generator.choices("abäß", k=8)) for _ in range(60))
    ngrams = list_ngrams(text)
    words = ["".join(generator.choices("abäß", k=length)) for length in range(12)]
    expected = [
        sum(math.log(16 / (min(ngrams.count(ngram), 15) + 1)) for ngram in list_ngrams(f" {word} ")) for word in words
    ]
    assert LetterNgrams(text).compute_penalties(words).tolist() == pytest.approx(expected, abs=1e-4)


def test_a_compound_with_an_unseen_joint_beats_its_misspellings():
    words = ["gartenschlauch", "gartenschlauh", "gartenschlauxh", "gartenschlsuch"]
    assert LetterNgrams("garten\nschlauch " * 20).compute_penalties(words).argmin() == 0
