"""Prediction with the tiny model's tokenizer and with scores that each test chooses."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

pytest.importorskip("ngram_ls.neural.worker", reason="the neural extra is not installed")

from ngram_ls.neural.messages import TreeNode
from ngram_ls.neural.word_scores import WordScores
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

CONTEXT = "They said that it was all because of "


@pytest.fixture
def predictor(learn):
    return Predictor(learn({}))


@pytest.fixture
def predict_text(predictor, model):
    """Makes the neural model nearly certain that a text follows, and returns the contexts that it is asked about."""
    tokenizer = model[1]

    def predict_text(text):
        token_ids = tokenizer.encode_text(text)
        nodes = {}
        contexts = []
        for length, next_id in enumerate(token_ids[1:], 1):
            continues_word = next_id in tokenizer.word_continuation_ids
            listed = {tokenizer.encode_text("z")[0]: -12.0} | ({next_id: -0.001} if continues_word else {})
            nodes[tuple(token_ids[:length])] = TreeNode(-7.0 if continues_word else -0.001, listed, next_id, -0.001)
        log_probabilities = np.full(len(tokenizer.token_texts), math.log(1e-5), np.float32)
        log_probabilities[token_ids[0]] = -0.003
        scores = WordScores(tokenizer, log_probabilities, nodes)

        def score_word(context, prefix, likely_forms):
            if likely_forms is None:
                contexts.append((context, prefix))
            return scores

        predictor.neural_scorer = score_word
        return contexts

    return predict_text


def parse_source(text):
    return Document.parse(text, FORMATS["markdown"]), len(text)


def get_words(predictor, text, **options):
    return [suggestion.text for suggestion in predictor.complete(*parse_source(text), SuggestOptions(**options))]


def get_ghost_text(predictor, text, **options):
    return predictor.get_ghost_text(*parse_source(text), SuggestOptions(**options))


def test_scores_that_arrive_later_change_the_next_list(predictor, predict_text):
    position = parse_source(CONTEXT)
    assert "keeper" not in [suggestion.text for suggestion in predictor.complete(*position, SuggestOptions())]
    predict_text(" keeper.")
    suggestions = predictor.complete(*position, SuggestOptions())
    assert suggestions[0].text == "keeper" and predictor.used_neural_scores
    assert sum(suggestion.probability for suggestion in suggestions) <= 1


def test_proposed_words_pass_the_filters(predictor, predict_text):
    predict_text(" keeper.")
    assert "keeper" not in get_words(predictor, CONTEXT, blocked_words=frozenset(["keeper"]))
    predict_text(" colour.")
    assert get_words(predictor, CONTEXT, english="us")[0] == "color"
    predict_text(" keeperr.")
    assert "keeperr" not in get_words(predictor, CONTEXT)
    predict_text(" London.")
    assert get_words(predictor, CONTEXT)[0] == "London"


def test_name_in_the_document_stays_first(predictor, predict_text):
    predict_text(" the.")
    assert get_words(predictor, "We met Vexmoor. I wrote to Vexmoor. It was because of Ve")[0] == "Vexmoor"


def test_frequent_name_is_not_displaced_or_spoiled_by_the_model(predictor, predict_text):
    text = "We asked Lorna. They met Lorna. I wrote to Lorna. She knew Lorna. He saw Lorna. "
    text += "The lorna fell. " * 6 + CONTEXT
    assert get_words(predictor, text + "L")[0] == "Lorna"
    ngram_ghost_text = get_ghost_text(predictor, text + "Lo")
    predict_text(" London.")
    assert get_words(predictor, text + "L")[:2] == ["Lorna", "London"]
    predict_text(" Lorna and the sea.")
    assert get_ghost_text(predictor, text + "Lo") == ngram_ghost_text == "rna"


@pytest.mark.parametrize(
    "continuation, options, expected",
    [
        (" the light of the sea.", {}, "the light of the sea"),
        (" the rain, then the sea.", {}, "the rain, then the sea"),
        (" the light of London.", {}, "the light of"),
        (" the light of 12 the.", {}, "the light of"),
        (" the light of the sea.", {"blocked_words": frozenset(["sea"])}, "the light of the"),
        (" the light colour.", {"english": "us"}, "the light"),
        (" London was.", {}, ""),
    ],
)
def test_ghost_text_stops_before_what_it_may_not_show(predictor, predict_text, continuation, options, expected):
    predict_text(continuation)
    assert get_ghost_text(predictor, CONTEXT, **options) == expected


def test_ghost_text_shows_a_name_that_the_writer_has_used(predictor, predict_text):
    predict_text(" the light of London.")
    assert get_ghost_text(predictor, f"We left London. {CONTEXT}") == "the light of London"


def test_model_reads_prose_and_the_space_before_the_word(predictor, predict_text):
    contexts = predict_text(" the.")
    for text in "A **bold** one ", "A **bold** one\n", "A **bold** one is’":
        get_words(predictor, text)
    predictor.prefetch_states(*parse_source("It ended."), SuggestOptions())
    assert [context for context, _ in contexts[:2]] == ["A bold one "] * 2
    assert contexts[2:] == [("A bold one ", "is'"), ("It ended. ", "")]


def test_other_languages_do_not_use_the_model(predictor, predict_text):
    text = "Die Eigentümerschaft ist eine Reihe von Regeln, welche bestimmen, wie ein Programm den Speicher nutzt. " * 3
    expected = get_words(predictor, text)
    contexts = predict_text(" the.")
    assert get_words(predictor, text) == expected and contexts == []


@pytest.mark.parametrize("document_count, expected", [(1, "the light of"), (2, "the light of Vexmoor")])
def test_name_of_one_other_document_is_not_shown(predictor, predict_text, learn, document_count, expected):
    predict_text(" the light of Vexmoor.")
    sources = {f"{index}.md": "We met Vexmoor and wrote to Vexmoor." for index in range(document_count)}
    trained_predictor = Predictor(learn(sources))
    trained_predictor.neural_scorer = predictor.neural_scorer
    assert get_ghost_text(trained_predictor, CONTEXT) == expected


def test_neural_model_does_not_lower_a_frequent_name_or_shorten_its_phrase(predictor, predict_text, learn):
    subjects = "post", "essay", "story", "review", "guide", "talk", "letter", "note"
    sources = {f"{subject}.md": f"My {subject} was on the front page of Hacker News." for subject in subjects}
    trained_predictor = Predictor(learn(sources))
    position = parse_source("It reached the front page of Ha")
    expected = trained_predictor.complete(*position, SuggestOptions())[0]
    predict_text(" Harvard.")
    trained_predictor.neural_scorer = predictor.neural_scorer
    best = trained_predictor.complete(*position, SuggestOptions())[0]
    assert best.text == "Hacker" and best.probability == pytest.approx(expected.probability, abs=1e-3)
    assert trained_predictor.get_ghost_text(*position, SuggestOptions()) == "cker News"


def test_doubtful_phrase_is_offered_until_the_writer_types_past_it(predictor, predict_text):
    predict_text(" light of.")
    nodes = predictor.neural_scorer("", "", None).nodes
    word_path = min(nodes, key=len)
    nodes[word_path] = replace(nodes[word_path], best_log_probability=math.log(0.6))
    document, offset = parse_source(CONTEXT)
    typed_document = document.apply_edit(offset, offset, "l")
    for _ in range(2):
        assert predictor.get_ghost_text(document, offset, SuggestOptions()) == "light of"
        assert predictor.get_ghost_text(typed_document, offset + 1, SuggestOptions()) == "ight"
