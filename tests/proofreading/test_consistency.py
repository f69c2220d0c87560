"""Open compounds, titles and the shape of quotes. test_team_rules.py has dialects, closed compounds and capitals."""

import pytest

from ngram_ls.proofreading.checkers.consistency import ConsistencyChecker


@pytest.fixture
def checker_type():
    return ConsistencyChecker


def repeat_sentence(sentence):
    return {str(index): f"On day {index}, {sentence}" for index in range(5)}


@pytest.mark.parametrize(
    ("workspace_sentence", "example"),
    [
        ("we built a domain-specific tool.", "We like {domain specific|domain-specific} languages."),
        ("we met Mr. Gray.", "We saw {Mr|Mr.} Gray."),
        ("we met Mr Gray.", "We saw {Mr.|Mr} Gray."),
    ],
)
def test_variant_that_the_workspace_avoids_is_corrected(assert_corrected, workspace_sentence, example):
    assert_corrected(example, workspace=repeat_sentence(workspace_sentence))


@pytest.mark.parametrize(
    ("workspace_sentence", "source"),
    [
        ("we built a domain-specific tool.", "The tool is domain specific by design."),
        ("we built a domain-specific tool and a domain specific test.", "We like domain specific languages."),
        ("we changed the set-up.", "We set up servers."),
    ],
)
def test_open_compound_that_is_no_variant_is_quiet(check_alone, workspace_sentence, source):
    assert check_alone(source, repeat_sentence(workspace_sentence)) == []


def test_rare_shape_of_quote_is_corrected(assert_corrected, check_alone):
    assert_corrected("We say “yes” now. " * 4 + 'They say {"no way"|“no way”} now.')
    assert_corrected("We don't go. " * 4 + "They won{’|'}t go.")
    assert check_alone("We say “yes” now. " * 4 + 'Type `"no"` on the 5" screen.') == []
