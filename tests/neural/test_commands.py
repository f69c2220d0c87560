import json
import os
import shutil
from dataclasses import replace

import pytest

from ngram_ls import Engine
from ngram_ls.cli import main
from ngram_ls.neural import releases
from ngram_ls.neural.client import get_blocking_client
from ngram_ls.neural.installation import get_encoder_directory, get_model_directory


@pytest.fixture(autouse=True)
def workspace(tmp_path, write, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"ngram-ls.toml": ""}))
    yield tmp_path
    get_blocking_client(get_model_directory()).stop_worker()


@pytest.fixture
def run_command(capsys):
    def run_command(*arguments, expected_status=0):
        assert main(arguments) == expected_status
        return capsys.readouterr()

    return run_command


def get_state(run_command):
    return json.loads(run_command("status", "--json").out)["neural"]["state"]


def test_model_is_used_from_install_to_uninstall(source, run_command, workspace, monkeypatch):
    monkeypatch.setattr(releases, "LANGUAGE_MODEL_RELEASE", source[1])
    ngram_output = run_command("complete", "It was the ")
    assert get_state(run_command) == "not-installed"
    assert "is now installed" in run_command("install", "neural", "--from", str(source[0])).out
    assert get_state(run_command) == "unloaded" and run_command("complete", "It was the ").out != ngram_output.out
    (workspace / "ngram-ls.toml").write_text("neural = false")
    assert get_state(run_command) == "disabled" and run_command("complete", "It was the ") == ngram_output
    (workspace / "ngram-ls.toml").write_text("")
    assert "Removed" in run_command("uninstall", "neural").out
    assert get_state(run_command) == "not-installed" and run_command("complete", "It was the ") == ngram_output


def test_only_missing_or_damaged_releases_are_installed(source, run_command, tmp_path, monkeypatch):
    monkeypatch.setattr(releases, "LANGUAGE_MODEL_RELEASE", replace(source[1], byte_count=1))
    monkeypatch.setattr(releases, "ENCODER_RELEASE", replace(source[1], repository="test/encoder", byte_count=2))
    source_directory = shutil.copytree(source[0], tmp_path / "source")
    arguments = "install", "neural", "--from", str(source_directory)
    assert releases.count_missing_bytes() == 3
    assert "test/encoder, which checks grammar, is not installed" in run_command(*arguments).out
    assert releases.count_missing_bytes() == 2

    shutil.copytree(source[0], source_directory / "encoder")
    output = run_command(*arguments).out
    assert "test/tiny is already installed" in output and "test/encoder is now installed" in output
    assert releases.count_missing_bytes() == 0

    (get_model_directory() / "model.onnx.data").write_bytes(b"truncated")
    output = run_command(*arguments).out
    assert "test/tiny is now installed" in output and "test/encoder is already installed" in output

    run_command("uninstall", "neural")
    assert not get_model_directory().exists() and not get_encoder_directory().exists()


def test_damaged_model_gives_one_warning_and_the_ngram_list(run_command, request):
    expected = run_command("complete", "It was the ").out
    (request.getfixturevalue("model_directory") / "tokenizer.json").write_text("{")
    assert get_state(run_command) == "failed"
    output = run_command("complete", "It was the ")
    assert output.out == expected and output.err.count("\n") == 1 and "ngram-ls install neural" in output.err


def test_other_files_are_refused(source, run_command):
    assert "wrong SHA-256" in run_command("install", "neural", "--from", str(source[0]), expected_status=2).err


@pytest.mark.skipif(not os.environ.get("NGRAM_LS_TEST_DOWNLOAD"), reason="set NGRAM_LS_TEST_DOWNLOAD=1 to get 770 MB")
def test_real_model(run_command, workspace):
    run_command("install", "neural")
    engine = Engine(None)
    assert engine.complete(engine.open("We flew to the capital of France, "))[0].text == "Paris"
    assert engine.ghost_text(engine.open("The task is easier sa")) == "id than done"
    (workspace / "a.md").write_text("The cost of the repairs were high.")
    assert "grammar" in run_command("check", "--neural", "a.md", expected_status=1).out
