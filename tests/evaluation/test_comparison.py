import random

import pytest

from ngram_ls import LanguageModel, NgramError, Text, evaluate
from ngram_ls.evaluation.splits import split_documents
from ngram_ls.evaluation.tasks import TaskMetrics

NOUNS = ["window", "garden", "letter", "station", "doctor", "river", "kitchen", "mountain", "teacher", "bottle"]


def make_prose(seed, count=12):
    rng = random.Random(seed)
    sentences = ("We saw the {} near the {} and the {} yesterday.".format(*rng.sample(NOUNS, 3)) for _ in range(count))
    return "\n\n".join(sentences) + "\n"


@pytest.mark.parametrize(
    ("documents", "unit"),
    [
        ([f"Text {number} a.\nText {number} b.\n" for number in range(20)], "document"),
        (["".join(f"Text {number}.\n" for number in range(20))], "paragraph"),
        ([" ".join(f"Text {number}." for number in range(20))], "sentence"),
    ],
)
def test_split_partitions_the_text_by_the_largest_sufficient_unit(documents, unit):
    split = split_documents(documents, None, None, 0, pretokenized=False)
    training, development, test = ("".join(part).count("Text") for part in list(vars(split).values())[:3])
    assert (split.unit, training, development) == (unit, 8 * test, test)
    assert sorted(" ".join(split.training + split.development + split.test).split()) == sorted(
        " ".join(documents).split()
    )
    assert split_documents(documents, None, None, 0, False) == split != split_documents(documents, None, None, 1, False)


def test_too_little_text_is_refused():
    with pytest.raises(NgramError, match="too little text"):
        split_documents(["One. Two."], None, None, 0, pretokenized=False)


def test_keystrokes_are_counted_with_one_to_accept():
    attempts = [
        ("window", lambda prefix_length: prefix_length >= 2),
        ("the", lambda _: True),
        ("miss", lambda prefix_length: prefix_length == 3),
    ]
    assert TaskMetrics.from_attempts(attempts, [True, False]) == TaskMetrics(1 / 3, (3 + 2) / 13, 1 / 2)


def test_leaks_are_removed_and_results_equal_direct_training(tmp_path, write):
    leak = "the cat sat\n"
    unseen = "the dog ran far\na cat ran\n"
    training = "a dog sat\nthe cat ran\n" * 2 + leak
    development = "a cat sat\n"
    write(tmp_path, {"train.txt": training, "dev.txt": development + unseen + leak, "test.txt": leak + unseen + leak})
    explicit_paths = {"development": tmp_path / "dev.txt", "test": tmp_path / "test.txt"}
    result = evaluate(tmp_path, **explicit_paths, smoothings=["add-k"], orders=[2], pretokenized=True)
    assert (result.leaks, result.split_by) == ({"the cat sat": 2}, None)
    assert (result.tokens, result.oov_rate) == ({"training": 20, "development": 4, "test": 9}, 1 / 7)
    model = LanguageModel.train(
        Text.of(training, True), 2, "add-k", min_count=2, development=Text.of(development, True)
    )
    assert [(row.constants, row.perplexity) for row in result.rows] == [
        (model.model.metadata["k"], pytest.approx(model.score(unseen).perplexity))
    ]


def test_a_test_text_that_has_all_leaked_is_refused(tmp_path, write):
    write(tmp_path, {"a.md": make_prose(0), "b.md": make_prose(1), "copy.md": make_prose(0)})
    with pytest.raises(NgramError, match="every test sentence"):
        evaluate(tmp_path, development=tmp_path / "b.md", test=tmp_path / "copy.md")


def test_context_improves_metrics_and_the_editor_uses_the_same_sample(tmp_path, write):
    write(tmp_path, {f"{number}.md": make_prose(number) for number in range(20)})
    result = evaluate(tmp_path, smoothings=["kneser-ney"], sample_size=40)
    unigram, _, trigram, editor = result.rows
    assert result.leaks and result.sampled_words == 40
    assert trigram.perplexity < unigram.perplexity / 3
    assert unigram.usefulness.next_word + 0.1 < trigram.usefulness.next_word
    assert trigram.usefulness.typos_corrected > 0.9
    assert (editor.smoothing, editor.perplexity) == ("editor", None)
    assert editor.usefulness.keystrokes_saved == pytest.approx(trigram.usefulness.keystrokes_saved, abs=0.15)
    assert editor.usefulness.typos_corrected > 0.5


def test_the_editor_never_sees_the_test_text_ahead_of_the_cursor(tmp_path, write):
    write(tmp_path, {"a.md": make_prose(0), "test.md": "Qzvexmoor xjulthorpe zqwarbling.\n"})
    editor = evaluate(tmp_path, test=tmp_path / "test.md", smoothings=["mle"], orders=[1]).rows[-1]
    assert editor.usefulness == TaskMetrics(0, 0, 0)
