import random

import numpy as np
import pytest

from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.analysis.perplexity import PerplexitySample, compute_surprisal
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

WORDS = ["the", "of", "ship", "river", "saw", "left", "we", "old", "a", "Zorvane", "quarl", "and", "harbour", "slowly"]


def generate_prose(seed, sentence_count):
    rng = random.Random(seed)
    return " ".join(f"Then {' '.join(rng.choices(WORDS, k=rng.randint(1, 14)))}." for _ in range(sentence_count))


def parse_markdown(source, name=None):
    return Document.parse(source, FORMATS["markdown"], name)


@pytest.mark.parametrize(
    "documents", [{}, {"a": "One word."}, {"a": generate_prose(0, 80), "b": generate_prose(1, 80)}]
)
def test_the_mixture_sums_to_one_and_agrees_with_scoring(learn, documents):
    model = learn(documents)
    [(_, passage)] = PassageCache(model).get_passages(parse_markdown("We saw Zorvane, quarl and blorp.", "a"))
    for index in range(1, len(passage.ids)):
        distribution = passage.held_out_model.mixture.get_distribution(passage.ids[:index])
        assert distribution.sum() == pytest.approx(1, abs=2e-3)
        word_id = 1 if passage.is_unknown[index - 1] else passage.ids[index]
        assert distribution[word_id] == pytest.approx(passage.scores.probability[index - 1])


def test_saving_a_short_document_preserves_its_surprisal(learn):
    others = {"b": generate_prose(1, 100), "c": generate_prose(2, 100)}
    source = generate_prose(3, 50) + " Only here is Ysmerel. " + generate_prose(1, 10)
    unsaved = compute_surprisal(PassageCache(learn(others)), parse_markdown(source, "a"))
    saved = compute_surprisal(PassageCache(learn({**others, "a": source})), parse_markdown(source, "a"))
    assert saved.bits == pytest.approx(unsaved.bits)
    assert saved.to_fluency().unknown_words == 1


def test_duplicate_sentences_are_held_out(learn):
    sentence = "We sailed for many days around the whole wide wrold."
    model = learn({"sentence": sentence, "copy": sentence + " It was long."})
    assert compute_surprisal(PassageCache(model), parse_markdown(sentence, "sentence")).to_fluency().unknown_words == 1
    assert compute_surprisal(PassageCache(model), parse_markdown(sentence)).to_fluency().unknown_words == 1


def test_long_document_is_held_out_by_passage(learn):
    saved = generate_prose(0, 900) + " Here is a wrold. " + generate_prose(1, 900)
    model = learn({"novel": saved})
    for source in (saved, "A new start. " + saved.replace("a wrold", "the wide wrold")):
        document = parse_markdown(source, "novel")
        surprisal = compute_surprisal(PassageCache(model), document)
        assert len(PassageCache(model).get_passages(document)) > 2
        assert [surprisal.tokens.get_word(index) for index in np.flatnonzero(surprisal.is_unknown)] == ["wrold"]


def test_edit_invalidates_one_passage_and_equals_a_full_parse(learn):
    source = generate_prose(0, 2000)
    model = learn({"novel": source})
    document = parse_markdown(source, "novel")
    cache = PassageCache(model)
    before = {passage for _, passage in cache.get_passages(document)}
    edited = document.apply_edit(5, 5, "quite ")
    assert len({passage for _, passage in cache.get_passages(edited)} - before) == 1
    assert compute_surprisal(cache, edited).bits == pytest.approx(
        compute_surprisal(PassageCache(model), parse_markdown(edited.source, "novel")).bits
    )


def test_random_letters_have_the_highest_perplexity(learn):
    model = learn({})
    perplexities = [
        compute_surprisal(PassageCache(model), parse_markdown(text)).to_fluency().perplexity
        for text in ("We went to the shop.", "Shop the to went we.", "Xqzt vrrk plmw qqzx jjkw.")
    ]
    assert perplexities == sorted(perplexities)


def test_span_selects_its_tokens(learn):
    surprisal = compute_surprisal(PassageCache(learn({})), parse_markdown("We left. They stayed here."))
    assert surprisal.select_span(9, 26).to_fluency().tokens == 5
    assert surprisal.select_span(3, 3).to_fluency().perplexity is None
    assert compute_surprisal(PassageCache(learn({})), parse_markdown("")).to_fluency().perplexity is None


def test_perplexity_sample_scores_each_passage_once_and_no_excluded_one(learn, monkeypatch):
    model = learn({name: f"The {name} cat sat on the mat. " * 3 + "It was late and dark. " * 9 for name in "abc"})
    sample = PerplexitySample(model)
    indices = []
    from_corpus = Passage.from_corpus
    monkeypatch.setattr(Passage, "from_corpus", lambda model, index: indices.append(index) or from_corpus(model, index))
    next(sample.iterate_perplexities("a"))
    assert indices == [1]
    assert len(sample.get_perplexities("a")) == 2
    assert indices == [1, 2]


def test_perplexity_sample_excludes_the_named_document(learn):
    documents = {name: generate_prose(seed, 30) for seed, name in enumerate("abc")}
    model = learn(documents)
    expected = [
        compute_surprisal(PassageCache(model), parse_markdown(documents[name], name)).to_fluency().perplexity
        for name in "bc"
    ]
    assert PerplexitySample(model).get_perplexities("a") == pytest.approx(sorted(expected))


@pytest.mark.parametrize("vocabulary", [WORDS, ["the"]])
def test_text_without_punctuation_has_short_passages_that_are_held_out(learn, vocabulary):
    words = random.Random(0).choices(vocabulary, k=30_000)
    words[20_000] = "wrold"
    source = " ".join(words)
    cache = PassageCache(learn({"a": source}))
    document = parse_markdown(source, "a")
    passages = [passage for _, passage in cache.get_passages(document)]
    assert max(len(passage.ids) for passage in passages) < 6000
    assert compute_surprisal(cache, document).to_fluency().unknown_words == 1
    findings = Proofreader(cache).check_document(
        document, CheckOptions(disabled_codes=frozenset({"grammar", "unlikely-phrase"}))
    )
    assert source.index("wrold") in [finding.start for finding in findings]
    if len(vocabulary) > 1:
        edited_passages = [passage for _, passage in cache.get_passages(document.apply_edit(0, 0, "so "))]
        assert len(set(edited_passages) - set(passages)) == 1
