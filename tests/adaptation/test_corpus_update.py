import random

import pytest

from ngram_ls.adaptation import corpus_update
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder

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


@pytest.mark.parametrize(("seed", "max_changed_fraction"), [(0, 1e9), (1, 1e9), (2, 1e9), (3, 0)])
def test_updated_corpus_equals_rebuilt_corpus(tmp_path, monkeypatch, seed, max_changed_fraction):
    monkeypatch.setattr(corpus_update, "MAX_CHANGED_FRACTION", max_changed_fraction)
    rng = random.Random(seed)
    base = load_default_model()
    documents = {}
    corpus = Corpus.from_builder(CorpusBuilder(), base)
    for step in range(40):
        changed = {name: generate_document(rng) for name in rng.sample("abcdefg", rng.choice([0, 1, 1, 1, 3]))}
        if documents and rng.random() < 0.4:
            changed[rng.choice("abcdefg")] = rng.choice(list(documents.values())) + rng.choice(["", "\nThe ship"])
        kept = {name: text for name, text in documents.items() if name not in changed and rng.random() < 0.85}
        documents = kept | changed
        corpus_update.update_corpus(corpus, kept.keys(), create_builder(changed), base, {}).save(tmp_path / str(step))
        Corpus.from_builder(create_builder(documents), base).save(tmp_path / "expected")
        assert (tmp_path / str(step)).read_bytes() == (tmp_path / "expected").read_bytes(), f"step {step}"
        corpus = Corpus.load(tmp_path / str(step))
