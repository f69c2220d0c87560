"""Identifies a language other than English by its most frequent words, without loading any dictionary."""

import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ngram_ls.errors import describe_missing_library
from ngram_ls.languages.orthography import Orthography

TITLES = frozenset({"herr", "herrn", "frau", "familie", "dr", "prof"})
"""In languages that capitalize nouns, the words that mark the next capitalized word as a name."""


class LanguageProfile(NamedTuple):
    name: str
    debian_package: str
    """Empty if Debian has no Hunspell dictionary of the language."""
    function_words: frozenset[str]


@cache
def load_profiles() -> dict[str, LanguageProfile]:
    """Return the profiles by ISO 639-1 code."""
    table = tomllib.loads(Path(__file__).with_name("profiles.toml").read_text("utf-8"))
    return {
        code: LanguageProfile(name, package, frozenset(text.split())) for code, (name, package, text) in table.items()
    }


def get_function_words(language: str) -> frozenset[str]:
    profile = load_profiles().get(language)
    return profile.function_words if profile else frozenset()


def count_language_votes(words: Iterable[str]) -> Counter[str]:
    """Return, by language code, how many of the distinct normalized `words` are its function words.

    A word such as "l'eau" counts as its elided article.
    """
    codes_by_word = _index_function_words()
    keys = (word if word in codes_by_word else word[: word.find("'") + 1] for word in dict.fromkeys(words))
    return Counter(chain.from_iterable(filter(None, map(codes_by_word.get, dict.fromkeys(keys)))))


def list_languages_of_script(word: str) -> list[str]:
    """Return the languages that are written in the alphabet of `word`, or none if that is the Latin one."""
    script = _get_script(word)
    profiles = {} if script == "LATIN" else load_profiles()
    return [code for code, profile in profiles.items() if _get_script(max(profile.function_words)) == script]


def has_hunspell_library() -> bool:
    """Return whether chunspell is installed. It is a dependency only on the platforms for which it has a wheel."""
    return find_spec("hunspell") is not None


def find_library_error() -> ImportError | None:
    """Import chunspell, and return the error if it is missing or the system cannot load it."""
    try:
        import_module("hunspell")
    except ImportError as error:
        return error
    return None


def describe_missing_dictionary(language: str) -> str:
    """Return a message that says how to get a dictionary for `language`, a code such as "de" or "de_CH"."""
    profile = load_profiles().get(language)
    name = profile.name if profile else f"`{language}`"
    if not has_hunspell_library():
        return (
            f"{name} text is not checked, as the Python package chunspell is not installed. In the environment of "
            "ngram-ls, run `pip install chunspell`, which needs a C++ compiler where it has no wheel"
        )
    if error := find_library_error():
        return f"{name} text is not checked, as {describe_missing_library('chunspell', error)}"
    package = (
        f" (on Debian and Ubuntu: apt install {profile.debian_package})" if profile and profile.debian_package else ""
    )
    return (
        f"{name} text is not checked, as no Hunspell dictionary for it could be loaded. Install one for your system or "
        f"LibreOffice{package}, or name its .dic file in the setting `dictionaries`"
    )


def _get_script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


@cache
def _index_function_words() -> dict[str, list[str]]:
    codes_by_word = defaultdict(list)
    for code, profile in load_profiles().items():
        for word in (*profile.function_words, *Orthography(code).elided_words):
            codes_by_word[word].append(code)
    return dict(codes_by_word)
