import pytest

CARELESS_SENTENCES = [
    f"{opening} the {subject} {ending}."
    for opening in ("However", "Unfortunately", "For example", "On the other hand", "Therefore")
    for subject in ("children", "teachers", "parents", "workers")
    for ending in ("wants to go in school by a bus", "does not has enough of time for it")
]
DOUBTFUL_SENTENCE = "Unfortunately we were late."


@pytest.mark.parametrize(
    ("observed", "expected", "code", "message_part"),
    [
        ("However the second test failed.", "However, the second test failed.", "punctuation", "after “However”"),
        ("*However* the third test failed.", "*However*, the third test failed.", "punctuation", "comma is missing"),
        ("The shop was shut, we went home.", "The shop was shut. We went home.", "punctuation", "two sentences"),
        ("She is very good teacher.", "She is a very good teacher.", "grammar", "“a” is missing"),
    ],
)
def test_error_gets_a_message_and_the_right_first_fix(check_text, apply_fixes, observed, expected, code, message_part):
    (finding,) = check_text(observed)
    assert finding.code == code
    assert message_part in finding.message
    assert apply_fixes(observed) == expected


def test_two_corrections_of_one_error_give_one_finding(apply_fixes):
    assert apply_fixes("We did not received the parcel.") == "We did not receive the parcel."


def test_comma_splice_also_offers_a_semicolon(check_text):
    (finding,) = check_text("The shop was shut, we went home.")
    assert [fix.text for fix in finding.fixes] == [". W", ";"]


@pytest.mark.parametrize(
    "source",
    [
        "We bought bread, cheese and wine.",
        "We bought bread, cheese, and wine.",
        "The course covers reading, writing, public speaking and basic statistics.",
        "## How to install package",
    ],
)
def test_optional_comma_or_article_is_no_finding_even_among_errors(check_text, source):
    findings = check_text("\n\n".join([source, *CARELESS_SENTENCES]))
    assert [finding.text for finding in findings if finding.start < len(source)] == []


@pytest.mark.parametrize(
    "source",
    [
        "The script will create the directory if necessary.",
        "If the file exists, it will be overwritten.",
        "Please log in to your account to download the receipt.",
    ],
)
def test_correct_instruction_has_no_finding(find_errors, source):
    assert find_errors(source) == []


def test_thresholds_follow_the_document(find_errors):
    assert find_errors(DOUBTFUL_SENTENCE) == []
    assert find_errors("\n\n".join([DOUBTFUL_SENTENCE, *CARELESS_SENTENCES]))[0] == "Unfortunately"


def test_thresholds_follow_the_workspace_without_the_document_itself(find_errors):
    workspace = {"essay.md": "\n\n".join(CARELESS_SENTENCES)}
    assert find_errors(DOUBTFUL_SENTENCE, workspace, name="new.md") == ["Unfortunately"]
    assert find_errors(DOUBTFUL_SENTENCE, workspace, name="essay.md") == []
