import shutil

import psutil
import pytest

from benchmarks.client import CAPABILITIES
from ngram_ls import Engine
from ngram_ls.server.workspaces import uri_to_path
from tests.server.editor import TYPO_SENTENCE, make_text, write_files

COMPLETION_PREFIX = "We reached the Zan"


def test_save_triggers_training(start_editor):
    editor = start_editor()
    buffer = editor.open_buffer(make_text("Zanthorpe"), name="trip.md")
    assert "Zanthorpe" not in editor.get_labels(COMPLETION_PREFIX)
    write_files(editor.root, {"trip.md": buffer.text})
    editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
    assert "Zanthorpe" in editor.get_labels(COMPLETION_PREFIX)
    assert editor.open_buffer("The Zanthorpe.").send_request("ngram/perplexity")["oovRate"] == 0
    kinds = [params["value"]["kind"] for params in editor.get_messages("$/progress")]
    assert [kind for kind in kinds if kind != "report"][:4] == ["begin", "end"] * 2


@pytest.mark.skipif(not psutil.LINUX, reason="macOS does not list mapped files, and Windows maps no corpus")
def test_previous_corpus_is_unmapped(start_editor):
    editor = start_editor({"trip.md": make_text("Zanthorpe")})
    buffer = editor.open_buffer(TYPO_SENTENCE, name="new.md")
    for _ in range(4):
        buffer.type_text(TYPO_SENTENCE)
        write_files(editor.root, {"new.md": buffer.text})
        editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
        buffer.send_request("ngram/perplexity")
        buffer.get_labels()
    # The checker keeps a snapshot until it has started a check with the next one.
    buffer.type_text(" ")
    buffer.get_diagnostics()
    for process in editor.list_processes()[0], editor.find_worker("checker"):
        assert sum(".corpus" in mapped.path for mapped in process.memory_maps()) == 1


def test_external_changes_are_detected_without_watcher(start_editor):
    editor = start_editor({"old/trip.md": make_text("Zanthorpe")})
    buffer = editor.open_buffer("")
    shutil.rmtree(editor.root / "old")
    write_files(editor.root, {"new.md": make_text("Zandermoor")})
    editor.wait_for_training(lambda: buffer.type_text(COMPLETION_PREFIX))
    assert {"Zanthorpe", "Zandermoor"} & set(buffer.get_labels()) == {"Zandermoor"}


def test_unwritable_cache_directory_warns_once_and_falls_back(start_editor, home, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
    write_files(home, dict.fromkeys([".cache", "Library/Caches", ".local_appdata"], "This file blocks the directory."))
    editor = start_editor({"trip.md": make_text("Zanthorpe")})
    assert "Zanthorpe" in editor.get_labels(COMPLETION_PREFIX)
    editor.execute_command("relearn")
    assert len(editor.get_warnings("could not be written")) == 1


@pytest.mark.parametrize("is_personal", [False, True])
def test_outside_edit_of_a_word_list_takes_effect_without_a_save(start_editor, is_personal):
    watcher_capabilities = {"dynamicRegistration": True, "relativePatternSupport": True}
    editor = start_editor(capabilities={**CAPABILITIES, "workspace": {"didChangeWatchedFiles": watcher_capabilities}})
    buffer = editor.open_buffer(TYPO_SENTENCE)
    assert buffer.get_flagged_words() == ["wrold"]
    (registration,) = editor.get_messages("client/registerCapability")[0]["registrations"]
    personal_uri = registration["registerOptions"]["watchers"][1]["globPattern"]["baseUri"]
    directory = uri_to_path(personal_uri) if is_personal else editor.root / ".ngram-ls"
    write_files(directory, {"words.txt": "wrold\n"})
    editor.notify(registration["method"], {"changes": [{"uri": (directory / "words.txt").as_uri(), "type": 1}]})
    editor.wait_until(
        lambda: not editor.get_messages("textDocument/publishDiagnostics")[-1]["diagnostics"], "a recheck"
    )
    (directory / "words.txt").unlink()


def test_file_watcher_event_triggers_training(start_editor):
    editor = start_editor(
        capabilities={**CAPABILITIES, "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    )
    editor.wait_until(lambda: editor.get_messages("client/registerCapability"), "a watcher")
    (registration,) = editor.get_messages("client/registerCapability")[0]["registrations"]
    write_files(editor.root, {"moved/in.md": make_text("Zanthorpe")})
    changes = [{"uri": (editor.root / "moved").as_uri(), "type": 1}]
    editor.wait_for_training(lambda: editor.notify(registration["method"], {"changes": changes}))
    assert "Zanthorpe" in editor.get_labels(COMPLETION_PREFIX)


def test_workspace_folders_are_isolated(start_editor, tmp_path):
    write_files(
        tmp_path, {"a/x.md": make_text("Zanthorpe"), "b/x.md": make_text("Zandermoor"), "c/x.md": make_text("Zanquil")}
    )
    a, b, c = ({"uri": (tmp_path / name).as_uri(), "name": name} for name in "abc")
    editor = start_editor(workspaceFolders=[a, b], initializationOptions={"sugest": False})

    def select_names(labels):
        return {"Zanthorpe", "Zandermoor", "Zanquil"} & set(labels)

    in_a, in_b, in_c = (editor.open_buffer(COMPLETION_PREFIX, name=f"{name}/new.md") for name in "abc")
    assert [select_names(buffer.get_labels()) for buffer in (in_a, in_b, in_c)] == [
        {"Zanthorpe"},
        {"Zandermoor"},
        set(),
    ]
    assert select_names(editor.get_labels(COMPLETION_PREFIX, uri="untitled:Untitled-1")) == set()
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [c], "removed": [a]}})
    editor.wait_until(lambda: select_names(in_c.get_labels()) == {"Zanquil"}, "the new folder to be trained on")
    assert select_names(in_a.get_labels()) == set()
    assert editor.open_buffer("The Zanthorpe.", name="a/more.md").send_request("ngram/perplexity")["oovRate"] > 0
    assert len(editor.get_warnings("sugest")) == 1


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file://", "git:{path}?%7B%22ref%22%3A%22~%22%7D", "odd://["])
def test_buffers_with_no_file_are_served_and_never_stored(editor, uri):
    uri = uri.format(path=(editor.root / "diffed.md").as_uri().removeprefix("file://"))
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\n{make_text('Zanquil')}{COMPLETION_PREFIX}", uri=uri)
    assert "wrold" in buffer.get_flagged_words()
    assert {"Zanthorpe", "Zanquil"} <= set(buffer.get_labels())
    editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
    assert "Zanquil" not in editor.get_labels(COMPLETION_PREFIX)
    buffer.send_notification("textDocument/didClose")


