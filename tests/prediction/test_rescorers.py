from dataclasses import replace

import numpy as np
import pytest

from ngram_ls.adaptation.weights import load_weights
from ngram_ls.prediction import Predictor
from ngram_ls.prediction.predictor import RESCORER_FACTORIES
from ngram_ls.prediction.weights import load_weight_array


class ZeppelinRescorer:
    """Proposes "zeppelin" and gives it half of the probability."""

    def __init__(self, first_pass):
        pass

    def propose_words(self, prefix):
        return ["zeppelin", "zzqxnotaword"]

    def rescore(self, nbest):
        assert nbest.probabilities.sum() + nbest.other_probability == pytest.approx(1)
        assert nbest.context.tokens.get_word(nbest.context.token_index - 1) == "very"
        probabilities = (nbest.probabilities + (np.array(nbest.words) == "zeppelin")) / 2
        return replace(nbest, probabilities=probabilities, other_probability=nbest.other_probability / 2)


def test_rescorer_adds_candidates_that_are_truecased_and_filtered(create_editor):
    editor = create_editor()
    assert "zeppelin" not in editor.get_words("Thank you very ")
    editor.predictor = Predictor(editor.predictor.model, [*RESCORER_FACTORIES, ZeppelinRescorer])
    assert editor.get_words("Thank you very ")[:2] == ["zeppelin", "much"]
    assert editor.get_words("THANK YOU VERY ")[0] == "ZEPPELIN"
    assert editor.get_words("Thank you very ", blocked_words=frozenset({"zeppelin"}))[0] == "much"


@pytest.fixture
def weights():
    """The loaded prediction.json, without the arrays cached from it."""
    load_weight_array.cache_clear()
    yield load_weights("prediction")
    load_weight_array.cache_clear()


@pytest.mark.parametrize("section", ["gating", "word_input", "list_input", "phrase"])
@pytest.mark.parametrize("fault", ["missing", "unknown"])
def test_missing_or_unknown_weight_raises(create_editor, weights, monkeypatch, section, fault):
    name = next(iter(weights[section]))
    if fault == "missing":
        monkeypatch.delitem(weights[section], name)
    else:
        monkeypatch.setitem(weights[section], name := "misspelled", 0)
    with pytest.raises(ValueError, match=rf"{section}:.*{fault} weights \['{name}'\]"):
        create_editor(*["Thank you very much indeed."] * 2).get_ghost_text("Thank you very mu")


def test_order_of_weights_in_the_file_is_irrelevant(create_editor, weights, monkeypatch):
    expected = create_editor().get_suggestions("We saw the s")
    for section in ("gating", "word_input", "list_input"):
        monkeypatch.setitem(weights, section, dict(reversed(weights[section].items())))
    load_weight_array.cache_clear()
    assert create_editor().get_suggestions("We saw the s") == expected
