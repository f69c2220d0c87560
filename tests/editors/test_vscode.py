"""The extension in code-server. The tests share one window, because starting it takes longer than any of them."""

import json
import os
import random
import re
import subprocess
import sys
import time

import pytest

from tests.editors import vscode
from tests.editors.support import (
    FILES_BY_FORMAT,
    LEARNED_NAME,
    LEARNED_PHRASE,
    PARAGRAPH,
    PAUSE_SECONDS,
    PLUGINS_DIRECTORY,
    SERVER_PATH,
    require_module,
    skip_or_fail,
    wait_until,
    write_workspace,
)

# Key presses race with the browser's rendering and focus changes. The summary lists each rerun.
pytestmark = pytest.mark.flaky(reruns=2)

DRAFT_NAMES = ["draft.md", "draft.tex", "draft.txt"]
# Prefixes that ordinary words match, as they match the built-in Markdown snippets.
USER_SNIPPETS = {
    prefix: {"prefix": prefix, "body": "<<snippet>>"} for prefix in ("the end", "it is", "and", "I think", r"\zz")
}
# What Toggle Suggestions stored in version 0.1.0.
LEGACY_SETTINGS = {"ngram-ls.suggest": False, "[markdown]": {"editor.quickSuggestions": {"other": "off"}}}
CLAUSES = [
    LEARNED_PHRASE,
    "I think it is in the table",
    f"we met {LEARNED_NAME} at noon",
    "I don't like the blog",
    "a bold well-known quote",
    "the code is a link to an image",
    "it was the end of the list",
    "they went to the shop",
    "recieve teh heading",
]


@pytest.fixture(scope="module")
def workspace_directory(tmp_path_factory):
    """Two roots of one untrusted workspace, whose settings name paths outside it."""
    directory = tmp_path_factory.mktemp("roots")
    writing = write_workspace(directory / "my writing")
    formats = directory / "formats"
    private = write_workspace(directory / "private")
    for name in [*DRAFT_NAMES, "draft.py", "draft.html"]:
        (writing / name).touch()
    for path in private.glob("*.md"):
        path.write_text(path.read_text().replace(LEARNED_NAME, "Quilverton"))
    formats.mkdir()
    for name, text in (
        FILES_BY_FORMAT | {"journal": FILES_BY_FORMAT["a.txt"], "table.csv": FILES_BY_FORMAT["a.txt"]}
    ).items():
        (formats / name).write_text(text)
    # Training on these files would add their misspelling to the vocabulary.
    (formats / "ngram-ls.toml").write_text('exclude = ["*"]\n')
    settings = {"ngram-ls.server": str(directory / "untrusted"), "ngram-ls.folders": [str(private)]}
    workspace = {"folders": [{"path": str(writing)}, {"path": str(formats)}], "settings": settings}
    (directory / "both.code-workspace").write_text(json.dumps(workspace))
    return directory


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, workspace_directory):
    home = tmp_path_factory.mktemp("vscode")
    snippets_path = home / "data" / "code-server" / "User" / "snippets" / "user.code-snippets"
    snippets_path.parent.mkdir(parents=True)
    snippets_path.write_text(json.dumps(USER_SNIPPETS))
    with vscode.start_editor(home, LEGACY_SETTINGS, viewport={"width": 1200, "height": 900}) as window:
        window.open_workspace(workspace_directory / "both.code-workspace")
        window.open_file("draft.md")
        wait_until(window.get_status_text)
        toggle_setting(window, "Toggle Suggestions", "suggest", None)
        yield window
    assert vscode.run_installer("uninstall", home).startswith("Removed")
    assert vscode.run_installer("uninstall", home).startswith("Nothing")


@pytest.fixture
def window(shared_window):
    """The shared window. Its settings are restored after the test, even after a failure."""
    user_settings = shared_window.read_user_settings()
    yield shared_window
    shared_window.write_machine_settings({})
    shared_window.write_user_settings(user_settings)


