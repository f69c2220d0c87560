"""Finding, starting and restarting the server."""

import shlex
import sys

from tests.editors.support import LEARNED_NAME, PARAGRAPH, SERVER_PATH, wait_until
from tests.editors.vscode.launcher import find_server_processes


def write_script(path, text):
    path.write_text(text)
    path.chmod(0o700)
    return path


def test_a_server_killed_while_typing_restarts_silently(editor, wait_for_training):
    # After a change of settings, the previous server may still be exiting.
    [server] = wait_until(lambda: len(servers := find_server_processes()) == 1 and servers)
    editor.enter_text(PARAGRAPH[:40])
    server.kill()
    editor.type_text(PARAGRAPH[40:] + " ")
    wait_until(lambda: not server.is_running())
    wait_for_training()
    editor.type_until("We met Quil", lambda: editor.get_suggestions()[:1] == [LEARNED_NAME])
    assert editor.get_text() == f"{PARAGRAPH} We met Quil"
    assert editor.get_notifications() == []


def test_one_notification_names_the_latest_start_failure_and_closes_on_recovery(editor, tmp_path):
    (tmp_path / "not executable").touch()
    paths_by_cause = {
        "was not found": tmp_path / "absent",
        "is not executable": tmp_path / "not executable",
        "interpreter no longer exists": write_script(tmp_path / "orphan", f"#!{tmp_path}/python\n"),
        "No module named 'absent'": write_script(tmp_path / "broken", f"#!{sys.executable}\nimport absent\n"),
    }
    for cause, path in paths_by_cause.items():
        editor.update_setting("ngram-ls.server", str(path))
        notification = editor.wait_for_notification(cause)
        [message] = editor.get_notifications()
        assert str(path) in message
        assert "ngram-ls.server" in message
    notification.get_by_role("button", name="Cancel").click()
    wait_until(lambda: not editor.get_notifications())

    editor.get_status_item().click()
    notification = editor.wait_for_notification(cause)
    assert notification.locator("a[href^=command]").all_text_contents() == ["Open Setting", "Show Log", "Try Again"]
    notification.get_by_text("Open Setting").click()
    editor.page.wait_for_selector(".settings-editor [data-key='ngram-ls.server']")
    editor.run_command("workbench.action.closeActiveEditor")
    editor.update_setting("ngram-ls.server", f' "{SERVER_PATH}" ')
    wait_until(lambda: not editor.get_notifications(), editor.get_notifications)


def test_a_server_that_hangs_is_replaced_without_waiting_for_its_timeout(editor, wait_for_training, tmp_path):
    path = write_script(tmp_path / "hanging", f"#!{sys.executable}\nimport signal\nsignal.pause()\n")
    editor.update_setting("ngram-ls.server", str(path))
    [process] = wait_until(lambda: [server for server in find_server_processes() if str(path) in server.cmdline()])
    wait_until(lambda: "The server is starting" in editor.get_status_label(), editor.get_status_label)
    editor.update_setting("ngram-ls.server", None)
    wait_for_training()
    assert not process.is_running()
    assert editor.get_notifications() == []


def test_a_server_of_another_version_gets_one_message(editor, wait_for_training, tmp_path):
    metadata_path = tmp_path / "ngram_ls-9.9.9.dist-info" / "METADATA"
    metadata_path.parent.mkdir()
    metadata_path.write_text("Name: ngram-ls\nVersion: 9.9.9\n")
    script = f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(tmp_path))} exec {shlex.quote(SERVER_PATH)} "$@"\n'
    editor.update_setting("ngram-ls.server", str(write_script(tmp_path / "newer", script)))
    editor.wait_for_notification("has version 9.9.9 and the extension has")
    editor.run_command("notifications.clearAll")
    editor.run_command("ngram-ls.restart")
    editor.wait_for_responses()
    assert editor.get_notifications() == []
