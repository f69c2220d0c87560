"""Reads the parts of a Hunspell dictionary that the library does not expose. The format is that of hunspell(5)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import islice, takewhile
from pathlib import Path

from rapidfuzz.distance import Prefix

from ngram_ls.errors import NgramError
from ngram_ls.spelling.hunspell_affixes import AffixTable
from ngram_ls.spelling.letter_ngrams import LetterNgrams

MIN_PREFIX_LENGTH = 3
_ENCODING = re.compile(rb"^(?:\xef\xbb\xbf)?SET[ \t]+(\S+)", re.MULTILINE)
_OPTION = re.compile(
    r"\n(TRY|REP|FLAG|AF|NEEDAFFIX|PSEUDOROOT|ONLYINCOMPOUND|FORBIDDENWORD|NOSUGGEST|CIRCUMFIX)[ \t]+(\S[^\r\n]*)",
)
_MAX_STRIPPED_BYTES = 4
_MAX_EXPANDED_STEMS = 12
_PYTHON_ENCODINGS = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
_Entries = dict[bytes, list[bytes]]


class HunspellFiles:
    """The word list at `path`, and the affix file beside it. Each is read on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._find_entries = lru_cache(256)(self._scan_entries)

    @cached_property
    def encoding(self) -> str:
        match = _ENCODING.search(self._affix_bytes)
        name = match[1].decode("ascii", "replace").lower() if match else "iso8859-1"
        try:
            "a".encode(name := _PYTHON_ENCODINGS.get(name, name))
        except LookupError:
            raise NgramError(f"{self.path.with_suffix('.aff')}: has the unsupported encoding {name!r}") from None
        return name

    @cached_property
    def alphabet(self) -> str:
        """The lower-case letters to try in corrections."""
        sample = "".join(self._options["TRY"]) or self._word_list[:50_000].decode(self.encoding, "ignore")
        return "".join(filter(str.isalpha, dict.fromkeys(sample.lower())))

    @cached_property
    def letter_ngrams(self) -> LetterNgrams:
        return LetterNgrams((self._word_list.decode(self.encoding, "replace") + self._affix_text).lower())

    @cached_property
    def replacements(self) -> list[tuple[str, str]]:
        """The language's typical errors: pairs of an observed and an intended substring, with ^ and $ as anchors."""
        rows = (row.replace("_", "\0").split() for row in self._options["REP"])
        return [(row[0].replace("\0", " "), row[1].replace("\0", " ")) for row in rows if len(row) > 1]

    def iterate_words(self, prefix: str) -> Iterator[str]:
        """Yield the words that start with `prefix` in either case of its first letter, with affixed forms.

        `prefix` has at least MIN_PREFIX_LENGTH letters.
        """
        word = prefix.lower()
        seen_forms = set()
        for form in self._iterate_forms(word, prefix[0].isupper()):
            if form not in seen_forms:
                seen_forms.add(form)
                yield form
        # Each prefix rule costs another scan of the word list.
        for flag, rule in () if seen_forms else self._affixes.find_prefixes(word):
            if len(rest := rule.stripped + word.removeprefix(rule.added)) >= MIN_PREFIX_LENGTH:
                forms = self._iterate_forms(rest, False, flag)
                yield from (rule.added + form.removeprefix(rule.stripped) for form in forms if form.islower())

    def contains_stem(self, word: str) -> bool:
        """Return whether the lower-case `word` is an entry of the word list, in either case of its first letter."""
        entries = self._find_entries(word[:MIN_PREFIX_LENGTH]) if len(word) >= MIN_PREFIX_LENGTH else {}
        return any(self._encode_text(form) in entries for form in (word, word.capitalize()))

    def _iterate_forms(self, prefix: str, prefers_capital: bool, prefix_flag: str = "") -> Iterator[str]:
        """Yield the words that start with `prefix`, shortest first, of the stems that have any `prefix_flag`."""
        entries = self._find_entries(prefix[:MIN_PREFIX_LENGTH])
        starts = self._encode_text(prefix), self._encode_text(prefix.capitalize())
        matches = self._parse_entries(entries, (entry for entry in entries if entry.startswith(starts)), prefix_flag)
        stems = list(islice(matches, _MAX_EXPANDED_STEMS))
        forms = [stem for stem, flags in stems if self._bound_flags.isdisjoint(flags)]
        if len(forms) == _MAX_EXPANDED_STEMS:  # The entries are enough.
            yield from forms
        else:
            # A stem need not start with `prefix` if a suffix replaces its end.
            short_entries = takewhile(lambda entry: len(entry) <= len(starts[0]) + _MAX_STRIPPED_BYTES, entries)
            others = (entry for entry in short_entries if entry[:-_MAX_STRIPPED_BYTES][1:] in starts[0])
            nearest = nlargest(_MAX_EXPANDED_STEMS, others, lambda entry: Prefix.similarity(entry[1:], starts[0][1:]))
            for stem, flags in [*stems, *self._parse_entries(entries, nearest, prefix_flag)]:
                suffixed = self._affixes.apply_suffixes(stem, flags, prefix_flag)
                forms += [form for form in suffixed if form.lower().startswith(prefix)]
            forms.sort(key=lambda form: (form[0].isupper() != prefers_capital, len(form)))
            for form in dict.fromkeys(forms):
                flag_lists = list(map(self._split_flags, entries.get(self._encode_text(form), ())))
                if not flag_lists or any(map(self._forbidden_word_flags.isdisjoint, flag_lists)):
                    yield form
        yield from (stem for stem, flags in matches if self._bound_flags.isdisjoint(flags))

    def _parse_entries(
        self, entries: _Entries, words: Iterable[bytes], required_flag: str
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield the text and flags of the `entries` of `words` that may be suggested and have any `required_flag`."""
        for word in words:
            if (stem := word.decode(self.encoding, "replace")).isalpha():
                for flags in map(self._split_flags, entries[word]):
                    if self._forbidding_flags.isdisjoint(flags) and required_flag in ("", *flags):
                        yield stem, flags

    def _encode_text(self, text: str) -> bytes:
        return text.encode(self.encoding, "replace")

    def _scan_entries(self, prefix: str) -> _Entries:
        """Return the flags of each word that starts with `prefix`, shortest first. A homonym has several entries."""
        entries = defaultdict(list)
        for start in dict.fromkeys((prefix, prefix.capitalize())):
            pattern = b"\n(" + re.escape(self._encode_text(start)) + rb"[^\s/]*)/?(\S*)"
            for word, flags in re.findall(pattern, self._word_list):
                entries[word].append(flags)
        return {word: entries[word] for word in sorted(entries, key=len)}

    def _split_flags(self, field: bytes) -> list[str]:
        flags = field.decode(self.encoding, "replace")
        aliases = self._options["AF"]
        if flags.isdecimal() and 0 < int(flags) < len(aliases):
            flags = aliases[int(flags)].split()[0]
        flag_type = "".join(self._options["FLAG"]).strip()
        return (
            flags.split(",") if flag_type == "num" else re.findall("..", flags) if flag_type == "long" else list(flags)
        )

    def _get_flags(self, *option_names: str) -> set[str]:
        return {row.split()[0] for name in option_names for row in self._options[name]}

    @cached_property
    def _forbidden_word_flags(self) -> set[str]:
        return self._get_flags("FORBIDDENWORD", "NOSUGGEST")

    @cached_property
    def _forbidding_flags(self) -> set[str]:
        """Those that exclude an entry and all its forms from completion."""
        return self._forbidden_word_flags | self._get_flags("ONLYINCOMPOUND")

    @cached_property
    def _bound_flags(self) -> set[str]:
        """Those of an entry or affix that is no word without a further affix."""
        return self._get_flags("NEEDAFFIX", "PSEUDOROOT", "CIRCUMFIX")

    @cached_property
    def _affixes(self) -> AffixTable:
        unusable_flags = self._forbidding_flags | self._bound_flags
        return AffixTable(
            self._affix_text, lambda flags: unusable_flags.isdisjoint(self._split_flags(self._encode_text(flags)))
        )

    @cached_property
    def _affix_text(self) -> str:
        return "\n" + self._affix_bytes.decode(self.encoding, "replace").lstrip("\ufeff")

    @cached_property
    def _options(self) -> defaultdict[str, list[str]]:
        options = defaultdict(list)
        for name, value in _OPTION.findall(self._affix_text):
            options[name].append(value)
        return options

    @cached_property
    def _affix_bytes(self) -> bytes:
        return _read_bytes(self.path.with_suffix(".aff"))

    @cached_property
    def _word_list(self) -> bytes:
        return _read_bytes(self.path)


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise NgramError(f"{path}: cannot be read: {error.strerror}") from error
