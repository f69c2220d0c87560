"""Files that release 0.1.0 (commit b481ea0) wrote must open with all their content."""

import json
import shutil
from pathlib import Path

import pytest

from ngram_ls import Engine
from ngram_ls.cli import main
from ngram_ls.workspace.paths import get_cache_directories, hash_path

FIXTURES = Path(__file__).parents[1] / "fixtures/release_0_1_0"
RELEASED_CODES = {"spelling", "wrong-word", "repeated-word", "unlikely-phrase"}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "workspace", tmp_path / "book"))
    return Path.cwd()


@pytest.fixture
def cache_directory(workspace):
    directory = shutil.copytree(FIXTURES / "cache", get_cache_directories()[0] / "workspaces" / hash_path(workspace))
    timestamp_ns, _ = json.loads((directory / "current.json").read_text())
    (directory / "current.json").write_text(json.dumps([timestamp_ns, str(workspace)]))
    return directory


def find_errors(engine):
    return [finding.text for finding in engine.check(engine.read("draft.md")) if finding.code in RELEASED_CODES]


def test_settings(workspace):
    engine = Engine(workspace)
    values = engine.settings.to_dict()
    expected = {"english": "gb", "sensitivity": "high", "ghost-text": "shy", "suggest": False, "check": False}
    assert (engine.problems, values["exclude"]) == ([], ["archive/"])
    assert expected.items() <= values.items()
    assert {"spelling": "warning", "unlikely-phrase": "off"}.items() <= values["severity"].items()


def test_word_lists_and_accepted_findings(workspace, get_completions):
    engine = Engine.around(workspace)
    assert (find_errors(engine), engine.is_word_known("Zoë")) == ([], True)
    assert "Vexmoor" not in get_completions(engine)
    shutil.rmtree(workspace / ".ngram-ls")
    engine.reload()
    assert find_errors(engine) == ["widnow", "the the", "recieve"]
    assert "Vexmoor" in get_completions(engine)


def test_model_gives_the_released_perplexity(workspace, capsys):
    assert main(["perplexity", "--model", "small.model", "draft.md", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["perplexity"], result["tokens"]) == (pytest.approx(1.787299), 43)


@pytest.mark.parametrize("arguments", [["forget"], ["forget", "--all"]])
def test_forget_erases_the_cache(cache_directory, arguments):
    assert main(arguments) == 0
    assert not cache_directory.exists()


def test_training_replaces_the_cache(workspace, cache_directory):
    (released_generation,) = cache_directory.glob("*.corpus")
    engine = Engine(workspace)
    assert (engine.learn().documents, engine.problems) == (["draft.md"], [])
    assert not released_generation.exists()
