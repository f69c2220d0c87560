"""Completion in other languages, from the bundled word frequencies and the writer's words, with no dictionary."""

import pytest

from ngram_ls import Engine
from ngram_ls.spelling import dictionary_catalog
from tests.languages.helpers import list_completions

FRENCH = "Nous avons pris le train pour aller dans une ville qui est très belle."
GERMAN = "Wir haben den Zug genommen, weil es sehr spät war."
ENGLISH = "We took the train to London in the morning, and came home late."


@pytest.fixture(scope="module")
def engine():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(dictionary_catalog, "list_search_directories", list)
        yield Engine(None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(f"{FRENCH} Je cherche l'hôp", "l'hôpital", id="elision"),
        pytest.param(f"{FRENCH} L’hist", "L’histoire", id="capitalized elision"),
        pytest.param("Questa è la fine dell'univ", "dell'università", id="Italian elision"),
        pytest.param(f"{FRENCH} Voici un oxymètre. Je prends l'oxy", "l'oxymètre", id="own word after an elision"),
        pytest.param(f"{FRENCH} Voici l'oxymètre. Je prends un oxy", "oxymètre", id="own word without its elision"),
        pytest.param(f"{FRENCH} Voici l'Ardèche. Il parle d'Ard", "d'Ardèche", id="own name after another elision"),
        pytest.param("La montagne est dans le sud. Il aime la mont", "montagne", id="near an English word"),
        pytest.param("Heureusement, le train est là. Il est parti heureuse", "heureusement", id="initial capital"),
        pytest.param(f"{FRENCH} Voici Zorvane. Je vois zorv", "Zorvane", id="name"),
        pytest.param(f"{GERMAN} Er hat eine Entsch", "Entscheidung", id="frequent noun"),
        pytest.param(f"{GERMAN} Wir gehen in den gart", "Garten", id="noun typed in lower case"),
        pytest.param(f"{ENGLISH} Vielen Dank für die Nachr", "Nachricht", id="German after English"),
        pytest.param(f"{GERMAN} Thank you for the invit", "invitation", id="English after German"),
        pytest.param("Большая собака нашла библиот", "библиотеке", id="no function word"),
        pytest.param("Işık çok güzel bir şey. Bu bir ış", "ışık", id="Turkish dotless i"),
        pytest.param("Bu çok güzel bir şey. İnsanl", "İnsanlar", id="Turkish dotted I"),
    ],
)
def test_the_first_completion(engine, text, expected):
    assert list_completions(engine, text)[0] == expected


def test_no_english_word_is_offered_in_a_foreign_document(engine):
    assert not any(text.startswith("throu") for text in list_completions(engine, f"{GERMAN} Wir gehen throu"))


def test_an_article_is_elided_only_before_a_vowel(engine):
    assert list_completions(engine, f"{FRENCH} Voici l'trai") == []


def test_a_french_word_is_not_respelled_as_american(create_engine):
    engine = create_engine(english="us")
    completions = list_completions(engine, f"{FRENCH} Le centre est grand. Il va dans le cent")
    assert completions[0] == "centre" and "center" not in completions


def test_a_blocked_word_is_not_offered(create_engine):
    engine = create_engine()
    engine.never_suggest("hôpital")
    for prefix in ("un hôp", "l'hôp"):
        assert not any(text.endswith("hôpital") for text in list_completions(engine, f"{FRENCH} Je cherche {prefix}"))


def test_the_language_setting_turns_frequencies_off(create_engine):
    assert "Entscheidung" not in list_completions(create_engine(language="en"), f"{GERMAN} Er hat eine Entsch")


def test_the_workspace_gives_the_language_of_a_new_document(create_engine):
    engine = create_engine({"a.md": f"{FRENCH} Je ne sais pas si elle était déjà là, mais elle était chez nous."})
    assert list_completions(engine, "L'hôp")[0] == "L'hôpital"
    assert list_completions(engine, f"{ENGLISH} It was beautif")[0] == "beautiful"
