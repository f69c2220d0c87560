"""The PFX and SFX rules of a Hunspell affix file, applied to generate words. The format is that of hunspell(5)."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

_PREFIX_HEADER = re.compile(r"\nPFX[ \t]+(\S+)[ \t]+[YN][ \t]+\d")
_CONDITION_ATOM = re.compile(r"\[(\^?)([^\]]+)\]|(.)")


class AffixRule(NamedTuple):
    stripped: str
    added: str
    condition: str


class AffixTable:
    """The rules in `affix_text`, without those whose continuation flags `is_usable` rejects. Parsed lazily by flag."""

    def __init__(self, affix_text: str, is_usable: Callable[[str], bool]) -> None:
        self._text = affix_text
        self._is_usable = lru_cache(None)(is_usable)
        self._get_rows = lru_cache(None)(self._scan_rows)
        self._get_rules = lru_cache(None)(self._parse_rules)

    def apply_suffixes(self, stem: str, flags: Iterable[str], prefix_flag: str = "") -> Iterator[str]:
        """Yield the words that one suffix rule of `flags` makes from `stem`, if it combines with any `prefix_flag`."""
        for flag in flags:
            if prefix_flag and not (self._is_combinable("PFX", prefix_flag) and self._is_combinable("SFX", flag)):
                continue
            for stripped, added, condition in self._get_rules("SFX", flag):
                if stem.endswith(stripped) and _compile_condition(condition, True).search(stem):
                    yield stem.removesuffix(stripped) + added

    def find_prefixes(self, text: str) -> Iterator[tuple[str, AffixRule]]:
        """Yield the flag and the rule of each prefix that `text` starts with, and that applies to the rest of it."""
        for flag in self._prefix_flags:
            for rule in self._get_rules("PFX", flag):
                if len(rule.added) > 1 and text.startswith(rule.added):
                    stem = rule.stripped + text.removeprefix(rule.added)
                    if _compile_condition(rule.condition, False).match(stem):
                        yield flag, rule

    def _is_combinable(self, kind: str, flag: str) -> bool:
        """Return whether the rules of `kind` (PFX or SFX) and `flag` combine with an affix of the other kind."""
        return any(header.startswith("Y") for header in self._get_rows(kind, flag)[:1])

    @cached_property
    def _prefix_flags(self) -> list[str]:
        return _PREFIX_HEADER.findall(self._text)

    def _scan_rows(self, kind: str, flag: str) -> list[str]:
        """Return the header and then the rules of `flag`, without their first two fields."""
        return re.findall(rf"\n{kind}[ \t]+{re.escape(flag)}[ \t]+([^\r\n]+)", self._text)

    def _parse_rules(self, kind: str, flag: str) -> list[AffixRule]:
        rules = []
        for fields in map(str.split, self._get_rows(kind, flag)[1:]):
            stripped, affix, condition = [*fields, ".", "."][:3]
            added, _, continuation_flags = affix.partition("/")
            if (added == "0" or (added.isalpha() and added == added.lower())) and self._is_usable(continuation_flags):
                rules.append(AffixRule(stripped.strip("0"), added.strip("0"), condition))
        return rules


@lru_cache(1 << 12)
def _compile_condition(condition: str, is_suffix: bool) -> re.Pattern[str]:
    atoms = (
        f"[{negation}{re.escape(letters)}]" if letters else "." if letter == "." else re.escape(letter)
        for negation, letters, letter in _CONDITION_ATOM.findall(condition)
    )
    return re.compile("".join(atoms) + "$" * is_suffix)