@pytest.fixture
def editor(window, request):
    """The window with an empty draft, whose name is the indirect parameter."""
    window.press("Escape")
    window.open_file(getattr(request, "param", "draft.md"))
    window.replace_text()
    wait_until(window.get_status_text)
    return window


def toggle_setting(editor, title, key, expected):
    editor.run_command(f"ngram-ls: {title}")
    wait_until(lambda: editor.read_user_settings().get(f"ngram-ls.{key}") is expected, editor.read_user_settings)


def type_name_prefix(editor):
    editor.type_until("We met Quil", lambda: editor.get_suggestions()[:1] == [LEARNED_NAME])


def shows_name(editor):
    return vscode.poll_until(lambda: editor.get_suggestions()[:1] == [LEARNED_NAME], timeout_seconds=3)


def type_misspelling(editor):
    editor.replace_text("We saw the whole wrold today.")
    wait_until(editor.count_diagnostics)
    for _ in "ld today.":
        editor.press("ArrowLeft")


def generate_lines(rng, line_count):
    """Returns lines of about ten words, too short to wrap."""
    return [
        rng.choice([" ", ", ", ". ", "; ", " - "]).join(rng.sample(CLAUSES, 2))[:70].rstrip()
        + rng.choice(["", "", ".", "?", ":", " "])
        for _ in range(line_count)
    ]


def test_language_defaults_cover_the_activation_languages():
    manifest = json.loads((PLUGINS_DIRECTORY / "vscode" / "package.json").read_text(encoding="utf-8"))
    events = manifest["activationEvents"]
    languages = {event.removeprefix("onLanguage:") for event in events if event.startswith("onLanguage:")}
    selector = next(iter(manifest["contributes"]["configurationDefaults"]))
    assert set(re.findall(r"\[(.+?)\]", selector)) == languages - {"scminput"}


def test_tab_accepts_a_completion_whose_probability_is_not_truncated(editor):
    type_name_prefix(editor)
    assert "Quilverton" not in editor.get_suggestions()
    probability = editor.page.locator(".suggest-widget .focused .details-label")
    assert probability.is_visible()
    assert re.fullmatch(r"[\d.]+%", probability.text_content())
    assert probability.evaluate("label => label.scrollWidth <= label.clientWidth")
    editor.press("Tab")
    editor.wait_for_text(f"We met {LEARNED_NAME}")


def test_ghost_text_is_accepted_by_word_and_whole(editor):
    assert editor.type_until("On Friday the lighthouse ", editor.get_ghost_text).startswith("keeper")
    editor.press("ControlOrMeta+ArrowRight")
    wait_until(lambda: editor.get_text().rstrip() == "On Friday the lighthouse keeper", editor.get_text)
    editor.replace_text()
    ghost_text = editor.type_until("On Friday the lighthouse keeper rang the ", editor.get_ghost_text)
    editor.press("Tab")
    editor.wait_for_text(f"On Friday the lighthouse keeper rang the {ghost_text}")


def test_escape_dismisses_and_ctrl_space_lists_next_words(editor):
    editor.type_until("On Friday the lighthouse ", editor.get_ghost_text)
    editor.press("Escape")
    wait_until(lambda: not editor.get_ghost_text())
    editor.press("Control+Space")
    wait_until(lambda: editor.get_suggestions()[:1] == ["keeper"], editor.get_suggestions)


def test_tab_after_a_space_does_not_accept_a_snippet(editor):
    editor.type_until("I think it", editor.get_suggestions)
    assert not {"inline math", "italic", "it is"} & set(editor.get_suggestions())
    editor.type_text(" ")
    wait_until(lambda: not editor.get_suggestions(), editor.get_suggestions)
    time.sleep(PAUSE_SECONDS)
    editor.press("Tab")
    wait_until(lambda: re.fullmatch(r"I think it [\w' ]+", editor.get_text()), editor.get_text)


