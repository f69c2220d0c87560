"""Every format and command, in an installation without the development packages.

NGRAM_LS_TEST_PYTHON is the command of that installation's Python. .ci/packaging.sh has examples.
"""

import json
import os
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from benchmarks.cases import run_cases
from ngram_ls.cli import COMMANDS
from ngram_ls.text.formats import FORMATS

PYTHON = os.environ.get("NGRAM_LS_TEST_PYTHON", "")
HAS_ONNX_RUNTIME = not os.environ.get("NGRAM_LS_TEST_WITHOUT_ONNX_RUNTIME")
ROOT = Path(__file__).parents[2]
SENTENCE = "We did not recieve the letter."
TEMPLATES = ("{}", "# {}", "// {}", "/* {} */", "-- {}", "% {}", "; {}", "(* {} *)", "<!-- {} -->")
RARE_TEMPLATES = ("! {}", "REM {}", "' {}", '" {}')
NO_GRAMMAR_NOTICE = "grammar is not checked, as the package onnxruntime is not installed"
# Each has the exit status and a part of the output. They run in this order, in the sample workspace.
COMMAND_LINES = [
    ("complete 'We climbed to the top of the '", 0, "lighthouse"),
    ("check draft.md --format sarif", 1, "wrong-word"),
    ("check draft.md --diff", 1, "supply"),
    ("search 'the _ boat'", 0, "boat"),
    ("repetition --json .", 0, "{"),
    ("perplexity --json draft.md", 0, '"perplexity"'),
    ("report draft.md -o report.html", 0, ""),
    ("train . -o small.model", 0, ""),
    ("convert small.model small.arpa", 0, ""),
    ("generate --model small.arpa --seed 1", 0, " "),
    ("evaluate . --order 2 --smoothing kneser-ney --json", 0, "perplexity"),
    ("import-words cspell.json cspell.yaml", 0, ""),
    ("status --json", 0, "03-fog.md"),
    ("install neovim", 0, "Installed"),
    ("uninstall neovim", 0, "Removed"),
    ("completions bash", 0, "--accept-all"),
    ("schema", 0, "ghost-text"),
    ("forget", 0, ""),
]

pytestmark = pytest.mark.skipif(not PYTHON, reason="NGRAM_LS_TEST_PYTHON names no installation")


@pytest.fixture
def run_python(tmp_path):
    """Return a function that runs the installation's Python, on which a library's notice of a change is an error."""

    def run_python(*arguments, expected_status=0):
        command = [*shlex.split(PYTHON), "-W", "error::FutureWarning", *arguments]
        result = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == expected_status, f"{arguments}: {result.stderr}"
        return result

    return run_python


@pytest.fixture
def run_command(run_python):
    return lambda line, status=0: run_python("-m", "ngram_ls", *shlex.split(line), expected_status=status)


def build_documents():
    """Return a document with SENTENCE as prose, for each format that has a file name."""
    cell = {"cell_type": "markdown", "metadata": {}, "source": [SENTENCE]}
    documents = {"notebook.ipynb": json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4})}
    for index, text_format in enumerate(FORMATS.values()):
        names = [*(f"{index}{extension}" for extension in text_format.extensions), *text_format.file_names]
        texts = (f"{template.format(SENTENCE)}\n" for template in TEMPLATES + RARE_TEMPLATES)
        if names and text_format.name != "notebook":
            documents[names[0]] = next(text for text in texts if SENTENCE in text_format.mask_source(text))
    return documents


def test_every_format(run_command, write, tmp_path):
    documents = build_documents() | {"legacy.txt": f"At the café, “naïve” was déjà vu. {SENTENCE}".encode("cp1252")}
    write(tmp_path, documents | {"ngram-ls.toml": 'extra-formats = ["source", "html", "mail"]'})
    with zipfile.ZipFile(tmp_path / "word.docx", "w") as archive:
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}"><p><t>{SENTENCE}</t></p></document>')
    with zipfile.ZipFile(tmp_path / "writer.odt", "w") as archive:
        namespace = "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
        archive.writestr("content.xml", f'<text xmlns="{namespace}"><p>{SENTENCE}</p></text>')
    names = {*documents, "word.docx", "writer.odt"}
    findings = json.loads(run_command(f"check --json {shlex.join(names)}", 1).stdout)
    assert {finding["file"] for finding in findings if finding["text"] == "recieve"} == names
    assert "internal error" not in run_command("status").stdout


def test_every_command(run_command, write, tmp_path):
    shutil.copytree(ROOT / "ngram_ls" / "sample", tmp_path, dirs_exist_ok=True)
    files = {
        "ngram-ls.toml": "ignore-patterns = ['TICKET-[a-z]+']\nexclude = ['private/*.md']",
        "private/diary.md": SENTENCE,
        "cspell.json": "// A comment.\n{words: ['kubelet']}",
        "cspell.yaml": "words: [kustomize]",
    }
    write(tmp_path, files)
    assert {line.split()[0] for line, _, _ in COMMAND_LINES} == COMMANDS.keys() - {"serve"}
    for line, status, expected in COMMAND_LINES:
        assert expected in run_command(line, status).stdout, line
    assert (tmp_path / ".ngram-ls" / "words.txt").read_text().split()[-2:] == ["kubelet", "kustomize"]


def test_server():
    case_count, failures = run_cases(f"{PYTHON} -P -m ngram_ls serve", ROOT / "benchmarks" / "cases.toml")
    assert case_count and not failures


def test_hunspell_dictionary(run_command, write, tmp_path):
    files = {
        "ngram-ls.toml": 'language = "de"\ndictionaries = ["de_DE.dic"]',
        "de_DE.aff": "SET UTF-8\nTRY enrat\n",
        "de_DE.dic": "5\nwir\ngehen\nin\nden\nGarten\n",
        "a.md": "Wir gehen in den Gartne.",
    }
    write(tmp_path, files)
    assert "“Garten”" in run_command("check a.md", 1).stdout


def test_grammar_or_one_notice(run_command, write, tmp_path):
    write(tmp_path, {"a.md": f"The password can be change at any time. {SENTENCE}"})
    result = run_command("check a.md", 1)
    assert "recieve" in result.stdout
    assert ("grammar" in result.stdout) == HAS_ONNX_RUNTIME
    assert result.stderr.count(NO_GRAMMAR_NOTICE) == len(result.stderr.splitlines()) == (0 if HAS_ONNX_RUNTIME else 1)


def test_neural_model_or_one_message(run_python, run_command, tmp_path):
    if not HAS_ONNX_RUNTIME:
        assert "onnxruntime is not installed" in run_command("install neural", 2).stderr
        return
    shutil.copy(ROOT / "tests" / "neural" / "tiny_model.py", tmp_path)
    program = (
        "import pathlib, runpy, ngram_ls.neural.download\n"
        "from ngram_ls.neural import installation, installer\n"
        "(source := pathlib.Path('tiny')).mkdir()\n"
        "release = runpy.run_path('tiny_model.py')['write_release'](source)\n"
        "installer.install_model(installation.get_model_directory(), source, release)\n"
    )
    ngram_output = run_command("complete 'It was the '").stdout
    run_python("-c", program)
    result = run_command("complete 'It was the '")
    assert result.stdout != ngram_output and not result.stderr
