"""Loads the usage rules in `usage/*.toml`, whose patterns have the syntax of `token_patterns`.

An atom is a word; `word+`, for any inflection of a verb or noun; `@name`, for a class that a file defines; a `Tag`,
for a word in lower case; or one of WORD, CAPITALIZED, NOUN_POSSESSIVE and ACRONYM_PLURAL. In a replacement, `$1` is the
first wrong token, `$1:GERUND` an inflection of it, and `$1:STEM` the token without its final "s".
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ngram_ls.languages.english.inflections import Tag, load_inflections
from ngram_ls.languages.token_patterns import PatternMatcher, TokenPattern, parse_pattern
from ngram_ls.text.chunks import normalize_word

_REFERENCE = re.compile(r"\$(\d)(?::([A-Z_]+))?")
_ACRONYM_PLURAL = re.compile(r"[A-Z]{3,}s")
_POSSESSIVE = re.compile(r"[a-z]{3,}['’]s")
"""A shorter word may be a letter or a cited word, whose plural does take an apostrophe: "do's"."""
_LEMMA_TAGS = (Tag.VERB, Tag.NOUN)


class UsageRule(NamedTuple):
    """The fields are the keys of a `[[rule]]` table, besides `patterns`."""

    message: str = ""
    """Empty for idioms, whose patterns have no replacement."""
    code: str = "grammar"
    yields_to_usage: bool = False
    """Whether it is silent if the workspace has the same words elsewhere, since style guides differ."""


class UsageRules:
    def __init__(self, directory: Path) -> None:
        self.rules: list[UsageRule] = []
        """One for each of `patterns`."""
        self.patterns: list[TokenPattern] = []
        self.class_names: set[str] = set()
        self._classes_by_atom: dict[str, list[str]] = defaultdict(list)
        for path in sorted(directory.glob("*.toml")):
            sections = tomllib.loads(path.read_text("utf-8"))
            for name, members in sections.get("classes", {}).items():
                self.class_names.add(f"@{name}")
                for member in members.split():
                    self._classes_by_atom[member].append(f"@{name}")
            for fields in sections.get("rule", ()):
                lines = [line for line in fields.pop("patterns").splitlines() if line and not line.startswith("#")]
                patterns = [pattern for line in lines for pattern in parse_pattern(line)]
                self.patterns += patterns
                self.rules += [UsageRule(**fields)] * len(patterns)
        self.matcher = PatternMatcher(self.patterns, self.list_atoms)

    def list_atoms(self, form: str) -> list[str]:
        """Return the atoms that match the surface `form`."""
        atoms = _list_word_atoms(form)
        return [*atoms, *chain.from_iterable(filter(None, map(self._classes_by_atom.get, atoms)))]


def _list_word_atoms(form: str) -> list[str]:
    word = normalize_word(form)
    if not word[0].isalpha():
        return [word]
    atoms = [word, "WORD", f"{word}+"]
    inflections = load_inflections()
    if form[-1] == "s":
        if _POSSESSIVE.fullmatch(form) and inflections.get_tags(word[:-2]) & Tag.NOUN:
            atoms.append("NOUN_POSSESSIVE")
        if _ACRONYM_PLURAL.fullmatch(form):
            atoms.append("ACRONYM_PLURAL")
    if tags := inflections.get_tags(word):
        atoms += [f"{lemma}+" for tag in _LEMMA_TAGS if (lemma := inflections.inflect_word(word, tag))]
    atoms += _list_tag_names(tags) if form.islower() else ["CAPITALIZED"]
    return atoms


@cache
def _list_tag_names(tags: int) -> list[str]:
    return [name for name, tag in Tag.__members__.items() if tags & tag]


def expand_replacement(replacement: str, wrong_words: Sequence[str]) -> tuple[str, ...] | None:
    """Return the words of `replacement` for `wrong_words`, or None if one lacks the inflection that it names."""
    text = replacement
    for match in _REFERENCE.finditer(replacement):
        form = _inflect_word(wrong_words[int(match[1]) - 1], match[2])
        if form is None:
            return None
        text = text.replace(match[0], form, 1)
    return tuple(text.split())


def _inflect_word(word: str, form_name: str | None) -> str | None:
    if form_name == "STEM":
        return word.removesuffix("s")
    return load_inflections().inflect_word(word.removesuffix("'s"), Tag[form_name]) if form_name else word


@cache
def load_usage_rules() -> UsageRules:
    return UsageRules(Path(__file__).with_name("usage"))
