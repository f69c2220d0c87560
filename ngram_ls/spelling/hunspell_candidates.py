"""Finds the corrections of a word in a Hunspell dictionary, with as few look-ups as possible.

A failed look-up takes up to a millisecond in a dictionary with compounds, and Hunspell's own search up to half a
second. So candidates come from the language's word frequencies, or are chosen by letter n-grams, and Hunspell only
confirms them.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.languages.orthography import can_follow_elision, is_alphabetic, remove_diacritics
from ngram_ls.languages.word_frequencies import UNLISTED_WORD_PROBABILITY, WordFrequencies, load_frequencies
from ngram_ls.spelling.dictionary import SpellingCandidate
from ngram_ls.spelling.error_model import EditOperations, enumerate_single_edits, find_edit_operations, get_channel_cost
from ngram_ls.spelling.letter_ngrams import LetterNgrams

if TYPE_CHECKING:
    from ngram_ls.spelling.hunspell import HunspellDictionary

_MAX_SEARCHED_LENGTH = 32
_MAX_COMPOUND_LOOKUPS = 8
_MAX_SIMPLE_LOOKUPS = 40
"""How many unlisted edits of a word are looked up, in a dictionary with compounds and in one without."""
_MAX_STEM_BASED_LOOKUPS = 200
"""Likewise for a language without frequencies, whose letter n-grams lack those of inflections."""
_STEM_SAMPLE_SIZE = 2_000_000
"""In bytes of the word list."""
_NEW_LETTER_PENALTY = 5.0
"""For an insertion or a substitution, which are many, against a deletion or a transposition."""
_MIN_DISTANT_LENGTH = 6
_MAX_DISTANT_EDITS = 2
_MAX_SUGGESTION_EDITS = 3
_SAME_SOUND: EditOperations = ("phonetic",)
_SILENT_H = re.compile(r"(?<=[aeiou])h(?![aeiou])")


class CandidateSearch:
    """Methods take a surface form, and return forms in its letter case, or with the capital that a word requires."""

    def __init__(self, dictionary: "HunspellDictionary") -> None:
        self._dictionary = dictionary
        self._orthography = dictionary.orthography
        self.find_accented_words = lru_cache(1 << 11)(self._find_accented_words)
        self.find_listed_words = lru_cache(1 << 11)(self._find_listed_words)
        self.find_near_words = lru_cache(1 << 11)(self._find_near_words)
        self.find_distant_words = lru_cache(1 << 10)(self._find_distant_words)

    @property
    def frequencies(self) -> WordFrequencies:
        return load_frequencies(self._dictionary.language)

    def _find_accented_words(self, form: str) -> list[SpellingCandidate]:
        """Return the words that differ from `form` only in diacritics."""
        word = self._get_word(form)
        key = remove_diacritics(word)
        words = (
            word[:index] + accented_letter + word[index + 1 :]
            for index, letter in enumerate(word)
            for accented_letter in self._accented_letters.get(letter, ())
        )
        return self._confirm_words(form, [*self._words_by_unaccented_word.get(key, ()), *words])

    def _find_listed_words(self, form: str) -> list[SpellingCandidate]:
        """Return the words with a frequency that are one edit from `form`, or differ only in diacritics."""
        word = self._get_word(form)
        words = sorted(self._listed_words.intersection(enumerate_single_edits(word, self._alphabet)))
        return self._confirm_words(form, [*words, *self._words_by_unaccented_word.get(remove_diacritics(word), ())])

    def _find_near_words(self, form: str) -> Sequence[SpellingCandidate]:
        """Return the likeliest words that are one edit, or one of the affix file's replacements, from `form`."""
        if len(form) > _MAX_SEARCHED_LENGTH:
            return ()
        word = self._get_word(form)
        candidates = dict(self.find_listed_words(form))
        if not any(self._outranks_unlisted_words(*candidate) for candidate in candidates.items()):
            candidates.update(self._confirm_words(form, self._select_plausible_edits(word)))
            if not self._dictionary.files.affixes.has_compounds:
                candidates.update(self.find_accented_words(form))
        for other, operations in self._confirm_words(form, self._select_replacements(word)):
            candidates[other] = min(operations, _SAME_SOUND, key=get_channel_cost)
        return sorted(map(SpellingCandidate._make, candidates.items()), key=lambda item: get_channel_cost(item[1]))

    def _find_distant_words(self, form: str) -> Sequence[SpellingCandidate]:
        """Return words that are a few edits from `form`. Without frequencies, this takes up to half a second."""
        word = self._get_word(form)
        frequencies = self.frequencies
        if not _MIN_DISTANT_LENGTH <= len(word) <= _MAX_SEARCHED_LENGTH:
            return ()
        if frequencies.words:
            words = frequencies.words[frequencies.find_prefix_slice(word[0])]
            matches = process.extract(word, words, scorer=OSA.distance, score_cutoff=_MAX_DISTANT_EDITS)
            return self._confirm_words(form, (other for other, _, _ in matches))
        words = [self._get_word(other) for other in self._dictionary.list_suggestions(form) if is_alphabetic(other)]
        return self._confirm_words(
            form, (other for other in words if OSA.distance(word, other) <= _MAX_SUGGESTION_EDITS)
        )

    def _get_word(self, form: str) -> str:
        """Return `form` in lower case, without an elided article."""
        return self._orthography.to_lower_case(self._orthography.split_elision(form)[1]).replace("’", "'")

    def _confirm_words(self, form: str, words: Iterable[str]) -> list[SpellingCandidate]:
        """Return those of `words` that the dictionary accepts in place of `form`, after any elided article of it."""
        article, rest = self._orthography.split_elision(form)
        observed_word = self._get_word(form)
        frequencies = self.frequencies
        candidates = []
        for word in dict.fromkeys(words):
            if word and word != observed_word and self._has_valid_elision(article + word):
                listed_forms = [frequencies.forms[index] for index in frequencies.find_indices(word)]
                forms = (article + self._orthography.match_case(other, rest) for other in (word, *listed_forms))
                if accepted_form := next(filter(self._dictionary.is_suggestible, forms), None):
                    candidates.append(SpellingCandidate(accepted_form, find_word_operations(observed_word, word)))
        return candidates

    def _has_valid_elision(self, form: str) -> bool:
        article, rest = self._orthography.split_elision(form)
        return not article or can_follow_elision(rest)

    def _outranks_unlisted_words(self, form: str, operations: EditOperations) -> bool:
        probability = self.frequencies.get_probability(self._get_word(form))
        extra_cost = get_channel_cost(operations) - get_channel_cost(_SAME_SOUND)
        return probability > UNLISTED_WORD_PROBABILITY * math.exp(extra_cost)

    def _select_plausible_edits(self, word: str) -> list[str]:
        """Return the single edits of `word` that look most like words of the language."""
        rearrangements = dict.fromkeys([word, *enumerate_single_edits(word, "")])
        edits = list(rearrangements | dict.fromkeys(enumerate_single_edits(word, self._alphabet)))
        penalties = self._letter_ngrams.compute_penalties(edits)
        is_improvement = penalties < penalties[0]
        penalties[len(rearrangements) :] += _NEW_LETTER_PENALTY
        indices = np.argsort(penalties, kind="stable")
        if not self.frequencies.words:
            indices = indices[:_MAX_STEM_BASED_LOOKUPS]
        elif self._dictionary.files.affixes.has_compounds:
            indices = indices[is_improvement[indices]][:_MAX_COMPOUND_LOOKUPS]
        else:
            indices = indices[:_MAX_SIMPLE_LOOKUPS]
        return [edits[index] for index in indices.tolist()]

    def _select_replacements(self, word: str) -> list[str]:
        """Return the results of the affix file's replacements in `word`. If look-ups are slow, only plausible ones."""
        words = list(_apply_replacements(word, self._dictionary.files.replacements))
        if not (self.frequencies.words and self._dictionary.files.affixes.has_compounds):
            return words
        own_penalty, *penalties = self._letter_ngrams.compute_penalties([word, *words]).tolist()
        rows = zip(words, penalties, strict=True)
        return [other for other, penalty in rows if penalty <= own_penalty or other in self._listed_words]

    @cached_property
    def _alphabet(self) -> str:
        return self._dictionary.files.alphabet + ("'" if self._orthography.elided_words else "")

    @cached_property
    def _accented_letters(self) -> dict[str, list[str]]:
        """By base letter."""
        return _group_by_unaccented_form(self._alphabet)

    @cached_property
    def _listed_words(self) -> frozenset[str]:
        return frozenset(self.frequencies.words)

    @cached_property
    def _words_by_unaccented_word(self) -> dict[str, list[str]]:
        return _group_by_unaccented_form(self.frequencies.words)

    @cached_property
    def _letter_ngrams(self) -> LetterNgrams:
        return LetterNgrams(" ".join(self.frequencies.words) or self._dictionary.files.read_stems(_STEM_SAMPLE_SIZE))


def find_word_operations(observed_word: str, intended_word: str) -> EditOperations:
    """Return the edit operations from `intended_word` to `observed_word`. Accents and a silent "h" count as sound."""
    operations = find_edit_operations(observed_word, intended_word)
    observed_key, intended_key = (_SILENT_H.sub("", remove_diacritics(word)) for word in (observed_word, intended_word))
    return min(operations, _SAME_SOUND, key=get_channel_cost) if observed_key == intended_key else operations


def _group_by_unaccented_form(words: Iterable[str]) -> dict[str, list[str]]:
    """Return those of `words` that have diacritics, by their form without any."""
    words = [word for word in words if not word.isascii()]
    words_by_key = defaultdict(list)
    for key, word in zip(remove_diacritics("\n".join(words)).split("\n"), words, strict=False):
        if key != word:
            words_by_key[key].append(word)
    return words_by_key


def _apply_replacements(word: str, replacements: Sequence[tuple[str, str]]) -> Iterator[str]:
    anchored_word = f"^{word}$"
    for observed, intended in replacements:
        index = -1
        while (index := anchored_word.find(observed, index + 1)) >= 0:
            yield (anchored_word[:index] + intended + anchored_word[index + len(observed) :]).strip("^$")