def test_snippets_are_listed_on_request(editor):
    editor.type_until("It is a fenc", editor.get_suggestions)
    editor.press("Control+Space")
    wait_until(lambda: "fenced codeblock" in editor.get_suggestions(), editor.get_suggestions)
    editor.type_text(" ")
    wait_until(lambda: not editor.get_suggestions(), editor.get_suggestions)
    editor.replace_text("strikethro")
    editor.press("Control+Space")
    time.sleep(4 * PAUSE_SECONDS)  # The automatic list has the same word, and Ctrl+Space replaces that list.
    wait_until(lambda: "strikethrough" in editor.get_suggestions(), editor.get_suggestions)
    editor.press("Tab")
    editor.wait_for_text("~~~~")
    editor.replace_text()
    editor.type_until(r"\zz", lambda: editor.get_suggestions() == [r"\zz"])
    editor.press("Tab")
    editor.wait_for_text("<<snippet>>")
    editor.replace_text()
    editor.run_command("Snippets: Insert Snippet")
    editor.choose_quick_pick("horizontal rule")
    wait_until(lambda: "-----" in editor.get_text(), editor.get_text)


def test_link_paths_are_completed(editor):
    editor.type_until("See [this](./", lambda: "day-1.md" in editor.get_suggestions())
    editor.type_text("day-3", delay_ms=120)
    wait_until(lambda: editor.get_suggestions()[:1] == ["day-3.md"], editor.get_suggestions)


def test_enter_starts_a_line_and_tab_indents_a_list_item(editor):
    type_name_prefix(editor)
    editor.type_text("\n- the lighthouse keeper\n- ")
    time.sleep(PAUSE_SECONDS)
    editor.type_text("\t")
    wait_until(
        lambda: re.fullmatch(r"We met Quil\n- the lighthouse keeper\n-\s\s+", editor.get_text()), editor.get_text
    )


def test_tab_without_a_pause_inserts_a_tab(editor):
    def type_tab_without_pause():
        editor.replace_text()
        type_name_prefix(editor)
        editor.type_text("lfe\tx", delay_ms=60)
        return re.fullmatch(r"We met Quillfe +x", editor.get_text())

    # Under load, the interval between two keys can exceed the reaction time.
    wait_until(type_tab_without_pause, editor.get_text)


@pytest.mark.parametrize("editor", DRAFT_NAMES, indirect=True)
def test_random_prose_equals_the_keystrokes(editor, request):
    rng = random.Random(request.node.name)
    text = "\n".join(generate_lines(rng, 8))
    for token in re.findall(r"\w+|\W", text):
        if rng.random() < (0.5 if token == "\n" else 0.03):
            time.sleep(rng.uniform(0.05, 0.3))
        editor.type_text(token, delay_ms=0)
    editor.press("Escape")
    editor.wait_for_text(text)


@pytest.mark.parametrize("editor", DRAFT_NAMES, indirect=True)
def test_tab_at_random_pauses_changes_only_the_current_word(editor, request):
    rng = random.Random(request.node.name)

    def type_lines_with_tabs():
        """Returns how many Tabs accepted a suggestion."""
        editor.replace_text()
        accepted_count = 0
        for line in generate_lines(rng, 6):
            word_starts = [match.end() for match in re.finditer(r"\w ", line)]
            prefix_length = rng.choice([0, 0, 1, 2, 3])
            editor.type_text(line[: rng.choice(word_starts[:5]) + prefix_length], delay_ms=0)
            before = editor.get_text()
            if before[-1].isalpha():
                vscode.poll_until(editor.get_suggestions, timeout_seconds=3)
            time.sleep(rng.uniform(0.2, 0.5))
            editor.press("Tab")
            after = editor.get_text()
            preserved, prefix = re.fullmatch(r"(.*?)([\w'-]*)", before, re.DOTALL).groups()
            # A tab, a continuation of the current word, or a correction of it.
            allowed = rf"{re.escape(prefix)}( +|[\w'’ ,.-]*)|[\w'’-]+"
            assert re.fullmatch(f"{re.escape(preserved)}({allowed})", after), (before, after)
            accepted_count += after.rstrip() != before.rstrip()
            editor.press("Enter")
        return accepted_count

    wait_until(type_lines_with_tabs)


