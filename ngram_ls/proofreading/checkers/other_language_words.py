"""Tells the misspellings among the words that a Hunspell dictionary lacks from names, terms and loanwords."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.languages.profiles import TITLES
from ngram_ls.proofreading.checker import MAX_FIXES, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers import non_word
from ngram_ls.proofreading.checkers.other_language_corrections import CorrectionSearch, RankedCorrection
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, mark_neighbors, shift_right
from ngram_ls.spelling.error_model import get_channel_cost
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.text.symbol_table import LetterCase

MISSPELLING = ErrorType("spelling", "“{text}” looks like a misspelling of “{fix}”.", priority=Priority.MISSPELLING)
UNKNOWN_WORD = replace(MISSPELLING, message=non_word.UNKNOWN_WORD.message)
MISSING_CAPITAL = ErrorType("capitalization", "“{fix}” is written with a capital.", priority=Priority.MISSPELLING)

# The terms of a word's log-odds of being an error, set by inspection of the results of benchmarks/languages.py.
_BIAS = 4.0
_NO_CORRECTION_BIAS = 0.5
_CHANNEL_COST_WEIGHT = -0.35
_CORRECTION_COUNT_WEIGHT = 0.6
_MAX_CORRECTION_COUNT = 300
_PSEUDO_WORD_COUNT = 10_000
"""The word frequencies count as this much of the writer's text."""
_USE_COUNT_WEIGHT = -3.0
_HABITUAL_USE_COUNT_WEIGHT = -0.9
_NAME_LOG_ODDS = -3.5
_NOUN_LOG_ODDS = -0.8
_LOANWORD_LOG_ODDS = -5.0
_UNKNOWN_NEIGHBOR_LOG_ODDS = -1.5
_SHORT_WORD_LOG_ODDS = -1.5
_MAX_SHORT_LENGTH = 4
_MAX_HABITUAL_COST = 3.5
_MIN_HABITUAL_LENGTH = 6
"""A cheap edit of a long word, such as "Standart", is a misspelling that a writer repeats."""
_ESTABLISHED_COUNT = 30
"""A word that the rest of the workspace has this often is a term."""
_MIN_CHANCE_COMPOUND_LENGTH = 9
_MIN_PART_LENGTH = 3
_MAX_ENDING_LENGTH = 3
_MIN_FAMILIAR_COUNT = 5
"""A word that is one edit from one that the writer has used this often is no part of a foreign phrase."""
_COMPOUND_LOG_ODDS = -2.5


class UnknownWord(NamedTuple):
    detection: Detection
    """Its log-odds lack the term for the uses of `word`."""
    word: str
    workspace_count: int
    use_count_weight: float


