"""Detects misspellings and missing capitals in the text that has a Hunspell dictionary."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.proofreading.checker import Checker, Detection
from ngram_ls.proofreading.checkers.corrections import list_workspace_terms
from ngram_ls.proofreading.checkers.other_language_corrections import CorrectionSearch
from ngram_ls.proofreading.checkers.other_language_words import (
    MISSING_CAPITAL,
    MISSPELLING,
    UNKNOWN_WORD,
    UnknownWord,
    UnknownWordClassifier,
)
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.hunspell import HunspellDictionary

_MIN_ENGLISH_WORD_COUNT = 3
"""From this many words of English sentences on, English is one of the languages of a passage."""
_MAX_MISSING_CAPITAL_SHARE = 0.4
"""Of the words that need a capital. Beyond it, lower case is the writer's habit."""


class _PassageResult(NamedTuple):
    unknown_words: list[UnknownWord]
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
        english_word_count = int((features.is_word & languages.is_base_language[passage_slice]).sum())
        classifier = UnknownWordClassifier(features, search, is_missing, english_word_count >= _MIN_ENGLISH_WORD_COUNT)
        unknown_words = list(classifier.iterate_unknown_words(dictionaries))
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
