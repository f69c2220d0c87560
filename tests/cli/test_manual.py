"""Runs the examples on the pages about settings, commands and the API."""

import io
import re
import shlex
import sys
from pathlib import Path

import pytest

from ngram_ls import Engine
from ngram_ls.cli import main
from ngram_ls.workspace.paths import get_personal_directory
from ngram_ls.workspace.settings import KEYS

DOCS = Path(__file__).parents[2] / "docs"


def read_code_blocks(page, language):
    found = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


def mask_numbers(text):
    return re.sub(r" *\d+\.\d+", " N", text)


@pytest.fixture(autouse=True)
def book(home, write, monkeypatch):
    documents = {
        "one.md": "We waited for Vexmoor at the station. When Vexmoor came, it was dark.\n",
        "ngram-ls.toml": "",
        "two.md": "I had a letter from Vexmoor.\n",
        "draft.md": "She looked out of the widnow.\n",
    }
    monkeypatch.chdir(write(home / "thesis", documents))


def test_commands(capsys, monkeypatch):
    for example in "".join(read_code_blocks("command-line.md", "console")).split("$ ngram-ls ")[1:]:
        line, _, expected_output = example.partition("\n")
        command, _, stdin = line.partition(" < ")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(stdin).read_bytes() if stdin else b"")))
        assert main(shlex.split(command)) == command.startswith("check")
        output = capsys.readouterr().out
        assert not expected_output or mask_numbers(output) == mask_numbers(expected_output)


def test_python():
    for code in read_code_blocks("python-api.md", "python"):
        exec(code, {})


def test_settings(home, write):
    workspace, personal = read_code_blocks("settings.md", "toml")
    write(home, {"thesis/ngram-ls.toml": workspace, "notes/a.md": "", "papers/a.md": ""})
    write(get_personal_directory(), {"ngram-ls.toml": personal})
    engine = Engine(".")
    assert (engine.problems, engine.settings.folders) == ([], (home / "notes", home / "papers"))
    assert re.findall(r"^\| `([a-z-]+)` \|", (DOCS / "settings.md").read_text("utf-8"), re.MULTILINE) == KEYS


def test_search(capsys):
    line, _, expected_output = read_code_blocks("revising.md", "console")[0].partition("\n")
    assert main(shlex.split(line)[2:]) == 0
    assert capsys.readouterr().out == expected_output
