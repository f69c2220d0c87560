"""Detects misspellings in the text that has a Hunspell dictionary, and tells them from names, terms and loanwords."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.languages.profiles import TITLES
from ngram_ls.proofreading.checker import MAX_FIXES, Checker, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.corrections import list_workspace_terms
from ngram_ls.proofreading.checkers.other_language_corrections import CorrectionSearch, RankedCorrection
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import TokenFeatures, mark_neighbors
from ngram_ls.spelling.error_model import get_channel_cost
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.text.symbol_table import LetterCase

MISSPELLING = ErrorType("spelling", "“{text}” looks like a misspelling of “{fix}”.", priority=Priority.MISSPELLING)
UNKNOWN_WORD = replace(MISSPELLING, message="“{text}” is not in the dictionary or your word lists.")
MISSING_CAPITAL = ErrorType("capitalization", "“{fix}” is written with a capital.", priority=Priority.MISSPELLING)

# The terms of a word's log-odds of being an error, set by inspection of the results of benchmarks/languages.py.
_BIAS = 4.0
_NO_CORRECTION_BIAS = 0.5
_CHANNEL_COST_WEIGHT = -0.35
_CORRECTION_COUNT_WEIGHT = 0.6
_MAX_CORRECTION_COUNT = 300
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
_ESTABLISHED_COUNT = 30
_MIN_CHANCE_COMPOUND_LENGTH = 9
_MIN_PART_LENGTH = 3
_MIN_ENGLISH_WORD_COUNT = 3
"""From this many words of English sentences on, English is one of the languages of a passage."""
_COMPOUND_LOG_ODDS = -2.5
_MAX_MISSING_CAPITAL_SHARE = 0.4
"""Of the words that need a capital. Beyond it, lower case is the writer's habit."""


class _UnknownWord(NamedTuple):
    detection: Detection
    """Its log-odds lack the term for the uses of `word`."""
    word: str
    workspace_count: int
    use_count_weight: float


class _PassageResult(NamedTuple):
    unknown_words: list[_UnknownWord]
    capitalized_count: int


class OtherLanguageChecker(Checker[_PassageResult]):
    error_types = (MISSPELLING, UNKNOWN_WORD, MISSING_CAPITAL)

    def __init__(self) -> None:
        self._workspace_terms: list[str] | None = None

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[_PassageResult]:
        return [
            self._analyze_passage(
                features.select_passage(index), languages, features.passage_slices[index], dictionaries
            )
            if dictionaries
            else _PassageResult([], 0)
            for index, dictionaries in enumerate(languages.dictionaries)
        ]

    def _analyze_passage(
        self,
        features: TokenFeatures,
        languages: SentenceLanguages,
        passage_slice: slice,
        dictionaries: dict[int, HunspellDictionary],
    ) -> _PassageResult:
        """`features` are those of one passage, which is `passage_slice` of `languages`."""
        if self._workspace_terms is None:
            self._workspace_terms = list_workspace_terms(features.model, include_dictionary_words=True)
        search = CorrectionSearch(features, self._workspace_terms)
        has_dictionary = languages.has_other_dictionary[passage_slice]
        is_missing = has_dictionary & ~languages.is_in_dictionary[passage_slice]
        has_unknown_neighbor = mark_neighbors(is_missing)
        is_eligible = is_missing & (features.tokens.cases <= LetterCase.CAPITAL.value) & (features.lengths > 1)
        is_loanword = features.is_in_dictionary
        is_english = is_loanword & mark_neighbors(is_missing & is_loanword)
        has_english = (features.is_word & languages.is_base_language[passage_slice]).sum() >= _MIN_ENGLISH_WORD_COUNT
        unknown_words = [
            unknown_word
            for index in np.flatnonzero(is_eligible & ~is_english).tolist()
            for unknown_word in _examine_token(
                features, search, dictionaries[index], index, has_unknown_neighbor[index], has_english
            )
        ]
        return _PassageResult(unknown_words, int((features.has_capitals & has_dictionary).sum()))

    def detect_errors(self, results: Sequence[_PassageResult], document: DocumentStatistics) -> list[list[Detection]]:
        detections: list[list[Detection]] = [[] for _ in results]
        for (unknown_words, capitalized_count), detected in zip(results, detections, strict=True):
            if not unknown_words:
                continue
            missing_count = sum(unknown_word.detection.error_type is MISSING_CAPITAL for unknown_word in unknown_words)
            is_lower_case_style = missing_count > 1 + _MAX_MISSING_CAPITAL_SHARE * (missing_count + capitalized_count)
            counts = document.count_words([unknown_word.word for unknown_word in unknown_words]).tolist()
            for (detection, word, workspace_count, weight), count in zip(unknown_words, counts, strict=True):
                if word not in document.user_words and not (
                    is_lower_case_style and detection.error_type is MISSING_CAPITAL
                ):
                    log_odds = detection.log_odds + weight * math.log(max(1, count + workspace_count))
                    detected.append(detection._replace(log_odds=log_odds))
        return detections


