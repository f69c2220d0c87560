import pytest

EXAMPLES = [
    ("#+TITLE: Plans\n#+OPTIONS: teh\n* TODO [#A] Go :teh:\n** Far\nPlans change.", "Plans ¶ Go ¶ Far ¶ Plans change."),
    ("* Go\nSCHEDULED: <2020-01-01 Wed>\n:PROPERTIES:\n:ID: teh\n:END:\nText.", "Go ¶ Text."),
    ("*Bold* /and\nso/ _on_, =teh=, ~teh~, a/b/c and 1 = 2 = 3", "Bold and so on, □, □, a/b/c and 1 = 2 = 3"),
    ("a\n#+begin_src c\nteh\n\n#+end_src\n: teh\n#+BEGIN_QUOTE\nb\n#+END_QUOTE", "a ¶ b"),
    ("a\n# teh\nb\n#+begin_comment\nteh\n#+end_comment\nc", "a b ¶ c"),
    ("See [[teh][the page]], [[teh]], [cite:@teh], $teh$ and \\(teh\\)[fn:teh].", "See the page, □, □, □ and □."),
    ("- [X] one\n  two\n- Term :: three\n1. four", "one two ¶ Term ¶ three ¶ four"),
    ("| a | b |\n|---+---|\n| c | d |\n\n[fn:1] A note.", "a ¶ b ¶ c ¶ d ¶ A note."),
    ("#+begin_src c\nteh\n\n* Next", "Next"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_org(extract_prose, source, expected):
    assert extract_prose("org", source) == expected
