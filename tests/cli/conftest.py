import io
import shlex
import sys

import pytest

from ngram_ls.cli import main


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys, write):
    """Return a function that runs a command line in the workspace `tmp_path`, and returns its status and outputs."""
    monkeypatch.chdir(write(tmp_path, {"ngram-ls.toml": ""}))

    def run_cli(line, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(shlex.split(line)), *capsys.readouterr()

    return run_cli
