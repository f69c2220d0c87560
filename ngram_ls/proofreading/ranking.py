"""Decides which detections are reported. No other module changes or compares the odds of several checkers."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import chain, filterfalse
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.grammar.sentence_cache import ModelSpec
from ngram_ls.proofreading.checker import Detection, ErrorType
from ngram_ls.proofreading.error_rates import (
    DEFAULT_RATE,
    MAX_LOG_ODDS,
    ErrorEvidence,
    ErrorFamily,
    estimate_family_shifts,
)
from ngram_ls.proofreading.findings import CheckOptions, Sensitivity


class Priority(IntEnum):
    """The values of `ErrorType.priority`. A correction of a higher type often removes a finding of a lower one."""

    TRIGRAM_HINT = 0
    GRAMMAR_HINT = 1
    CONSISTENCY = 5
    TAGGED_MARK = 6
    TAGGED_WORD = 7
    CAPITALIZATION = 8
    WORD_CHOICE = 9
    """If the trigram reports it too, it keeps the code `wrong-word`, which users have configured and accepted."""
    REAL_WORD = 10
    GRAMMAR = 11
    PUNCTUATION = 12
    USAGE_RULE = 13
    """A rule beats a model where both apply."""
    UNLISTED_WORD = 15
    """Below a misspelling, so that a word that looks like one keeps its corrections."""
    MISSPELLING = 20
    WORD_BOUNDARY = 30
    REPEATED_WORD = 30
    LISTED_CAPITALS = 35
    TERM = 40


CONFIRMATION = ErrorType("grammar", "", threshold=math.inf)
"""Never reported. With it, a slow checker supports the detections at its token that have `needs_confirmation`."""
IDIOM = ErrorType("grammar", "idiom", threshold=math.inf)
"""Never reported. It spans a correct construction, within which no model's detection is reported."""
MAX_AGREEMENT_DISTANCE = 8
"""In tokens: how far apart a verb and its subject may be, so that changing either corrects the same error."""
_UNCONFIRMED_PENALTY = 3.0
"""In nats: a model that reads the whole sentence and sees no error is strong evidence against the trigram."""
_TAGGER_WEIGHT = 0.5
"""Of a tagger's log-odds for an edit, in those of another checker's detection of the same edit."""
_MAX_TAGGER_LOG_ODDS = 3.5
"""Their limit in both directions. An edit at a token that the tagger finds correct gets the lower one."""
_OTHER_FIX_PENALTY = 1.0
"""In nats, where the tagger would correct the same token in another way."""
_RETRACTABLE_CODES = frozenset({"grammar", "unlikely-phrase", "wrong-word"})
"""The codes of the findings that a model with `can_retract` may replace or remove."""
_SENSITIVITY_SHIFTS = {"low": -1.5, "normal": 0.0, "high": 1.5}
_BASELINE_ERROR_RATE = 0.012
"""Per word: the highest usual rate of the types with `measures_error_rate`."""
_TYPE_RATE_WEIGHT = 1.5
"""A type's threshold falls by this times the log excess over its `baseline_rate`."""
_MAX_TYPE_SHIFT = 4.2
"""In nats: the limit of that fall."""
_ERROR_DISCOUNT = 1.5
"""Subtracted from the error count, so that one typo in a short note is not a high error rate."""
_PSEUDO_WORD_COUNT = 60
"""Added to the word count, for the same reason."""
_RATE_LOG_ODDS_OFFSET = 2
"""In nats. The odds are fitted for text with few errors, so they would underestimate a high rate."""


class PassageDetections(NamedTuple):
    detections: list[Detection]
    """Of all checkers."""
    ignored_indices: set[int]
    """The tokens that directives and `ignore-patterns` exclude."""
    is_unread: dict[ModelSpec, Bools]
    """For each slow model in use, whether it has yet to read each token."""


def rank_detections(
    passages: Sequence[PassageDetections],
    word_count: int,
    options: CheckOptions,
    get_prior_rate: Callable[[], float] = lambda: DEFAULT_RATE,
) -> list[list[Detection]]:
    """Return, in token order, the detections to report in each of `passages`, which have `word_count` words in all.

    `get_prior_rate` returns the writer's relative error rate. It is called only if a tagger has detections.
    """
    detections = list(map(_combine_evidence, passages))
    detections = _adjust_to_error_rates(detections, word_count, get_prior_rate)
    detections = apply_thresholds(detections, word_count, options.sensitivity)
    return [
        _remove_overlaps(passage_detections, passage.ignored_indices)
        for passage, passage_detections in zip(passages, detections, strict=True)
    ]


