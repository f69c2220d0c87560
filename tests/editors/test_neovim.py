import os
import random
import re
from pathlib import Path

import pytest

from tests.editors.neovim import start_neovim
from tests.editors.support import (
    FILES_BY_FORMAT,
    LEARNED_NAME,
    PARAGRAPH,
    PLUGINS_DIRECTORY,
    require_program,
    skip_or_fail,
    wait_until,
    write_workspace,
)

GLOBAL_OPTIONS = """return vim.iter(vim.api.nvim_get_all_options_info()):fold({}, function(values, name, option)
    values[name] = (option.scope == "global" or option.global_local) and vim.go[name] or nil
    return values
end)"""


@pytest.fixture(scope="module")
def shared_editor(shared_workspace):
    with start_neovim(require_program("nvim"), shared_workspace) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    """The shared editor, in a new buffer. Tests must leave its global state unchanged."""
    shared_editor.open_empty_file()
    return shared_editor


@pytest.fixture
def fresh_editor(workspace):
    with start_neovim(require_program("nvim"), workspace) as editor:
        editor.open_file("draft.md")
        yield editor


@pytest.fixture(params=["current", "oldest"])
def nvim_path(request):
    if request.param == "current":
        return require_program("nvim")
    return os.environ.get("NGRAM_LS_TEST_OLDEST_NVIM") or skip_or_fail("NGRAM_LS_TEST_OLDEST_NVIM names no Neovim 0.11")


def type_name_prefix(editor):
    editor.type_until("We met Quil", lambda: editor.get_menu_words()[:1] == [LEARNED_NAME])


def open_code_action_prompt(editor, word):
    """Afterwards, `_G.choose()` chooses the first fix."""
    editor.run_lua(
        """_G.choose = nil
        vim.ui.select = function(items, _, on_choice) _G.choose = function() on_choice(items[1], 1) end end"""
    )
    editor.nvim.funcs.search(word)
    editor.press_keys("gra")
    wait_until(lambda: editor.run_lua("return _G.choose ~= nil"))


def assert_stale_fix_is_refused(editor, word, keys="IThen <Esc>"):
    """Change the line with `keys` while the code action prompt is open, then choose the first fix."""
    open_code_action_prompt(editor, word)
    editor.press_keys(keys)
    expected = editor.get_text()
    assert expected.startswith("Then")
    editor.run_lua("_G.notifications = {}; _G.choose()")
    assert editor.get_text() == expected
    assert editor.get_notifications() == ["ngram-ls: the fix was not applied, because the buffer has changed"]


def test_completion_diagnostics_and_status(nvim_path, workspace):
    with start_neovim(nvim_path, workspace) as editor:
        options = editor.run_lua(GLOBAL_OPTIONS)
        (workspace / "saved.md").write_text("She looked out of the widnow.\n")
        editor.open_file("saved.md")
        wait_until(editor.get_flagged_words)
        assert_stale_fix_is_refused(editor, "widnow")

        editor.open_file("draft.md")
        editor.press_keys("i")
        type_name_prefix(editor)
        editor.press_tab_after_pause()
        assert editor.get_text().startswith(f"We met {LEARNED_NAME}")

        editor.press_keys("<Esc>S")
        ghost_text = editor.type_until("On Friday the lighthouse ", editor.get_ghost_text)
        assert ghost_text.startswith("keeper")
        editor.press_keys("<C-Right>")
        assert editor.get_text() == "On Friday the lighthouse keeper"
        ghost_text = editor.type_until(" rang the ", editor.get_ghost_text)
        editor.press_tab_after_pause()
        assert editor.get_text() == f"On Friday the lighthouse keeper rang the {ghost_text}"

        editor.press_keys("<Esc>S")
        editor.type_text(PARAGRAPH)
        assert editor.get_text() == PARAGRAPH

        editor.press_keys("<Esc>ggdGiWe sailed around the wrold with a zorblatt<Esc>")
        wait_until(lambda: "wrold" in editor.get_flagged_words(), editor.get_flagged_words)
        editor.apply_code_action("wrold", "world")
        wait_until(lambda: "around the world with" in editor.get_text(), editor.get_text)
        editor.press_keys("u")
        assert editor.get_text() == "We sailed around the wrold with a zorblatt"

        editor.press_keys("ccWe saw the whole wrold<Esc>")
        wait_until(lambda: editor.get_flagged_words() == ["wrold"], editor.get_flagged_words)
        editor.apply_code_action("wrold", "workspace")
        wait_until(lambda: not editor.get_flagged_words(), editor.get_flagged_words)

        wait_until(lambda: re.search(r"perplexity \d+", editor.get_statusline()), editor.get_statusline)
        editor.nvim.command("NgramLs perplexity")
        assert "choosing among" in wait_until(editor.get_float_text)
        assert editor.run_lua(GLOBAL_OPTIONS) == options
        editor.nvim.command("NgramLs words")
        wait_until(lambda: "wrold" in editor.get_text().split("\n"), editor.get_text)