def test_undo_reverts_a_quick_fix(editor):
    type_misspelling(editor)
    editor.apply_quick_fix("world")
    editor.wait_for_text("We saw the whole world today.")
    wait_until(lambda: not editor.count_diagnostics())
    editor.press("ControlOrMeta+z")
    editor.wait_for_text("We saw the whole wrold today.")


def test_toggle_checking_applies_immediately(editor):
    type_misspelling(editor)
    toggle_setting(editor, "Toggle Checking", "check", False)
    wait_until(lambda: not editor.count_diagnostics())
    toggle_setting(editor, "Toggle Checking", "check", None)
    wait_until(editor.count_diagnostics)


def test_toggle_suggestions_writes_only_the_suggest_setting(editor):
    def type_without_suggestions():
        editor.replace_text("We met Quil, a bol")
        time.sleep(2 * PAUSE_SECONDS)
        return not editor.get_suggestions() and not editor.get_ghost_text()

    settings = editor.read_user_settings()
    assert "ngram-ls.suggest" not in settings
    assert not settings.get("[markdown]"), "the override in LEGACY_SETTINGS was not removed"
    toggle_setting(editor, "Toggle Suggestions", "suggest", False)
    assert editor.read_user_settings() == settings | {"ngram-ls.suggest": False}
    wait_until(type_without_suggestions, editor.get_suggestions)
    toggle_setting(editor, "Toggle Suggestions", "suggest", None)
    assert editor.read_user_settings() == settings
    editor.replace_text()
    type_name_prefix(editor)


def test_perplexity_is_readable(editor):
    editor.type_text("On Friday the lighthouse keeper rang the purple aardvark")
    wait_until(lambda: re.fullmatch(r"Perplexity \d{1,3}(,\d{3})*", editor.get_status_text()), editor.get_status_text)
    editor.run_command("ngram-ls: Show Perplexity")
    wait_until(lambda: "choosing among" in "".join(editor.get_notifications()), editor.get_notifications)
    editor.replace_text("Вчера мы долго гуляли по набережной")
    wait_until(lambda: editor.get_status_text() == "Perplexity over a million", editor.get_status_text)


def point_at_first_word(editor):
    """Returns the hover's text after the pointer has rested on the first word for longer than the hover delay."""
    editor.page.mouse.move(0, 0)
    editor.page.locator(".editor-instance .view-line").first.hover(position={"x": 12, "y": 8})
    time.sleep(2 * PAUSE_SECONDS)
    return editor.get_hover_text()


def test_hover_needs_a_request_or_the_heat_map(editor):
    editor.type_text("Purple is the lighthouse keeper's aardvark")
    editor.press("Escape")
    assert "bits" not in point_at_first_word(editor)
    editor.press("ControlOrMeta+k")
    editor.press("ControlOrMeta+i")
    wait_until(lambda: "aardvark" in editor.get_hover_text(), editor.get_hover_text)
    editor.press("Escape")
    toggle_setting(editor, "Toggle Heat Map", "heat-map", True)
    wait_until(lambda: editor.count_decorations() > 1 and editor.get_status_text("heatMap"))
    wait_until(lambda: re.search(r"Purple.*bits.*stronger the shade", point_at_first_word(editor), re.DOTALL))
    editor.page.locator("[id='ngram-ls.ngram-ls.heatMap']").click()
    wait_until(lambda: editor.count_decorations() <= 1 and not editor.get_status_text("heatMap"))


def test_every_format_and_an_untitled_buffer_are_checked(editor):
    for name in [*FILES_BY_FORMAT, "journal"]:
        editor.open_file(name)
        wait_until(editor.count_diagnostics, lambda name=name: name)
    editor.open_file("table.csv")
    wait_until(lambda: not editor.get_status_text())
    editor.run_command("File: New Untitled Text File")
    editor.page.wait_for_selector(".monaco-editor.focused[data-uri^=untitled]")
    type_misspelling(editor)