class UnknownWordClassifier:
    """Serves one passage. `is_missing` marks the tokens that the dictionary of their sentence lacks."""

    def __init__(
        self, features: TokenFeatures, search: CorrectionSearch, is_missing: Bools, has_english_sentences: bool
    ) -> None:
        self._features = features
        self._search = search
        self._is_missing = is_missing
        self._has_english_sentences = has_english_sentences
        self._has_unknown_neighbor = mark_neighbors(is_missing)

    def iterate_unknown_words(self, dictionaries: dict[int, HunspellDictionary]) -> Iterator[UnknownWord]:
        """Yield the missing words that are not certainly correct. `dictionaries` is by token index."""
        features = self._features
        is_loanword = self._is_missing & features.is_in_dictionary
        is_english_phrase = is_loanword & mark_neighbors(is_loanword)
        # As in the Hungarian "2020-ban" or the Russian "Pod-ов".
        is_ending = shift_right(features.match_word("-") & shift_right(~features.is_word | self._is_missing))
        is_ending &= features.lengths <= _MAX_SHORT_LENGTH
        is_eligible = self._is_missing & ~is_english_phrase & ~is_ending & (features.lengths > 1)
        is_eligible &= features.tokens.cases <= LetterCase.CAPITAL.value
        for index in np.flatnonzero(is_eligible).tolist():
            if unknown_word := self._examine_token(dictionaries[index], index):
                yield unknown_word

    def _examine_token(self, dictionary: HunspellDictionary, index: int) -> UnknownWord | None:
        features = self._features
        form = features.tokens.get_form(index)
        if "." in form or self._is_term_after_elision(dictionary, form):
            return None
        capitalized = dictionary.orthography.capitalize_word(form)
        if features.is_in_dictionary[index]:
            # An English word is a loanword, unless it is one of the language's own without its accent.
            if accented_words := dictionary.search.find_accented_words(form):
                return self._score_word(
                    dictionary, index, self._search.rank_candidates(dictionary, index, accented_words)
                )
            if self._has_english_sentences or (form.islower() and dictionary.contains_word(capitalized)):
                return None
            corrections = self._search.rank_corrections(dictionary, index, False)
            return self._score_word(dictionary, index, corrections, _LOANWORD_LOG_ODDS) if corrections else None
        if form.islower() and dictionary.contains_word(capitalized):
            if features.is_in_compound[index] or self._search.is_lower_case_in_workspace(index):
                return None
            if not self._is_noun_by_chance(dictionary, index):
                detection = Detection(MISSING_CAPITAL, _BIAS, (TokenEdit(index, 1, (capitalized,), True),), index, 1)
                return UnknownWord(detection, features.tokens.get_word(index), 0, 0.0)
        return self._examine_non_word(dictionary, index)

    def _examine_non_word(self, dictionary: HunspellDictionary, index: int) -> UnknownWord | None:
        search = self._search
        form = self._features.tokens.get_form(index)
        word = self._features.tokens.get_word(index)
        workspace_count = search.count_in_workspace(word)
        if workspace_count >= _ESTABLISHED_COUNT:
            return None
        if corrections := search.rank_corrections(dictionary, index, True):
            is_compound = not corrections[0].is_attested and _is_compound(search, dictionary, form)
            return self._score_word(dictionary, index, corrections, _COMPOUND_LOG_ODDS if is_compound else 0.0)
        stems = (word[:-length] for length in range(1, _MAX_ENDING_LENGTH + 1))
        is_inflected_term = any(len(stem) > _MIN_PART_LENGTH and search.is_term(stem) for stem in stems)
        if (
            workspace_count
            or is_inflected_term
            or self._is_name(dictionary, index)
            or _is_compound(search, dictionary, form)
        ):
            return None
        return self._score_word(dictionary, index, search.rank_distant_corrections(dictionary, index))

    def _score_word(
        self, dictionary: HunspellDictionary, index: int, corrections: list[RankedCorrection], log_odds: float = 0.0
    ) -> UnknownWord | None:
        """Return the token at `index`, with `log_odds` plus the evidence of its context and `corrections`."""
        word = self._features.tokens.get_word(index)
        workspace_count = self._search.count_in_workspace(word)
        if workspace_count >= _ESTABLISHED_COUNT:
            return None
        if self._has_unknown_neighbor[index] and not (corrections and corrections[0].use_count >= _MIN_FAMILIAR_COUNT):
            log_odds += _UNKNOWN_NEIGHBOR_LOG_ODDS
        if len(word) <= _MAX_SHORT_LENGTH:
            log_odds += _SHORT_WORD_LOG_ODDS
        if self._features.has_capitals[index]:
            log_odds += _NAME_LOG_ODDS if self._is_name(dictionary, index) else _NOUN_LOG_ODDS
        return _build_unknown_word(index, word, workspace_count, log_odds, corrections)

    def _is_name(self, dictionary: HunspellDictionary, index: int) -> bool:
        features = self._features
        if features.is_capitalized_mid_sentence[index] and not dictionary.orthography.capitalizes_nouns:
            return True
        return bool(features.has_capitals[index]) and _follows_title_or_name(features, index)

    def _is_term_after_elision(self, dictionary: HunspellDictionary, form: str) -> bool:
        """Return whether `form` is an elided article with a name, a loanword or a term, as "d'Ansible" is."""
        article, rest = dictionary.orthography.split_elision(form)
        is_term = bool(article) and (not rest.islower() or self._search.is_term(rest))
        return is_term and not dictionary.search.find_listed_words(form)

    def _is_noun_by_chance(self, dictionary: HunspellDictionary, index: int) -> bool:
        """Return whether the token at `index`, which `dictionary` has only with a capital, is rather a typo."""
        form = self._features.tokens.get_form(index)
        corrections = self._search.rank_corrections(dictionary, index, False)
        is_near_used_word = bool(corrections) and corrections[0].use_count > 1
        return (is_near_used_word and self._search.count_uses(form) <= 1) or _has_cheap_correction(dictionary, form)


