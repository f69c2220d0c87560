"""The rules of letter case and elision that differ between languages."""

import re
import unicodedata
from dataclasses import dataclass

import regex

_DOTLESS_I_LANGUAGES = frozenset({"tr", "az"})
_NOUN_CAPITALIZING_LANGUAGES = frozenset({"de", "lb"})
_ELIDED_WORDS = {
    "ca": "d l m n s t",
    "fr": "c d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "it": "c d l m s t v all coll dall dell nell sull un quest quell nessun ciascun qualcos anch com cos dov senz tutt",
}
_ELISIONS = {code: tuple(f"{word}'" for word in words.split()) for code, words in _ELIDED_WORDS.items()}
_ELISION_TRIGGER = re.compile(r"[aeiouyhàâäéèêëìíîïòóôöùúûüœæ]", re.IGNORECASE)
_LETTERS = regex.compile(r"[\p{L}\p{M}·]+")
_DIACRITIC = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Orthography:
    language: str
    """An ISO 639 code."""

    @property
    def capitalizes_nouns(self) -> bool:
        return self.language in _NOUN_CAPITALIZING_LANGUAGES

    @property
    def elided_words(self) -> tuple[str, ...]:
        """The articles, pronouns and conjunctions that join the next word with an apostrophe, such as "l'"."""
        return _ELISIONS.get(self.language, ())

    def to_lower_case(self, text: str) -> str:
        if self.language in _DOTLESS_I_LANGUAGES:
            text = text.replace("İ", "i").replace("I", "ı")
        return text.lower()

    def to_upper_case(self, text: str) -> str:
        if self.language in _DOTLESS_I_LANGUAGES:
            text = text.replace("i", "İ")
        return text.upper()

    def capitalize_word(self, form: str) -> str:
        """Return `form` with its first letter in upper case. The Dutch "ij" is one letter."""
        length = 2 if self.language == "nl" and form.startswith("ij") else 1
        return self.to_upper_case(form[:length]) + form[length:]

    def match_case(self, form: str, typed_form: str) -> str:
        """Return `form` in upper case or capitalized, if `typed_form` is."""
        if typed_form.isupper() and len(typed_form) > 1 and typed_form != "IJ":
            return self.to_upper_case(form)
        return self.capitalize_word(form) if typed_form[:1].isupper() else form

    def split_elision(self, form: str) -> tuple[str, str]:
        """Return the elided word that starts `form` with its apostrophe, or "" if there is none, and the rest."""
        length = form.replace("’", "'").find("'") + 1
        if length and form[: length - 1].lower() + "'" in self.elided_words:
            return form[:length], form[length:]
        return "", form


def is_alphabetic(text: str) -> bool:
    """Like `str.isalpha`, but true also with the vowel signs of Indic scripts and the Catalan middle dot."""
    return bool(_LETTERS.fullmatch(text))


def can_follow_elision(form: str) -> bool:
    return bool(_ELISION_TRIGGER.match(form))


def remove_diacritics(text: str) -> str:
    """Return `text` as it is typed on a keyboard that lacks its accented letters."""
    if text.isascii():
        return text
    return _DIACRITIC.sub("", unicodedata.normalize("NFD", text)).replace("ı", "i").replace("ł", "l").replace("œ", "oe")
