import json
import os
from functools import partial

import pytest

from ngram_ls import Engine
from ngram_ls.cli import install, main
from ngram_ls.neural.client import get_blocking_client
from ngram_ls.neural.installation import get_model_directory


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
    monkeypatch.setattr(install, "install_model", partial(install.install_model, release=source[1]))
    ngram_output = run_command("complete", "It was the ")
    assert get_state(run_command) == "not-installed"
    assert "is now installed" in run_command("install", "neural", "--from", str(source[0])).out
    assert get_state(run_command) == "unloaded" and run_command("complete", "It was the ").out != ngram_output.out
    (workspace / "ngram-ls.toml").write_text("neural = false")
    assert get_state(run_command) == "disabled" and run_command("complete", "It was the ") == ngram_output
    (workspace / "ngram-ls.toml").write_text("")
    assert "Removed" in run_command("uninstall", "neural").out
    assert get_state(run_command) == "not-installed" and run_command("complete", "It was the ") == ngram_output


def test_damaged_model_gives_one_warning_and_the_ngram_list(run_command, request):
    expected = run_command("complete", "It was the ").out
    (request.getfixturevalue("model_directory") / "tokenizer.json").write_text("{")
    assert get_state(run_command) == "failed"
    output = run_command("complete", "It was the ")
    assert output.out == expected and output.err.count("\n") == 1 and "ngram-ls install neural" in output.err


def test_other_files_are_refused(source, run_command):
    assert "wrong SHA-256" in run_command("install", "neural", "--from", str(source[0]), expected_status=2).err


@pytest.mark.skipif(not os.environ.get("NGRAM_LS_TEST_DOWNLOAD"), reason="set NGRAM_LS_TEST_DOWNLOAD=1 to get 270 MB")
def test_real_model(run_command):
    run_command("install", "neural")
    engine = Engine(None)
    assert engine.complete(engine.open("We flew to the capital of France, "))[0].text == "Paris"
    assert engine.ghost_text(engine.open("The task is easier sa")) == "id than done"
    client = engine.neural_client
    texts = [f"The list of all the items {verb} long." for verb in ("are", "is")]
    assert client.wait_for_result(client.compare_texts(*texts)) > 1
