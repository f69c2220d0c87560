"""A dictionary is large, so typos in English text must not load one."""

import pytest

from ngram_ls.spelling.hunspell import HunspellDictionary


@pytest.mark.parametrize(
    ("name", "text", "is_loaded"),
    [
        ("fr_FR", "Alternativr ses", False),
        ("tr_TR", "ve", False),
        ("ca_ES", "el teing changes", False),
        ("fr_FR", "Nous ne savons pas pourquoi elle est partie.", True),
    ],
)
def test_only_text_in_its_language_loads_a_dictionary(
    system_directory, write_dictionary, create_engine, monkeypatch, name, text, is_loaded
):
    write_dictionary(system_directory / f"{name}.dic")
    checked_forms = []
    monkeypatch.setattr(HunspellDictionary, "_check_word", lambda _, form: checked_forms.append(form) or True)
    engine = create_engine()
    english = "We took the train to London in the morning, and came home late in the evening."
    engine.check(engine.open(f"{english}\n\n{text}\n\n{english}", "new.md"))
    assert bool(checked_forms) == is_loaded


@pytest.mark.parametrize(
    ("text", "is_loaded"), [("ev el ", False), ("é a ", False), ("El gat és a la casa amb els ", True)]
)
def test_completion_loads_a_dictionary_only_for_its_language(
    system_directory, write_dictionary, create_engine, monkeypatch, text, is_loaded
):
    for name in ("ca_ES", "es_ES", "pt_PT"):
        write_dictionary(system_directory / f"{name}.dic")
    checked_forms = []
    monkeypatch.setattr(HunspellDictionary, "_check_word", lambda _, form: checked_forms.append(form) or True)
    engine = create_engine()
    engine.complete(engine.open(f"We took the train to London in the morning.\n\nels\n\n{text}", "new.md"))
    assert bool(checked_forms) == is_loaded
