"""The toggles, what the status bar says about them, and the walkthrough."""

from tests.editors.support import LEARNED_NAME, wait_until


def wait_for_status_suffix(editor, suffix):
    wait_until(lambda: editor.get_status_text().endswith(suffix), editor.get_status_text)


def test_toggle_checking_applies_immediately_and_is_shown(editor):
    editor.type_misspelling()
    editor.get_status_item().click()
    editor.choose_quick_pick("Toggle Checking")
    wait_for_status_suffix(editor, "Checking off")
    wait_until(lambda: not editor.count_diagnostics())
    editor.run_command("ngram-ls.toggleChecking")
    wait_until(lambda: editor.count_diagnostics() and "off" not in editor.get_status_text(), editor.get_status_text)


def test_toggle_suggestions_writes_only_the_suggest_setting(editor):
    settings = editor.get_extension_settings()
    editor.run_command("ngram-ls.toggleSuggestions")
    assert editor.get_extension_settings() == settings | {"suggest": False}
    wait_for_status_suffix(editor, "Suggestions off")
    editor.type_text("We met Quil, a bol")
    editor.wait_until_idle()
    assert not editor.get_suggestions()
    assert not editor.get_ghost_text()
    editor.run_command("ngram-ls.toggleSuggestions")
    assert editor.get_extension_settings() == settings
    editor.replace_text()
    editor.type_until("We met Quil", lambda: editor.get_suggestions()[:1] == [LEARNED_NAME])


def test_the_walkthrough_ticks_the_folder_step_and_demonstrates_the_heat_map(editor):
    def get_step(name):
        return editor.page.locator(f".getting-started-step[data-step-id$='#{name}']")

    editor.start_command("welcome.showAllWalkthroughs")
    editor.choose_quick_pick("Write with ngram-ls")
    get_step("openFolder").locator(".complete").wait_for()
    assert get_step("neural").get_attribute("aria-checked") == "false"
    get_step("perplexity").click()
    get_step("perplexity").get_by_text("Show the heat map").click()
    wait_until(editor.count_decorations)
    editor.run_command("workbench.action.revertAndCloseActiveEditor")
