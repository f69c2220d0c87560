"""Detects non-word errors: tells misspellings from names and terms by the evidence of the whole document."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from rapidfuzz.distance import OSA

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.proofreading.checker import MAX_FIXES, Checker, Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers.corrections import (
    ScoredCorrection,
    find_nearest_words,
    list_workspace_terms,
    score_without_context,
)
from ngram_ls.proofreading.checkers.non_word_tokens import NonWordTokens, analyze_non_words
from ngram_ls.proofreading.classifier import Features, compute_log_odds
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import Priority
from ngram_ls.proofreading.token_features import FUNCTION_WORD_LOG_FREQUENCY, TokenFeatures
from ngram_ls.spelling.error_model import get_channel_cost
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.specialist_words import find_similar_terms
from ngram_ls.spelling.typo_detection import MAX_SINGLE_EDIT_COST, VARIANT_COUNT_RATIO, is_rare_variant

MISSPELLING = ErrorType(
    "spelling",
    "“{text}” looks like a misspelling of “{fix}”.",
    threshold=0.1,
    error_rate_weight=5.0,
    priority=Priority.MISSPELLING,
    measures_error_rate=True,
    keeps_possessive=True,
)
UNKNOWN_WORD = replace(MISSPELLING, message="“{text}” is not in the dictionary or your word lists.")
_NO_CORRECTION = ScoredCorrection(("",), channel_cost=12.0, log_odds=-12.0)
_FIX_BEAM_WIDTH = 8.0
"""In nats: how much less likely than the best fix another may be."""
_MIN_REPORTED_LOG_ODDS = -2.0
"""A less likely typo is seldom reported, so no specialist term is sought for it."""
_MIN_CERTAIN_LOG_ODDS = 2.0
"""That the word is a typo, for a fix without review. A capitalized word needs twice this."""
_MIN_CERTAIN_MARGIN = 3.0
"""In nats: the lead of such a fix over the second correction."""
_MAX_CERTAIN_COST = 7.0
"""Its channel cost: about one edit."""
_MIN_CERTAIN_CORRECTION_LOG_ODDS = 5.5
"""Its log-odds in context, against the word as written."""
_MAX_CHEAP_EDIT_COST = 3.9
"""The channel cost of the commonest errors, such as a transposition or a doubled letter."""
_MIN_LONG_WORD_LENGTH = 8
"""A shorter word that needs a costlier edit may be slang or dialect."""
_UNCERTAIN_FEATURES = ("is_in_extended_dictionary", "is_acronym", "is_mixed_case", "is_other_language")
_MAX_AMBIGUOUS_LENGTH = 9
"""A longer word is not one edit from a specialist term by chance."""
_FORCED_LOG_ODDS = 1.0
"""Of a word that a rule takes for an error: above the threshold at normal sensitivity."""
_COMMON_ERROR_COST = 5.0
"""Below this channel cost, a common word explains a non-word better than a new name does."""
_MIN_CONVINCING_LOG_ODDS = 2.5
"""Of a correction, for a rule to overrule the fitted weights."""
_COMMON_LOG_FREQUENCY = np.log(5e-6)
"""Of such a common word."""


class NonWordChecker(Checker[NonWordTokens]):
    error_types = (MISSPELLING, UNKNOWN_WORD)

    def __init__(self) -> None:
        self._workspace_terms: list[str] | None = None

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> list[NonWordTokens]:
        if self._workspace_terms is None:
            self._workspace_terms = list_workspace_terms(features.model)
        return analyze_non_words(features, scorer, languages, self._workspace_terms)

    def detect_errors(self, results: Sequence[NonWordTokens], document: DocumentStatistics) -> list[list[Detection]]:
        if not any(result.words for result in results):
            return [[] for _ in results]
        classifier = NonWordClassifier(results, document)
        log_odds = classifier.compute_log_odds()
        indices = np.concatenate([result.token_indices for result in results]).tolist()
        passage_indices = np.arange(len(results)).repeat([len(result.words) for result in results]).tolist()
        is_name = classifier.is_name.tolist()
        is_other_language = classifier.features["is_other_language"].tolist()
        detections: list[list[Detection]] = [[] for _ in results]
        for row in np.flatnonzero(np.isfinite(log_odds)).tolist():
            index = indices[row]
            corrections = classifier.corrections[row][:MAX_FIXES]
            edits = tuple(
                TokenEdit(index, 1, correction.words)
                for correction in corrections
                if correction.log_odds > max(_NO_CORRECTION.log_odds, corrections[0].log_odds - _FIX_BEAM_WIDTH)
            )
            terms = classifier.find_likelier_terms(row) if log_odds[row] > _MIN_REPORTED_LOG_ODDS else ()
            edits = (*(TokenEdit(index, 1, (term,)) for term in terms), *edits)[:MAX_FIXES]
            error_type = _get_error_type(bool(edits), is_name[row], is_other_language[row])
            if edits and not terms and classifier.has_certain_correction(row, log_odds.item(row)):
                error_type = replace(error_type, is_certain=True)
            detections[passage_indices[row]].append(Detection(error_type, log_odds.item(row), edits, index, 1))
        return detections


@cache
def _get_error_type(has_fix: bool, is_name: bool, is_other_language: bool) -> ErrorType:
    return replace(
        MISSPELLING if has_fix else UNKNOWN_WORD,
        measures_error_rate=not (is_name or is_other_language),
        error_rate_weight=0.0 if is_name else MISSPELLING.error_rate_weight,
    )


class NonWordClassifier:
    """Arrays have a row for each non-word token of the document. The fitted weights decide, unless a rule does."""

    def __init__(self, passages: Sequence[NonWordTokens], document: DocumentStatistics) -> None:
        self._words = words = [word for passage in passages for word in passage.words]
        word_indices = {word: index for index, word in enumerate(dict.fromkeys(words))}
        distinct_words = list(word_indices)
        inverse = np.array([word_indices[word] for word in words], np.intp)
        document_counts = document.count_words(distinct_words)
        extra = _find_document_corrections(distinct_words, document_counts, document)
        self.corrections = [
            sorted(ranked + extra[word], key=lambda correction: -correction.log_odds) if word in extra else ranked
            for word, ranked in zip(
                words, (ranked for passage in passages for ranked in passage.corrections), strict=True
            )
        ]
        best_corrections = [ranked[0] if ranked else _NO_CORRECTION for ranked in self.corrections]
        self._best = best = _BestCorrections(best_corrections, document)
        local = _concatenate_features([passage.features for passage in passages])
        rules = _concatenate_features([passage.rule_features for passage in passages])
        self._counts = document_counts[inverse] + np.rint(np.expm1(local["workspace_count"]))
        is_never_lower_case = (document.count_words(distinct_words, True) == 0)[inverse]
        is_proper_noun, has_name_context = (
            is_never_lower_case & (np.bincount(inverse, flags)[inverse] > 0)
            for flags in (local["is_proper_noun"], rules["has_name_context"])
        )
        is_common_error = best.is_common & (best.channel_cost < _COMMON_ERROR_COST) & (best.is_name | ~is_proper_noun)
        self.is_name: Bools = is_never_lower_case & ~local["is_acronym"] & (best.is_name | ~is_common_error)
        """Whether the word is taken for a name, correct or not. The document's error rate says nothing about names."""
        self.features: Features = local | {
            "is_capitalized": local["is_capitalized"] & is_never_lower_case,
            "correction_log_odds": best.log_odds.clip(_NO_CORRECTION.log_odds, 25),
            "channel_cost": best.channel_cost.clip(0, _NO_CORRECTION.channel_cost),
            "is_common_error": is_common_error,
            "is_split": best.is_split,
            "splits_off_function_word": best.is_split & (best.log_frequency > FUNCTION_WORD_LOG_FREQUENCY),
            "document_count": np.log(np.maximum(document_counts[inverse], 1)),
            "correction_count": np.log1p(best.counts),
            "is_correction_a_term": best.is_term,
        }
        is_habitual = np.where(has_name_context, rules["is_habitual_as_name"], rules["is_habitual"])
        self._is_habitual = is_habitual
        is_error = (is_habitual & (self._counts > is_never_lower_case)) | self._find_name_variants()
        is_error |= self._find_typos_in_plain_prose(rules) & ~is_never_lower_case
        is_error |= self._find_typos_in_terms() & ~is_never_lower_case
        is_exempt = local["is_in_extended_dictionary"] | local["is_acronym"] | local["is_mixed_case"]
        self.is_forced_error: Bools = is_error & ~is_exempt & ~local["is_other_language"]
        is_new_name = is_never_lower_case & (self._counts > 1) & ~is_common_error
        is_new_name |= self.is_name & (best.channel_cost > MAX_SINGLE_EDIT_COST) & ~rules["is_habitual"]
        pairs = ((word, document.model.base.language.toggle_plural(word)) for word in distinct_words)
        is_user_word = np.array([not document.user_words.keys().isdisjoint(pair) for pair in pairs], np.bool_)
        self.is_forced_correct: Bools = (is_new_name & ~is_error) | is_user_word[inverse]

    def _find_name_variants(self) -> Bools:
        best = self._best
        is_variant: Bools = self.features["is_capitalized"] & (best.is_name | best.is_term)
        is_variant &= best.log_odds > _MIN_CONVINCING_LOG_ODDS
        for row in np.flatnonzero(is_variant).tolist():
            is_variant[row] = is_rare_variant(self._words[row], self._counts[row], best.words[row], best.counts[row])
        return is_variant

    def _find_typos_in_terms(self) -> Bools:
        """The base model lacks the specialist terms, so the weights see no correction for their typos."""
        is_typo: Bools = (self._counts == 1) & (self.features["log_length"] > np.log(_MAX_AMBIGUOUS_LENGTH + 0.5))
        for row in np.flatnonzero(is_typo).tolist():
            word = self._words[row]
            is_typo[row] = any(word[:2] == term[:2] and word[-2:] == term[-2:] for term in find_similar_terms(word))
        return is_typo

    def _find_typos_in_plain_prose(self, rules: Features) -> Bools:
        """The weights were fitted on technical text. Elsewhere, a word used once is seldom a new term."""
        best = self._best
        features = self.features
        is_typo = (rules["is_likely_typo"] & best.is_common) | features["splits_off_function_word"]
        is_typo &= (best.log_odds > _MIN_CONVINCING_LOG_ODDS) & (best.channel_cost < MAX_SINGLE_EDIT_COST + 1)
        is_typo &= ~(features["is_derived"] | features["is_plural_of_dictionary_word"] | features["is_in_compound"])
        is_error: Bools = rules["is_plain_prose"] & (self._counts == 1) & (is_typo | rules["is_random_string"])
        return is_error

    def find_likelier_terms(self, row: int) -> tuple[str, ...]:
        """Return the specialist terms one edit from the word of `row`, unless its best correction is as near."""
        word = self._words[row]
        best = self._best
        is_distant = best.is_split[row] or OSA.distance(word, best.words[row]) > 1
        return find_similar_terms(word) if is_distant and not self.features["splits_off_function_word"][row] else ()

    def has_certain_correction(self, row: int, log_odds: float) -> bool:
        """Return whether `row`, a typo with `log_odds`, has one dictionary word as its only plausible correction."""
        best = self._best
        features = self.features
        # Repeated use lowers the odds, but a habitual misspelling is no less certain for it.
        min_log_odds = _FORCED_LOG_ODDS if self._is_habitual[row] else _MIN_CERTAIN_LOG_ODDS
        if log_odds < min_log_odds + _MIN_CERTAIN_LOG_ODDS * features["is_capitalized"][row] or self.is_name[row]:
            return False
        is_repeated_typo = (
            self._is_habitual[row] and self._counts[row] > 1 and best.channel_cost[row] < _MAX_CHEAP_EDIT_COST
        )
        runner_up = (self.corrections[row][1:] or [_NO_CORRECTION])[0]
        return bool(
            best.log_odds[row] - runner_up.log_odds > _MIN_CERTAIN_MARGIN
            and best.channel_cost[row] < _MAX_CERTAIN_COST
            and best.is_in_dictionary[row]
            and not best.is_split[row]
            and (best.log_odds[row] > _MIN_CERTAIN_CORRECTION_LOG_ODDS or is_repeated_typo)
            and not _may_be_intended(self._words[row], best.words[row], best.channel_cost[row])
            and not any(features[name][row] for name in _UNCERTAIN_FEATURES)
        )

    def compute_log_odds(self) -> Floats:
        log_odds = compute_log_odds("non_word", self.features)
        log_odds = np.where(self.is_forced_error, np.maximum(log_odds, _FORCED_LOG_ODDS), log_odds)
        return np.where(self.is_forced_correct, -np.inf, log_odds)


