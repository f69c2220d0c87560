import re

import pytest

from ngram_ls.prediction import SuggestOptions

BELL = [f"On {day} the lighthouse keeper rang the brass bell." for day in ("Monday", "Tuesday", "Sunday")]


def get_continuations(editor, text, **options):
    search = editor.predictor.create_continuation_search(*editor.open(text), SuggestOptions(**options))
    texts = []
    while not search.is_finished:
        assert search.begin_step() is None
        search.finish_step(None)
        earlier_texts, texts = texts, search.get_texts()
        assert all(any(text.startswith(earlier.rstrip()) for text in texts) for earlier in earlier_texts)
    return texts


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Then the lighthouse ", "keeper rang the brass bell."),
        ("Then the lighthouse", " keeper rang the brass bell."),
        ("Then the lighthouse kee", "per rang the brass bell."),
        ("Then the lighthouse ‸ bell was heard.", "keeper rang the brass"),
        ("Then the lighthouse ‸bell was heard.", "keeper rang the brass "),
        ("Then the lighthouse ‸.", "keeper rang the brass bell"),
    ],
)
def test_continuation_fits_the_text_on_both_sides(create_editor, text, expected):
    assert get_continuations(create_editor(*BELL), text)[0] == expected


@pytest.mark.parametrize(
    "text, start_pattern",
    [("", "[A-Z]"), ("It rained.", " [A-Z]"), ("Well,", r" \w"), ('She said, "', r"\w"), ("We met 12", r" \w")],
)
def test_three_alternatives_of_words_and_marks(create_editor, text, start_pattern):
    texts = get_continuations(create_editor(), text)
    assert len(texts) == 3
    assert all(re.match(start_pattern, text) and re.fullmatch(r"[A-Za-z ,']+[.;:?!]?", text) for text in texts)


@pytest.mark.parametrize("text", ["```\nWe ", "The light‸house"])
def test_no_continuation_in_code_or_inside_a_word(create_editor, text):
    assert get_continuations(create_editor(*BELL), text) == []


def test_blocked_word_is_avoided(create_editor):
    texts = get_continuations(create_editor(*BELL), "Then the lighthouse ", blocked_words=frozenset(["brass"]))
    assert texts[0].startswith("keeper rang the") and not any("brass" in text for text in texts)


def test_name_that_the_writer_never_used_is_avoided(create_editor):
    editor = create_editor()
    assert editor.get_words("She flew to New ")[0] == "York"
    assert not any("York" in text for text in get_continuations(editor, "She flew to New "))


@pytest.mark.parametrize("repeat_count", [1, 12])
def test_text_of_one_other_document_is_not_continued(create_editor, repeat_count):
    journal = " ".join(f"I was diagnosed with gout last spring in Zorvane {day}." for day in range(repeat_count))
    for text in (
        "I was ",
        "I was diagnosed with ",
        "I was diagnosed with gout ",
        "I was diagnosed with gout last spring in",
    ):
        continuations = " ".join(get_continuations(create_editor(journal), text))
        assert continuations and all(
            word in text for word in re.findall("diagnosed|gout|spring|Zorvane", continuations)
        )
