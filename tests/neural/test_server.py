import psutil
import pytest

from tests.server.editor import Editor


@pytest.fixture
def editor(model_directory, home, tmp_path):
    with Editor(tmp_path, home) as editor:
        editor.wait_until_indexed()
        yield editor


def get_status(editor):
    return editor.request("ngram/neuralModel", {})


def find_neural_workers(editor):
    return [process for process in editor.list_processes() if "ngram_ls.neural.worker" in process.cmdline()]


def test_requests_use_the_scores_and_are_answered_without_them(editor, wait_until):
    buffer = editor.open_buffer("It was the")
    buffer.type_text(" ")
    wait_until(lambda: buffer.get_labels() and get_status(editor)["usedLastTime"])
    [worker] = find_neural_workers(editor)
    worker.suspend()
    try:
        buffer.type_text("end of the ")
        assert buffer.get_labels() and not get_status(editor)["usedLastTime"]
        position = buffer.get_position(len(buffer.text))
        for trigger_kind in 2, 1, 1:
            context = {"triggerKind": trigger_kind}
            result = buffer.send_request("textDocument/inlineCompletion", position=position, context=context)
        assert result["items"]
    finally:
        worker.resume()


def test_continuation_is_finished_by_a_second_request(editor, wait_until):
    buffer = editor.open_buffer("It was the ")
    wait_until(lambda: get_status(editor)["state"] == "running")
    params = {"position": buffer.get_position(len(buffer.text)), "context": {"triggerKind": 1}}
    first_result, result = (buffer.send_request("textDocument/inlineCompletion", **params) for _ in range(2))
    assert result["items"] and not result["isIncomplete"]
    for first_item, item in zip(first_result["items"], result["items"], strict=False):
        assert item["insertText"].startswith(first_item["insertText"])


def test_dead_worker_gives_one_warning(editor, wait_until):
    buffer = editor.open_buffer("It was the ")
    wait_until(lambda: get_status(editor)["state"] == "running")
    find_neural_workers(editor)[0].kill()
    wait_until(lambda: get_status(editor)["state"] == "failed")
    for text in "end ", "of ", "the ":
        buffer.type_text(text)
        assert buffer.get_labels()
    assert len(editor.get_warnings("neural")) == 1


def test_worker_exits_with_the_server(model_directory, home, tmp_path, wait_until):
    with Editor(tmp_path, home) as editor:
        wait_until(lambda: get_status(editor)["state"] == "running")
        [worker] = find_neural_workers(editor)
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_setting_keeps_the_worker_from_starting(model_directory, home, tmp_path):
    with Editor(tmp_path, home, initializationOptions={"neural": False}) as editor:
        editor.wait_until_indexed()
        assert editor.open_buffer("It was the ").get_labels()
        assert get_status(editor)["state"] == "disabled" and not find_neural_workers(editor)