def _combine_evidence(passage: PassageDetections) -> list[Detection]:
    """Return the detections of `passage` that are due, with the odds that follow from all checkers together."""
    # Ignored text must not raise the estimate of the document's error rate either.
    detections = [detection for detection in passage.detections if detection.token_index not in passage.ignored_indices]
    detections = _remove_idioms(detections)
    unread_flags = [flags for spec, flags in passage.is_unread.items() if spec.can_retract]
    if not unread_flags:
        return detections
    is_unread = np.logical_or.reduce(unread_flags)
    detections = _select_last_tagger(detections, passage.is_unread)
    detections = _apply_tagger_evidence(detections, passage.is_unread)
    confirmed_indices = {detection.token_index for detection in detections if detection.error_type is CONFIRMATION}
    combined = []
    for detection in detections:
        error_type = detection.error_type
        if error_type.code in _RETRACTABLE_CODES and is_unread[detection.token_index]:
            continue  # A finding is shown late rather than shown and removed.
        if error_type.needs_confirmation and detection.token_index not in confirmed_indices:
            combined.append(detection._replace(log_odds=detection.log_odds - _UNCONFIRMED_PENALTY))
        elif error_type is not CONFIRMATION:
            combined.append(detection)
    return combined


def _remove_idioms(detections: list[Detection]) -> list[Detection]:
    """Return `detections` without the idioms, and without the models' findings on words within one."""
    idiom_indices = {
        index
        for error_type, _, _, start, count in detections
        if error_type is IDIOM
        for index in range(start, start + count)
    }

    def is_in_idiom(detection: Detection) -> bool:
        error_type, _, _, start, count = detection
        is_from_model = error_type.code in _RETRACTABLE_CODES and error_type.priority != Priority.USAGE_RULE
        return is_from_model and idiom_indices.issuperset(range(start, start + count))

    return list(filterfalse(is_in_idiom, detections)) if idiom_indices else detections


def _select_last_tagger(detections: list[Detection], is_unread: dict[ModelSpec, Bools]) -> list[Detection]:
    """Return `detections` without those of a tagger at the tokens that a later, better one has read."""
    specs = list(is_unread)

    def is_superseded(detection: Detection) -> bool:
        tagger = detection.error_type.tagger
        later_specs = specs[specs.index(tagger) + 1 :] if tagger else []
        return not all(is_unread[spec][detection.token_index] for spec in later_specs)

    return list(filterfalse(is_superseded, detections)) if len(specs) > 1 else detections


def _apply_tagger_evidence(detections: list[Detection], is_unread: dict[ModelSpec, Bools]) -> list[Detection]:
    """Return `detections`, with the tagger's log-odds added to those that have `is_reviewed_by_tagger`."""
    tagged_by_index = defaultdict(list)
    for detection in detections:
        if detection.error_type.tagger:
            edit = detection.edits[0]
            tagged_by_index[edit.token_index].append(detection)
            if any("'" in word for word in edit.words):  # "it's" for "it" also supplies a word in the next gap.
                tagged_by_index[edit.token_index + 1].append(detection)

    def review_detection(detection: Detection) -> Detection:
        log_odds = max(
            (
                tagged.log_odds - (0 if tagged.edits[0] == edit else _OTHER_FIX_PENALTY)
                for edit in detection.edits
                for tagged in tagged_by_index.get(edit.token_index, ())
            ),
            default=-_MAX_TAGGER_LOG_ODDS,
        )
        log_odds = max(-_MAX_TAGGER_LOG_ODDS, min(log_odds, _MAX_TAGGER_LOG_ODDS))
        readers = [spec for spec, flags in is_unread.items() if not flags[detection.token_index]]
        penalty = readers[-1].tagger_traits.review_penalty if readers else 0
        return detection._replace(log_odds=detection.log_odds + _TAGGER_WEIGHT * log_odds - penalty)

    return [
        review_detection(detection) if detection.error_type.is_reviewed_by_tagger else detection
        for detection in detections
    ]


