"""The usage rules alone. In an example, `{wrong|right}` marks the text that the first fix changes."""

import pytest

from ngram_ls.languages.english.inflections import Tag
from ngram_ls.languages.english.usage_rules import load_usage_rules
from ngram_ls.languages.token_patterns import split_element
from ngram_ls.proofreading.checkers.usage import UsageChecker


@pytest.fixture
def checker_type():
    return UsageChecker


@pytest.mark.parametrize(
    "example",
    [
        "She gave me {a |}useful advice on it.",
        "They sent the {equipments|equipment} today.",
        "Too {much|many} tourists are here.",
        "It is one of the oldest {bridge|bridges} in town.",
        "We sold many {ticket's|tickets} in May.",
        "It changed other {peoples|people's} lives.",
        "A {childs|child's} room was empty.",
        "She has never {wrote|written} to me.",
        "He didn't {went|go} there.",
        "They {might could|could} help.",
        "You must {to |}leave.",
        "I look forward to {hear|hearing} from you.",
        "The option allows {to specify|specifying} a path.",
        "We added a cache {for reduce|to reduce} the load.",
        "Do it without {ask|asking} the owner.",
        "I want {buy|to buy} a car.",
        "You are {suppose|supposed} to wait.",
        "It relies {in|on} the cache.",
        "We are very interested {on|in} this offer.",
        "I often {listen|listen to} music.",
        "Despite {of |}the rain, we left.",
        "This way is much {more |}quicker.",
        "The test was {extreme|extremely} difficult.",
        "It is a {long term|long-term} goal.",
        "{Through out|Throughout} the night it rained.",
        "Please {setup|set up} the printer.",
        "We could {of|have} gone.",
        "I believe{,|} that we can.",
    ],
)
def test_error_is_corrected(assert_corrected, example):
    assert_corrected(example)


@pytest.mark.parametrize(
    "source",
    [
        "We could of course go.",
        "It is an information system, and a research project.",
        "We did all we could to help.",
        "The tools that we are looking out for include a saw.",
        "We need more older volunteers.",
        "In the long term people adapt.",
        "A sports car stopped at the sales office.",
        "What he had was nothing.",
        "She works for Informations Limited.",
        "Wir haben die informations nicht mit uns nach Hause genommen.",
    ],
)
def test_correct_text_is_quiet(check_alone, source):
    assert check_alone(source) == []


def test_the_writers_own_style_silences_a_hyphen_but_no_error(check_alone):
    workspace = {name: f"The long term plan of {name} depends of us." for name in ("north", "south")}
    findings = check_alone("Our long term goal depends of them.", workspace)
    assert [finding.text for finding in findings] == ["of"]


@pytest.mark.parametrize(
    "source",
    [
        "The answer was staring him in the face.",
        "I write those down in the morning.",
        "I don't suppose anybody else does, either.",
    ],
)
def test_idioms_and_closed_compounds_silence_the_models(check_text, source):
    assert check_text(source, sensitivity="high") == []


def test_every_atom_is_defined():
    rules = load_usage_rules()
    elements = {element for pattern in rules.patterns for element in pattern.elements}
    atoms = {atom for element in elements for part in split_element(element) for atom in part}
    tags = {*Tag.__members__, "WORD", "CAPITALIZED", "NOUN_POSSESSIVE", "ACRONYM_PLURAL"}
    assert {atom for atom in atoms if atom != atom.lower()} <= tags
    assert {atom for atom in atoms if atom.startswith("@")} == rules.class_names
