import random

from ngram_ls.lm.vocabulary import UNKNOWN, Vocabulary


def test_a_prefix_is_one_range_of_ids():
    rng = random.Random(0)
    words = {"".join(rng.choices("ab'é你😀", k=rng.randint(1, 4))) for _ in range(300)}
    vocabulary = Vocabulary.from_arrays(Vocabulary.from_words(words).to_arrays())
    for prefix in ["", "z", *(word[:2] for word in words)]:
        found = [vocabulary.get_word(word_id) for word_id in vocabulary.find_prefix_range(prefix)]
        assert found == sorted(word for word in words if word.startswith(prefix))


def test_a_missing_word_is_unknown():
    vocabulary = Vocabulary.from_words(["b", "a"])
    assert vocabulary.get_ids(["a", "c", "b"]).tolist() == [2, UNKNOWN, 3]
    assert vocabulary.get_id("c") == UNKNOWN
