"""The `Dictionary` of a Hunspell word list and affix file."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.errors import NgramError
from ngram_ls.languages.orthography import Orthography
from ngram_ls.languages.spanish import IRREGULAR_IMPERATIVES, iterate_enclitic_hosts
from ngram_ls.spelling.dictionary import Dictionary, SpellingCandidate
from ngram_ls.spelling.hunspell_candidates import CandidateSearch
from ngram_ls.spelling.hunspell_files import HunspellFiles


class HunspellDictionary(Dictionary):
    """Letter case matters, and corrections are surface forms. The library and the files are loaded on first use."""

    def __init__(self, path: Path, language: str) -> None:
        self.language = language
        self.orthography = Orthography(language)
        self.files = HunspellFiles(path, self.orthography)
        self.contains_word = lru_cache(1 << 15)(self._check_word)
        self.search = CandidateSearch(self)

    def contains_words(self, surface_forms: Sequence[str]) -> Bools:
        return np.fromiter(map(self.contains_word, surface_forms), np.bool_, len(surface_forms))

    def suggest_corrections(self, word: str) -> Sequence[SpellingCandidate]:
        return self.search.find_near_words(word)

    def is_suggestible(self, form: str) -> bool:
        return self.contains_word(form) and form not in self.files.unsuggested_words

    def list_suggestions(self, word: str) -> tuple[str, ...]:
        """Return Hunspell's own suggestions for `word`, in its order. This takes up to half a second."""
        try:
            return tuple(self._hunspell.suggest(word))
        except UnicodeEncodeError:
            return ()

    def _check_word(self, form: str) -> bool:
        form = form.replace("’", "'")
        try:
            if self._hunspell.spell(form):
                return True
            return self.language == "es" and any(map(self._is_spanish_verb, iterate_enclitic_hosts(form.lower())))
        except UnicodeEncodeError:  # The dictionary's encoding lacks one of the letters.
            return False

    def _is_spanish_verb(self, word: str) -> bool:
        return word in IRREGULAR_IMPERATIVES or any(stem.endswith("r") for stem in self._hunspell.stem(word))

    @cached_property
    def _hunspell(self) -> Any:
        from hunspell import Hunspell

        path = self.files.path
        try:
            hunspell = Hunspell(path.stem, hunspell_data_dir=str(path.parent), system_encoding="UTF-8")
        except OSError as error:
            raise NgramError(f"{path}: cannot be loaded: {error}") from error
        # The library falls back to ASCII for Hunspell's own names of encodings, such as microsoft-cp1251.
        hunspell._dic_encoding = self.files.affixes.encoding
        return hunspell
