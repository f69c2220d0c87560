"""The suggestion list, ghost text, continuations and snippets."""

import re

import pytest

from tests.editors.support import LEARNED_NAME, wait_until


def test_tab_accepts_a_completion_whose_probability_is_not_truncated(editor):
    editor.type_until("We met Quil", lambda: editor.get_suggestions()[:1] == [LEARNED_NAME])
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


def test_one_key_continues_the_sentence_and_cycles_through_alternatives(editor):
    def press_continuation_key():
        previous_text = editor.get_ghost_text()
        editor.press("Control+Shift+Space")
        wait_until(lambda: editor.get_ghost_text() not in ("", previous_text), editor.get_ghost_text)
        editor.wait_until_idle()
        return editor.get_ghost_text()

    typed_text = "On Friday the lighthouse keeper rang the brass bell a"
    editor.type_until(typed_text, editor.get_suggestions)
    first_text = press_continuation_key()
    assert re.fullmatch(r"t (dawn|noon|dusk|midnight)\.", first_text)
    assert not editor.get_suggestions()
    second_text = press_continuation_key()
    editor.press("ControlOrMeta+ArrowRight")
    editor.wait_until_idle()
    assert editor.get_text() != typed_text
    assert editor.get_text() + editor.get_ghost_text() == typed_text + second_text
    editor.press("Tab")
    editor.wait_for_text(typed_text + second_text)


def test_tab_after_a_space_does_not_accept_a_snippet(editor):
    editor.type_until("I think it", editor.get_suggestions)
    assert not {"inline math", "italic", "it is"} & set(editor.get_suggestions())
    editor.type_until(" ", lambda: not editor.get_suggestions())
    editor.press("Tab")
    wait_until(lambda: re.fullmatch(r"I think it [\w' ]+", editor.get_text()), editor.get_text)


def test_snippets_are_listed_on_request(editor):
    editor.type_until("It is a fenc", editor.get_suggestions)
    editor.press("Control+Space")
    wait_until(lambda: "fenced codeblock" in editor.get_suggestions(), editor.get_suggestions)
    editor.type_until(" ", lambda: not editor.get_suggestions())

    editor.replace_text("strikethro")
    editor.wait_until_idle()
    editor.press("Escape")
    wait_until(lambda: not editor.get_suggestions())
    editor.press("Control+Space")
    wait_until(lambda: "strikethrough" in editor.get_suggestions(), editor.get_suggestions)
    editor.press("Tab")
    editor.wait_for_text("~~~~")

    editor.replace_text()
    editor.type_until(r"\zz", lambda: editor.get_suggestions() == [r"\zz"])
    editor.press("Tab")
    editor.wait_for_text("<<snippet>>")

    editor.replace_text()
    editor.start_command("editor.action.insertSnippet")
    editor.choose_quick_pick("horizontal rule")
    wait_until(lambda: "-----" in editor.get_text(), editor.get_text)


def test_link_paths_are_completed(editor):
    editor.type_until("See [this](./", lambda: "day-1.md" in editor.get_suggestions())
    editor.type_until("day-3", lambda: editor.get_suggestions()[:1] == ["day-3.md"])


def request_name(editor):
    editor.wait_until_idle()
    editor.press("Escape")
    editor.press("Control+Space")
    wait_until(lambda: editor.get_suggestions()[:1] == [LEARNED_NAME], editor.get_suggestions)


@pytest.mark.parametrize("editor", ["draft.py"], indirect=True)
def test_source_files_get_suggestions_in_comments_only_on_request(editor, wait_for_training):
    wait_until(lambda: not editor.get_status_text())
    editor.update_setting("ngram-ls.extra-formats", ["source"])
    wait_for_training()
    editor.replace_text("wrold = Quil")
    editor.press("Control+Space")
    editor.wait_until_idle()
    assert LEARNED_NAME not in editor.get_suggestions()
    assert not editor.get_ghost_text()
    editor.replace_text("# We saw the whole wrold and met Quil")
    wait_until(editor.count_diagnostics)
    request_name(editor)
    editor.press("Tab")
    editor.wait_for_text(f"# We saw the whole wrold and met {LEARNED_NAME}")
    editor.update_setting("ngram-ls.extra-formats", None)
    wait_until(lambda: not editor.get_status_text())


@pytest.mark.parametrize("editor", ["draft.html"], indirect=True)
def test_html_keeps_emmet_and_tag_completion(editor):
    editor.type_misspelling()
    for text, key, expected in [
        ("div", "Tab", "<div></div>"),
        ("p", "Enter", "<p></p>"),
        ("It is a very strong", "Tab", "It is a very <strong></strong>"),
        ("<sect", "Tab", "<section"),
    ]:
        editor.replace_text()
        editor.type_until(text, editor.get_suggestions)
        assert not editor.get_ghost_text()
        editor.press(key)
        editor.wait_for_text(expected)
    editor.replace_text("We met Quil")
    editor.wait_until_idle()
    editor.press("Enter")
    editor.wait_for_text("We met Quil\n")
    editor.replace_text("We met Quil")
    request_name(editor)
    editor.replace_text()
    assert editor.type_until("On Friday the lighthouse ", editor.get_ghost_text).startswith("keeper")
