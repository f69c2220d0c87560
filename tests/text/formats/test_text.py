import pytest

EXAMPLES = [
    ("One\ntwo.\n \nThree.", "One two. ¶ Three."),
    ("We left.\f We came.\u2028We\xa0slept so\xadundly.", "We left. We came. We slept soundly."),
    ("Plans\n=====\nPlans change.\n* * *\nLater", "Plans ¶ Plans change. ¶ Later"),
    ("# Plans\nPlans change.", "Plans ¶ Plans change."),
    ("Buy\n- fresh\n  milk\n- [ ] eggs\n\n1. one\n\n(a) two", "Buy ¶ fresh milk ¶ eggs ¶ one ¶ two"),
    ("Buy:\n• milk", "Buy: ¶ milk"),
    (
        "It was late\n- too late. See page\n\nSee page\n12. Then stop.",
        "It was late - too late. See page ¶ See page 12. Then stop.",
    ),
    ("> I got a\n> letter.\n>\n> Yes.", "I got a letter. ¶ Yes."),
    (
        "It was _very\ngood_ and *so* on, snake_case_name 2 * 3 * 4",
        "It was very good and so on, snake_case_name 2 * 3 * 4",
    ),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_text(extract_prose, source, expected):
    assert extract_prose("text", source) == expected


@pytest.mark.parametrize("line_end", ["-\n", "- \n", "\N{SOFT HYPHEN}\n", "\N{HYPHEN}\n"])
def test_hyphenated_word_is_joined(extract_prose, line_end):
    assert extract_prose("text", f"The govern{line_end}ment fell.") == "The government fell."
