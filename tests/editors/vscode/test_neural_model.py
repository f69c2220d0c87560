"""The offer, installation, display and removal of the neural model."""

import sys

import pytest

from tests.editors.support import LEARNED_NAME, PLUGINS_DIRECTORY, SERVER_PATH, wait_until
from tests.editors.vscode.launcher import find_server_processes
from tests.editors.vscode.window import STATUS_MESSAGE_TIMEOUT_MS

ACCEPTANCE_COUNT_BEFORE_OFFER = 20
# Runs the real server. Its installer reports progress, then does what the file `action` says.
MOCK_SCRIPT = """#!{python}
import json, os, pathlib, sys
if sys.argv[1] != "install":
    os.execv({server!r}, [{server!r}, *sys.argv[1:]])
assert sys.argv[1:] == ["install", "neural", "--progress", "json"]
directory = pathlib.Path(__file__).parent
print(json.dumps(dict(phase="download", doneBytes=100e6, totalBytes=271e6)), flush=True)
action = (directory / "action").read_text()
if action == "wait":
    (directory / "input").write_text(sys.stdin.readline())
    sys.exit(130)
if action == "fail":
    print("ngram-ls: cannot download config.json", file=sys.stderr)
    sys.exit(2)
sys.path.insert(0, {root!r})
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.installer import install_model
from tests.neural.tiny_model import write_release
install_model(get_model_directory(), directory, write_release(directory))
"""


@pytest.fixture
def action_path(editor, wait_for_training, tmp_path):
    script_path = tmp_path / "mock server"
    root = str(PLUGINS_DIRECTORY.parent)
    script_path.write_text(MOCK_SCRIPT.format(python=sys.executable, server=SERVER_PATH, root=root))
    script_path.chmod(0o700)
    editor.update_setting("ngram-ls.neural", None)
    editor.update_setting("ngram-ls.server", str(script_path))
    wait_for_training()
    wait_until(lambda: "neural model is not installed" in editor.get_status_label(), editor.get_status_label)
    return tmp_path / "action"


def record_acceptances(editor, count):
    for _ in range(count):
        editor.run_command("ngram-ls.recordAcceptance")
    editor.wait_for_responses()


def get_neural_menu_items(editor):
    editor.get_status_item().click()
    wait_until(editor.get_quick_pick_labels)
    editor.page.locator(".quick-input-box input").fill("Neural")
    wait_until(lambda: all("Neural" in label for label in editor.get_quick_pick_labels()))
    labels = editor.get_quick_pick_labels()
    editor.press("Escape")
    return labels


def assert_escape_stops_an_incomplete_continuation(editor):
    """While the model's process is suspended, a continuation takes two seconds."""
    editor.replace_text()
    editor.type_until("On Friday the lighthouse keep", editor.get_suggestions)
    processes = [process for server in find_server_processes() for process in server.children()]
    [worker] = [process for process in processes if "ngram_ls.neural.worker" in process.cmdline()]
    worker.suspend()
    try:
        with editor.hold_timers(STATUS_MESSAGE_TIMEOUT_MS):
            editor.press("Control+Shift+Space")
            wait_until(lambda: "Continuation" in editor.get_status_message(), editor.get_status_message)
            wait_until(editor.get_ghost_text)
            editor.press("Escape")
    finally:
        worker.resume()
    editor.wait_until_idle()
    assert not editor.get_ghost_text()


def test_the_model_is_offered_once_and_installed_without_a_terminal(editor, action_path):
    editor.type_until("On Friday the lighthouse ", editor.get_ghost_text)
    record_acceptances(editor, ACCEPTANCE_COUNT_BEFORE_OFFER - 2)
    editor.press("Tab")
    editor.replace_text()
    editor.type_until("We met Quil", lambda: editor.get_suggestions()[:1] == [LEARNED_NAME])
    assert editor.get_notifications() == []
    editor.press("Tab")
    offer = editor.wait_for_notification(" MB download")

    action_path.write_text("wait")
    offer.get_by_role("button", name="Download").click()
    editor.wait_for_notification("100 of 271 MB").get_by_role("button", name="Cancel").click()
    input_path = action_path.with_name("input")
    wait_until(lambda: input_path.exists() and input_path.read_text() == "cancel\n")
    record_acceptances(editor, ACCEPTANCE_COUNT_BEFORE_OFFER)
    wait_until(lambda: not editor.get_notifications(), editor.get_notifications)

    action_path.write_text("fail")
    editor.run_command("ngram-ls.installNeuralModel")
    editor.wait_for_notification("cannot download config.json")

    action_path.write_text("install")
    assert get_neural_menu_items(editor) == ["Download and Install the Neural Model"]
    editor.run_command("ngram-ls.installNeuralModel")
    wait_until(lambda: editor.get_status_text().endswith("Neural"), editor.get_notifications)
    assert not editor.run_script("return vscode.window.terminals.length")
    assert_escape_stops_an_incomplete_continuation(editor)

    editor.get_status_item().click()
    editor.choose_quick_pick("Remove the Neural Model")
    wait_until(lambda: "Neural" not in editor.get_status_text(), editor.get_notifications)
