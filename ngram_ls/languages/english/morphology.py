"""English affix rules."""

import re
from functools import lru_cache

_DERIVED_WORD = re.compile(
    r"(?:un|re|de|sub|non|pre|post|mis|multi|inter|over|under|co|super|meta|auto|anti|semi)(.{4,})"
    r"|(.{3,}?)(?:able|ability|ness|less|like|ish|ful|wise|ers?|i[sz](?:e[sd]?|ing|ation)|ify|ity|y)"
)
_INFLECTIONAL_SUFFIX = re.compile(r"(?<=...)(?:'s|ies|ied|ing|e[dmnrs]|ly|[esy])$")
_MAX_STEM_LENGTH = 6
"""Truncation also merges the derivations of a long word."""
_CONTRACTION = re.compile(r"([a-z]{4,})'ll")
"""Any subject can take it: "the world'll". After a shorter word it is rather a typo: "the'll"."""
_ISE_SUFFIX = re.compile(r"(?<=...[^aeiou])is(?=e[sdr]?$|ing$|ations?$|able$)")


@lru_cache(1 << 12)
def get_stem(word: str) -> str:
    return _INFLECTIONAL_SUFFIX.sub("", word)[:_MAX_STEM_LENGTH]


def toggle_plural(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "uses")) else word[:-1]
    return word + "s"


def strip_possessive(word: str) -> str:
    return word.removesuffix("'s")


def strip_derivational_affix(word: str) -> str:
    return match[1] or match[2] if (match := _DERIVED_WORD.fullmatch(word)) else ""


def get_standard_spelling(word: str, precedes_apostrophe: bool) -> str:
    """Cover the dropped "g" and the contractions of dialogue, and "-ise", which dictionaries omit for newer words."""
    if precedes_apostrophe and word.endswith("in"):
        return word + "g"
    if contraction := _CONTRACTION.fullmatch(word):
        return contraction[1]
    return _ISE_SUFFIX.sub("iz", word) if _ISE_SUFFIX.search(word) else ""


def is_inflection(short_word: str, long_word: str) -> bool:
    stem_length = len(long_word) - 1
    suffixes = {short_word[stem_length:], long_word[stem_length:]}
    differs_in_suffix = short_word[:stem_length] == long_word[:stem_length] and suffixes <= {"", "s", "d"}
    return stem_length > 2 and (differs_in_suffix or long_word in (f"{short_word}es", f"{short_word}ed"))


def get_adjective_and_adverb_roots(word: str) -> set[str]:
    suffixes = (("al", ""), ("ly", ""), ("ily", "y"))
    return {word.removesuffix(suffix) + ending for suffix, ending in suffixes if word.endswith(suffix)}
