import pytest


@pytest.mark.parametrize(
    ("code", "observed", "expected"),
    [
        ("wrong-word", "He came form London.", "He came from London."),
        ("wrong-word", "She is taller then her brother.", "She is taller than her brother."),
        ("wrong-word", "I think their is a problem.", "I think there is a problem."),
        ("wrong-word", "The company lost it's way.", "The company lost its way."),
        ("wrong-word", "I’m sure its going to rain.", "I’m sure it’s going to rain."),
        ("wrong-word", "I did not want to loose my job.", "I did not want to lose my job."),
        ("wrong-word", "He did not know weather to stay or go.", "He did not know whether to stay or go."),
        ("wrong-word", "I cant find my keys.", "I can't find my keys."),
        ("wrong-word", "We wont be there on time.", "We won't be there on time."),
        ("wrong-word", "I want two go home now.", "I want to go home now."),
        ("wrong-word", "We sell apple's and pears here.", "We sell apples and pears here."),
        ("wrong-word", "I should of brought more gloves.", "I should have brought more gloves."),
        ("repeated-word", "We live in in a house.", "We live in a house."),
        ("repeated-word", "It is is a house.", "It is a house."),
        ("wrong-word", "A honest man came.", "An honest man came."),
        ("wrong-word", "We saw an unicorn.", "We saw a unicorn."),
        ("wrong-word", "She has a MBA.", "She has an MBA."),
        ("wrong-word", "It rained an we went home.", "It rained and we went home."),
        ("repeated-word", "We went to the the shop.", "We went to the shop."),
        ("repeated-word", "The the shop was shut.", "The shop was shut."),
        ("repeated-word", "> We went to the\n> the shop.", "> We went to the\n> shop."),
        ("repeated-word", "We went to the *the shop*.", "We went to *the shop*."),
        ("grammar", "She gave to it me.", "She gave it to me."),
        ("grammar", "It was one the of best.", "It was one of the best."),
        ("grammar", "I want go home.", "I want to go home."),
        ("grammar", "I *want* go home.", "I *want* to go home."),
        ("grammar", "We looked at of the house.", "We looked at the house."),
    ],
)
def test_errors_get_their_code_and_first_fix(check_text, apply_fixes, code, observed, expected):
    assert [finding.code for finding in check_text(observed)] == [code]
    assert apply_fixes(observed) == expected


@pytest.mark.parametrize(
    "source",
    [
        "Please fill in the form and then send it to their office.",
        "It took an hour to find a unit, a European and an SQL or a SQL manual.",
        "Here a and b are numbers, and plan A is good.",
        "He had had enough, and I know that that is true.",
        "He rose early, as was his wont, and spoke without cant.",
        "You'll need two shells for this. They went on to send me four more letters.",
        "She may of course refuse, of her own free will.",
        "What it is is a mess. Please log in in the morning.",
        "We flew to Bora Bora. It was very very far.",
        "No no no, it was a built-in in those days.",
        "They signed in in the morning. I told you you were late.",
        "We went to the shop.\n\nShop early.",
    ],
)
def test_correct_text_has_no_findings(find_errors, source):
    assert find_errors(source) == []


def test_a_repetition_spans_both_words(find_errors):
    assert find_errors("We went to the\nthe shop.") == ["the\nthe"]


def test_a_repetition_that_the_workspace_often_has_is_accepted(find_errors):
    workspace = {name: f"The win win deal {name}. A win win for all." for name in "abc"}
    assert find_errors("It is a win win.") == ["win win"]
    assert find_errors("It is a win win.", workspace) == []