class _BestCorrections:
    """The properties of `corrections`: the best one of each word."""

    def __init__(self, corrections: list[ScoredCorrection], document: DocumentStatistics) -> None:
        base = document.model.base
        self.words = [correction.words[0] for correction in corrections]
        columns = np.array([correction[1:] for correction in corrections]).reshape(-1, 4).T
        self.channel_cost, self.log_odds, ids, workspace_counts = columns
        ids = document.model.vocabulary.to_base_ids(ids.astype(np.intp))
        self.is_split = np.array([len(correction.words) > 1 for correction in corrections], np.bool_)
        self.counts = (document.count_words(self.words) + workspace_counts) * ~self.is_split
        self.log_frequency = base.log_frequencies.take(ids)
        self.is_in_dictionary = base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)
        self.is_common = self.is_in_dictionary & ~self.is_split & (self.log_frequency > _COMMON_LOG_FREQUENCY)
        self.is_name = self.is_in_dictionary & ~self.is_split & base.lexicon.has_capitalized_form(ids)
        self.is_term = ~self.is_in_dictionary & (self.counts > 0)


def _may_be_intended(word: str, correction: str, channel_cost: float) -> bool:
    """Return whether `word` differs from `correction` as slang, dialect and new words do: matchy, leavin, eyther."""
    doubles_last_letter = word == correction + correction[-1] and len(correction) > 4
    differs_in_ending = (word.startswith(correction) or correction.startswith(word)) and not doubles_last_letter
    is_short_and_distant = len(word) < _MIN_LONG_WORD_LENGTH and channel_cost > _MAX_CHEAP_EDIT_COST
    return differs_in_ending or is_short_and_distant or len(word) < 3 or "'" in word


