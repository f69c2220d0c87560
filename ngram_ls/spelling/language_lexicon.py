"""The words of a language other than English, for completion."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ngram_ls.errors import NgramError
from ngram_ls.languages.orthography import Orthography, can_follow_elision
from ngram_ls.languages.profiles import get_function_words
from ngram_ls.languages.word_frequencies import load_frequencies
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog, get_language_code
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.spelling.hunspell_files import MIN_PREFIX_LENGTH, HunspellFiles

_MAX_UNLISTED_FORMS = 40
"""Each costs a look-up, which bounds the time of a keystroke."""
_MAX_RULE_COUNT = 80_000
"""Hunspell's loading time is quadratic in the affix rules: the 100,000 of Basque would block a keystroke for 10 s."""


class LanguageLexicon:
    """The word frequencies and the Hunspell dictionary of the language `tag`. Either may be missing."""

    def __init__(self, catalog: DictionaryCatalog, tag: str) -> None:
        self.orthography = Orthography(get_language_code(tag))
        self.frequencies = load_frequencies(self.orthography.language)
        self._files: HunspellFiles | None = None
        self._dictionary: HunspellDictionary | None = None
        """None also if it is too slow to load. The forms of `_files` are then offered unconfirmed."""
        for dictionary in catalog.find_dictionaries(tag):
            with suppress(NgramError):  # Checking reports an unreadable dictionary, and completion works without it.
                if dictionary.files.affixes.rule_count <= _MAX_RULE_COUNT:
                    dictionary.contains_word("a")
                    self._dictionary = dictionary
                self._files = dictionary.files
                break

    @property
    def is_empty(self) -> bool:
        return not (self._files or self.frequencies.words)

    def contains_form(self, form: str) -> bool:
        """Return whether `form` is correct as it is written: by the dictionary, or without one by the frequencies."""
        if self._dictionary:
            return self._dictionary.contains_word(form)
        article, rest = self.orthography.split_elision(form)
        indices = self.frequencies.find_indices(self.orthography.to_lower_case(rest))
        is_listed = any(self.orthography.match_case(self.frequencies.forms[index], rest) == rest for index in indices)
        return is_listed and (not article or can_follow_elision(rest))

    def contains_any_case(self, word: str) -> bool:
        return self.contains_form(word) or self.contains_form(self.orthography.capitalize_word(word))

    def is_suggestible(self, form: str) -> bool:
        """Return whether `form`, which is from the frequencies or `iterate_unlisted_forms`, may be offered."""
        if self._dictionary:
            return self._dictionary.is_suggestible(form)
        return bool(self._files) or self.contains_form(form)

    def is_likely_typo(self, word: str) -> bool:
        """Return whether the dictionary lacks `word`, and has a frequent word that is one edit from it."""
        dictionary = self._dictionary
        return bool(dictionary and not dictionary.contains_word(word) and dictionary.search.find_listed_words(word))

    def iterate_unlisted_forms(self, prefix: str) -> Iterator[str]:
        """Yield function words, and then the dictionary's forms, that start with `prefix`. Some may be incorrect."""
        if self._files and len(prefix) >= MIN_PREFIX_LENGTH:
            start = self.orthography.to_lower_case(prefix)
            yield from sorted(word for word in get_function_words(self.orthography.language) if word.startswith(start))
            yield from islice(self._files.iterate_words(prefix), _MAX_UNLISTED_FORMS)