def test_source_files_get_suggestions_in_comments_only_on_request(editor):
    editor.open_file("draft.py")
    wait_until(lambda: not editor.get_status_text())
    editor.write_machine_settings({"ngram-ls.extra-formats": ["source"]})
    wait_until(editor.get_status_text)
    editor.replace_text("wrold = Quil")
    editor.press("Control+Space")
    time.sleep(PAUSE_SECONDS)
    assert LEARNED_NAME not in editor.get_suggestions()
    assert not editor.get_ghost_text()
    editor.replace_text("# We saw the whole wrold and met Quil")
    wait_until(editor.count_diagnostics)
    wait_until(lambda: editor.press("Escape") or editor.press("Control+Space") or shows_name(editor))
    editor.press("Tab")
    editor.wait_for_text(f"# We saw the whole wrold and met {LEARNED_NAME}")
    editor.write_machine_settings({})
    wait_until(lambda: not editor.get_status_text())


@pytest.mark.parametrize("editor", ["draft.html"], indirect=True)
def test_html_keeps_emmet_and_tag_completion(editor):
    def type_and_pause(text):
        editor.replace_text()
        editor.type_until(text, editor.get_suggestions)
        assert not editor.get_ghost_text()

    type_misspelling(editor)
    for text, key, expected in [
        ("div", "Tab", "<div></div>"),
        ("p", "Enter", "<p></p>"),
        ("It is a very strong", "Tab", "It is a very <strong></strong>"),
        ("<sect", "Tab", "<section"),
    ]:
        type_and_pause(text)
        editor.press(key)
        editor.wait_for_text(expected)
    editor.replace_text("We met Quil")
    time.sleep(PAUSE_SECONDS)
    editor.press("Enter")
    editor.wait_for_text("We met Quil\n")
    editor.replace_text("We met Quil")
    wait_until(lambda: editor.press("Escape") or editor.press("Control+Space") or shows_name(editor))
    editor.replace_text()
    assert editor.type_until("On Friday the lighthouse ", editor.get_ghost_text).startswith("keeper")


def test_a_server_killed_while_typing_restarts_silently(editor):
    editor.run_command("Notifications: Clear All Notifications")
    # After a change of settings, the previous server may still be exiting.
    type_misspelling(editor)
    [server] = wait_until(lambda: len(servers := vscode.find_server_processes()) == 1 and servers)
    editor.replace_text()
    editor.type_text(PARAGRAPH[:40])
    server.kill()
    editor.type_text(PARAGRAPH[40:] + " ")
    type_name_prefix(editor)
    editor.wait_for_text(f"{PARAGRAPH} We met Quil")
    assert editor.get_notifications() == []


def test_each_start_failure_shows_one_message_with_its_cause(editor, tmp_path):
    scripts_by_cause = {
        "was not found": None,
        "is not executable": "",
        "interpreter no longer exists": f"#!{tmp_path}/python\n",
        "No module named 'absent'": f"#!{sys.executable}\nimport absent\n",
    }
    for index, (cause, script) in enumerate(scripts_by_cause.items()):
        path = tmp_path / f"server-{index}"
        if script is not None:
            path.write_text(script)
            path.chmod(0o700 if script else 0o600)
        editor.run_command("Notifications: Clear All Notifications")
        editor.write_machine_settings({"ngram-ls.server": str(path)})
        [message] = wait_until(editor.get_notifications)
        assert all(part in message for part in (str(path), cause, "ngram-ls.server")), message
    buttons = editor.page.locator(".notification-list-item .monaco-button")
    assert buttons.all_text_contents() == ["Open Setting", "Show Log", "Try Again"]
    buttons.first.click()
    editor.page.wait_for_selector(".settings-editor [data-key='ngram-ls.server']")
    editor.press("ControlOrMeta+w")
    editor.write_machine_settings({"ngram-ls.server": ""})
    editor.open_file("draft.md")
    type_misspelling(editor)


