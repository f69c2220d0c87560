"""The words of a language other than English, for completion."""

from collections.abc import Iterator
from itertools import islice

from ngram_ls.errors import NgramError
from ngram_ls.languages.orthography import Orthography, can_follow_elision
from ngram_ls.languages.profiles import get_function_words
from ngram_ls.languages.word_frequencies import load_frequencies
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog, get_language_code
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.spelling.hunspell_files import MIN_PREFIX_LENGTH

_MAX_UNLISTED_FORMS = 40
"""Each costs a look-up, which bounds the time of a keystroke."""


class LanguageLexicon:
    """The word frequencies and the Hunspell dictionary of the language `tag`. Either may be missing."""

    def __init__(self, catalog: DictionaryCatalog, tag: str) -> None:
        self.orthography = Orthography(get_language_code(tag))
        self.frequencies = load_frequencies(self.orthography.language)
        self._dictionary = _load_dictionary(catalog, tag)

    @property
    def is_empty(self) -> bool:
        return not (self._dictionary or self.frequencies.words)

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
        return self._dictionary.is_suggestible(form) if self._dictionary else self.contains_form(form)

    def is_likely_typo(self, word: str) -> bool:
        """Return whether the dictionary lacks `word`, and has a frequent word that is one edit from it."""
        dictionary = self._dictionary
        return bool(dictionary and not dictionary.contains_word(word) and dictionary.search.find_listed_words(word))

    def iterate_unlisted_forms(self, prefix: str) -> Iterator[str]:
        """Yield function words, and then the dictionary's forms, that start with `prefix`. Some may be incorrect."""
        if self._dictionary and len(prefix) >= MIN_PREFIX_LENGTH:
            start = self.orthography.to_lower_case(prefix)
            yield from sorted(word for word in get_function_words(self.orthography.language) if word.startswith(start))
            yield from islice(self._dictionary.files.iterate_words(prefix), _MAX_UNLISTED_FORMS)


def _load_dictionary(catalog: DictionaryCatalog, tag: str) -> HunspellDictionary | None:
    for dictionary in catalog.find_dictionaries(tag):
        try:
            dictionary.contains_word("a")
        except NgramError:  # Checking reports an unreadable dictionary, and completion works without it.
            continue
        return dictionary
    return None
