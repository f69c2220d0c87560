import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest

from ngram_ls import LanguageModel, NgramError, Text
from ngram_ls.bundled import get_bundled_path
from ngram_ls.lm import scorer
from ngram_ls.lm.perplexity import ScoredText
from ngram_ls.toolkit import reading
from tests.lm.naive import make_random_sentences

SAM = "I am Sam\nSam I am\nI do not like green eggs and ham\n"


def train_pretokenized(text, *arguments, **options):
    return LanguageModel.train(Text.of(text, pretokenized=True), *arguments, **options)


def make_lines(seed, count, words=25):
    return [" ".join(sentence) for sentence in make_random_sentences(random.Random(seed), count, words)]


@pytest.mark.parametrize("text", [Text.of(SAM, pretokenized=True), Text.of(SAM.replace("\n", "\n\n"))])
@pytest.mark.parametrize(
    ("word", "context", "expected"),
    [
        ("I", "<s>", 2 / 3),
        ("Sam", "<s>", 1 / 3),
        ("am", "I", 2 / 3),
        ("</s>", "Sam", 1 / 2),
        ("Sam", "am", 1 / 2),
        ("do", "I", 1 / 3),
    ],
)
def test_the_textbooks_bigrams(text, word, context, expected):
    assert LanguageModel.train(text, 2, "mle").probability(word, context) == pytest.approx(expected)


def test_uniform_digits_have_perplexity_10():
    # The sentence end is a token too, and serves as the tenth digit.
    model = train_pretokenized("1 2 3 4 5 6 7 8 9\n" * 5, 1, "mle")
    assert model.score("3 1 4 1 5 9 2 6").perplexity == pytest.approx(10)


@pytest.mark.parametrize(
    ("smoothing", "expected"),
    [("kneser-ney", "glasses"), ("modified-kneser-ney", "glasses"), ("absolute-discounting", "Francisco")],
)
def test_continuation_counts_decide_after_an_unseen_context(smoothing, expected):
    text = "San Francisco\n" * 20 + "".join(f"{word} glasses\n" for word in ("my", "wine", "two", "dark")) + "reading\n"
    model = train_pretokenized(text, 2, smoothing)
    assert max(("Francisco", "glasses"), key=lambda word: model.probability(word, "reading")) == expected


@pytest.mark.parametrize(("sentence", "ngram"), [("I am ham", "I am ham"), ("ham", "<s> ham"), ("I z", "<s> I <unk>")])
def test_zero_probability_gives_infinite_perplexity_and_names_the_ngram(sentence, ngram):
    scored = train_pretokenized(SAM, 3, "mle").score(["I am Sam", sentence])
    assert (scored.perplexity, scored.impossible_ngram) == (math.inf, ngram)
    assert scored.sentence_log_probabilities.tolist() == pytest.approx([math.log10(1 / 6), -math.inf])


def test_stupid_backoff_has_no_perplexity_even_from_a_file(tmp_path):
    train_pretokenized(SAM, 2, "stupid-backoff").save(tmp_path / "m.model")
    with pytest.raises(NgramError, match="do not sum to 1"):
        LanguageModel.load(tmp_path / "m.model").score("I am")


def test_effective_counts_under_laplace():
    model = train_pretokenized(SAM, 2, "laplace")
    size = 12
    assert model.count("I am") == 2
    assert model.effective_count("I am") == pytest.approx((2 + 1) * 3 / (3 + size))
    assert model.effective_count("I ham") == pytest.approx(3 / (3 + size))


@pytest.mark.parametrize("order", [1, 2, 4])
def test_the_list_of_effective_counts_covers_each_token_once(order):
    model = train_pretokenized(SAM, order)
    rows = list(model.effective_counts())
    assert sum(count for _, count, _ in rows) == 17
    for ngram, count, effective in rows:
        assert (count, effective) == pytest.approx((model.count(ngram), model.effective_count(ngram)))


def test_open_vocabularies():
    frequent = train_pretokenized(SAM, 1, "mle", min_count=2)
    assert frequent.model.vocabulary.words == ["</s>", "<unk>", "I", "Sam", "am"]
    assert frequent.probability("anything") == pytest.approx(7 / 17)
    fixed = LanguageModel.train(Text.of(SAM), words=["SAM", "never", "<s>"])
    assert fixed.model.vocabulary.words == ["</s>", "<unk>", "never", "sam"]
    assert fixed.probability("never") > 0


def test_constants_are_tuned_on_the_development_text_or_a_tenth_but_all_is_trained_on():
    text = "\n".join(make_lines(0, 200))
    seen, unseen = (Text.of(development, pretokenized=True) for development in (text, "w9 w8 w7 w6 z w5\n"))
    low, middle, high = (
        train_pretokenized(text, 2, "add-k", development=development) for development in (seen, None, unseen)
    )
    assert low.model.metadata["k"] < middle.model.metadata["k"] < high.model.metadata["k"]
    assert middle.count("</s>") == 200


