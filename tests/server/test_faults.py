import shlex
import subprocess
import sys

import psutil
import pytest

from benchmarks.client import SERVE
from tests.server.editor import TYPO_SENTENCE, Editor, make_text, write_files

INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
PARSE_ERROR = -32700
REQUEST_FAILED = -32803
FAULT_INJECTION = """
import os
from ngram_ls.engine import Engine
from ngram_ls.proofreading.session import CheckSession

def inject_faults(method):
    def call(self, document, *args):
        if "CRASH" in document.source:
            os._exit(9)
        if "BUG" in document.source:
            raise KeyError(document.source)
        print("a stray print")
        return method(self, document, *args)
    return call

Engine.ghost_text = inject_faults(Engine.ghost_text)
CheckSession.update_document = inject_faults(CheckSession.update_document)
"""


def test_invalid_requests_get_errors_without_stopping_server(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    document = {"uri": buffer.uri}
    start = {"line": 0, "character": 0}
    invalid_params = [
        {},
        [1],
        {"textDocument": {"uri": 7}, "position": start},
        {"textDocument": {"uri": "file:///never-opened.md"}, "position": start},
        *({"textDocument": document, "position": {"line": line, "character": 0}} for line in (-1, 9, 2**70, "0", 0.5)),
    ]
    for method in ("completion", "inlineCompletion", "hover"):
        assert {editor.get_error(f"textDocument/{method}", params)["code"] for params in invalid_params} == {
            INVALID_PARAMS
        }
    backwards = {"textDocument": document, "range": buffer.get_range(9, 2), "context": {}}
    for method in ("textDocument/codeAction", "ngram/perplexity", "ngram/surprisal"):
        assert editor.get_error(method, backwards)["code"] == INVALID_PARAMS
    for command in ("ngram-ls.addWord", "ngram-ls.acceptFinding", "ngram-ls.neverSuggest", "unknown"):
        for arguments in ([], [3], [{"uri": buffer.uri}]):
            params = {"command": command, "arguments": arguments}
            assert editor.get_error("workspace/executeCommand", params)["code"] == INVALID_PARAMS
    two_lines = {"command": "ngram-ls.addWord", "arguments": [{"uri": buffer.uri, "word": "one\ntwo"}]}
    assert editor.get_error("workspace/executeCommand", two_lines)["code"] == REQUEST_FAILED
    assert editor.get_error("textDocument/unknown", {})["code"] == METHOD_NOT_FOUND
    assert editor.get_error("initialize", {})["code"] == INVALID_REQUEST
    for method in ("textDocument/didChange", "textDocument/didOpen", "textDocument/didClose", "$/cancelRequest", "?"):
        for params in [None, *invalid_params[:4]]:
            editor.notify(method, params)
    buffer.type_text(" ")
    assert buffer.get_flagged_words() == ["wrold"]


@pytest.mark.parametrize(
    ("body", "code"),
    [(b"{oops", PARSE_ERROR), (b"\xff\xfe\xff", PARSE_ERROR), (b"[" * 100_000, PARSE_ERROR), (b"[]", INVALID_REQUEST)],
    ids=["syntax", "encoding", "nesting", "list"],
)
def test_malformed_message_gets_error(editor, body, code):
    editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    assert editor.get_labels("We reached ")
    assert [message["error"]["code"] for message in editor.messages if "error" in message] == [code]


def test_cancelled_request_does_not_shift_later_responses(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE * 500)
    editor._send_message({"id": "slow", "method": "ngram/surprisal", "params": {"textDocument": {"uri": buffer.uri}}})
    editor.notify("$/cancelRequest", {"id": "slow"})
    assert buffer.send_request("ngram/perplexity")["tokens"] == 5000
    assert sum(message.get("id") == "slow" for message in editor.messages) == 1
    buffer.send_notification("textDocument/didClose")


def test_killed_workers_are_replaced(start_editor):
    editor = start_editor()
    buffer = editor.open_buffer("All is well.\n\n")
    buffer.get_diagnostics()
    editor.find_worker("checker").kill()
    buffer.type_text(TYPO_SENTENCE)
    assert buffer.get_flagged_words() == ["wrold"]
    editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
    editor.find_worker("trainer").kill()
    write_files(editor.root, {"trip.md": make_text("Zanthorpe")})
    editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
    assert "Zanthorpe" in editor.get_labels("We reached the Zan")
    assert editor.get_warnings() == []


def test_crashing_document_starts_no_crash_loop_and_no_text_is_logged(
    start_editor, tmp_path_factory, monkeypatch, capfd
):
    monkeypatch.setenv(
        "PYTHONPATH", str(write_files(tmp_path_factory.mktemp("site"), {"sitecustomize.py": FAULT_INJECTION}))
    )
    editor = start_editor()
    crashing, buggy, valid = (editor.open_buffer(text) for text in ("A secret CRASH.", "A secret BUG.", TYPO_SENTENCE))
    assert (crashing.get_flagged_words(), buggy.get_flagged_words(), valid.get_flagged_words()) == ([], [], ["wrold"])
    error = editor.get_error(
        "textDocument/inlineCompletion", {"textDocument": {"uri": buggy.uri}, "position": buggy.get_position(2)}
    )
    editor.notify("textDocument/didChange", {"textDocument": {"uri": valid.uri}, "contentChanges": "A secret."})
    assert len(editor.get_warnings("could not be checked")) == 2
    valid.type_text(" ")
    assert valid.get_flagged_words() == ["wrold"]
    log = capfd.readouterr().err
    assert log.count("checker stopped") == 2
    assert "KeyError" in log
    assert "secret" not in f"{log} {error} {editor.get_warnings()}"


def test_code_in_the_workspace_is_never_imported(start_editor):
    editor = start_editor({"numpy.py": "open('imported', 'w')", "ngram_ls/__init__.py": "open('imported', 'w')"})
    assert editor.open_buffer(TYPO_SENTENCE).get_flagged_words() == ["wrold"]
    assert not (editor.root / "imported").exists()


@pytest.mark.parametrize("termination", ["exit", "closed pipe", "kill"])
def test_workers_exit_with_server(tmp_path, termination):
    editor = Editor(tmp_path, command=f"{SERVE} --stdio")
    editor.wait_until_indexed()
    editor.open_buffer(TYPO_SENTENCE * 20_000).send_notification("textDocument/didSave")
    editor.wait_until(
        lambda: len(editor.get_messages("window/workDoneProgress/create")) == 2, "training to start again"
    )
    editor.get_labels("We ")
    workers = editor.list_processes()[1:]
    assert workers
    if termination == "exit":
        assert editor.request("shutdown", None) is None
        assert editor.get_error("ngram/wordList", {})["code"] == INVALID_REQUEST
        editor.notify("exit", None)
    elif termination == "closed pipe":
        editor.process.stdin.close()
    else:
        editor.process.kill()
    assert (editor.process.wait(30) == 0) == (termination == "exit")
    for _ in range(300):
        _, workers = psutil.wait_procs(workers, timeout=0.1)
        if not (workers := [worker for worker in workers if is_alive(worker)]):
            break
    assert workers == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_request_before_initialize_is_refused():
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "ngram/wordList"}'
    message = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    finished = subprocess.run(shlex.split(SERVE), input=message, capture_output=True, timeout=60)
    assert b'"code":-32002' in finished.stdout
    assert finished.stderr == b""


def test_workers_do_not_import_pygls():
    code = "import sys; from ngram_ls.server.workers import checker, trainer; print('pygls' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