def _adjust_to_error_rates(
    passages: list[list[Detection]], word_count: int, get_prior_rate: Callable[[], float]
) -> list[list[Detection]]:
    """Return `passages`, with the odds of each detection that has a family scaled to that family's estimated rate."""
    log_odds_by_family: dict[ErrorFamily, list[float]] = defaultdict(list)
    misspelling_log_odds = []
    for error_type, log_odds, *_ in chain.from_iterable(passages):
        if error_type.family:
            log_odds_by_family[error_type.family].append(log_odds)
        elif error_type.measures_error_rate and error_type.code == "spelling":
            misspelling_log_odds.append(log_odds + _RATE_LOG_ODDS_OFFSET)
    if not log_odds_by_family:
        return passages
    shifts = estimate_family_shifts(
        ErrorEvidence(word_count, log_odds_by_family, misspelling_log_odds), get_prior_rate()
    )

    def adjust_detection(detection: Detection) -> Detection:
        family = detection.error_type.family
        return detection._replace(log_odds=detection.log_odds + shifts[family]) if family else detection

    return [list(map(adjust_detection, detections)) for detections in passages]


def apply_thresholds(
    passages: Sequence[Sequence[Detection]], word_count: int, sensitivity: Sensitivity
) -> list[list[Detection]]:
    """Return the detections of each of `passages`, `word_count` words in all, that exceed their type's threshold."""
    general_log_odds: list[float] = []
    log_odds_by_type: dict[ErrorType, list[float]] = defaultdict(list)
    for detection in chain.from_iterable(passages):
        if detection.error_type.measures_error_rate:
            general_log_odds.append(detection.log_odds)
        if detection.error_type.baseline_rate:
            log_odds_by_type[detection.error_type].append(detection.log_odds)
    log_excess = _estimate_log_excess(general_log_odds, word_count, _BASELINE_ERROR_RATE)
    shift_by_type = {}
    for error_type, log_odds in log_odds_by_type.items():
        type_log_excess = _estimate_log_excess(log_odds, word_count, error_type.baseline_rate)
        shift_by_type[error_type] = min(_TYPE_RATE_WEIGHT * type_log_excess, _MAX_TYPE_SHIFT)

    def exceeds_threshold(detection: Detection) -> bool:
        error_type = detection.error_type
        shift = _SENSITIVITY_SHIFTS[sensitivity] + error_type.error_rate_weight * log_excess
        if error_type.baseline_rate:
            shift += shift_by_type[error_type]
        return detection.log_odds + shift > error_type.threshold

    return [list(filter(exceeds_threshold, detections)) for detections in passages]


def _estimate_log_excess(log_odds: list[float], word_count: int, baseline_rate: float) -> float:
    """Return the log ratio, at least 0, of the error rate that detections with `log_odds` imply to `baseline_rate`."""
    logits = np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS) + _RATE_LOG_ODDS_OFFSET
    error_count = (1 / (1 + np.exp(-logits))).sum()
    error_rate = (error_count - _ERROR_DISCOUNT) / (word_count + _PSEUDO_WORD_COUNT)
    return math.log(max(1, error_rate / baseline_rate))


def _remove_overlaps(detections: Sequence[Detection], ignored_indices: set[int]) -> list[Detection]:
    """Return, in token order, the best of `detections` that overlap neither each other nor `ignored_indices`."""
    selected = []
    used_indices = set(ignored_indices)
    agreement_indices: set[int] = set()
    for detection in sorted(detections, key=_get_rank):
        start = detection.token_index
        if detection.error_type.changes_number:
            if detection.error_type.tagger and start in agreement_indices:
                continue
            agreement_indices.update(range(start - MAX_AGREEMENT_DISTANCE, start + MAX_AGREEMENT_DISTANCE + 1))
        end = start + detection.token_count
        margin = detection.error_type.margin
        if used_indices.isdisjoint(range(start - margin, end + margin)):
            used_indices.update(range(start, end))
            selected.append(detection)
    return sorted(selected, key=lambda detection: detection.token_index)


def _get_rank(detection: Detection) -> tuple[int, float, int]:
    return -detection.error_type.priority, -detection.log_odds, detection.token_index