def test_a_quick_fix_adds_a_word_to_the_word_list(editor):
    editor.replace_text("We will recieve it")
    wait_until(editor.count_diagnostics)
    for _ in "ve it":
        editor.press("ArrowLeft")
    editor.apply_quick_fix("workspace's word list")
    wait_until(lambda: not editor.count_diagnostics())
    editor.run_command("ngram-ls: Open the Workspace's Word List")
    wait_until(lambda: "recieve" in editor.get_text().split("\n"), editor.get_text)


# The remaining tests close the shared workspace.


def test_a_window_without_a_workspace_starts_the_server_on_demand_and_keeps_the_heat_map(window, workspace_directory):
    toggle_setting(window, "Toggle Heat Map", "heat-map", True)
    old_servers = set(vscode.find_server_processes())
    window.open_without_workspace(workspace_directory / "my writing" / "draft.py")
    # The command shows that the extension is active.
    toggle_setting(window, "Toggle Suggestions", "suggest", False)
    toggle_setting(window, "Toggle Suggestions", "suggest", None)
    window.write_machine_settings({"ngram-ls.server": SERVER_PATH})
    assert not vscode.poll_until(lambda: set(vscode.find_server_processes()) - old_servers, timeout_seconds=2)
    window.write_machine_settings({"ngram-ls.extra-formats": ["source"]})
    wait_until(lambda: set(vscode.find_server_processes()) - old_servers)
    window.open_path(workspace_directory / "formats" / "a.txt")
    wait_until(lambda: window.count_diagnostics() and window.count_decorations() and window.get_status_text("heatMap"))
    window.replace_text()
    window.type_until("It is import", lambda: "important" in window.get_suggestions())


@pytest.fixture(scope="module")
def uv_tool_directory(tmp_path_factory):
    """The result of `uv tool install .`. The scope gives uv the real home directory, with its settings and cache."""
    directory = tmp_path_factory.mktemp("uv")
    variables = {"UV_TOOL_DIR": str(directory / "tools"), "UV_TOOL_BIN_DIR": str(directory / "bin")}
    command = [
        require_module("uv").find_uv_bin(),
        "tool",
        "install",
        "--python",
        sys.executable,
        PLUGINS_DIRECTORY.parent,
    ]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if result.returncode:
        skip_or_fail(f"`uv tool install` needs a package index, and failed: {result.stderr}")
    return directory


def test_a_server_installed_by_uv_is_found_outside_the_path(window, workspace_directory, uv_tool_directory):
    executable = uv_tool_directory / "bin" / "ngram-ls"
    vscode.run_installer("install", window.home, executable)
    window.open_without_workspace(workspace_directory / "formats" / "a.md")
    wait_until(window.count_diagnostics)
    assert any(str(executable) in server.cmdline() for server in vscode.find_server_processes())


def test_the_neural_model_is_installed_in_a_terminal(window, tmp_path):
    executable = tmp_path / "mock server"
    executable.write_text('#!/bin/sh\necho "arguments: $*"\nexit 1\n')
    executable.chmod(0o700)
    window.write_machine_settings({"ngram-ls.server": str(executable)})
    # The start failure shows that the setting has been applied.
    wait_until(lambda: "mock server" in "".join(window.get_notifications()), window.get_notifications)
    trust_button = window.page.get_by_role("button", name="Trust Workspace & Continue")

    def has_output():
        if trust_button.is_visible():
            trust_button.click()
        return "arguments: install neural" in "".join(window.get_element_texts(".xterm-rows"))

    def run_installation():
        window.run_command("ngram-ls: Download and Install the Neural Model")
        return vscode.poll_until(has_output, timeout_seconds=10)

    # Granting trust can restart the extension host, which cancels the command that asked for it.
    wait_until(run_installation, lambda: window.get_element_texts(".xterm-rows, .notification-list-item-message"))