def test_closing_one_unnamed_buffer_leaves_the_other_served(editor):
    first = editor.open_buffer("", uri="file://")
    second = editor.open_buffer(COMPLETION_PREFIX, uri="file://")
    first.send_notification("textDocument/didClose")
    assert "Zanthorpe" in second.get_labels()
    second.send_notification("textDocument/didClose")


def test_file_outside_workspace_does_not_use_its_model(editor, tmp_path):
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\n{COMPLETION_PREFIX}", uri=(tmp_path / "outside.md").as_uri())
    assert "wrold" in buffer.get_flagged_words()
    assert "Zanthorpe" not in buffer.get_labels()


@pytest.mark.parametrize("params", [{}, {"rootUri": None, "workspaceFolders": None}], ids=["home", "no root"])
def test_home_directory_is_not_scanned(start_editor, home, params):
    editor = start_editor({"diary.md": make_text("Zanthorpe")}, root=home, **params)
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\n{COMPLETION_PREFIX}")
    assert "wrold" in buffer.get_flagged_words()
    assert "Zanthorpe" not in buffer.get_labels()
    buffer.choose_action("wrold", "personal")
    editor.wait_until(lambda: "wrold" not in buffer.get_flagged_words(), "the word to be accepted")


def test_settings_apply_live_and_invalid_key_warns_once(start_editor):
    editor = start_editor(initializationOptions={"severity": {"spelling": "error"}})
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\nWe reached the ")
    assert buffer.get_diagnostics()[0]["severity"] == 1

    def send_settings(settings):
        editor.notify("workspace/didChangeConfiguration", {"settings": settings})

    send_settings({"ngram-ls": {"check": False, "suggest": False}})
    buffer.wait_until_flagged([])
    assert buffer.get_labels() == []
    send_settings({"another-server": {"strict": True}})
    assert buffer.get_labels() == []
    send_settings({"ngram-ls": []})
    buffer.wait_until_flagged(["wrold"])
    assert buffer.get_labels()

    write_files(editor.root, {"ngram-ls.toml": 'check = false\nsensitivty = "low"\n'})
    buffer.type_text("end")
    buffer.wait_until_flagged([])
    editor.wait_until(lambda: editor.get_warnings(), "a warning about the invalid setting")
    editor.execute_command("relearn")
    (warning,) = editor.get_warnings()
    assert "sensitivty" in warning
    assert "sensitivity" in warning


def test_editor_exclude_is_recorded_for_the_command_line(start_editor, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")  # The server is started without it.
    files = {"a.md": "Hello.", "diary.md": "We met Quillfeather."}
    start_editor(files, initializationOptions={"exclude": ["diary.md"]}, clientInfo={"name": "Code"})
    assert Engine(tmp_path).learn().documents == ["a.md"]
    start_editor(clientInfo={"name": "Code"})
    assert Engine(tmp_path).learn().documents == ["a.md", "diary.md"]


def test_problem_found_by_check_is_reported_once(start_editor):
    editor = start_editor(initializationOptions={"ignore-patterns": [r"^(\w|\w\w|\s)+\1$"]})
    buffer = editor.open_buffer("She looked out of the widnow " + "again " * 40 + "!")
    assert "widnow" in buffer.get_flagged_words()
    buffer.type_text("\n")
    buffer.get_status()
    assert len(editor.get_warnings("timed out")) == 1
