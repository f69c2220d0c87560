"""Evidence on an edit beyond its own slot: how well the model predicts the sentence, without and with the edit.

False alarms are frequent where the model predicts a whole phrase badly, and a right edit makes the words around it
more predictable too. The sum over a sentence is its pseudo-log-likelihood.
"""

from collections.abc import Callable

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints, concatenate_ranges
from ngram_ls.grammar.channel import SlotPredictions
from ngram_ls.grammar.edits import NO_WORD, EditType
from ngram_ls.grammar.encoding import BOUNDARY_ID, mark_unknown_words, normalize_cases
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.text.symbol_table import LetterCase

_MIN_RESCORED_LOG_ODDS = -1.0
_MIN_RESCORED_MISSING_LOG_ODDS = -2.0
_MAX_RESCORED_EDITS = 3
"""For each sentence. It bounds the cost of text in which everything looks wrong."""
_NEAR_RADIUS = 4
_MAX_EDGE_DISTANCE = 6
_GAP_LOG_RATE = -1.5
_SCORE_RESOLUTION = 2.0**-6
"""Sums of its multiples are exact, so that a sentence's features do not depend on its position in a batch."""

SlotPredictor = Callable[[Ints, Ints], SlotPredictions]


def extract_likelihood_features(
    tables: GrammarTables,
    ids: Ints,
    cases: Ints,
    predictions: SlotPredictions,
    edits: Array,
    is_plausible: Bools,
    predict: SlotPredictor,
) -> Floats:
    """Return a row of LIKELIHOOD_FEATURE_NAMES for each of `edits` of `ids`, whose slots have `predictions`.

    An edit gets a second pass only if it `is_plausible`.
    """
    boundaries = np.flatnonzero(ids == BOUNDARY_ID)
    starts = edits["token_index"]
    sentence_indices = boundaries.searchsorted(starts)
    ends = starts + edits["removed_count"]
    firsts = boundaries[sentence_indices - 1]
    lasts = boundaries[sentence_indices]
    error_odds = np.zeros(len(ids))
    np.maximum.at(error_odds, starts, np.logaddexp(0, edits["log_odds"]))
    is_unknown = (tables.embedding_rows.take(ids) == 0) | mark_unknown_words(ids)
    token_scores = score_tokens(tables, ids, predictions)
    bounds = np.stack((firsts, starts, ends, lasts))
    sums = _accumulate_scores(*token_scores, error_odds, is_unknown)
    region_sums = _sum_regions(sums, *bounds)
    near_starts = np.maximum(starts - _NEAR_RADIUS, firsts + 1)
    near_ends = np.minimum(ends + _NEAR_RADIUS, lasts)
    means = [
        (sums[end] - sums[start]) / (end - start)[:, None]
        for start, end in ((near_starts, near_ends), (firsts + 1, lasts))
    ]

    is_rescored = _mark_rescored_edits(edits, is_plausible, sentence_indices) & (
        lasts - firsts - edits["removed_count"] > 2
    )
    original_sums = region_sums[:, :, : len(token_scores)]
    changes = np.zeros_like(original_sums)
    if is_rescored.any():
        new_ids, new_cases, new_bounds = _apply_edits(
            ids, cases, edits["word_ids"][is_rescored], bounds[:, is_rescored]
        )
        new_sums = _accumulate_scores(*score_tokens(tables, new_ids, predict(new_ids, new_cases)))
        changes[is_rescored] = _sum_regions(new_sums, *new_bounds) - original_sums[is_rescored]
    distances = np.minimum([starts - firsts, lasts - ends], _MAX_EDGE_DISTANCE)
    return np.column_stack(
        (
            *region_sums.swapaxes(0, 1)[1:4],
            *means,
            *changes.swapaxes(0, 1),
            *distances,
            np.log(lasts - firsts),
            is_rescored,
        )
    )


def score_tokens(tables: GrammarTables, ids: Ints, predictions: SlotPredictions) -> list[Floats]:
    """Return each token's PMI with its slot, its log probability there, and the odds that a word is missing before."""
    gap_rows = predictions.slot_rows[:, 0]
    word_rows = predictions.slot_rows[:, 1]
    pmis = np.vecdot(predictions.word_vectors, predictions.contexts.take(word_rows, axis=0))
    logits = pmis + tables.log_frequencies.take(ids)
    log_probabilities = -np.logaddexp(0, predictions.log_normalizers.take(word_rows) - logits)
    gap_odds = np.log1p(np.exp(predictions.function_logits.take(gap_rows, axis=0) + _GAP_LOG_RATE).sum(axis=1))
    return [scores * (ids != BOUNDARY_ID) for scores in (pmis, log_probabilities, gap_odds)]


def _accumulate_scores(*columns: Array) -> Floats:
    """Return the prefix sums of `columns`, with the shape (token count + 1, column count)."""
    scores = np.rint(np.stack(columns, axis=1, dtype=np.float64) / _SCORE_RESOLUTION) * _SCORE_RESOLUTION
    return np.vstack((np.zeros(len(columns)), scores.cumsum(axis=0)))


def _sum_regions(sums: Floats, firsts: Ints, starts: Ints, ends: Ints, lasts: Ints) -> Floats:
    """Return the scores of the five regions of each edit from `starts` to `ends`, between two sentence boundaries."""
    bounds = np.stack((firsts, starts - 1, starts, ends, ends + 1, lasts + 1), axis=1)
    region_sums: Floats = np.diff(sums[bounds], axis=1)
    return region_sums


def _mark_rescored_edits(edits: Array, is_plausible: Bools, sentence_indices: Ints) -> Array:
    is_missing = edits["edit_type"] == EditType.MISSING_WORD.value
    margins = edits["log_odds"] - np.where(is_missing, _MIN_RESCORED_MISSING_LOG_ODDS, _MIN_RESCORED_LOG_ODDS)
    margins[~is_plausible] = -np.inf
    ranks = np.lexsort((-margins, sentence_indices)).argsort() - sentence_indices.searchsorted(sentence_indices)
    is_rescored: Array = (margins > 0) & (ranks < _MAX_RESCORED_EDITS)
    return is_rescored


def _apply_edits(ids: Ints, cases: Ints, word_ids: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the ids, cases and `bounds` of one edited sentence for each row of the inserted `word_ids`."""
    firsts, starts, ends, lasts = bounds
    word_cases = np.full(word_ids.shape, LetterCase.LOWER.value)
    word_cases[:, 0] = np.where(ends > starts, cases[starts], word_cases[:, 0])
    # Each sentence is three ranges of `ids` and the appended `word_ids`.
    range_starts = np.stack((firsts, len(ids) + np.arange(0, word_ids.size, 2), ends), axis=1).ravel()
    lengths = np.stack((starts - firsts, (word_ids != NO_WORD).sum(axis=1), lasts - ends), axis=1).ravel()
    indices = np.append(concatenate_ranges(range_starts, lengths), 0)
    new_ids = np.append(ids, word_ids).take(indices)
    offsets = np.append(0, lengths.cumsum())
    new_bounds = np.vstack((offsets[:-1].reshape(-1, 3).T, offsets[3::3]))
    return new_ids, normalize_cases(new_ids, np.append(cases, word_cases).take(indices)), new_bounds