def _examine_token(
    features: TokenFeatures,
    search: CorrectionSearch,
    dictionary: HunspellDictionary,
    index: int,
    has_unknown_neighbor: bool,
    has_english_sentences: bool,
) -> Iterator[_UnknownWord]:
    """Yield the token at `index`, which `dictionary` lacks, unless it is certainly correct."""
    form = features.tokens.get_form(index)
    word = features.tokens.get_word(index)
    workspace_count = int(features.passages[0].held_out_model.get_word_counts(features.ids[index : index + 1])[0])
    is_loanword = bool(features.is_in_dictionary[index])
    if "." in form:
        return
    article, rest = dictionary.orthography.split_elision(form)
    if article and (not rest.islower() or search.is_term(rest)) and not dictionary.search.find_listed_words(form):
        return  # A name, a term or a loanword after an elided article.
    accented_words = dictionary.search.find_accented_words(form) if is_loanword else []
    if is_loanword and has_english_sentences and not accented_words:
        return
    capitalized = dictionary.orthography.capitalize_word(form)
    if form.islower() and not accented_words and dictionary.contains_word(capitalized):
        if not is_loanword and not features.is_in_compound[index] and not search.is_lower_case_in_workspace(index):
            # A typo can spell a rare noun by chance.
            corrections = search.rank_corrections(dictionary, index, False)
            is_typo = corrections and search.count_uses(word) <= 1 and corrections[0].use_count >= 2
            if not (is_typo or _has_cheap_correction(dictionary, form)):
                edits = (TokenEdit(index, 1, (capitalized,), True),)
                yield _UnknownWord(Detection(MISSING_CAPITAL, _BIAS, edits, index, 1), word, 0, 0.0)
                return
        else:
            return
    if workspace_count >= _ESTABLISHED_COUNT:
        return
    log_odds = (
        _LOANWORD_LOG_ODDS * (is_loanword and not accented_words) + _UNKNOWN_NEIGHBOR_LOG_ODDS * has_unknown_neighbor
    )
    log_odds += _SHORT_WORD_LOG_ODDS * (len(word) <= _MAX_SHORT_LENGTH)
    is_name = False
    if features.has_capitals[index]:
        is_name = features.is_capitalized_mid_sentence[index] and not dictionary.orthography.capitalizes_nouns
        is_name |= _follows_title_or_name(features, index)
        log_odds += _NAME_LOG_ODDS if is_name else _NOUN_LOG_ODDS
    corrections = search.rank_candidates(dictionary, index, accented_words)
    corrections = corrections or search.rank_corrections(dictionary, index, not is_loanword)
    if not corrections:
        if is_loanword or is_name or workspace_count or _is_compound(search, dictionary, form):
            return
        if any(len(word) > length + _MIN_PART_LENGTH and search.is_term(word[:-length]) for length in (1, 2, 3)):
            return  # An inflected term.
        corrections = search.rank_distant_corrections(dictionary, index)
    elif not corrections[0].is_attested and _is_compound(search, dictionary, form):
        log_odds += _COMPOUND_LOG_ODDS
    yield _build_unknown_word(index, word, workspace_count, log_odds, corrections)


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
) -> _UnknownWord:
    if not corrections:
        detection = Detection(UNKNOWN_WORD, log_odds + _NO_CORRECTION_BIAS, (), index, 1)
        return _UnknownWord(detection, word, workspace_count, _USE_COUNT_WEIGHT)
    best = corrections[0]
    log_odds += _BIAS + _CHANNEL_COST_WEIGHT * best.channel_cost
    log_odds += _CORRECTION_COUNT_WEIGHT * math.log1p(min(best.use_count, _MAX_CORRECTION_COUNT))
    if best.is_inflected_term:
        log_odds += _LOANWORD_LOG_ODDS
    is_habitual = best.channel_cost < _MAX_HABITUAL_COST and len(word) >= _MIN_HABITUAL_LENGTH
    is_habitual &= best.is_attested and word[0] == best.form[0].lower() and word[-1] == best.form[-1]
    edits = tuple(TokenEdit(index, 1, (correction.form,), True) for correction in corrections[:MAX_FIXES])
    weight = _HABITUAL_USE_COUNT_WEIGHT if is_habitual else _USE_COUNT_WEIGHT
    return _UnknownWord(Detection(MISSPELLING, log_odds, edits, index, 1), word, workspace_count, weight)


def _is_compound(search: CorrectionSearch, dictionary: HunspellDictionary, form: str) -> bool:
    """Return whether `form` joins two words of `dictionary`, English or the workspace."""

    def is_known(part: str) -> bool:
        return search.is_term(part.lower()) or dictionary.contains_word(dictionary.orthography.capitalize_word(part))

    offsets = range(_MIN_PART_LENGTH, len(form) - _MIN_PART_LENGTH + 1)
    return any(is_known(form[:offset]) and is_known(form[offset:]) for offset in offsets)
