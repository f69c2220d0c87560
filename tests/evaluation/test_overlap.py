"""Keeps the model-written test sentences out of the training text."""

from benchmarks.overlap import TEST_SETS, find_overlaps, read_training_sentences


def test_no_test_sentence_is_near_a_training_sentence():
    rows = [row for path in TEST_SETS for row in path.read_text("utf-8").splitlines()]
    assert len(rows) > 500
    assert find_overlaps(rows, read_training_sentences()) == {}, "run `python -m benchmarks.overlap --remove`"


def test_identical_and_nearly_identical_sentences_are_found(tmp_path, write):
    essay = "It rained. The cost of the repairs {were|was} higher than expected. We {|all} went home early today.\n"
    write(tmp_path, {"essays/a.txt": essay, "sentences.tsv": "confusion\tDon’t forget {you're|your} passport.\n"})
    rows = [
        "correct\tWe all went home early today!",
        "agreement\tThe cost of the repairs to both lifts {are|was} higher than expected.",
        "correct\tDon't forget your passport.",
        "correct\tThe cost of living went up again.",
    ]
    assert list(find_overlaps(rows, read_training_sentences(tmp_path))) == rows[:3]