@pytest.mark.parametrize("reload_command", ["edit!", "checktime"])
def test_fix_is_refused_after_reload(editor, reload_command):
    editor.open_empty_file(".txt")  # Reloading Markdown sets v:errmsg, in Neovim's own filetype plugin.
    editor.press_keys("iShe looked out of the widnow.<Esc>:write<CR>")
    wait_until(editor.get_flagged_words)
    Path(editor.nvim.current.buffer.name).write_text("Then she looked out of the widnow.\n")
    assert_stale_fix_is_refused(editor, "widnow", f":{reload_command}<CR>")
    Path(editor.nvim.current.buffer.name).unlink()


def test_fix_is_applied_after_write(editor):
    editor.press_keys("iWe sailed around the wrold.<Esc>")
    wait_until(editor.get_flagged_words)
    open_code_action_prompt(editor, "wrold")
    editor.nvim.command("write")
    editor.run_lua("_G.notifications = {}; _G.choose()")
    assert (editor.get_text(), editor.get_notifications()) == ("We sailed around the world.", [])
    Path(editor.nvim.current.buffer.name).unlink()


def test_editing_keys_match_neovim_without_plugin(workspace):
    """Each step waits for the server, so that the menu and the ghost text are visible for the next one."""
    fragments = ["the light", "house ", "Quil", "don't", "btw", "é", "\n", "\n- ", " ", ".", "-", "\n\t", "\n1. \t"]
    keys = ["<BS>", "<C-w>", "<C-u>", "<Left>", "<Esc>A", "<Esc>.a", "<Esc>uA", "<C-t>", "<C-o>0", "<Up>", "<Down>"]
    script = random.Random(1).choices(fragments * 2 + keys, k=90)
    texts = []
    for plugin in (None, PLUGINS_DIRECTORY / "neovim"):
        with start_neovim(require_program("nvim"), workspace, plugin_directory=plugin) as editor:
            editor.open_file("draft.md") if plugin else editor.nvim.command("edit draft.md")
            editor.nvim.command("setlocal textwidth=30 | iabbrev btw by the way")
            editor.press_keys("i")
            for step in script:
                editor.press_keys(step) if step in keys else editor.type_text(step)
                editor.wait_until_idle()
            texts.append(editor.get_text())
    assert texts[0] == texts[1]


def test_editing_keys_do_not_accept_from_open_menu(nvim_path, workspace):
    results = {
        "<CR>": "We met Quil\n", " ": "We met Quil ", ".": "We met Quil.", "<BS>": "We met Qui", "<C-w>": "We met ",
        "<C-u>": "", "<Esc>": "We met Quil", "l<CR>": "We met Quill\n", "<BS><CR>": "We met Qui\n",
        "<Up><CR>": "We met Quil\n", "<Down><CR>": "We met Quil\n", "<PageDown>": "We met Quil",
    }  # fmt: skip
    with start_neovim(nvim_path, workspace) as editor:
        editor.open_file("draft.md")
        for keys, text in results.items():
            editor.press_keys("<Esc>ggcG")
            type_name_prefix(editor)
            editor.press_keys(keys)
            assert editor.get_text() == text, keys


@pytest.mark.parametrize(
    ("visible_ms", "later_keys", "is_accepted"),
    [(190, "", False), (190, "l", False), (210, "l", True), (1000, "x", False), (1000, "lfeather", False)],
)
def test_tab_guard_is_timed_from_appearance(editor, visible_ms, later_keys, is_accepted):
    editor.press_keys("iWe met Qui<Esc>A")
    # The clock is stopped, so that machine load cannot make a suggestion look older.
    editor.run_lua("_G.hrtime = vim.uv.hrtime; _G.now = _G.hrtime(); vim.uv.hrtime = function() return _G.now end")
    try:
        editor.type_until("l", lambda: editor.get_menu_words()[:1] == [LEARNED_NAME])
        editor.run_lua("_G.now = _G.now + ... * 1e6", visible_ms)
        editor.press_keys(f"{later_keys}<Tab>")
    finally:
        editor.run_lua("vim.uv.hrtime = _G.hrtime")
    expected = f"We met {LEARNED_NAME}.*" if is_accepted else rf"We met Quil{later_keys}\s+"
    assert re.fullmatch(expected, editor.get_text())


