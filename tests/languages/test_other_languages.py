"""Other languages, through the API and the command line."""

import json
import sys

import pytest

from ngram_ls.cli import main
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.spelling.hunspell import HunspellDictionary
from tests.languages.helpers import list_completions, list_fixes

GERMAN = "Wir danken ihnen für die Menschen, die die Arbeit machen."
ENGLISH = "We took the train to London in the morning, and came home late."
DUTCH = "De trein vertrok gisteren erg laat omdat het buiten sneeuwde en niemand van ons een jas had."


@pytest.fixture
def german(system_directory, write_dictionary):
    return write_dictionary(system_directory / "de_DE.dic")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Wir gehen nähmlich in das Haus.", ("nähmlich", "nämlich")),
        ("Wir danken im Vorraus.", ("Vorraus", "Voraus")),
        ("Wir gehen auf die Strassen.", ("Strassen", "Straßen")),
        ("Der Zug fuhr sehr spat ab, weil es schneite.", ("spat", "spät")),
        ("Wir gehen in das gartenhaus.", ("gartenhaus", "Gartenhaus")),
        ("Wir gehen mitder Maus.", ("mitder", "mit der")),
        ("Es schneite schneite gestern.", ("schneite schneite", "")),
    ],
)
def test_errors_are_found_with_an_installed_dictionary(german, create_engine, sentence, expected):
    assert list_fixes(create_engine(), f"{GERMAN} {sentence}") == [expected]


def test_each_paragraph_has_its_own_language(german, create_engine):
    text = f"{ENGLISH.replace('train', 'trian')}\n\n{GERMAN.replace('machen', 'mahcen')}\n\n{DUTCH}\n"
    assert list_fixes(create_engine(), text) == [("trian", "train"), ("mahcen", "machen")]


def test_a_new_paragraph_break_is_noticed(german, create_engine):
    engine = create_engine()
    first = f"{ENGLISH} {ENGLISH}\n\n{GERMAN}"
    second = "Gartenhuas."
    document = engine.open(f"{first} {second}", "new.md")
    assert [finding.fixes[0].text for finding in engine.check(document)] == ["Gartenhaus"]
    document = document.apply_edit(len(first), len(first) + 1, "\n\n").reparse_document()
    assert engine.check(document) == engine.check(engine.open(document.source, "new.md"))


def test_the_workspace_ranks_the_corrections(german, create_engine):
    files = {"a.md": "Wir gehen in das Haus. Wir gehen mit der Maus."}
    text = f"{GERMAN} Wir gehen in das Baus, und wir gehen mit der Baus."
    assert list_fixes(create_engine(files, sensitivity="high"), text.replace("der Baus", "der Maus")) == [
        ("Baus", "Haus")
    ]
    assert list_fixes(create_engine(files, sensitivity="high"), text.replace("das Baus", "das Haus")) == [
        ("Baus", "Maus")
    ]


def test_the_writers_terms_pass_and_their_typos_do_not(german, create_engine):
    engine = create_engine({"a.md": "Wir gehen mit Zorvane. Zorvane ist im Haus. Wir danken Zorvane."})
    assert list_fixes(engine, f"{GERMAN} Wir haben ein Meeting mit Zorvane.") == []
    assert list_fixes(engine, f"{GERMAN} Wir gehen mit Zorvnae.") == [("Zorvnae", "Zorvane")]
    engine.add_word("nähmlich")
    assert list_fixes(engine, f"{GERMAN} Wir gehen nähmlich.") == []


def test_without_a_dictionary_nothing_is_flagged_and_one_notice_is_given(create_engine):
    engine = create_engine({"a.md": "Wir gehen deinen Weg. Wir gehen in deinen Garten. " * 3 + GERMAN})
    assert list_fixes(engine, ENGLISH) == engine.notices == []
    assert list_fixes(engine, f"{GERMAN} Wir dienen nähmlich.") == list_fixes(engine, GERMAN) == []
    [notice] = engine.notices
    assert "German" in notice and "hunspell-de-de" in notice


def test_an_empty_dictionary_gives_the_notice(create_engine, system_directory, write):
    write(system_directory, {"de_DE.aff": "AF 1\nAF  \n", "de_DE.dic": ""})
    engine = create_engine()
    assert list_fixes(engine, GERMAN) == [] and len(engine.notices) == 1


def test_english_text_loads_no_dictionary(german, create_engine, monkeypatch):
    monkeypatch.setattr(HunspellDictionary, "_hunspell", None)
    assert list_fixes(create_engine(), f"{ENGLISH} Run kubectl, etcd, zstd, xargs.") == []


def test_a_configured_dictionary_and_a_pinned_language(create_engine, write_dictionary, tmp_path):
    path = write_dictionary(tmp_path / "own" / "de_CH.dic", encoding="ISO8859-1")
    assert list_fixes(create_engine(dictionaries=[path], language="de-CH"), "Gartenhuas") == [
        ("Gartenhuas", "Gartenhaus")
    ]
    assert list_fixes(create_engine(dictionaries=[path.parent]), f"{GERMAN} Łódź ist gross.")[-1:] != [("Łódź", "")]
    engine = create_engine(dictionaries=[path], language="en")
    assert list_fixes(engine, GERMAN.replace("machen", "mahcen")) == engine.notices == []
    engine = create_engine(dictionaries=[path], language="de_AT")
    assert list_fixes(engine, GERMAN) == [] and "de_AT" in engine.notices[0]