def _has_cheap_correction(dictionary: HunspellDictionary, word: str) -> bool:
    """Return whether `word`, which `dictionary` has only with a capital, is rather an error for a lower-case word."""
    if not dictionary.orthography.capitalizes_nouns:
        return any(other.islower() for other, _ in dictionary.search.find_accented_words(word))
    # Compounding makes long nouns by chance, such as "Wiederspiegeln".
    return len(word) >= _MIN_CHANCE_COMPOUND_LENGTH and any(
        get_channel_cost(operations) < _MAX_HABITUAL_COST and other[-3:] == word[-3:]
        for other, operations in dictionary.suggest_corrections(word)
    )


def _follows_title_or_name(features: TokenFeatures, index: int) -> bool:
    previous_index = index - 1 - (features.tokens.get_word(index - 1) == "." and index > 1)
    is_name = (
        features.has_capitals[index - 1]
        and features.base.dictionary.is_always_capitalized[features.base_ids[index - 1]]
    )
    return bool(is_name) or features.tokens.get_word(previous_index) in TITLES


def _build_unknown_word(
    index: int, word: str, workspace_count: int, log_odds: float, corrections: list[RankedCorrection]
) -> UnknownWord:
    if not corrections:
        detection = Detection(UNKNOWN_WORD, log_odds + _NO_CORRECTION_BIAS, (), index, 1)
        return UnknownWord(detection, word, workspace_count, _USE_COUNT_WEIGHT)
    best = corrections[0]
    log_odds += _BIAS + _CHANNEL_COST_WEIGHT * best.channel_cost
    expected_count = best.use_count + _PSEUDO_WORD_COUNT * best.probability
    log_odds += _CORRECTION_COUNT_WEIGHT * math.log1p(min(expected_count, _MAX_CORRECTION_COUNT))
    if best.is_inflected_term:
        log_odds += _LOANWORD_LOG_ODDS
    is_habitual = best.channel_cost < _MAX_HABITUAL_COST and len(word) >= _MIN_HABITUAL_LENGTH
    is_habitual &= best.is_attested and word[0] == best.form[0].lower() and word[-1] == best.form[-1]
    edits = tuple(TokenEdit(index, 1, (correction.form,), True) for correction in corrections[:MAX_FIXES])
    weight = _HABITUAL_USE_COUNT_WEIGHT if is_habitual else _USE_COUNT_WEIGHT
    return UnknownWord(Detection(MISSPELLING, log_odds, edits, index, 1), word, workspace_count, weight)


def _is_compound(search: CorrectionSearch, dictionary: HunspellDictionary, form: str) -> bool:
    """Return whether `form` joins two words of `dictionary`, English or the workspace."""

    def is_listed(part: str) -> bool:
        word = dictionary.orthography.to_lower_case(part)
        return bool(dictionary.search.frequencies.find_indices(word)) or search.is_term(word)

    def is_known(part: str) -> bool:
        return search.is_term(part.lower()) or dictionary.contains_word(dictionary.orthography.capitalize_word(part))

    offsets = range(_MIN_PART_LENGTH, len(form) - _MIN_PART_LENGTH + 1)
    splits: Iterable[tuple[str, str]] = ((form[:offset], form[offset:]) for offset in offsets)
    if dictionary.search.frequencies.words:  # This saves most look-ups.
        splits = (parts for parts in splits if any(map(is_listed, parts)))
    return any(all(map(is_known, parts)) for parts in splits)