def _concatenate_features(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _find_document_corrections(
    words: list[str], counts: Ints, document: DocumentStatistics
) -> dict[str, list[ScoredCorrection]]:
    """Return corrections of `words` to the more frequent of them, by `counts`, and to the user's words."""
    base = document.model.base
    word_counts = dict(zip(words, counts.tolist(), strict=True))
    target_counts = {word: count for word, count in word_counts.items() if count > 1}
    target_counts |= {word: target_counts.get(word, 0) + VARIANT_COUNT_RATIO for word in document.user_words}
    targets = sorted(target_counts, key=lambda target: (-target_counts[target], target))
    rows = [
        (word, target, get_channel_cost(operations))
        for word, candidates in zip(words, find_nearest_words(words, targets), strict=True)
        for target, operations in candidates
        if target_counts[target] > word_counts[word] and target != base.language.toggle_plural(word)
    ]
    total_count = counts.sum() + VARIANT_COUNT_RATIO * len(document.user_words) + 1
    ratios = np.log(np.array([target_counts[target] for _, target, _ in rows]) / total_count)
    ratios -= base.character_model.score_words([word for word, _, _ in rows])
    log_odds = score_without_context(ratios, np.array([cost for _, _, cost in rows]))
    corrections: dict[str, list[ScoredCorrection]] = {}
    for (word, target, cost), score in zip(rows, log_odds.tolist(), strict=True):
        corrections.setdefault(word, []).append(ScoredCorrection((target,), cost, score))
    return corrections
