import math

import numpy as np
import pytest

pytest.importorskip("ngram_ls.neural.worker", reason="the neural extra is not installed")

from ngram_ls.neural.context_text import extract_context
from ngram_ls.neural.messages import TreeNode
from ngram_ls.neural.word_scores import WordScores
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS


def build_chain(tokenizer, text):
    """Return scores in which each token of `text` follows the one before with probability 0.8."""
    token_ids = tokenizer.encode_text(text)
    nodes = {}
    for length, next_id in enumerate(token_ids[1:], 1):
        continues_word = next_id in tokenizer.word_continuation_ids
        listed = {next_id: math.log(0.8)} if continues_word else {tokenizer.encode_text("s")[0]: math.log(0.1)}
        node = TreeNode(math.log(0.2 if continues_word else 0.9), listed, next_id, math.log(0.8))
        nodes[tuple(token_ids[:length])] = node
    log_probabilities = np.full(len(tokenizer.token_texts), -10, np.float32)
    log_probabilities[token_ids[0]] = -0.1
    return WordScores(tokenizer, log_probabilities, nodes)


def test_phrase_steps_are_whole_words_with_conditional_probabilities(model):
    steps = build_chain(model[1], " light of rainy, sea 4 the").continue_phrase(" ", "light")
    assert [step[:2] for step in steps] == [(" ", "of"), (" ", "rainy"), (", ", "sea")]
    assert [step.probability for step in steps] == pytest.approx([0.8, 0.64, 0.64])


def test_last_step_needs_no_node_of_its_own(model):
    steps = build_chain(model[1], " light of sea").continue_phrase(" ", "light")
    assert [(step.surface_form, step.is_end_scored) for step in steps] == [("of", True), ("sea", False)]


def test_proposals_include_words_of_several_tokens(model):
    assert build_chain(model[1], " rainy sea").propose_forms(" ", "ra", 1) == ["rain", "rainy"]
    assert build_chain(model[1], "x sea").propose_forms("", "", 1) == ["x"]


def test_context_is_prose_without_markup():
    source = "# Title\n\nA **bold** [link](https://example.org) isn’t\n`code`. <!-- secret -->\n\n```\nx = 1\n```\n\nSo"
    document = Document.parse(source, FORMATS["markdown"])
    assert extract_context(document.mask_buffer, len(source)) == "Title\nA bold link isn't X.\nSo"
