"""No key changes text that the user did not choose, with the built-in menu, nvim-cmp or blink.cmp."""

import os
import random
import re
import signal

import pytest

from tests.editors.neovim import extract_plugin, start_neovim
from tests.editors.support import LEARNED_NAME, require_program, wait_until

# The required plugins and the configuration of each menu. Both plugins accept the first item on Enter.
MENUS = {
    "built-in": ([], ""),
    "nvim-cmp": (
        ["nvim-cmp", "cmp-nvim-lsp"],
        """local cmp = require("cmp")
        cmp.setup({
          sources = { { name = "nvim_lsp" } },
          mapping = cmp.mapping.preset.insert({ ["<CR>"] = cmp.mapping.confirm({ select = true }) }),
        })""",
    ),
    "blink.cmp": (
        ["blink.cmp"],
        """require("blink.cmp").setup({ keymap = { preset = "enter" }, fuzzy = { implementation = "lua" } })""",
    ),
}
EXTENSIONS = [".md", ".tex", ".txt"]
SENTENCES = [
    "Last month, I decided to write about the garden.",
    "We went to the shop, but it was closed for the day.",
    "I like the blog; there is an art to it.",
    "She said that the work would be done in a week or two.",
    "They don't know why the well-known author left so early!",
    "On Friday the lighthouse keeper rang the brass bell at noon.",
    "Is it true that he can read a book an hour?",
    "The children's teacher gave them more time to play (and to think).",
    "At dusk we met Quillfeather on the road to the old mill.",
    "A short note is often better than a long report.",
    "Our team will test each part before the release in May.",
    "He put the car keys on the table and sat down.",
    "The café was full, so we ate in the park.",
    "Here is the plan: start small, then add what you need.",
]


@pytest.fixture(params=MENUS, scope="module")
def menu_name(request):
    return request.param


@pytest.fixture(scope="module")
def editor(menu_name, shared_workspace, tmp_path_factory):
    plugin_root = tmp_path_factory.mktemp("plugins")
    plugin_names, configuration = MENUS[menu_name]
    init_lua = ""
    for name in plugin_names:
        directory = extract_plugin(name, plugin_root)
        init_lua += f"vim.opt.runtimepath:append({{ [[{directory}]], [[{directory / 'after'}]] }}) "
    with start_neovim(require_program("nvim"), shared_workspace, init_lua=init_lua) as editor:
        editor.run_lua(configuration)
        editor.open_file("draft.md")
        editor.press_keys("i")
        editor.type_until("We met Quil", lambda: editor.get_menu_words()[:1] == [LEARNED_NAME])
        yield editor


def start_draft(editor, extension=".md"):
    editor.open_empty_file(extension)
    editor.press_keys("i")


def generate_words(generator, sentence_count):
    return " ".join(generator.sample(SENTENCES, sentence_count)).split()


def press_enter(editor):
    editor.wait_until_idle()
    editor.press_keys("<CR>")
    editor.wait_until_idle()


def test_typed_prose_is_unchanged(editor, menu_name):
    generator = random.Random(1)
    line_count = 0
    replaced_words = []
    for extension in EXTENSIONS:
        start_draft(editor, extension)
        expected = ""
        for word in generate_words(generator, 9):
            editor.press_keys(word[:-1])  # One input event, and so one request, to save time.
            editor.type_text(word[-1])
            expected += word
            if generator.random() < 0.1:
                editor.wait_until_idle()
            if generator.random() < 0.75:
                editor.type_text(" ")
                expected += " "
                continue
            press_enter(editor)
            line_count += 1
            expected += "\n"
            if menu_name != "built-in" and not editor.get_text().endswith("\n"):
                replaced_words.append(word)
                assert editor.get_text().startswith(expected.removesuffix(f"{word}\n"))
                editor.press_keys("<Esc>o")
                expected = editor.get_text()
            assert editor.get_text() == expected
        assert editor.get_text() == expected
    assert len(replaced_words) <= 0.03 * line_count, replaced_words


def test_tab_inserts_only_visible_suggestion_or_whitespace(editor):
    generator = random.Random(2)
    accepted_count = 0
    for extension in EXTENSIONS:
        start_draft(editor, extension)
        words = generate_words(generator, 4)
        tab_indices = generator.sample(range(1, len(words)), 4)
        for index, word in enumerate(words):
            if index not in tab_indices:
                editor.press_keys(f"{word} ")
                continue
            editor.type_text(word[: generator.randint(0, len(word))])
            editor.wait_for_reaction_time()
            text = editor.get_text()
            ghost_text = editor.get_ghost_text()
            menu_words = editor.get_menu_words()
            editor.press_keys("<Tab>")
            if ghost_text:
                assert editor.get_text() == text + ghost_text
            elif menu_words and editor.get_text().strip() != text.strip():
                assert editor.get_text() == re.sub(r"[\w']*$", "", text, count=1) + menu_words[0]
            else:
                assert re.fullmatch(rf"{re.escape(text.rstrip())}[ \t]+", editor.get_text())
            accepted_count += editor.get_text().strip() != text.strip()
            editor.type_text(" ")
    assert accepted_count >= 4


def test_enter_after_complete_word_inserts_line_break(editor):
    start_draft(editor)
    editor.type_text("I like the blog")
    press_enter(editor)
    editor.type_text("We went to the shop")
    press_enter(editor)
    editor.type_text("Then")
    editor.wait_until_idle()
    editor.press_keys("<BS>")
    press_enter(editor)
    assert editor.get_text() == "I like the blog\nWe went to the shop\nThe\n"


