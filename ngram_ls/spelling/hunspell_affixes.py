"""The options and the PFX and SFX rules of a Hunspell affix file. The format is that of hunspell(5).

The file is parsed as bytes: a flag is one or two bytes unless FLAG says otherwise, whatever the file's encoding.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from ngram_ls.languages.orthography import is_alphabetic

Flag = bytes
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_DIRECTIVE = re.compile(rb"^(?!AM\b)([A-Z]+)[ \t]+(\S[^\r\n]*)", re.MULTILINE)
_CONDITION_ATOM = re.compile(r"\[(\^?)([^\]]+)\]|(.)")
_FLAG_PATTERNS = {b"num": rb"\d+", b"long": rb"..", b"UTF-8": rb"[^\x80-\xbf][\x80-\xbf]*"}
_PYTHON_ENCODINGS = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}


class AffixRule(NamedTuple):
    stripped: str
    added: str
    condition: str


class ConversionTable:
    """The replacements of ICONV or OCONV. The longest match wins."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = replacements
        self._characters = {ord(key): value for key, value in replacements.items() if len(key) == 1}
        self._sequences = sorted((key for key in replacements if len(key) > 1), key=len, reverse=True)

    def convert_text(self, text: str) -> str:
        if self._sequences:
            text = self._sequence_pattern.sub(lambda match: self._replacements[match[0]], text)
        return text.translate(self._characters) if self._characters else text

    def convert_prefix(self, prefix: str) -> str:
        """Return the conversion of `prefix` without a last letter that may start a sequence, as "i" starts "ij"."""
        return self.convert_text(prefix[:-1] if any(key[0] == prefix[-1] for key in self._sequences) else prefix)

    @cached_property
    def _sequence_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self._sequences)))


