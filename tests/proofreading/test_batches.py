"""Analyzing passages in one batch gives what analyzing each alone does."""

import random

import numpy as np
import pytest

from ngram_ls.adaptation.held_out_batch import hold_out_groups
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.bundled import get_bundled_path
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

EDGE_CASES = (
    *("", "the team", "are late again.", "the", "the the end", "Zorvane met Zorvane.", "Zorvame left", "i went home."),
    "Der Zug nach Berlin ist heute nicht mit uns gefahren, und wir haben das auch nicht gewusst.",
)


def generate_documents(seed):
    """Return short texts with injected errors by name. Some overlap, so they share sentences."""
    rng = random.Random(seed)
    words = (get_bundled_path("sample") / "02-routine.md").read_text(encoding="utf-8").split()
    words = [word[:-1] if rng.random() < 0.04 else word for word in words if rng.random() > 0.04]
    starts = [rng.randrange(len(words)) for _ in range(12)]
    texts = [*EDGE_CASES, *(" ".join(words[start : start + rng.randint(1, 120)]) for start in starts)]
    return {f"{index}.md": text for index, text in enumerate(texts)}


def parse_batch(texts):
    return Document.parse_batch([(text, FORMATS["markdown"], name) for name, text in texts.items()])


def test_batch_parsing_gives_the_same_tokens():
    def list_tokens(tokens):
        return [(tokens.get_form(index), tokens.starts[index], tokens.ends[index]) for index in range(len(tokens))]

    texts = generate_documents(0) | {"space": " \n\n Naïve “text” \n", "code": "```\nx\n```", "last": ""}
    for document in parse_batch(texts):
        assert list_tokens(document.tokens) == list_tokens(Document.parse(document.source, document.format).tokens)


@pytest.mark.parametrize("saved_count", [0, 2, 15])
def test_each_group_equals_its_held_out_model(learn, saved_count):
    texts = generate_documents(1)
    model = learn(dict(list(texts.items())[:saved_count]))
    passages = [passage for document in parse_batch(texts) for _, passage in PassageCache(model).get_passages(document)]
    batch = hold_out_groups(model, [passage.held_out_sentences for passage in passages])
    ids = passages[-1].ids
    for group, passage in enumerate(passages):
        expected = passage.held_out_model
        groups = np.array([group])
        assert batch.token_counts[group] == expected.word_counts.sum()
        assert batch.get_word_counts(ids, groups).tolist() == expected.get_word_counts(ids).tolist()
        assert batch.get_passage_frequencies(ids, groups).tolist() == expected.get_passage_frequencies(ids).tolist()
        assert np.allclose(batch.score_tokens(passage.ids, groups).interpolated, passage.scores, rtol=1e-9, atol=0)


@pytest.mark.parametrize("seed", range(2))
def test_findings_do_not_depend_on_the_batch(create_proofreader, seed):
    texts = generate_documents(seed)
    options = CheckOptions("high")
    workspace = dict(list(texts.items())[:-3])
    batch_proofreader = create_proofreader(workspace)
    single_proofreader = create_proofreader(workspace)
    documents = parse_batch(texts)
    batch_proofreader.analyze_documents(documents, options)
    expected = [
        single_proofreader.check_document(Document.parse(document.source, document.format, document.name), options)
        for document in documents
    ]
    assert [batch_proofreader.check_document(document, options) for document in documents] == expected
    assert sum(map(len, expected)) > 10
