import gzip
import os
import random
from dataclasses import replace

import numpy as np
import pytest

from ngram_ls.bundled import get_bundled_path
from ngram_ls.errors import NgramError
from ngram_ls.lm import arpa_reader, arrayfile
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.case_folding import fold_case
from ngram_ls.lm.files import read_model, save_model
from ngram_ls.lm.scorer import HashScorer
from ngram_ls.lm.smoothing import METHODS, smooth_counts
from ngram_ls.lm.trie import Trie
from ngram_ls.lm.tuning import tune_constants
from tests.lm.naive import encode_sentences
from tests.lm.test_smoothing import TEST, TRAINING, count_ngrams, score_sentences

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=2

\\1-grams:
-99\t<s>\t-0.5
-0.6\t</s>
-2\t<unk>
-0.4\ta\t-0.25
-0.5\tb\t-0.125

\\2-grams:
-0.1\t<s> a\t-0.75
-0.2\ta b\t-0.0625
-0.3\tb </s>

\\3-grams:
-0.01\t<s> a b
-0.02\ta b </s>

\\end\\
"""
SENTENCES = [["a", "b"], ["b", "a", "b", "z"], ["a", "a"]]
EXPECTED_LOGS = [-0.1, -0.01, -0.02, -1, -0.525, -0.2, -2.1875, -0.6, -0.1, -1.4, -0.85]


@pytest.fixture
def parse_arpa(tmp_path):
    def parse_arpa(content):
        (tmp_path / "m.arpa").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_model(tmp_path / "m.arpa")

    return parse_arpa


def score_log10(model, sentences=SENTENCES):
    actual = np.log10(score_sentences(model, sentences))
    assert HashScorer(model).score_tokens_log(encode_sentences(model.vocabulary, sentences))[0] == pytest.approx(
        actual, abs=1e-5
    )
    return actual


@pytest.mark.parametrize("block", [32, 1 << 18])
@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        "\ufeff" + ARPA.replace("\n", "\r\n"),
        "Made by hand.\n\n" + ARPA.replace("\t", "  ").replace("\n", " \n").replace("=", " = ").rstrip(),
        ARPA.replace("\n\n", "\n").replace("<unk>", "<UNK>").replace("-99", "-inf").replace("-0.01", "-1e-2"),
        ARPA.replace("2=3", "2=5").replace("-0.3\tb </s>", "-1\t<s> <s>\t-1\n-0.3\tb </s>\t-3\n-1\t</s> a"),
        ARPA.replace("-0.6\t</s>", "-0.6\t</s>\t-4"),
        gzip.compress(ARPA.encode()),
    ],
    ids=["plain", "windows", "spaces", "spellings", "across sentences", "backoff of the end", "gzip"],
)
def test_arpa_variants_give_the_same_backoff_scores(parse_arpa, content, block, monkeypatch):
    monkeypatch.setattr(arpa_reader, "_BLOCK_BYTES", block)
    assert score_log10(parse_arpa(content)) == pytest.approx(EXPECTED_LOGS)


def test_pruned_context_backs_off(parse_arpa):
    pruned = parse_arpa(ARPA.replace("2=3", "2=2").replace("-0.2\ta b\t-0.0625\n", ""))
    assert score_log10(pruned, [["b", "a", "b"], ["a", "b"]]) == pytest.approx(
        [-1, -0.525, -0.75, -0.02, -0.1, -0.01, -0.02]
    )


def test_missing_unk_gets_a_default_probability(parse_arpa):
    assert score_log10(parse_arpa(ARPA.replace("1=5", "1=4").replace("-2\t<unk>\n", "")), [["z"]]) == pytest.approx(
        [-7.5, -0.6]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", ":22: the file ends before"),
        ("ngram 2=3", "ngram 4=3", ":3: expected ngram 2="),
        ("ngram 2=3", "ngram 2=x", ":3: expected \\1-grams:"),
        ("2=3", "2=2", ":16: more than 2 2-grams"),
        ("2=3", "2=99999999999", ":17: the 2-grams end after 3"),
        ("\\2-grams:", "\\3-grams:", ":13: expected \\2-grams:"),
        ("-0.4\ta", "-0,4\ta", ":10: the log probability is not a number"),
        ("-0.4\ta", "nan\ta", ":10: the log probability is not a number"),
        ("-0.2\ta b", "0.2\ta b", ":15: the log probability is above 0"),
        ("-0.0625", "x", ":15: the backoff weight is not a number"),
        ("-0.3\tb </s>", "-0.3\tb", ":16: expected a log probability, 2 words"),
        ("b </s>\n\n\\3", "c </s>\n\n\\3", ":16: a word here is not among the 1-grams"),
        ("-0.5\tb", "-0.5\ta", ":11: this 1-gram is listed twice"),
        ("a b </s>", "<s> a b", ":20: this 3-gram is listed twice"),
        ("\\end\\\n", "", ":21: the file ends before \\end\\"),
    ],
)
def test_syntax_error_reports_its_line_number(parse_arpa, old, new, message):
    with pytest.raises(NgramError) as error:
        parse_arpa(ARPA.replace(old, new))
    assert f"m.arpa{message}" in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARPA.encode("utf-16"), "UTF-16"),
        (ARPA.replace("b", "é").encode("latin-1"), ":11: the word is not in UTF-8"),
        (gzip.compress(ARPA.encode())[:-20], "truncated"),
        (gzip.compress(bytes(1 << 20)), "too long"),
        (ARPA.replace("\n", "\r"), "carriage returns"),
        (b"mmap lm http", "KenLM's binary format"),
        (b"", ":1: the file ends"),
    ],
    ids=["utf-16", "latin-1", "cut gzip", "one long line", "cr", "kenlm", "empty"],
)
def test_other_files_are_refused_with_the_cause(parse_arpa, content, message):
    with pytest.raises(NgramError, match=message):
        parse_arpa(content)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("name", METHODS)
def test_round_trips(tmp_path, name, order):
    counts = count_ngrams([[], ["é\xa0", "\\", "%s"], *TRAINING[:60]], order)
    model = smooth_counts(counts, name, tune_constants(counts, name, encode_sentences(counts.vocabulary, TEST[:3])))
    for path in (tmp_path / "m.model", tmp_path / ("m.arpa" if order % 2 else "m.arpa.gz")):
        if name in ("mle", "stupid-backoff") and path.suffix != ".model":
            with pytest.raises(NgramError, match=f"ARPA cannot hold {name}: it"):
                save_model(model, path)
        else:
            save_model(model, path)
            assert score_sentences(read_model(path)) == pytest.approx(score_sentences(model), rel=1e-5)
            assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_written_arpa_has_both_sentence_markers(parse_arpa, tmp_path):
    save_model(parse_arpa(ARPA), tmp_path / "out.arpa")
    lines = (tmp_path / "out.arpa").read_text().splitlines()
    assert sorted(line.removesuffix("\t0") for line in lines) == sorted(ARPA.splitlines())


@pytest.mark.parametrize("name", ["modified-kneser-ney", "katz"])
def test_case_folding_approximates_a_lower_case_model(tmp_path, name):
    rng = random.Random(0)
    cased = [[word.upper() if word == "w2" or rng.random() < 0.2 else word for word in words] for words in TRAINING]
    save_model(smooth_counts(count_ngrams(cased, 3), name), tmp_path / "m.arpa")
    model = fold_case(read_model(tmp_path / "m.arpa"), str.lower)
    lower = smooth_counts(count_ngrams(TRAINING, 3), name)
    assert model.vocabulary.words == lower.vocabulary.words
    assert [model.forms[model.vocabulary.get_id(word)] for word in ("w1", "w2")] == ["w1", "W2"]
    ids = encode_sentences(model.vocabulary, TEST)
    assert [model.get_distribution(ids[:index].tolist()).sum() for index in range(len(ids))] == pytest.approx(
        [1] * len(ids), 1e-4
    )
    assert np.log(score_sentences(model)).mean() == pytest.approx(np.log(score_sentences(lower)).mean(), rel=0.1)


def iterate_invalid_models(model):
    keys = model.trie.keys[0]
    logs = model.log_probabilities
    for invalid in (keys[::-1], keys + 1000, keys + (1000 << 32), keys - (1 << 32), keys.astype(float)):
        yield replace(model, trie=Trie(model.trie.word_count, [invalid]))
    for invalid in (logs[1] * np.nan, logs[1] + 50, logs[1][:-1], logs[1].astype("S4"), logs[1].astype(np.float16)):
        yield replace(model, log_probabilities=[logs[0], invalid])
    yield replace(model, scale=-1.0)


def test_invalid_arrays_with_a_valid_checksum_are_refused(tmp_path):
    model = smooth_counts(count_ngrams(TRAINING, 2))
    path = tmp_path / "m.model"
    for invalid in iterate_invalid_models(model):
        save_model(invalid, path)
        with pytest.raises(NgramError, match="damaged"):
            read_model(path)
    arrayfile.write_arrays(
        path, "model", {"vocabulary.trie": np.zeros(99, np.uint8), **model.to_arrays()}, {"scale": 1}
    )
    with pytest.raises(NgramError, match="damaged"):
        read_model(path)


def test_stored_trie_is_accepted_only_if_it_equals_the_trusted_one():
    path = get_bundled_path("models") / "english.model"
    assert "the" in read_model(path, lambda: BackoffModel.load(path).vocabulary).vocabulary
    with pytest.raises(NgramError, match="damaged"):
        read_model(path, lambda: count_ngrams(TRAINING, 1).vocabulary)
