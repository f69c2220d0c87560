"""Diagnostics, quick fixes and autocorrect."""

import json

from tests.editors.support import FILES_BY_FORMAT, wait_until
from tests.editors.vscode.window import STATUS_MESSAGE_TIMEOUT_MS

HIGHLIGHT_DURATION_MS = 1500
"""As in autocorrect.ts."""


def test_undo_reverts_a_quick_fix(editor):
    editor.type_misspelling()
    editor.select_quick_fix("world")
    editor.press("Enter")
    editor.wait_for_text("We saw the whole world today.")
    wait_until(lambda: not editor.count_diagnostics())
    editor.press("ControlOrMeta+z")
    editor.wait_for_text("We saw the whole wrold today.")


def test_a_quick_fix_is_refused_if_the_document_changed_while_the_menu_was_open(editor):
    editor.type_misspelling()
    editor.select_quick_fix("world")
    editor.run_script(
        "await vscode.window.activeTextEditor.edit(edit => edit.insert(new vscode.Position(0, 0), 'Yes. '))"
    )
    wait_until(lambda: editor.get_flagged_words() == ["wrold"], editor.get_flagged_words)
    editor.wait_until_idle()
    editor.press("Enter")
    editor.wait_for_notification("the document changed")
    assert editor.get_text() == "Yes. We saw the whole wrold today."


def test_certain_fixes_are_applied_on_save(editor, writing_directory):
    path = writing_directory / "scratch.md"
    path.touch()
    editor.open_file(path)
    editor.type_misspelling("It is ", "neccessary", " to go.")
    editor.update_setting("editor.codeActionsOnSave", {"source.fixAll": "explicit"})
    editor.press("ControlOrMeta+s")
    wait_until(path.read_text)
    editor.update_setting("editor.codeActionsOnSave", None)
    assert path.read_text() == "It is necessary to go."


def test_a_quick_fix_adds_a_word_to_the_word_list(editor):
    editor.type_misspelling("We will ", "acheive", " it")
    editor.select_quick_fix("workspace's word list")
    editor.press("Enter")
    wait_until(lambda: not editor.count_diagnostics())
    editor.run_command("ngram-ls.openWordList")
    assert "acheive" in editor.get_text().split("\n")


def test_autocorrect_is_off_by_default(editor):
    editor.type_misspelling("It is ", "neccessary", " to go.")
    assert editor.get_text() == "It is neccessary to go."


def test_autocorrect_shows_its_correction_and_one_undo_restores_the_word(editor):
    editor.update_setting("ngram-ls.autocorrect", True)
    with editor.hold_timers(HIGHLIGHT_DURATION_MS, STATUS_MESSAGE_TIMEOUT_MS):
        editor.type_text("It is neccessary ")
        editor.wait_for_text("It is necessary ")
        wait_until(lambda: "“neccessary” to “necessary”" in editor.get_status_message(), editor.get_status_message)
        wait_until(editor.count_decorations)
    editor.press("ControlOrMeta+z")
    editor.wait_for_text("It is neccessary ")
    editor.press("Backspace")
    editor.type_text(" to recieve ")
    editor.wait_for_text("It is neccessary to receive ")


def test_every_format_and_an_untitled_buffer_are_checked(editor, workspace_directory):
    for name in [*FILES_BY_FORMAT, "journal"]:
        editor.open_file(workspace_directory / "formats" / name)
        wait_until(editor.count_diagnostics, lambda name=name: name)
    editor.open_file(workspace_directory / "formats" / "table.csv")
    wait_until(lambda: not editor.get_status_text())
    editor.run_command("workbench.action.files.newUntitledFile")
    editor.page.wait_for_selector(".monaco-editor.focused[data-uri^=untitled]")
    editor.type_misspelling()


def test_the_findings_of_a_notebook_are_listed_only_while_it_is_open(editor, workspace_directory):
    def count_findings():
        return editor.run_script("""
            const entries = vscode.languages.getDiagnostics().filter(([uri]) => uri.path.endsWith(".ipynb"));
            return entries.flatMap(([, diagnostics]) => diagnostics).length;
        """)

    path = workspace_directory / "formats" / "a.ipynb"
    cell = {"cell_type": "markdown", "metadata": {}, "source": [FILES_BY_FORMAT["a.md"]]}
    path.write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    # A notebook that an extension has read stays loaded after its tab is closed.
    editor.run_script("await vscode.workspace.openNotebookDocument(vscode.Uri.file(path))", path=path)
    for _ in range(2):
        editor.run_script("await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path))", path=path)
        wait_until(count_findings)
        editor.run_command("workbench.action.closeActiveEditor")
        wait_until(lambda: not count_findings())