def test_tab_indents_list_item(editor):
    editor.press_keys("i- the lighthouse keeper<CR>- ")
    editor.wait_for_reaction_time()
    editor.press_keys("<Tab>")
    assert editor.get_text().split("\n")[1].strip() == "-"


def test_dismiss_and_suggest_actions(editor):
    editor.press_keys("i")
    type_name_prefix(editor)
    editor.press_keys("<C-e>")
    editor.wait_for_reaction_time()
    assert (editor.get_menu_words(), editor.get_ghost_text(), editor.get_text()) == ([], "", "We met Quil")
    assert editor.run_lua("return vim.bo.completeopt") == ""
    editor.type_text(" and the lighthouse ")
    editor.press_keys("<C-Space>")
    wait_until(lambda: editor.get_menu_words()[:1] == ["keeper"], editor.get_menu_words)
    editor.press_keys("<C-n><Tab>")
    assert editor.get_text().endswith("lighthouse keeper")


def test_user_mappings_and_omni_completion_take_precedence(editor):
    editor.nvim.command("inoremap <buffer> <Tab> mine")
    editor.run_lua("""function _G.cite(start) return start == 1 and vim.fn.col(".") - 1 or { "knuth", "kneser" } end
        vim.bo.omnifunc = "v:lua.cite" """)
    editor.press_keys("i")
    type_name_prefix(editor)
    editor.press_tab_after_pause()
    editor.press_keys(" @<C-x><C-o>")
    editor.wait_for_reaction_time()
    assert (editor.get_menu_words(), editor.get_text()) == (["knuth", "kneser"], "We met Quilmine @knuth")


def test_commands(fresh_editor):
    editor = fresh_editor
    editor.press_keys("iOn Friday the lighthouse keeper rang the purple wrold.<Esc>0fk")
    editor.nvim.command("NgramLs hover")
    assert "keeper" in wait_until(editor.get_float_text)
    editor.nvim.command("NgramLs heat-map")
    wait_until(lambda: editor.get_extmarks("heat-map"))
    assert "chance below 1 in" in editor.nvim.command_output("messages")
    editor.nvim.command("NgramLs heat-map")
    assert not editor.get_extmarks("heat-map")
    editor.press_keys("0v3e:NgramLs perplexity<CR>")
    wait_until(lambda: "choosing among" in editor.get_float_text(), editor.get_float_text)

    wait_until(editor.get_flagged_words)
    editor.nvim.command("NgramLs toggle-checking")
    wait_until(lambda: not editor.get_flagged_words())
    editor.nvim.command("NgramLs toggle-suggestions")
    assert "checking off · suggestions off" in editor.get_statusline()
    editor.run_lua("require('ngram-ls').setup({ settings = { severity = { spelling = 'error' } } })")
    wait_until(lambda: editor.run_lua("return vim.diagnostic.count(0)[vim.diagnostic.severity.ERROR]"))

    editor.nvim.command("NgramLs relearn")
    editor.press_keys("0fk:NgramLs never-suggest<CR>")
    wait_until(lambda: "keeper" in editor.get_notifications()[-1], editor.get_notifications)
    editor.press_keys("S")
    editor.type_until("the lighthouse k", lambda: editor.get_menu_words() and "keeper" not in editor.get_menu_words())
    editor.press_keys("<Esc>:checkhealth ngram-ls<CR>")
    wait_until(lambda: "<Tab>: accept" in editor.get_text(), editor.get_text)
    assert "ERROR" not in editor.get_text()


def test_all_formats_get_diagnostics(editor, workspace):
    for name, text in FILES_BY_FORMAT.items():
        # Outside the workspace, so that the typo is not in the training text.
        (workspace.parent / name).write_text(text)
        editor.open_file(workspace.parent / name)
        wait_until(lambda: editor.get_flagged_words() == ["wrold"], lambda name=name: name)


