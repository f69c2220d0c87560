"""Continuations, autocorrect, the revision tools and the status item in Neovim."""

import pytest

from tests.editors.neovim import start_neovim
from tests.editors.support import LEARNED_PHRASE, require_program, wait_until
from tests.revision.test_repetition import CHAPTER

SENTENCE_START = "On Friday the lighthouse keeper"


@pytest.fixture(scope="module")
def shared_editor(shared_workspace):
    with (shared_workspace / "ngram-ls.toml").open("a") as settings_file:
        settings_file.write("autocorrect = true\n")
    with start_neovim(require_program("nvim"), shared_workspace) as editor:
        editor.open_empty_file()
        editor.press_keys("i")
        editor.type_until("We met Quil", editor.get_ghost_text)
        yield editor


@pytest.fixture
def editor(shared_editor):
    shared_editor.press_keys("<Esc>:cclose | call setqflist([]) | bwipeout!<CR>")
    shared_editor.open_empty_file()
    return shared_editor


def request_continuation(editor):
    editor.press_keys("<M-Bslash>")
    editor.wait_until_idle()
    return editor.get_ghost_text()


def type_and_wait(editor, text):
    for character in text:
        editor.type_text(character)
        if not character.isalpha():
            editor.wait_until_idle()


def list_results(editor, keys):
    """Press `keys`, and return the quickfix items of the result."""
    editor.press_keys(keys)
    return wait_until(editor.nvim.funcs.getqflist, editor.get_notifications)


def get_text_at_item(editor, number):
    editor.nvim.command(f"cc {number}")
    return editor.nvim.current.line.encode()[editor.nvim.funcs.col(".") - 1 :].decode()


def test_continuations_cycle_and_are_accepted_whole(editor):
    editor.press_keys(f"i{SENTENCE_START}")
    continuations = [request_continuation(editor)]
    assert continuations[0].startswith(" rang the brass bell")
    while (continuation := request_continuation(editor)) != continuations[0]:
        continuations.append(continuation)
        assert len(continuations) <= 3
    second = request_continuation(editor)
    assert second == continuations[1]
    assert editor.get_extmarks("ghost")[0]["virt_text"][1][0] == f" [2/{len(continuations)}]"
    editor.press_keys("<Tab>")
    assert editor.get_text() == SENTENCE_START + second


def test_continuation_is_accepted_by_words_across_wrapped_lines(editor):
    editor.press_keys(f":setlocal textwidth=38<CR>i{SENTENCE_START}")
    continuation = request_continuation(editor)
    for _ in continuation.split():
        editor.press_keys("<C-Right>")
        editor.wait_until_idle()
    assert "\n" in editor.get_text()
    assert editor.get_text().replace("\n", " ") == SENTENCE_START + continuation


def test_continuation_stays_only_while_typed_text_matches(editor):
    editor.press_keys(f"i{SENTENCE_START}")
    continuation = request_continuation(editor)
    type_and_wait(editor, " rang ")
    assert editor.get_ghost_text() == continuation.removeprefix(" rang ")
    type_and_wait(editor, "7\n")
    assert (editor.get_text(), editor.get_ghost_text()) == (f"{SENTENCE_START} rang 7\n", "")


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_autocorrect_is_shown_and_undone_in_one_step(editor, separator):
    editor.press_keys("i")
    type_and_wait(editor, f"At the café I did not recieve{separator}")
    assert editor.get_text() == f"At the café I did not receive{separator}"
    assert editor.get_extmarks("hints")[0]["virt_text"][0][0] == "recieve → receive"
    editor.press_keys("<Esc>u")
    assert editor.get_text() == f"At the café I did not recieve{separator}"
    editor.press_keys("GA")
    type_and_wait(editor, "it, or recieve ")
    assert editor.get_text().count("recieve") == 2


@pytest.mark.parametrize(
    ("later_keys", "expected"),
    [("th", "I did not receive the"), ("<BS>r", "I did not recievere"), ("<C-u>So w", "So we")],
)
def test_late_correction_applies_only_to_unchanged_word(editor, later_keys, expected):
    editor.press_keys("iI did not recieve")
    with editor.suspend_server():
        editor.type_text(" ")
        editor.press_keys(later_keys)
    editor.wait_until_idle()
    editor.type_text("e")
    assert editor.get_text() == expected


def test_references_and_search_for_selection(editor):
    editor.press_keys("iCafé talk: rang the brass<CR>bell at dusk.<Esc>gg0fr")
    assert len(list_results(editor, "grr")) > 1
    editor.press_keys(":cclose | call setqflist([])<CR>")
    items = list_results(editor, "gg0fbvj0fkgrr")
    assert [item["text"].count("«brass bell at dusk»") for item in items] == [1] * 8
    assert get_text_at_item(editor, 1) == "brass"
    assert editor.nvim.funcs.maparg("grr", "x") == ""


def test_search_with_wildcard(editor):
    items = list_results(editor, ":NgramLs search the _ keeper<CR>")
    assert (items[0]["text"], items[0]["valid"]) == ("28 × the lighthouse keeper", 0)
    assert get_text_at_item(editor, 2).startswith(LEARNED_PHRASE)
    editor.press_keys(":copen | call setqflist([])<CR>")
    items = list_results(editor, ":NgramLs search depends _ the<CR>")
    assert items[0]["text"].startswith("depends on the (")
    assert items[0]["text"].endswith("not in your writing)")


def test_repetition_and_unlikely_phrases(editor):
    editor.nvim.current.buffer[:] = CHAPTER.splitlines()
    editor.run_lua("vim.ui.select = function(items, _, on_choice) on_choice(items[1]) end")
    items = list_results(editor, ":NgramLs repetition<CR>")
    assert len(items) == CHAPTER.lower().count("suddenly")
    assert get_text_at_item(editor, len(items)).lower().startswith("suddenly")
    editor.press_keys(":cclose | call setqflist([])<CR>")
    items = list_results(editor, ":NgramLs unlikely-phrases<CR>")
    assert "expected" in items[0]["text"]
    assert items[0]["text"].startswith("“" + get_text_at_item(editor, 1)[:3])


def test_late_list_does_not_interrupt_typing(editor):
    with editor.suspend_server():
        editor.press_keys(":NgramLs search brass bell<CR>iSo")
    editor.wait_until_idle()
    editor.type_text(" far")
    assert (editor.get_text(), editor.nvim.funcs.getqflist()) == ("So far", [])


@pytest.mark.parametrize(("state", "is_shown"), [("running", True), ("disabled", False), ("not-installed", False)])
def test_status_shows_neural_model_while_in_use(editor, state, is_shown):
    status_text = editor.run_lua(
        """local result = { state = ... }
        local client = vim.lsp.get_clients({ bufnr = 0 })[1]
        local function request(_, _, _, handler) handler(nil, result) end
        require("ngram-ls.status").refresh_neural_state({ id = client.id, attached_buffers = {}, request = request })
        return require("ngram-ls").statusline()""",
        state,
    )
    assert ("neural" in status_text) == is_shown


def test_macros_are_left_to_vimtex(editor):
    editor.open_empty_file(".tex")
    editor.nvim.current.buffer[:] = [r"\newcommand{\SkelCL}{SkelCL}", *[r"We use \SkelCL in this work."] * 5]
    editor.press_keys("Go")
    editor.type_until(r"We use \Sk", editor.get_menu_words)
    editor.nvim.command("let b:vimtex = {}")
    editor.type_text("e")
    editor.wait_until_idle()
    assert editor.get_menu_words() == []
