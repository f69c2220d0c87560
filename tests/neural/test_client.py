import shutil

import psutil
import pytest

from ngram_ls.neural import client as client_module
from ngram_ls.neural.client import NeuralClient


@pytest.fixture
def failures():
    return []


@pytest.fixture
def client(model_directory, failures):
    client = NeuralClient(model_directory, failures.append, is_blocking=True)
    yield client
    client.stop_worker()


def test_background_request_gives_the_synchronous_scores(client, failures):
    client.is_blocking = False
    client.score_word("the sea ", "was", {"was": 1.0})
    client.wait_for_result(client.last_prediction)
    speculated = client.score_word("the sea was ")
    client.stop_worker()
    client.is_blocking = True
    expected = client.score_word("the sea was ")
    assert speculated.log_probabilities == pytest.approx(expected.log_probabilities, abs=0.1)
    assert client.get_state() == "running" and failures == []


def test_nothing_starts_without_a_model(tmp_path, failures):
    client = NeuralClient(tmp_path / "neural", failures.append)
    assert client.score_word("the ", "") is None and client.score_extensions("the", [" sea"]).result() is None
    assert client.get_state() == "not-installed" and failures == []


def test_damaged_model_is_reported_once_and_used_after_a_repair(client, failures, prepared_directory, tmp_path):
    (client.model_directory / "model.onnx.data").write_bytes(b"truncated")
    assert [client.score_word(context, "") for context in ("the ", "of ")] == [None, None]
    assert client.get_state() == "failed" and len(failures) == 1 and "is damaged" in failures[0]
    shutil.rmtree(client.model_directory)
    assert client.get_state() == "not-installed"
    shutil.copytree(prepared_directory, client.model_directory)
    assert client.score_word("the ", "")


def test_dead_worker_is_reported_once_and_restarted(client, failures, monkeypatch, wait_until):
    monkeypatch.setattr(client_module, "RESTART_DELAY_SECONDS", 0)
    for _ in range(2):
        assert client.score_word("the ", "")
        psutil.Process(client.worker_pid).kill()
        wait_until(lambda: client.worker_pid is None)
    assert len(failures) == 1 and "exited" in failures[0]


def test_suspended_worker_blocks_no_request(client, failures):
    client.score_word("the ", "")
    psutil.Process(client.worker_pid).suspend()
    client.is_blocking = False
    future = client.score_extensions("the sea", [" was"])
    for index in range(3000):
        client.score_word(f"{'the sea ' * 100}{index} ", "")
    assert future.result(0) is None and client.get_state() == "failed"
    assert len(failures) == 1 and "stopped responding" in failures[0]


def test_idle_worker_is_unloaded_and_starts_again(model_directory, failures, wait_until):
    client = NeuralClient(model_directory, failures.append, idle_timeout=0.05)
    for context in "the sea", "of sea":
        assert client.wait_for_result(client.score_extensions(context, [" was"]))
        wait_until(lambda: client.get_state() == "unloaded")
    assert failures == []
