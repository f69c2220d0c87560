import pytest

from ngram_ls.proofreading.checkers.names import NameChecker


@pytest.fixture
def checker_type():
    return NameChecker


def write_about(name, count=30):
    return {str(index): f"We met {name} at gate {'a' * (index + 1)}." for index in range(count)}


@pytest.mark.parametrize(
    ("name", "example"),
    [
        ("Northcote", "We asked {Northcott|Northcote} about it."),
        ("Northcote", "It was {Northcott’s|Northcote’s} idea."),
        ("Hildegard", "We asked {Hildegarde|Hildegard} about it."),
        ("Katherine", "We asked {Catherine|Katherine} about it."),
        ("OpenTelemetry", "We use {Opentelemetry|OpenTelemetry} here."),
    ],
)
def test_variant_of_a_frequent_name_is_corrected(assert_corrected, name, example):
    assert_corrected(example, workspace=write_about(name))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("Beecham", "We dined with the Beechams."),
        ("Maren", "We asked Marek about it."),
        ("Victoria", "It is a Victorian house."),
        ("Iran", "We flew to Iraq."),
        ("Katherine", "We read about Catherine Howard."),
        ("Northcote", "Northcott came. We asked Northcott, and Northcott left."),
        ("OpenTelemetry", "We install opentelemetry here."),
    ],
)
def test_another_name_is_quiet(check_alone, name, source):
    assert check_alone(source, write_about(name)) == []


def test_name_may_be_frequent_in_the_document_or_listed(assert_corrected, check_alone):
    assert_corrected("Northcote came in. " * 6 + "We asked {Northcott|Northcote}.")
    assert_corrected("We asked {Northcott|Northcote}.", user_words=frozenset({"Northcote"}))
    assert check_alone("We asked Northcott.", write_about("Northcote"), user_words=frozenset({"Northcott"})) == []


def test_lower_case_entry_does_not_allow_other_capitals(assert_corrected):
    example = "We use {Opentelemetry|OpenTelemetry} here."
    assert_corrected(example, workspace=write_about("OpenTelemetry"), user_words=frozenset({"opentelemetry"}))
