"""An internal error affects only the file that caused it, and gives exit status 2."""

import json

import pytest

from ngram_ls.text.formats import source_code

FILES = {
    "ngram-ls.toml": 'extra-formats = ["source"]',
    "a.md": "She looked out of the widnow.\n",
    "tool.py": "# A confidential comment.\n",
    "z.md": "We did not recieve the quetzal.\n",
}


@pytest.fixture(autouse=True)
def failing_lexer(tmp_path, write, run_cli, monkeypatch):
    def raise_error(source, **_):
        raise AttributeError(source)

    monkeypatch.setattr(source_code, "mask_markup", raise_error)
    write(tmp_path, FILES)


def test_check_reports_the_other_files(run_cli):
    status, output, errors = run_cli("check --json .")
    assert status == 2
    assert {finding["file"] for finding in json.loads(output)} == {"a.md", "z.md"}
    assert errors.count("tool.py: caused an internal error (AttributeError in test_internal_errors.py, line") == 1
    assert "confidential" not in errors


def test_perplexity_scores_the_other_files(run_cli):
    status, output, errors = run_cli("perplexity --json a.md tool.py z.md")
    assert status == 2
    assert [entry["file"] for entry in json.loads(output)["files"]] == ["a.md", "z.md"]
    assert "tool.py: caused an internal error" in errors


def test_the_other_files_are_learned(run_cli):
    assert "quetzal" in run_cli("complete quetz")[1]
    assert "caused an internal error" in run_cli("status")[1]


def test_an_error_outside_any_file_gives_status_2(run_cli, monkeypatch):
    monkeypatch.setattr("ngram_ls.cli.check.print_findings", None)
    status, _, errors = run_cli("check a.md")
    assert status == 2
    assert "an internal error (TypeError in check.py, line" in errors
    assert "Traceback" not in errors

    monkeypatch.setenv("NGRAM_LS_TRACEBACK", "1")
    assert "Traceback" in run_cli("check a.md")[2]