@pytest.mark.parametrize(
    "settings", [{"language": "German!"}, {"language": "en-GB"}, {"dictionaries": ["missing.dic"]}]
)
def test_an_invalid_setting_is_reported(create_engine, settings):
    [problem] = create_engine(**settings).problems
    assert f"`{next(iter(settings))}`" in problem


def test_dictionary_words_complete_in_an_empty_workspace(german, create_engine):
    engine = create_engine()
    texts = [suggestion.text for suggestion in engine.complete(engine.open(f"{GERMAN} Wir gehen in das Gart"))]
    assert texts == ["Garten", "Gartenhaus", "Gartenzaun"]
    assert "Gartenhaus" not in [suggestion.text for suggestion in engine.complete(engine.open(f"{ENGLISH} The Gart"))]


def test_completion_does_not_load_a_dictionary_with_too_many_rules(german, create_engine, monkeypatch):
    monkeypatch.setattr("ngram_ls.spelling.language_lexicon._MAX_RULE_COUNT", 1)
    monkeypatch.setattr(HunspellDictionary, "_hunspell", None)
    assert "Gartenzaun" in list_completions(create_engine(), f"{GERMAN} Wir gehen an den Gartenz")


def test_the_command_notices_a_newly_installed_dictionary(
    system_directory, write_dictionary, write, tmp_path, monkeypatch, capsys
):
    text = GERMAN.replace("machen", "mahcen")
    monkeypatch.chdir(write(tmp_path / "workspace", {"a.md": text, "b.md": GERMAN, "ngram-ls.toml": ""}))
    for _ in range(2):
        assert main(["check", "."]) == 0
        assert capsys.readouterr().err.count("hunspell-de-de") == 1
    write_dictionary(system_directory / "de_DE.dic")
    assert main(["check", "--json", "."]) == 1
    assert [finding["text"] for finding in json.loads(capsys.readouterr().out)] == ["mahcen"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses the Linux location of LibreOffice's profile")
def test_libreoffice_extensions_are_found(home, write_dictionary, write):
    directory = home / ".xdg_config_home/libreoffice/4/user/uno_packages/cache/uno_packages/lu1.tmp_/dict.oxt/fy"
    path = write_dictionary(directory / "fy_NL.dic")
    write(directory, {"fy_hyphenation.dic": ""})
    assert [dictionary.files.path for dictionary in DictionaryCatalog().find_dictionaries("fy")] == [path]


def test_without_the_library_the_notice_names_it(german, create_engine, monkeypatch):
    monkeypatch.setitem(sys.modules, "hunspell", None)
    engine = create_engine()
    assert list_fixes(engine, f"{GERMAN} Wir danken im Vorraus. " * 5) == []
    assert ["pip install chunspell" in notice for notice in engine.notices] == [True]


def test_a_library_that_cannot_be_loaded_loses_no_english_finding(german, create_engine, monkeypatch, write, tmp_path):
    monkeypatch.syspath_prepend(write(tmp_path / "broken", {"hunspell.py": "raise ImportError('no libstdc++')"}))
    monkeypatch.delitem(sys.modules, "hunspell", raising=False)
    engine = create_engine()
    text = f"{ENGLISH.replace('train', 'trian')}\n\n" + f"{GERMAN} Wir danken im Vorraus. " * 5
    assert list_fixes(engine, text) == [("trian", "train")]
    assert ["no libstdc++" in notice for notice in engine.notices] == [True]


def test_a_word_with_an_enclitic_passes(german, create_engine):
    assert list_fixes(create_engine(), f"{GERMAN} Wir machen's nicht.") == []


def test_a_missing_accent_is_likelier_than_a_missing_capital(create_engine, system_directory, write_dictionary):
    write_dictionary(
        system_directory / "es_ES.dic", "la de que es el en muy tren estación Estacion", affixes="SET UTF-8\nTRY aeoó\n"
    )
    assert list_fixes(create_engine(language="es"), "Es la estacion de tren.") == [("estacion", "estación")]


def test_one_function_word_with_an_accent_selects_the_dictionary(german, create_engine):
    engine = create_engine()
    assert "Straßen" in [suggestion.text for suggestion in engine.complete(engine.open("Vielen Dank für Ihre Stra"))]


def test_libreoffices_name_for_the_main_dictionary(system_directory, write_dictionary):
    for region in ("AT", "CH", "DE"):
        write_dictionary(system_directory / f"de_{region}_frami.dic")
    for tag in ("de", "de_DE", "de-DE"):
        assert DictionaryCatalog().find_dictionaries(tag)[0].files.path.stem == "de_DE_frami"


def test_word_characters_join_tokens(create_engine, system_directory, write_dictionary):
    write_dictionary(system_directory / "sv_SE.dic", "det är till k:ornas", affixes="SET UTF-8\nWORDCHARS :\n")
    engine = create_engine(language="sv", sensitivity="high")
    assert list_fixes(engine, "Det är till k:ornas.") == []
    assert [fix[0] for fix in list_fixes(engine, "Det är till k: ornas.")] == ["ornas"]