def test_html_abbreviation_gets_no_suggestion(editor):
    start_draft(editor, ".html")
    for text in ("sel", "<p>sel"):
        editor.press_keys("<Esc>ggcG")
        editor.type_text(text)
        editor.wait_for_reaction_time()
        assert (editor.get_menu_words(), editor.get_ghost_text()) == ([], "")
    editor.type_until("dom we met Quil", lambda: LEARNED_NAME in editor.get_menu_words())


def test_longer_words_are_listed_on_request(editor):
    start_draft(editor)
    editor.type_text("I like the blog")
    editor.wait_until_idle()
    editor.press_keys("<C-Space>")
    wait_until(lambda: "blogs" in editor.get_menu_words(), editor.get_menu_words)


def test_no_menu_opens_after_accepted_ghost_text(editor):
    start_draft(editor)
    ghost_text = editor.type_until("Last month, I deci", editor.get_ghost_text)
    editor.press_tab_after_pause()
    editor.wait_until_idle()
    assert editor.get_menu_words() == []
    press_enter(editor)
    assert editor.get_text() == f"Last month, I deci{ghost_text}\n"


@pytest.mark.parametrize(
    ("key", "prefix", "expected"), [("<Tab>", "Quil", LEARNED_NAME), ("<C-l>", "the lighthuo", "the lighthouse")]
)
def test_accept_key_takes_first_item_without_ghost_text(editor, key, prefix, expected):
    start_draft(editor)
    editor.run_lua("require('ngram-ls').setup({ settings = { ['ghost-text'] = 'off' } })")
    try:
        editor.type_until(f"We met {prefix}", lambda: editor.get_menu_words() and not editor.get_ghost_text())
        assert editor.run_lua("return require('ngram-ls').has_suggestion()")
        editor.wait_for_reaction_time()
        editor.press_keys(key)
        press_enter(editor)
        assert editor.get_text() == f"We met {expected}\n"
    finally:
        editor.run_lua("require('ngram-ls').setup()")


def test_tab_directly_after_letter_accepts_word_that_was_already_visible(editor):
    start_draft(editor)
    editor.type_until("We met Quil", lambda: editor.get_menu_words()[:1] == [LEARNED_NAME])
    editor.wait_for_reaction_time()
    editor.press_keys("l<Tab>")
    assert editor.get_text().startswith(f"We met {LEARNED_NAME}")


def test_continuation_replaces_open_menu(editor):
    start_draft(editor)
    editor.type_until("On Friday the lighthouse keep", editor.get_menu_words)
    editor.press_keys("<C-g><C-g>")
    wait_until(lambda: editor.get_ghost_text().endswith(".") and not editor.get_menu_words(), editor.get_ghost_text)
    editor.wait_until_idle()
    continuation = editor.get_ghost_text()
    editor.press_keys("<Tab>")
    assert editor.get_text() == f"On Friday the lighthouse keep{continuation}"


def test_accept_key_takes_selected_item(editor):
    start_draft(editor)
    editor.type_until("It is import", lambda: len(editor.get_menu_words()) > 2)
    editor.wait_for_reaction_time()  # nvim-cmp can still show the previous letter's list until its timers expire.
    editor.wait_until_idle()
    words = editor.get_menu_words()
    for _ in range(2):
        editor.press_keys("<C-n>")
        editor.wait_until_idle()  # nvim-cmp does not insert a selection while the previous insertion is pending.
    selected_text = editor.get_text()
    assert selected_text.removeprefix("It is ") in words[1:]
    editor.press_keys("<C-l>")
    wait_until(lambda: not editor.get_menu_words())
    assert editor.get_text() == selected_text


def test_outdated_menu_closes_while_server_is_slow(editor, menu_name):
    start_draft(editor)
    editor.type_until("I like the blo", editor.get_menu_words)
    with editor.suspend_server():
        editor.type_text("g")
        wait_until(lambda: menu_name == "built-in" or not editor.get_menu_words())
        editor.press_keys("<CR>")
    editor.wait_until_idle()
    assert editor.get_text() == "I like the blog\n"


def test_server_killed_while_typing(editor):
    start_draft(editor)
    editor.type_text("We saw the who")
    os.kill(editor.get_server_pid(), signal.SIGKILL)
    editor.type_text("le wrold. ")
    wait_until(editor.get_flagged_words)
    editor.type_until("We met Quil", lambda: LEARNED_NAME in editor.get_menu_words())
    assert editor.get_text() == "We saw the whole wrold. We met Quil"


def test_dismiss_and_health_report(editor, menu_name):
    start_draft(editor)
    editor.type_until("We met Quil", lambda: editor.get_menu_words() and editor.get_ghost_text())
    editor.press_keys("<C-e>")
    wait_until(lambda: not editor.get_menu_words())
    assert (editor.get_text(), editor.get_ghost_text()) == ("We met Quil", "")
    editor.press_keys("<Esc>:checkhealth ngram-ls<CR>")
    wait_until(lambda: "<Tab>: accept" in editor.get_text(), editor.get_text)
    assert ("<C-e> is mapped to" in editor.get_text()) == (menu_name == "nvim-cmp")
    editor.nvim.command("bwipeout")


def test_tab_jumps_in_snippet(editor):
    start_draft(editor)
    editor.run_lua("vim.snippet.expand('${1} and ${2}.')")
    editor.type_until("We met Quil", editor.get_ghost_text)
    editor.press_tab_after_pause()
    wait_until(lambda: editor.nvim.funcs.col(".") > len("We met Quil and "))
    editor.type_text("x")
    assert editor.get_text() == "We met Quil and x."
    editor.run_lua("vim.snippet.stop()")
