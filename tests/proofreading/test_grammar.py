import pytest

from ngram_ls.grammar.model import GrammarModel
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

GRAMMAR_OFF = frozenset({"grammar"})


@pytest.mark.parametrize(
    ("observed", "expected", "message_part"),
    [
        ("You need to updated the driver.", "You need to update the driver.", "verb needs another form"),
        ("The name can be change later.", "The name can be changed later.", "verb needs another form"),
        ("We has already booked a table.", "We have already booked a table.", "agree with its subject"),
        ("The results shows that it works.", "The results show that it works.", "Agreement in number"),
        ("I have a questions for you.", "I have a question for you.", "singular or plural"),
        ("Let me know of you have time.", "Let me know if you have time.", "“if”"),
        ("I think its going to rain.", "I think it's going to rain.", "“it's”"),
        ("I want go home.", "I want to go home.", "infinitive"),
        ("It was one the of best.", "It was one of the best.", "swapped"),
        ("The tool can be setup by anyone.", "The tool can be set up by anyone.", "two words"),
        ("I left with out my keys.", "I left without my keys.", "without"),
        ("Please setup your account.", "Please set up your account.", "“set up”"),
        ("Backup your files first.", "Back up your files first.", "“Back up”"),
        ("You can login to the server.", "You can log in to the server.", "“log in”"),
        ("Here is a sneak peak at it.", "Here is a sneak peek at it.", "“peek”"),
        ("The train is more faster than the bus.", "The train is faster than the bus.", "“more” is redundant"),
        ("We are have finished the first draft.", "We have finished the first draft.", "extra word"),
        ("The boxes in the hallway belongs to us.", "The boxes in the hallway belong to us.", "agree with its subject"),
        ("The name can be **change** later.", "The name can be **changed** later.", "verb needs another form"),
    ],
)
def test_an_error_gets_a_message_and_the_right_first_fix(check_text, apply_fixes, observed, expected, message_part):
    (finding,) = check_text(observed)
    assert finding.code in ("grammar", "wrong-word", "spelling")
    assert message_part in finding.message
    assert apply_fixes(observed) == expected
    assert check_text(expected) == []


@pytest.mark.parametrize(
    "source",
    [
        "The committee have published their report, and the government are considering it.",
        "She was taken to hospital at the weekend.",
        '"You coming?" he asked. "Been waiting an hour."',
        "# Known issues and workarounds\n\n- Add support for themes\n- Fix crash when file is missing",
        "Let $f$ be continuous, and suppose that $a$ and $b$ commute.",
        "The `items` argument takes a list, and `flush` returns before `close` does.",
        "Is this result worth caching? The only catch is the price. Search before filing your bug.",
        "After setup your account is ready. Go to checkout and pay. The backup the team made was old.",
        "It could of course be a coincidence.",
    ],
)
def test_correct_text_has_no_finding(find_errors, source):
    assert find_errors(source) == []


@pytest.mark.parametrize(
    "source", ["It's entirely possible the owners won't like it.", "We do care whether you use it."]
)
def test_an_optional_word_or_a_negation_is_not_proposed(check_text, source):
    assert check_text(source, sensitivity="high") == []


def test_another_language_never_reaches_the_model(check_text, monkeypatch):
    monkeypatch.setattr(GrammarModel, "score_windows", None)
    assert check_text("Die Ergebnisse der Untersuchung werden im nächsten Abschnitt beschrieben.") == []


def test_turning_grammar_off_skips_the_model(create_proofreader, monkeypatch):
    monkeypatch.setattr(GrammarModel, "score_windows", None)
    document = Document.parse("They is hre.", FORMATS["markdown"])
    findings = create_proofreader().check_document(document, CheckOptions(disabled_codes=GRAMMAR_OFF))
    assert [finding.code for finding in findings] == ["spelling"]


def test_the_writers_usage_silences_a_finding(find_errors):
    sentence = "The tool can be setup by anyone."
    workspace = {
        f"{name}.md": f"The {name} can be setup by {person}. It must be setup by {person} before the {name} starts."
        for name, person in (("driver", "you"), ("proxy", "us"), ("schema", "them"), ("index", "me"))
    }
    assert find_errors(sentence) != []
    assert find_errors(sentence, workspace) == []


def test_the_model_removes_a_false_alarm_of_the_trigram(create_proofreader):
    document = Document.parse("The painter divided the canvas into four zones.", FORMATS["markdown"])
    assert create_proofreader().check_document(document, CheckOptions(disabled_codes=GRAMMAR_OFF)) != []
    assert create_proofreader().check_document(document, CheckOptions()) == []