def test_unnamed_buffers_are_independent(editor):
    for text in ("We saw the whole wrold.", "I did not recieve it."):
        editor.press_keys(f":enew | set filetype=markdown<CR>i{text}<Esc>")
        wait_until(editor.get_flagged_words)
    assert editor.get_flagged_words() == ["recieve"]
    assert_stale_fix_is_refused(editor, "recieve")
    editor.press_keys("<C-^>")
    editor.apply_code_action("wrold", "world")
    wait_until(lambda: editor.get_text() == "We saw the whole world.", editor.get_text)
    editor.nvim.command("NgramLs search whole world")
    [item] = wait_until(editor.nvim.funcs.getqflist)
    editor.nvim.command("cclose")
    assert (item["bufnr"], item["col"]) == (editor.nvim.current.buffer.number, len("We saw the w"))
    editor.press_keys("A It is a big wrold.<Esc>:write named.md<CR>")
    wait_until(
        lambda: editor.run_lua("return vim.b.ngram_ls_status.uri").endswith("named.md") and editor.get_flagged_words()
    )


def test_each_root_has_separate_model(editor, tmp_path):
    other_root = write_workspace(tmp_path / "other")
    for path in other_root.glob("*.md"):
        path.write_text(path.read_text().replace(LEARNED_NAME, "Quilverton"))
    editor.open_file(other_root / "draft.md")
    editor.press_keys("i")
    editor.type_until("We met Quil", lambda: "Quilverton" in editor.get_menu_words())
    assert LEARNED_NAME not in editor.get_menu_words()


def test_edits_reach_server_that_restarts_after_a_gap(nvim_path, workspace):
    with start_neovim(nvim_path, workspace) as editor:
        editor.open_file("draft.md")
        editor.run_lua("vim.lsp.get_clients()[1]:stop()")
        wait_until(lambda: editor.run_lua("return #vim.lsp.get_clients() == 0"))
        editor.press_keys("iWe saw the whole wrold.<Esc>:NgramLs restart<CR>")
        wait_until(editor.get_flagged_words)
        editor.press_keys("ccI did not recieve it.<Esc>")
        wait_until(lambda: editor.get_flagged_words() == ["recieve"], editor.get_flagged_words)
        assert editor.run_lua("return #vim.lsp.get_clients()") == 1
        editor.nvim.command("bwipeout!")


def test_source_files_get_suggestions_in_comments_only(editor):
    editor.run_lua("require('ngram-ls').setup({ settings = { ['extra-formats'] = { 'source' } } })")
    editor.open_empty_file(".css")
    assert editor.nvim.eval("&omnifunc") == "csscomplete#CompleteCSS"
    assert editor.nvim.call("maparg", "K", "n") == ""
    editor.press_keys("i")
    editor.type_text("Quil")
    editor.wait_until_idle()
    assert (editor.get_menu_words(), editor.get_ghost_text()) == ([], "")
    editor.press_tab_after_pause()
    editor.type_until("/* We saw the wrold and met Quil", lambda: editor.get_menu_words()[:1] == [LEARNED_NAME])
    editor.press_tab_after_pause()
    wait_until(
        lambda: editor.get_text().startswith(f"Quil\t/* We saw the wrold and met {LEARNED_NAME}"), editor.get_text
    )
    wait_until(lambda: editor.get_flagged_words() == ["wrold"], editor.get_flagged_words)
    editor.run_lua("require('ngram-ls').setup()")


def test_filetypes_option(editor, tmp_path):
    markdown_buffer = editor.nvim.current.buffer.number
    (tmp_path / "letter.py").write_text("# We saw the whole wrold.\n")
    editor.nvim.command(f"edit {tmp_path / 'letter.py'}")
    assert editor.nvim.eval("&filetype") == "python"
    assert not editor.run_lua("return require('ngram-ls.buffers').is_enabled(0)")
    editor.run_lua("require('ngram-ls').setup({ filetypes = { 'python', markdown = false } })")
    wait_until(lambda: editor.get_flagged_words() == ["wrold"], editor.get_flagged_words)
    assert editor.run_lua("return #vim.lsp.get_clients({ bufnr = ... })", markdown_buffer) == 0
    editor.run_lua("require('ngram-ls').setup()")


def test_help_tags_are_current():
    doc = PLUGINS_DIRECTORY / "neovim" / "doc"
    tags = [line.split("\t")[0] for line in (doc / "tags").read_text().splitlines()]
    assert tags == sorted(re.findall(r"\*(\S+)\*", (doc / "ngram-ls.txt").read_text()))
