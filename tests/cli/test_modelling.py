"""train, convert, generate, evaluate, report, and perplexity with one model."""

import io
import json
import math
import re
import shlex
import sys
from pathlib import Path

import pytest

from ngram_ls.cli import main
from tests.cli.test_manual import read_code_blocks
from tests.evaluation.test_comparison import make_prose
from tests.toolkit.test_model import SAM


@pytest.fixture
def run(home, write, capsys, monkeypatch):
    chapters = {f"chapters/{number}.md": make_prose(number, 4) for number in range(12)}
    monkeypatch.chdir(write(home / "book", {".git/HEAD": "", "sam.txt": SAM, **chapters}))

    def run(line, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = main(shlex.split(line))
        (output, errors) = capsys.readouterr()
        return (json.loads(output) if "--json" in line else output) if status == 0 else errors

    return run


def test_the_manuals_examples(run):
    for example in "".join(read_code_blocks("toolkit.md", "console")).split("$ ngram-ls ")[1:]:
        line, _, expected_output = example.partition("\n")
        output = run(line)
        assert "ngram-ls:" not in output and (not expected_output or output == expected_output)
    for code in read_code_blocks("toolkit.md", "python"):
        exec(code, {})


def test_one_model_gives_one_perplexity_in_every_format(run):
    assert run("train chapters -o a.model --json")["ngrams"][0] == 19
    run("convert a.model b.arpa.gz")
    run("convert b.arpa.gz c.model")
    first, *others = (run(f"perplexity --json --model {name} chapters") for name in ("a.model", "b.arpa.gz", "c.model"))
    assert (first["tokens"], len(first["files"])) == (12 * 4 * 13, 12)
    assert [other["perplexity"] for other in others] == pytest.approx([first["perplexity"]] * 2)


def test_sentence_and_word_scores(run):
    run("train --pretokenized --order 2 --smoothing mle sam.txt -o m.model")
    result = run("perplexity --pretokenized --model m.model --words --json -", stdin="I am Sam\nam\n")
    fine, impossible = result["files"][0]["sentences"]
    assert (fine["text"], fine["log10Probability"]) == ("I am Sam", pytest.approx(math.log10(1 / 9)))
    assert fine["words"][-1] == {"word": "</s>", "bits": pytest.approx(1), "order": 2, "unknown": False}
    assert (impossible["words"][0]["order"], float(impossible["log10Probability"])) == (1, -math.inf)
    assert (result["perplexity"], result["impossibleNgram"]) == ("Infinity", "<s> am")
    assert re.search('perplexity inf.*"<s> am"', run("perplexity --pretokenized --model m.model -", stdin="am"))


def test_training_directory_uses_discovery_rules_except_gitignore(run, write):
    expected = run("train chapters -o m.model --json")
    junk = {"chapters/node_modules/a.md": "Other words.", "chapters/binary.txt": b"\0\1", "chapters/a.py": "x = 1"}
    write(Path(), junk)
    assert run("train chapters chapters/1.md -o m.model --json") == expected
    write(Path(), {".gitignore": "chapters/\n"})
    assert run("train chapters -o m.model --json") == expected


def test_a_word_list_as_windows_saves_it(run, write):
    write(Path(), {"words.txt": "# my words\r\nSam \r\n\r\nI\r\n".encode("utf-16")})
    assert run("train sam.txt --vocabulary words.txt -o m.model --json")["ngrams"][0] == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train sam.txt -o sam.txt", "is an input too"),
        ("train chapters -o chapters/../chapters/1.md", "is an input too"),
        ("train sam.txt -o chapters/1.md", "is a document"),
        ("train sam.txt -o m.model --counts sam.txt", "is an input too"),
        ("train sam.txt -o chapters", "not a file"),
        ("train sam.txt -o nowhere/m.model", "no directory"),
        ("train missing.txt -o m.model", "cannot be read"),
        ("train sam.txt -o m.arpa --smoothing stupid-backoff", "do not sum to 1"),
        ("train sam.txt -o m.model --vocabulary sam.txt", "sam.txt:1: a word list has one word per line"),
        ("train sam.txt -o m.model --dev sam.txt", "all the training text"),
        ("train sam.txt -o m.model --min-count 0", "1 or more"),
        ("convert sam.txt m.model", "sam.txt:3: the file ends before"),
        ("perplexity --pretokenized sam.txt", "needs --model"),
        ("generate --top-p 2", "top-p"),
        ("evaluate sam.txt", "too little text"),
        ("report chapters -o chapters/1.md", "is a document"),
    ],
)
def test_error_is_reported_in_one_line_and_changes_no_file(run, line, message):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    (error,) = run(line).splitlines()
    assert message in error and files() == before


def test_evaluate_as_json(run):
    result = run("evaluate chapters --smoothing mle --smoothing stupid-backoff --order 5 --sample 5 --json")
    assert [(row["smoothing"], row["perplexity"]) for row in result["rows"]] == [
        ("mle", "Infinity"),
        ("stupid-backoff", None),
        ("editor", None),
    ]


def test_an_arpa_file_with_capitals_serves_as_the_base_model(run, write):
    write(Path(), {"german.lines": "Das ist ein Zaunkönig\n" * 3, "ngram-ls.toml": 'base-model = "german.arpa"'})
    run("train --pretokenized german.lines -o german.arpa")
    assert run("complete 'Das ist ein Z'").split()[1] == "Zaunkönig"
    assert run("generate --model german.arpa -n 1 --top-k 1") == "Das ist ein Zaunkönig\n"
