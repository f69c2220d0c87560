"""Real dictionaries, which `.ci/run` installs. A test is skipped if one that it needs is missing."""

from functools import cache
from pathlib import Path

import pytest

from ngram_ls import Engine
from tests.languages.helpers import list_completions, list_fixes

DIRECTORY = Path("/usr/share/hunspell")
SENTENCES = {
    "ca_ES": "Els nens van amb la mare perquè és molt tard.",
    "de_DE": "Wir haben den Kunden am Montag getroffen und den Plan für das nächste Quartal besprochen.",
    "es_ES": "Los niños van con su madre porque ya es muy tarde.",
    "fr_FR": "Nous avons rencontré le client lundi et nous sommes d'accord sur le plan.",
    "hu_HU": "Ez egy nagyon szép nap, és már nem kell sietni.",
    "it_IT": "Questa è una giornata molto bella perché non piove più.",
    "nl_NL": "Het is een mooie dag en we hebben nog veel tijd.",
    "ru_RU": "Это очень хороший день, и мы не спешим.",
    "tr_TR": "Bu çok güzel bir gün ve daha çok zaman var.",
}
ENGLISH = "We met the customer on Monday and agreed on the plan for the next quarter."


@cache
def get_engine():
    return Engine(None)


def get_sentence(name):
    if not (DIRECTORY / f"{name}.dic").exists():
        pytest.skip(f"needs Debian's Hunspell dictionary {name}")
    pytest.importorskip("hunspell")
    return SENTENCES[name]


@pytest.mark.parametrize(
    ("name", "prefixes"),
    [
        ("ca_ES", "col·l l'am desenv"),
        ("de_DE", "Ver unvo Schiff"),
        ("es_ES", "des compr niñ"),
        ("fr_FR", "l' qu'in antico"),
        ("hu_HU", "kutyá megszentségt házb őszi"),
        ("it_IT", "dell'a precipit un'"),
        ("nl_NL", "schrij moeili ijs"),
        ("ru_RU", "пере достопр ё"),
        ("tr_TR", "İstan ış kitaplarım"),
    ],
)
def test_hunspell_accepts_every_completion(name, prefixes):
    sentence = get_sentence(name)
    hunspell = pytest.importorskip("hunspell").Hunspell(name, hunspell_data_dir=str(DIRECTORY))
    for prefix in prefixes.split():
        completions = list_completions(get_engine(), f"{sentence} {sentence[:-1]} {prefix}")
        assert completions and list(filter(hunspell.spell, completions)) == completions
        assert all(text.startswith(prefix) or text[1:].startswith(prefix[1:]) for text in completions)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ca_ES", "La col·lecció és al colegi.", [("colegi", "col·legi")]),
        ("de_DE", "Danke im Vorraus für die Bibliotheks-Funktionen, z.B. diese.", [("Vorraus", "Voraus")]),
        (
            "de_DE",
            "Das ist der Wohnungsbesichtigungstermn.",
            [("Wohnungsbesichtigungstermn", "Wohnungsbesichtigungstermin")],
        ),
        ("es_ES", "Cómpralo, dímelo y vámonos, pero envíaselo antes.", []),
        ("es_ES", "Esta es la última version de la casa.", [("version", "versión")]),
        ("fr_FR", "Il a une idee de l'apartement d'Ansible.", [("idee", "idée"), ("l'apartement", "l'appartement")]),
        ("fr_FR", "Il manque un element dans le meeting.", [("element", "élément")]),
        ("hu_HU", "A ház 2020-ban nagyon gyonyoru volt.", [("gyonyoru", "gyönyörű")]),
        ("nl_NL", "Dat is natuurlik niet zo moeilijk.", [("natuurlik", "natuurlijk")]),
        ("ru_RU", "Он был очень харошим другом.", [("харошим", "хорошим")]),
        ("tr_TR", "İyi bir ışık için cok zaman var.", [("cok", "çok")]),
    ],
)
def test_first_fixes(name, text, expected):
    assert list_fixes(get_engine(), f"{get_sentence(name)} {text}") == expected


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["en", "en"], "Danke schön.", []),
        (["en", "en"], "Vielen Dank für die Einladnug.", [("Einladnug", "Einladung")]),
        (
            ["en", "de_DE"],
            "- Angebot schreiben\n- Send the invoice\n- Termin vereinbraen",
            [("vereinbraen", "vereinbaren")],
        ),
        (["de_DE", "de_DE"], "See you tomorow.", [("tomorow", "tomorrow")]),
        (["en", "de_DE"], "We need the Rechnung today, and it is wichtig for us.", []),
        (["en", "de_DE"], "Die Funktion ist eine function, und die Funktion ist gut.", []),
        (["en", "en", "fr_FR"], "Merci beaucop.", [("beaucop", "beaucoup")]),
        (["de_DE", "de_DE", "fr_FR"], "Bonne nuit les amis.\n\nGute Nacht, Freudne.", [("Freudne", "Freunde")]),
    ],
)
def test_short_lines_of_a_mixed_document(names, text, expected):
    get_sentence("de_DE")
    paragraphs = [ENGLISH if name == "en" else get_sentence(name) for name in names]
    assert list_fixes(get_engine(), "\n\n".join([*paragraphs, text])) == expected


def test_babel_shorthands():
    get_sentence("de_DE")
    text = 'Wir k"onnen die gro"sen Ger"ate nihct pr"ufen, weil sie "uberall sind.'
    assert list_fixes(get_engine(), text, "new.tex") == [("nihct", "nicht")]


def test_a_typo_of_the_document_is_not_offered():
    completions = list_completions(get_engine(), f"{get_sentence('fr_FR')} Le gouvernemnet est là. Il aime le gouv")
    assert completions[0] == "gouvernement" and "gouvernemnet" not in completions
