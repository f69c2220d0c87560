"""Accuracy floors on manual/, a frozen plain-text copy of pages from this project's manual."""

import json
from pathlib import Path

import pytest

from benchmarks.predict import measure_words
from ngram_ls.adaptation.weights import load_weights
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.prediction.weights import load_weight_array
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN

MANUAL_DIRECTORY = Path(__file__).parent / "manual"


class InProcessPredictor:
    def __init__(self, model):
        self.predictor = Predictor(model)

    def open(self, name):
        self.document = Document.parse("", PLAIN)

    def type(self, text):
        end = len(self.document.source)
        self.document = self.document.apply_edit(end, end, text)

    def suggest(self, prefix):
        return [
            suggestion.text
            for suggestion in self.predictor.complete(self.document, len(self.document.source), SuggestOptions())
        ]


@pytest.fixture
def measure_accuracy(learn):
    model = learn({path.name: path.read_text(encoding="utf-8") for path in (MANUAL_DIRECTORY / "corpus").iterdir()})
    return lambda stride: measure_words(InProcessPredictor(model), MANUAL_DIRECTORY, stride)


@pytest.fixture
def restore_weights():
    yield
    load_weights.cache_clear()
    load_weight_array.cache_clear()


def test_accuracy_is_above_the_floor(measure_accuracy):
    results = measure_accuracy(stride=4)
    # About 1.5 points below the results of the shipped weights.
    assert results["saved_at_1"] > 28.3
    assert results["saved_at_5"] > 44.3
    assert results["next_word_top1"] > 13.5


def test_fitting_script_writes_usable_weights(measure_accuracy, restore_weights, tmp_path):
    pytest.importorskip("autograd")
    from scripts.fit_prediction.__main__ import main

    shipped_hidden_weights = load_weights("prediction")["hidden"]
    main([str(MANUAL_DIRECTORY), "--words", "120", "--output", str(tmp_path)])
    for name in ("mixture", "prediction"):
        assert json.loads((tmp_path / f"{name}.json").read_bytes()) == load_weights(name)
    assert load_weights("prediction")["hidden"] != shipped_hidden_weights
    assert measure_accuracy(stride=16)["saved_at_5"] > 30