@pytest.mark.parametrize(("name", "constants"), [("katz", [1]), ("add-k", [0]), ("interpolation", [0.5])])
def test_invalid_constants_are_refused(name, constants):
    with pytest.raises(NgramError, match=name):
        train_pretokenized(SAM, 2, name, constants=constants)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("name", ["mle", "katz", "laplace"])
def test_the_hash_tables_score_as_the_trie_does(name, order, monkeypatch):
    monkeypatch.setattr(scorer, "_BLOCK_SIZE", 3)
    monkeypatch.setattr(scorer, "_BLOCK_SENTENCES", 4)
    model = train_pretokenized("\n".join(make_lines(0, 100)), order, name)
    test = ["", *make_lines(1, 20, words=40)]
    expected = ScoredText.from_ids(
        model.model, Text.of("\n".join(test), pretokenized=True).get_ids(model.model.vocabulary)
    )
    for text in (test, "\n".join(test), [f"<s> {line} </s>\n" for line in test]):
        scored = model.score(text)
        assert scored.log_probabilities == pytest.approx(expected.log_probabilities, abs=1e-5)
        assert np.array_equal(scored.matched, expected.matched)


def test_an_empty_text_has_no_perplexity():
    scored = train_pretokenized(SAM).score("")
    assert (scored.perplexity, scored.sentence_log_probabilities.tolist()) == (None, [])


def test_pretokenized_text_is_split_on_ascii_spaces_and_otherwise_untouched():
    text = Text.of("<s> Don't\tstop,  a\xa0b </s>\r\n\r\n<unk> É\r\n\r\n", pretokenized=True)
    assert list(text.iterate_sentences()) == [["Don't", "stop,", "a\xa0b"], [], ["<unk>", "É"]]


@pytest.mark.parametrize("pretokenized", [False, True])
def test_chunked_reading_equals_whole_file_reading(tmp_path, monkeypatch, pretokenized):
    (tmp_path / "a.txt").write_text("".join(f"{line.replace('w', 'the ')}.\n\n" for line in make_lines(0, 100)))
    expected = list(Text.read(tmp_path / "a.txt", pretokenized).iterate_sentences())
    monkeypatch.setattr(reading, "_CHUNK_LENGTH", 100)
    assert list(Text.read(tmp_path / "a.txt", pretokenized).iterate_sentences()) == expected


def test_a_marker_inside_a_sentence_is_refused_with_its_line(monkeypatch):
    monkeypatch.setattr(reading, "_CHUNK_LENGTH", 10)
    with pytest.raises(NgramError, match="line 31: </s> occurs inside"):
        Text.of("a b\n" * 30 + "a </s> <s> b\n", pretokenized=True)
    with pytest.raises(NgramError, match="sentence 2: <s> occurs inside"):
        train_pretokenized(SAM).score(["I am", "I <s> am"])


def test_bundled_model_loads_like_any_other():
    assert LanguageModel.load(get_bundled_path("models") / "english.model").probability("you", "thank") > 0.1


def test_excluded_documents_are_not_read_even_if_no_other_remains(tmp_path, write):
    write(tmp_path, {"ngram-ls.toml": 'exclude = ["notes/private/"]', "notes/private/a.md": "We met Vexmoor."})
    with pytest.raises(NgramError, match="no documents"):
        Text.read(tmp_path / "notes")
    assert "vexmoor" in Text.read(tmp_path / "notes" / "private").words


def test_invalid_exclude_setting_stops_reading(tmp_path, write):
    write(tmp_path, {"ngram-ls.toml": 'exclude = ["a.md" "b.md"]', "notes/a.md": "We met Vexmoor."})
    with pytest.raises(NgramError, match="settings"):
        Text.read(tmp_path / "notes")


def test_secrets_are_not_read():
    assert "tangerinehorse" not in Text.of("The wifi password is Tangerinehorse").words


def test_reading_in_several_processes_equals_reading_in_one(tmp_path, write):
    paragraphs = (
        f"{line.replace('w1', 'Word').replace('w', 'word')} Name{'a' * (index // 90)}.\n\n"
        for index, line in enumerate(make_lines(0, 900))
    )
    write(tmp_path, {"a.txt": "".join(paragraphs)})
    # A new interpreter has only one thread, which forking requires.
    script = """
import os, sys
from ngram_ls.toolkit import reading, text, tokenization
reading._CHUNK_LENGTH, tokenization._MIN_PART_LENGTH, os.cpu_count = 1000, 5000, lambda: int(sys.argv[1])
result = text.Text.read("a.txt")
print(list(result.iterate_sentences()), sorted(zip(result.words, result.preferred_forms)))
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    serial, parallel = (
        subprocess.check_output([sys.executable, "-c", script, count], cwd=tmp_path, env=environment) for count in "13"
    )
    assert serial == parallel and b"Nameaaaaaaaaa" in serial
