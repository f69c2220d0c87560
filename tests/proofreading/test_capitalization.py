import pytest

PROSE = "We left early. It was cold, and the road was long. They had no map."


@pytest.fixture
def find_capitals(check_text):
    def find_capitals(source, *arguments, **options):
        findings = check_text(source, *arguments, **options)
        return [(finding.text, finding.fixes[0].text) for finding in findings if finding.code == "capitalization"]

    return find_capitals


@pytest.mark.parametrize(
    ("source", "text", "fix"),
    [
        ("We took the ferry to dublin last year.", "dublin", "Dublin"),
        ("The shop is shut on tuesday.", "tuesday", "Tuesday"),
        ("She speaks spanish at home.", "spanish", "Spanish"),
        ("It is a london-based firm.", "london", "London"),
        ("We walked along london's canals.", "london's", "London's"),
        ("Yesterday i walked to the station.", "i", "I"),
        ("She knows that i am late.", "i", "I"),
        ("Should i be worried?", "i", "I"),
        ("We moved to new york in the autumn.", "new york", "New York"),
        ("She grew up in South africa.", "South africa", "South Africa"),
        ("My brother and i are twins.", "i", "I"),
        ("Sarah and i went home.", "i", "I"),
        ("She said that i’m late.", "i’m", "I’m"),
        ("WHen the rain stopped, we left.", "WHen", "When"),
        ("We flew to LOndon.", "LOndon", "London"),
        ("The door was locked. nobody had a key.", "nobody", "Nobody"),
        ("Was the door locked? we never found out.", "we", "We"),
        ("The work ended in 2019. we moved away.", "we", "We"),
        ("The door was locked.\n\nthen we went home.", "then", "Then"),
        ("# Winter\n\nthe door was locked all day.", "the", "The"),
        ("- The door was locked. we went home.", "we", "We"),
    ],
)
def test_a_capitalization_error_is_found(find_capitals, source, text, fix):
    assert find_capitals(source) == [(text, fix)]


@pytest.mark.parametrize(
    "source",
    [
        "Install it first. npm then builds the package. git tracks the rest.",
        "Pack these:\n\n- the map and a compass.\n- some food. it keeps well.\n",
        "Bring pens, paper, etc. and a bag, e.g. the red one, approx. two litres.",
        "She took the case pro bono in New York.",
        "We waited... and then we left.",
        "“Confound it! there he goes. Is it late? the clock has stopped.” Alas! the day was lost.",
        "“Is it far?” she asked. “Run!” he said.",
        "For each i in the list, add i to the sum, where i is odd. See part (i) and row i below.",
        "The IDs of the PCs and VMs are in the PRs, and both OSes run at 5 MHz.",
        "We use\n\n```\nx = 1\n```\n\nwhere the value is a count.",
        "We may march to the turkey farm with some china and french fries.",
        "Open the europe/london entry or the eu-london-2 region.",
        "| Name | Note |\n|---|---|\n| rope | it is too short. |\n",
        "i went to london on tuesday. it rained all day. we came home early.",
    ],
)
def test_correct_or_deliberate_lower_case_passes(find_capitals, source):
    assert find_capitals(source) == []


def test_a_commit_subject_is_exempt_but_not_its_body(find_capitals):
    source = "the parser now accepts a tuesday date.\n\nIt failed before. we fixed it.\n"
    assert find_capitals(source, format="gitcommit") == [("we", "We")]


def test_source_comments_may_start_in_lower_case(find_capitals):
    assert find_capitals("# Read the file. then we close it.\n# THe end.\n", format="python") == [("THe", "The")]


def test_the_workspace_shows_the_writers_habit(find_capitals):
    source = "we went home after that."
    assert find_capitals(source, {"a.md": PROSE}) == [("we", "We")]
    assert find_capitals(source, {"a.md": PROSE.lower()}) == []


def test_a_form_that_is_listed_or_usual_passes(find_capitals):
    source = "We deploy to dublin first."
    assert find_capitals(source, user_words=frozenset({"dublin"})) == []
    assert find_capitals(source, {"a.md": "Start dublin. Stop dublin. Then test dublin."}) == []
