"""The punctuation mechanics alone. In an example, `{wrong|right}` marks the text that the first fix changes."""

import random

import pytest

from ngram_ls.proofreading.checkers.punctuation import PunctuationChecker
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS


@pytest.fixture
def checker_type():
    return PunctuationChecker


@pytest.mark.parametrize(
    "example",
    [
        "We need eggs,{| }milk and tea.",
        "The train had left.{| }We walked home.",
        "Take the old road{| }(the one by the river) today.",
        "Take it (the old one){| }today.",
        "It was late{ |}, so we left.",
        "It was late{ ,|, }so we left.",
        "Was it late{ |}?",
        "Take the road ({ |}the old one) today.",
        "It was late,{,|} so we left.",
        "It was late.{.|} We left.",
        "She came {23th|23rd} of all.",
        "She came {11st|11th} of all.",
        "One case (the last one{|)}. Then we left.",
        "We left. (It was late.{|)}",
        "We left early{)|} that day.",
        "He said, “We leave at noon.{|”}\n\nNobody moved.",
        "They left [the next day{|]}. Then we left.",
        "We left. [The rest is lost.{|]}",
        "He said, ‘We don’t leave at noon.{|’}\n\nNobody moved.\n\n‘Why?’ she asked.",
        "'It is late.{|'}\n\nNobody moved.",
        "Why did they leave so early{.|?}",
        "Do you know the way{.|?} I do not.",
        "“We are late{|,}” said the driver.",
        '"We are late{.|,}" she said.',
        "“We are late,” {She|she} said.",
        "“Are we late?” {Asked|asked} Tom.",
    ],
)
def test_error_is_corrected(assert_corrected, example):
    assert_corrected(example)


@pytest.mark.parametrize(
    "source",
    [
        "Call `f(a,b)` or $g(x ,y)$ at https://example.com/a,b?to=The(end now.",
        "It worked :) but it was slow :( so we stopped ;) at last.",
        "We need a) eggs, b) milk and 3) tea.",
        "Bring fruit, e.g., pears, plums, etc., and go at 5 p.m., please.",
        "Est-ce que vous venez avec nous ce soir ? Nous partons dans une heure !",
        "Is it late\u00a0? We must go.",
        "name,age,city\nanna,old,rome",
        "Wait . . . it is not over... Really?! Yes!!",
        "Delete the file(s) and (re)start it ( if you like ) now.",
        "Run git add . Then use the , operator.",
        "“We came far.\n\n“We go on,” he said.",
        "“We came far.\n\nWe go on,” he said.",
        "Take x in [0, 1) or [min, max) or [start of day, end of day) or ]a, b[ here.",
        "As shown [12], [see Smith 2020, p. 3] and [sic] agree. See [the guide](a.md) and [[my note]].",
        "We note [see the `[` operator] that it works. Type `[the name.` or \\[ here.",
        "We are still typing [this sentence",
        "[We came far.\n\nWe go on.]",
        "'Tis late.",
        "‘Twas late.",
        "'Cause we said so.",
        "'Old on, we are coming.",
        "We met 'Arry there.",
        "We got 'em in the '90s with rock 'n' roll and the dogs' bowls.",
        "‘We don’t know,’ he said. ‘Ask the boys.’",
        "‘We came far.\n\n‘We go on,’ he said.",
        "'We came far.\n\nWe go on,' he said.",
        "'We are still typing",
        'The board is 5" wide.',
        "He is (as we show.\n\n```\ncode\n```\n\nand as you see) wrong.",
        "We are still typing (this sentence",
        "What is needed is time. Had I known, I would go. Could you please call me.",
        "“We are late.” She said nothing more.",
        "The word “late” said Tom was wrong.",
        "The 1st, 2nd, 3rd, 11th, 112th and 21st runners weigh 12st 4lb.",
    ],
)
def test_correct_text_is_quiet(check_alone, source):
    assert check_alone(source) == []


def test_latex_quotes_are_corrected_and_citations_are_no_spaces(assert_corrected, check_alone):
    assert_corrected("We call it {\"plain text\"|``plain text''} here.", format="latex")
    assert check_alone("As shown \\cite{a}, it is ``plain'' \\label{b}. We agree~\\ref{c}.", format="latex") == []


def test_source_comments_are_not_checked(check_alone):
    assert check_alone("# We pass width,height to it (see below.\n", format="python") == []


def test_findings_follow_edits_that_change_no_token(create_proofreader):
    rng = random.Random(0)
    proofreader = create_proofreader()
    options = CheckOptions(disabled_codes=frozenset({"grammar"}))
    document = Document.parse("We need eggs, milk (or cream) and tea, so we left. " * 3, FORMATS["markdown"])
    counts = set()
    for _ in range(20):
        offset = rng.choice([index for index, character in enumerate(document.source) if character in ",()"])
        is_spaced = document.source[offset - 1] == " "
        document = document.apply_edit(offset - is_spaced, offset, "" if is_spaced else " ")
        findings = proofreader.check_document(document, options)
        assert findings == proofreader.check_document(Document.parse(document.source, document.format), options)
        counts.add(len(findings))
    assert len(counts) > 2


def test_missing_space_follows_the_correction_of_an_adjacent_misspelling(find_errors):
    assert find_errors("We drove to the libary.Then we went home.") == ["libary"]
    assert find_errors("We drove to the library.Then we went home.") == [".Then"]
