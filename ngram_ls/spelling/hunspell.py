"""The `Dictionary` of a Hunspell word list and affix file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA

from ngram_ls.arrays import Bools
from ngram_ls.errors import NgramError
from ngram_ls.spelling.dictionary import Dictionary, SpellingCandidate
from ngram_ls.spelling.error_model import (
    EditOperations,
    enumerate_single_edits,
    find_edit_operations,
    get_channel_cost,
    strip_accents,
)
from ngram_ls.spelling.hunspell_files import HunspellFiles

_MIN_FILTERED_LENGTH = 8
_MAX_SEARCHED_LENGTH = 32
_MAX_DISTANT_EDITS = 3
_SAME_SOUND: EditOperations = ("phonetic",)
_SILENT_H = re.compile(r"(?<=[aeiou])h(?![aeiou])")


class HunspellDictionary(Dictionary):
    """Letter case matters, and corrections are surface forms. The library and the files are loaded on first use."""

    def __init__(self, path: Path, language: str) -> None:
        self.files = HunspellFiles(path)
        self.language = language
        self.contains_word = lru_cache(1 << 15)(self._check_word)
        self._get_near_words = lru_cache(1 << 11)(self._search_near_words)
        self.suggest_distant_corrections = lru_cache(1 << 10)(self._search_distant_words)

    def contains_words(self, surface_forms: Sequence[str]) -> Bools:
        return np.fromiter(map(self.contains_word, surface_forms), np.bool_, len(surface_forms))

    def suggest_corrections(self, word: str) -> Sequence[SpellingCandidate]:
        """Return the words that are one edit, or one of the affix file's replacements, from `word`.

        Hunspell's own search takes several times as long, and stops at 15 words or after a time limit.
        """
        return self._get_near_words(word) if len(word) <= _MAX_SEARCHED_LENGTH else ()

    def list_suggestions(self, word: str) -> tuple[str, ...]:
        """Return Hunspell's own suggestions for `word`, in its order. This takes up to half a second."""
        try:
            return tuple(self._hunspell.suggest(word))
        except UnicodeEncodeError:
            return ()

    def _check_word(self, form: str) -> bool:
        try:
            return bool(self._hunspell.spell(form.replace("’", "'")))
        except UnicodeEncodeError:  # The dictionary's encoding lacks one of the letters.
            return False

    def _search_near_words(self, form: str) -> tuple[SpellingCandidate, ...]:
        word = form.lower()
        is_capitalized = form[0].isupper()
        edits = list(enumerate_single_edits(word, self.files.alphabet))
        if len(word) >= _MIN_FILTERED_LENGTH:
            # Deletions and transpositions are few, so all are looked up.
            edits = [*enumerate_single_edits(word, ""), *self.files.letter_ngrams.select_plausible_edits(word, edits)]
        replaced_words = dict.fromkeys(_apply_replacements(word, self.files.replacements))
        candidates = []
        for other in dict.fromkeys(edits) | replaced_words:
            other_form = other[:1].upper() + other[1:] if is_capitalized else other
            if other and other != word and self._check_word(other_form):
                edit_operations = find_word_operations(word, other)
                if other in replaced_words:
                    edit_operations = min(edit_operations, _SAME_SOUND, key=get_channel_cost)
                candidates.append(SpellingCandidate(other_form, edit_operations))
        return tuple(sorted(candidates, key=lambda candidate: get_channel_cost(candidate.edit_operations)))

    def _search_distant_words(self, form: str) -> tuple[SpellingCandidate, ...]:
        """Return those of Hunspell's own suggestions that are a few edits from `form`."""
        word = form.lower()
        return tuple(
            SpellingCandidate(other, find_word_operations(word, other.lower()))
            for other in (self.list_suggestions(form) if len(form) <= _MAX_SEARCHED_LENGTH else ())
            if other.replace("'", "").isalpha() and 0 < OSA.distance(word, other.lower()) <= _MAX_DISTANT_EDITS
        )

    @cached_property
    def _hunspell(self) -> Any:
        from hunspell import Hunspell

        path = self.files.path
        try:
            hunspell = Hunspell(path.stem, hunspell_data_dir=str(path.parent), system_encoding="UTF-8")
        except OSError as error:
            raise NgramError(f"{path}: cannot be loaded: {error}") from error
        # The library falls back to ASCII for Hunspell's own names of encodings, such as microsoft-cp1251.
        hunspell._dic_encoding = self.files.encoding
        return hunspell


def find_word_operations(observed_word: str, intended_word: str) -> EditOperations:
    """Return the edit operations from `intended_word` to `observed_word`. Accents and a silent "h" count as sound."""
    operations = find_edit_operations(observed_word, intended_word)
    observed_key, intended_key = (_SILENT_H.sub("", strip_accents(word)) for word in (observed_word, intended_word))
    return min(operations, _SAME_SOUND, key=get_channel_cost) if observed_key == intended_key else operations


def _apply_replacements(word: str, replacements: Sequence[tuple[str, str]]) -> Iterator[str]:
    anchored_word = f"^{word}$"
    for observed, intended in replacements:
        index = -1
        while (index := anchored_word.find(observed, index + 1)) >= 0:
            yield (anchored_word[:index] + intended + anchored_word[index + len(observed) :]).strip("^$")
