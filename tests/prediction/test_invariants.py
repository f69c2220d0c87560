import gc
import random
import weakref

import numpy as np
import pytest

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.prediction.token_sequence import MAX_MATCH_LENGTH
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN

WORDS = ["the", "of", "ship", "river", "saw", "we", "a", "Zorvane", "quarl", "colour,", "don’t", "größer", "بحر", "12"]


def generate_prose(seed, sentence_count):
    rng = random.Random(seed)
    return " ".join(f"Then {' '.join(rng.choices(WORDS, k=rng.randint(1, 14)))}." for _ in range(sentence_count))


def create_context(editor, text, **options):
    document, offset = editor.open(text)
    cursor = document.get_cursor(offset)
    return editor.predictor.create_context(cursor.tokens, cursor.index, None, SuggestOptions(**options))


def assert_suggestions_equal(suggestions, others, tolerance=1e-5):
    assert [suggestion.text for suggestion in suggestions] == [other.text for other in others]
    assert [suggestion.probability for suggestion in suggestions] == pytest.approx(
        [other.probability for other in others], abs=tolerance
    )


@pytest.mark.parametrize("sources", [[], ["One word."], [generate_prose(0, 60), generate_prose(1, 60)]])
@pytest.mark.parametrize("text", ["", "Blorp ", generate_prose(2, 30) + " We saw the ‸ " + generate_prose(3, 5)])
def test_first_pass_distribution_sums_to_one(create_editor, sources, text):
    probabilities = FirstPassModel(
        create_context(create_editor(*sources), text, user_words=frozenset({"Vexm"}))
    ).probabilities
    assert probabilities.min() >= 0
    assert probabilities.sum() == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_suggestions_do_not_depend_on_the_edit_history(create_editor, seed):
    rng = random.Random(seed)
    incremental = create_editor(generate_prose(9, 40))
    fresh = create_editor(generate_prose(9, 40))
    document, offset = incremental.open(generate_prose(seed, 10))
    for _ in range(40):
        offset = rng.randrange(len(document.source)) if rng.random() < 0.2 else offset
        removed = min(offset, rng.choice([0, 0, 0, 1, 9]))
        added = rng.choice([*"thzq  .", "Zorv", "vexm "])
        document = document.apply_edit(offset - removed, offset, added)
        offset = offset - removed + len(added)
        source = document.source
        assert_suggestions_equal(
            incremental.predictor.complete(document, offset, SuggestOptions()),
            fresh.get_suggestions(f"{source[:offset]}‸{source[offset:]}"),
        )


@pytest.mark.parametrize("prefix", ["", "Y", "ri"])
def test_saving_a_short_document_preserves_the_top_suggestions(create_editor, prefix):
    before = generate_prose(3, 20) + " Only here is Ysmerel. Then we saw "
    after = " again. " + generate_prose(4, 10)
    text = f"{before}{prefix}‸{after}"
    others = generate_prose(1, 50)
    saved = create_editor(others, z=before + "Ysmerel" + after).get_suggestions(text, name="z")
    assert_suggestions_equal(saved[:3], create_editor(others).get_suggestions(text, name="z")[:3], tolerance=0.05)


def test_name_outside_the_window_is_suggested(create_editor):
    source = "We met Ysmerel at the gate. " + generate_prose(5, 2500)
    for editor in (create_editor(), create_editor(a=source)):
        assert editor.get_words(source + " We waited for Ysm", name="a")[0] == "Ysmerel"


def test_corpus_matches_equal_a_linear_scan(create_editor):
    editor = create_editor(generate_prose(6, 100))
    context = create_context(editor, generate_prose(6, 20) + " Then we saw the ")
    sequence = context.corpus.sequence
    history = context.document.history
    ids = sequence.get_ids(np.arange(len(sequence.form_ids))).tolist()

    def get_match_length(position):
        mismatches = (
            length for length in range(MAX_MATCH_LENGTH) if ids[max(0, position - length)] != history[-1 - length]
        )
        return next(mismatches, MAX_MATCH_LENGTH)

    expected = {position: length for position in range(len(ids)) if (length := get_match_length(position))}
    assert dict(zip(*context.corpus.find_matches(history), strict=True)) == expected


def test_trained_model_can_replace_the_corpus(create_editor, learn):
    editor = create_editor()
    trained_model = learn({"a": "We met zorvane at noon."}).corpus.model
    editor.predictor = Predictor(AdaptedModel(load_default_model(), model=trained_model))
    assert editor.get_words("We met zorv")[0] == "zorvane"


def test_snapshot_is_freed_without_the_cycle_collector(learn):
    model = learn({"a": generate_prose(0, 10)})
    predictor = Predictor(model)
    passage_cache = PassageCache(model)
    predictor.warm_up()
    document = Document.parse("We saw the river.", PLAIN)
    passage_cache.get_passages(document)
    corpus = weakref.ref(model.corpus)
    gc.disable()
    try:
        del model, predictor, passage_cache
        assert corpus() is None
    finally:
        gc.enable()