class AffixFile:
    """Rules are parsed on first use, by flag. They work on words as the word list has them: after ICONV."""

    def __init__(self, content: bytes) -> None:
        self._rows: defaultdict[bytes, list[bytes]] = defaultdict(list)
        for name, row in _DIRECTIVE.findall(content.removeprefix(_BYTE_ORDER_MARK)):
            self._rows[name].append(row)
        encoding = (self._list_values(b"SET") or [b"iso8859-1"])[0].decode("ascii", "replace").lower()
        self.encoding = _PYTHON_ENCODINGS.get(encoding, encoding)
        flag_type = b"".join(self._list_values(b"FLAG")[:1])
        self._flag_pattern = re.compile(_FLAG_PATTERNS.get(flag_type, b"."))
        self.unsuggested_flags = set(self._list_values(b"NOSUGGEST"))
        self.forbidding_flags = set(self._list_values(b"NOSUGGEST", b"FORBIDDENWORD", b"ONLYINCOMPOUND"))
        """Those that exclude an entry and all its forms from completion."""
        self.bound_flags = set(self._list_values(b"NEEDAFFIX", b"PSEUDOROOT", b"CIRCUMFIX"))
        """Those of an entry or affix that is no word without a further affix."""
        self.has_compounds = bool(self._list_values(b"COMPOUNDFLAG", b"COMPOUNDBEGIN"))
        self.rule_count = len(self._rows[b"PFX"]) + len(self._rows[b"SFX"])
        self._get_rules = lru_cache(None)(self._parse_rules)

    def get_text(self, option_name: bytes) -> str:
        """Return the value of an option such as TRY or WORDCHARS, or "" if it is absent."""
        return self.decode_text(b"".join(self._list_values(option_name)))

    def decode_text(self, field: bytes) -> str:
        return field.decode(self.encoding, "replace")

    def list_pairs(self, table_name: bytes) -> list[tuple[str, str]]:
        """Return the rows of a table such as REP."""
        rows = (row.split() for row in self._rows[table_name][1:])
        return [(self.decode_text(row[0]), self.decode_text(row[1])) for row in rows if len(row) > 1]

    @cached_property
    def input_conversion(self) -> ConversionTable:
        return ConversionTable(dict(self.list_pairs(b"ICONV")))

    @cached_property
    def output_conversion(self) -> ConversionTable:
        return ConversionTable(dict(self.list_pairs(b"OCONV")))

    def split_flags(self, field: bytes) -> list[Flag]:
        aliases = self._rows[b"AF"]
        if field.isdigit() and 0 < int(field) < len(aliases):
            field = aliases[int(field)].split()[0]
        return self._flag_pattern.findall(field)

    def list_aliases(self, flag: Flag) -> list[bytes]:
        """Return the numbers of the AF rows that have `flag`."""
        numbers = (b"%d" % number for number, row in enumerate(self._rows[b"AF"]) if number and flag in row)
        return [number for number in numbers if flag in self.split_flags(number)]

    def apply_suffixes(self, stem: str, flags: Iterable[Flag], prefix_flag: Flag = b"") -> Iterator[str]:
        """Yield the words that one suffix rule of `flags` makes from `stem`, if it combines with any `prefix_flag`."""
        for flag in flags:
            if prefix_flag and not (self._is_combinable(b"PFX", prefix_flag) and self._is_combinable(b"SFX", flag)):
                continue
            for stripped, added, condition in self._get_rules(b"SFX", flag):
                if stem.endswith(stripped) and _compile_condition(condition, True).search(stem):
                    yield stem.removesuffix(stripped) + added

    def find_prefixes(self, text: str) -> Iterator[tuple[Flag, AffixRule]]:
        """Yield the flag and the rule of each prefix that `text` starts with, and that applies to the rest of it."""
        for flag in list(self._rule_rows[b"PFX"]):
            for rule in self._get_rules(b"PFX", flag):
                if len(rule.added) > 1 and text.startswith(rule.added):
                    stem = rule.stripped + text.removeprefix(rule.added)
                    if _compile_condition(rule.condition, False).match(stem):
                        yield flag, rule

    def _list_values(self, *option_names: bytes) -> list[bytes]:
        return [row.split()[0] for name in option_names for row in self._rows[name] if row.split()]

    def _is_combinable(self, kind: bytes, flag: Flag) -> bool:
        """Return whether the rules of `kind` (PFX or SFX) and `flag` combine with an affix of the other kind."""
        return any(header.split()[1:2] == [b"Y"] for header in self._rule_rows[kind][flag][:1])

    @cached_property
    def _rule_rows(self) -> dict[bytes, defaultdict[Flag, list[bytes]]]:
        """By kind and then by flag: the header and then the rules."""
        rows_by_kind = {kind: defaultdict[Flag, list[bytes]](list) for kind in (b"PFX", b"SFX")}
        for kind, rows_by_flag in rows_by_kind.items():
            for row in self._rows[kind]:
                rows_by_flag[b"".join(row.split(None, 1)[:1])].append(row)
        return rows_by_kind

    def _parse_rules(self, kind: bytes, flag: Flag) -> list[AffixRule]:
        """Return the rules of `flag` that add lower-case letters, and make a word that may be suggested."""
        unusable_flags = self.forbidding_flags | self.bound_flags
        rules = []
        for row in self._rule_rows[kind][flag][1:]:
            _, stripped, affix, condition = [*row.split(), b".", b".", b"."][:4]
            encoded_added, _, continuation = affix.partition(b"/")
            added = self.decode_text(encoded_added).strip("0")
            is_lower_case = not added or (is_alphabetic(added) and added == added.lower())
            if is_lower_case and unusable_flags.isdisjoint(self.split_flags(continuation)):
                rules.append(AffixRule(self.decode_text(stripped).strip("0"), added, self.decode_text(condition)))
        return rules


@lru_cache(1 << 12)
def _compile_condition(condition: str, is_suffix: bool) -> re.Pattern[str]:
    atoms = (
        f"[{negation}{re.escape(letters)}]" if letters else "." if letter == "." else re.escape(letter)
        for negation, letters, letter in _CONDITION_ATOM.findall(condition)
    )
    return re.compile("".join(atoms) + ("$" if is_suffix else ""))
