import random

import numpy as np
import pytest

from ngram_ls.adaptation import corpus_update
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.lm import splice, vocabulary

WORDS = [
    "the",
    "The",
    "THE",
    "of",
    "ship",
    "Ship",
    "don't",
    "don’t",
    "café",
    "語",
    ",",
    "12",
    "“a”",
    "zz",
    "Zorvane",
    "aa",
]
DUPLICATES = [
    "We sailed for many days around the whole wide world.",
    "We sailed for many days around the WHOLE wide world.",
    # These two words have the same CRC-32, so one of them can be in the vocabulary without being counted.
    "We sailed for many days around the whole plumless world.",
    "We sailed for many days around the whole buckeroo world.",
]


def generate_document(rng):
    def generate_word():
        return rng.choice(WORDS) if rng.random() < 0.9 else "".join(rng.choices("abzAB", k=rng.randint(1, 3)))

    def generate_sentence():
        return (
            rng.choice(DUPLICATES)
            if rng.random() < 0.1
            else " ".join(generate_word() for _ in range(rng.randint(1, 12)))
        )

    return "\n".join(generate_sentence() for _ in range(rng.choice([0, 1, 1, 3, 3, 10, 10, 30, 900])))


def create_builder(documents):
    builder = CorpusBuilder()
    for name, text in documents.items():
        builder.add_document(name, text)
    return builder


def list_arrays(corpus):
    """Return the contents of `corpus`. The layout of its vocabulary depends on its history, so list its words."""
    arrays = vars(corpus) | corpus.model.to_arrays() | corpus.forms.to_arrays()
    words = corpus.model.vocabulary.words
    return {
        **{
            name: (array.dtype, array.shape, array.tobytes())
            for name, array in arrays.items()
            if isinstance(array, np.ndarray) and not name.startswith("vocabulary.")
        },
        "words": words,
        "ids": corpus.model.vocabulary.get_ids([*words, "absent"]).tolist(),
        "metadata": corpus.metadata,
    }


@pytest.mark.parametrize(
    ("seed", "module", "limit_name", "limit"),
    [
        (0, splice, "_BLOCK_SIZE", 997),
        (1, splice, "_MAX_COMPARED_STEPS", 0),
        (2, vocabulary, "MAX_EXTRA_WORDS", 5),
        (3, corpus_update, "MAX_CHANGED_FRACTION", 0),
    ],
)
def test_updated_corpus_equals_rebuilt_corpus(tmp_path, monkeypatch, seed, module, limit_name, limit):
    monkeypatch.setattr(corpus_update, "MAX_CHANGED_FRACTION", 1e9)
    monkeypatch.setattr(module, limit_name, limit)
    rng = random.Random(seed)
    base = load_default_model()
    documents = {}
    corpus = Corpus.from_builder(CorpusBuilder(), base)
    for step in range(30):
        changed = {name: generate_document(rng) for name in rng.sample("abcdefg", rng.choice([0, 1, 1, 1, 3]))}
        if documents and rng.random() < 0.4:
            changed[rng.choice("abcdefg")] = rng.choice(list(documents.values())) + rng.choice(["", "\nThe ship"])
        kept = {name: text for name, text in documents.items() if name not in changed and rng.random() < 0.85}
        documents = kept | changed
        updated = corpus_update.update_corpus(corpus, kept.keys(), create_builder(changed), base, {})
        updated.save(tmp_path / str(step))
        corpus = Corpus.load(tmp_path / str(step)) if step % 2 else updated.compute_lazy_arrays()
        assert list_arrays(corpus) == list_arrays(Corpus.from_builder(create_builder(documents), base)), f"step {step}"


@pytest.mark.parametrize("is_added_later", [False, True])
def test_deleted_word_leaves_the_stored_vocabulary(monkeypatch, is_added_later):
    monkeypatch.setattr(corpus_update, "MAX_CHANGED_FRACTION", 1e9)
    base = load_default_model()
    documents = {"a": "The ship sailed.", "b": "The ship" if is_added_later else "The secretword"}
    corpus = Corpus.from_builder(create_builder(documents), base)
    for text in "The secretword", "The ship":
        corpus = corpus_update.update_corpus(corpus, {"a"}, create_builder({"b": text}), base, {}).compute_lazy_arrays()
    expected = Corpus.from_builder(create_builder(documents | {"b": "The ship"}), base)
    np.testing.assert_equal(corpus.model.vocabulary.to_arrays(), expected.model.vocabulary.to_arrays())
