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
from ngram_ls.languages.orthography import Orthography, is_alphabetic
from ngram_ls.spelling.hunspell_affixes import AffixFile, Flag

MIN_PREFIX_LENGTH = 3
"""With fewer letters, a word list without frequencies has too many matches to be of use."""
_MAX_STRIPPED_BYTES = 4
_MAX_EXPANDED_STEMS = 12
_ALPHABET_SAMPLE_SIZE = 50_000
_Entries = dict[bytes, list[bytes]]


class HunspellFiles:
    """The word list at `path`, and the affix file beside it. Each is read on first use."""

    def __init__(self, path: Path, orthography: Orthography) -> None:
        self.path = path
        self._orthography = orthography
        self._find_entries = lru_cache(256)(self._scan_entries)

    @cached_property
    def affixes(self) -> AffixFile:
        path = self.path.with_suffix(".aff")
        affixes = AffixFile(_read_bytes(path))
        try:
            "a".encode(affixes.encoding)
        except LookupError:
            raise NgramError(f"{path}: has the unsupported encoding {affixes.encoding!r}") from None
        return affixes

    @cached_property
    def alphabet(self) -> str:
        """The lower-case letters to try in corrections."""
        sample = self.affixes.output_conversion.convert_text(self.affixes.get_text(b"TRY"))
        sample = sample or self.read_stems(_ALPHABET_SAMPLE_SIZE)
        return "".join(filter(is_alphabetic, dict.fromkeys(self._orthography.to_lower_case(sample))))

    @cached_property
    def replacements(self) -> list[tuple[str, str]]:
        """The language's typical errors: pairs of an observed and an intended substring, with ^ and $ as anchors."""
        convert_text = self.affixes.output_conversion.convert_text
        return [
            (convert_text(observed).replace("_", " "), convert_text(intended).replace("_", " "))
            for observed, intended in self.affixes.list_pairs(b"REP")
        ]

    @cached_property
    def unsuggested_words(self) -> frozenset[str]:
        """The entries with the NOSUGGEST flag, which are mostly offensive, and their suffixed forms."""
        affixes = self.affixes
        words = set()
        for flag in affixes.unsuggested_flags:
            pattern = b"|".join([*affixes.list_aliases(flag), rb"\S*?" + re.escape(flag)])
            for match in re.finditer(b"/(?=%s)(\\S+)" % pattern, self._word_list):
                if flag in (flags := affixes.split_flags(match[1])):
                    line_start = self._word_list.rfind(b"\n", 0, match.start()) + 1
                    stem = affixes.decode_text(self._word_list[line_start : match.start()])
                    words |= {stem, *affixes.apply_suffixes(stem, flags)}
        return frozenset(map(affixes.output_conversion.convert_text, words))

    def read_stems(self, max_size: int) -> str:
        """Return lower-case words of the word list, one a line. A list of more than `max_size` bytes is sampled."""
        step = 1 + len(self._word_list) // max_size
        lines = b"\n".join(self._word_list.splitlines()[1::step])
        text = self.affixes.decode_text(re.sub(rb"[/\t].*", b"", lines))
        return self._orthography.to_lower_case(self.affixes.output_conversion.convert_text(text))

    def iterate_words(self, prefix: str) -> Iterator[str]:
        """Yield the entries that start with `prefix` in either case of its first letter, and forms with an affix.

        `prefix` has at least MIN_PREFIX_LENGTH letters. Hunspell may reject a form, by a rule that is not applied here.
        """
        to_lower_case = self._orthography.to_lower_case
        word = to_lower_case(prefix)
        stored_prefix = self.affixes.input_conversion.convert_prefix(word)
        forms = self._iterate_affixed_forms(stored_prefix, prefix[0].isupper())
        converted_forms = map(self.affixes.output_conversion.convert_text, forms)
        return (form for form in converted_forms if to_lower_case(form).startswith(word))

    def contains_stem(self, word: str) -> bool:
        """Return whether the lower-case `word` is an entry of the word list, in either case of its first letter."""
        word = self.affixes.input_conversion.convert_text(word)
        entries = self._find_entries(word[:MIN_PREFIX_LENGTH]) if len(word) >= MIN_PREFIX_LENGTH else {}
        return any(start in entries for start in self._encode_cases(word))

    def _iterate_affixed_forms(self, prefix: str, prefers_capital: bool) -> Iterator[str]:
        seen_forms = set()
        for form in self._iterate_forms(prefix, prefers_capital):
            if form not in seen_forms:
                seen_forms.add(form)
                yield form
        # Each prefix rule costs another scan of the word list.
        for flag, rule in () if seen_forms else self.affixes.find_prefixes(prefix):
            if len(rest := rule.stripped + prefix.removeprefix(rule.added)) >= MIN_PREFIX_LENGTH:
                forms = self._iterate_forms(rest, False, flag)
                yield from (rule.added + form.removeprefix(rule.stripped) for form in forms if form.islower())

    def _iterate_forms(self, prefix: str, prefers_capital: bool, prefix_flag: Flag = b"") -> Iterator[str]:
        """Yield the words that start with `prefix`, shortest first, of the stems that have any `prefix_flag`."""
        bound_flags = self.affixes.bound_flags
        entries = self._find_entries(prefix[:MIN_PREFIX_LENGTH])
        starts = self._encode_cases(prefix)
        matches = self._parse_entries(entries, (entry for entry in entries if entry.startswith(starts)), prefix_flag)
        stems = list(islice(matches, _MAX_EXPANDED_STEMS))
        forms = [stem for stem, flags in stems if bound_flags.isdisjoint(flags)]
        if len(forms) < _MAX_EXPANDED_STEMS:
            # A stem need not start with `prefix` if a suffix replaces its end.
            short_entries = takewhile(lambda entry: len(entry) <= len(starts[0]) + _MAX_STRIPPED_BYTES, entries)
            others = (entry for entry in short_entries if entry[:-_MAX_STRIPPED_BYTES][1:] in starts[0])
            nearest = nlargest(_MAX_EXPANDED_STEMS, others, lambda entry: Prefix.similarity(entry[1:], starts[0][1:]))
            cased_prefixes = prefix, self._orthography.capitalize_word(prefix)
            for stem, flags in [*stems, *self._parse_entries(entries, nearest, prefix_flag)]:
                suffixed = self.affixes.apply_suffixes(stem, flags, prefix_flag)
                forms += [form for form in suffixed if form.startswith(cased_prefixes)]
            forms.sort(key=lambda form: (form[0].isupper() != prefers_capital, len(form)))
        yield from forms
        yield from (stem for stem, flags in matches if bound_flags.isdisjoint(flags))

    def _parse_entries(
        self, entries: _Entries, words: Iterable[bytes], required_flag: Flag
    ) -> Iterator[tuple[str, list[Flag]]]:
        """Yield the text and flags of the `entries` of `words` that may be suggested and have any `required_flag`."""
        for word in words:
            if is_alphabetic(stem := self.affixes.decode_text(word)):
                for flags in map(self.affixes.split_flags, entries[word]):
                    if self.affixes.forbidding_flags.isdisjoint(flags) and required_flag in (b"", *flags):
                        yield stem, flags

    def _encode_cases(self, word: str) -> tuple[bytes, ...]:
        """Return the lower-case `word` and its capitalized form, in the encoding of the files."""
        forms = dict.fromkeys((word, self._orthography.capitalize_word(word)))
        return tuple(form.encode(self.affixes.encoding, "replace") for form in forms)

    def _scan_entries(self, prefix: str) -> _Entries:
        """Return the flags of each word that starts with `prefix`, shortest first. A homonym has several entries."""
        entries = defaultdict(list)
        for start in self._encode_cases(prefix):
            for word, flags in re.findall(b"\n(" + re.escape(start) + rb"[^\s/]*)/?(\S*)", self._word_list):
                entries[word].append(flags)
        return {word: entries[word] for word in sorted(entries, key=len)}

    @cached_property
    def _word_list(self) -> bytes:
        return _read_bytes(self.path)


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise NgramError(f"{path}: cannot be read: {error.strerror}") from error
