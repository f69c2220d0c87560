"""Tab, Enter and ordinary typing keep their meaning."""

import random
import re
import time

import pytest

from tests.editors.support import LEARNED_NAME, LEARNED_PHRASE, wait_until
from tests.editors.vscode.window import REACTION_TIME_MS

DRAFT_NAMES = ["draft.md", "draft.tex", "draft.txt"]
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
MAX_LINE_LENGTH = 70


def generate_lines(rng, line_count):
    """Return lines of about ten words, too short to wrap."""
    lines = []
    for _ in range(line_count):
        separator = rng.choice([" ", ", ", ". ", "; ", " - "])
        line = separator.join(rng.sample(CLAUSES, 2))[:MAX_LINE_LENGTH].rstrip()
        lines.append(line + rng.choice(["", "", ".", "?", ":", " "]))
    return lines


def type_until_listed(editor, text, word):
    editor.enter_text(text)
    editor.wait_for_responses()
    wait_until(lambda: editor.get_suggestions()[:1] == [word], editor.get_suggestions)
    editor.wait_for_responses()


def test_enter_starts_a_line_and_tab_indents_a_list_item(editor):
    type_until_listed(editor, "We met Quil", LEARNED_NAME)
    editor.type_text("\n- the lighthouse keeper\n- ")
    editor.wait_until_idle()
    editor.press("Tab")
    assert re.fullmatch(r"We met Quil\n- the lighthouse keeper\n-\s\s+", editor.get_text())


@pytest.mark.parametrize("editor", ["draft.txt"], indirect=True)
def test_tab_inserts_a_tab_until_the_suggestion_has_been_visible_for_the_reaction_time(editor):
    with editor.hold_timers(REACTION_TIME_MS):
        type_until_listed(editor, "We met Quil", LEARNED_NAME)
        editor.press("Tab")
        assert re.fullmatch(r"We met Quil\s+", editor.get_text())


@pytest.mark.parametrize("editor", ["draft.txt"], indirect=True)
def test_tab_right_after_a_letter_accepts_a_suggestion_that_was_already_visible(editor):
    with editor.hold_timers(REACTION_TIME_MS) as expire_timers:
        type_until_listed(editor, "We met Qui", LEARNED_NAME)
        expire_timers()
        type_until_listed(editor, "l", LEARNED_NAME)
        editor.press("Tab")
        assert editor.get_text() == f"We met {LEARNED_NAME}"


@pytest.mark.parametrize("editor", ["draft.txt"], indirect=True)
def test_tab_right_after_a_letter_that_changes_the_suggestion_inserts_a_tab(editor):
    with editor.hold_timers(REACTION_TIME_MS) as expire_timers:
        type_until_listed(editor, "On Friday the lighthouse keeper rang the b", "brass")
        expire_timers()
        type_until_listed(editor, "e", "bell")
        editor.press("Tab")
        assert re.fullmatch(r".* rang the be\s+", editor.get_text())


def test_no_separator_accepts_from_the_open_list(editor):
    for separator in " ,.;:?\n":
        editor.replace_text()
        type_until_listed(editor, "We met Quil", LEARNED_NAME)
        editor.type_text(separator)
        assert editor.get_text() == f"We met Quil{separator}"


@pytest.mark.parametrize("editor", DRAFT_NAMES, indirect=True)
def test_random_prose_equals_the_keystrokes(editor, request):
    rng = random.Random(request.node.name)
    text = "\n".join(generate_lines(rng, 3))
    for token in re.findall(r"\w+|\W", text):
        pause_probability = 0.5 if token == "\n" else 0.03
        if rng.random() < pause_probability:
            time.sleep(rng.uniform(0.05, 0.3))
        editor.type_text(token, delay_ms=0)
    editor.press("Escape")
    editor.wait_for_text(text)


@pytest.mark.parametrize("editor", DRAFT_NAMES, indirect=True)
def test_tab_at_random_pauses_changes_only_the_current_word(editor, request):
    rng = random.Random(request.node.name)
    accepted_count = 0
    for line in generate_lines(rng, 6):
        word_starts = [match.end() for match in re.finditer(r"\w ", line)]
        prefix_length = rng.choice([0, 0, 1, 2, 3])
        editor.enter_text(line[: rng.choice(word_starts[:5]) + prefix_length])
        editor.wait_until_idle()
        before = editor.get_text()
        editor.press("Tab")
        after = editor.get_text()
        preserved, prefix = re.fullmatch(r"(.*?)([\w'-]*)", before, re.DOTALL).groups()
        # A tab, a continuation of the current word, or a correction of it.
        allowed = rf"{re.escape(prefix)}(\s+|[\w'’ ,.-]*)|[\w'’-]+"
        assert re.fullmatch(f"{re.escape(preserved)}({allowed})", after), (before, after)
        accepted_count += after.rstrip() != before.rstrip()
        editor.press("Enter")
    assert accepted_count
