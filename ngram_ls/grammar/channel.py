"""The noisy channel: an edit's odds are the cloze model's ratio for the edited text, times the rate of the error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Array, Floats, Ints, concatenate_ranges
from ngram_ls.grammar.edits import EDIT_DTYPE, NO_WORD, EditType
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.tables import GrammarTables

MIN_LOG_ODDS = -3.0
"""Edits with lower odds are not returned."""
_LOWER_LIMITS = {EditType.MISSING_WORD: -0.5, EditType.EXTRA_WORD: -1.0, EditType.SWAP: -2.5}
"""Added to MIN_LOG_ODDS for the types where the n-gram models often know better."""


class SlotPredictions(NamedTuple):
    word_vectors: Floats
    pair_rows: Ints
    """By token: the row of the compound that it forms with the next token, or -1."""
    slot_rows: Ints
    """At [token, n], the row in the next three arrays of the slot of n tokens that starts at the token."""
    contexts: Floats
    """The dot product with a word's vector is that word's pointwise mutual information with the slot."""
    function_logits: Floats
    """The log-odds of each function word against an empty slot."""
    log_normalizers: Floats
    """The log-sum-exp of the most frequent words' logits."""
    swap_ratios: Floats
    """By token: the log-likelihood ratio of swapping it with the next."""


def score_edits(tables: GrammarTables, ids: Ints, predictions: SlotPredictions) -> Array:
    """Return the likely edits of `ids` as an array of EDIT_DTYPE, in token order."""
    swap_log_odds = np.where(ids != np.roll(ids, -1), predictions.swap_ratios + tables.swap_log_rate, -np.inf)
    swapped_ids = np.stack((np.roll(ids, -1), ids), axis=1)
    edits = np.concatenate(
        [
            _score_replacements(tables, ids, predictions),
            *_score_function_words(tables, ids, predictions),
            *_score_compounds(tables, ids, predictions),
            _select_edits(EditType.SWAP, np.arange(len(ids)), 2, swapped_ids, swap_log_odds),
        ]
    )
    return edits[edits["token_index"].argsort(kind="stable")]


def _get_min_log_odds(edit_type: EditType) -> float:
    return MIN_LOG_ODDS + _LOWER_LIMITS.get(edit_type, 0)


def _select_edits(edit_type: EditType, indices: Ints, removed_count: int, word_ids: Ints, log_odds: Floats) -> Array:
    """Return the edits whose `log_odds` exceed the limit of `edit_type`. `word_ids` has up to two columns."""
    rows = np.flatnonzero(log_odds > _get_min_log_odds(edit_type))
    edits = np.zeros(len(rows), EDIT_DTYPE)
    edits["token_index"] = indices[rows]
    edits["log_odds"] = log_odds[rows]
    edits["removed_count"] = removed_count
    edits["edit_type"] = edit_type
    edits["word_ids"] = NO_WORD
    edits["word_ids"][:, : word_ids.shape[1]] = word_ids[rows]
    return edits


def _score_replacements(tables: GrammarTables, ids: Ints, predictions: SlotPredictions) -> Array:
    starts = tables.candidate_starts.take(ids)
    counts = tables.candidate_starts.take(ids + 1) - starts
    rows = concatenate_ranges(starts, counts)
    token_indices = np.arange(len(ids)).repeat(counts)
    candidate_ids = tables.candidate_ids.take(rows)
    priors = tables.candidate_log_priors.take(rows)
    contexts = predictions.contexts.take(predictions.slot_rows[:, 1], axis=0)
    distinct_ids, inverse = np.unique(candidate_ids, return_inverse=True)
    log_odds = np.vecdot(tables.get_word_vectors(distinct_ids).take(inverse, axis=0), contexts.repeat(counts, axis=0))
    log_odds += priors - np.vecdot(predictions.word_vectors, contexts).repeat(counts)
    edits = _select_edits(EditType.TYPO, token_indices, 1, candidate_ids[:, None], log_odds)
    is_selected = log_odds > MIN_LOG_ODDS
    edits["edit_type"] = tables.candidate_types[rows[is_selected]]
    edits["log_prior_odds"] = priors[is_selected]
    return edits


def _score_function_words(tables: GrammarTables, ids: Ints, predictions: SlotPredictions) -> Iterator[Array]:
    indices = np.flatnonzero(ids != BOUNDARY_ID)
    word_ids = tables.function_word_ids
    log_odds = predictions.function_logits[predictions.slot_rows[indices, 0]] + tables.missing_word_log_rates
    gaps, words = np.nonzero(log_odds > _get_min_log_odds(EditType.MISSING_WORD))
    yield _select_edits(EditType.MISSING_WORD, indices[gaps], 0, word_ids[words, None], log_odds[gaps, words])
    indices = np.flatnonzero(tables.function_word_indices.take(ids) >= 0)
    columns = tables.function_word_indices.take(ids[indices])
    logits = predictions.function_logits[predictions.slot_rows[indices, 1], columns]
    no_words = np.empty((len(indices), 0), np.int32)
    yield _select_edits(EditType.EXTRA_WORD, indices, 1, no_words, tables.extra_word_log_rates[columns] - logits)


def _score_compounds(tables: GrammarTables, ids: Ints, predictions: SlotPredictions) -> Iterator[Array]:
    for edit_type, token_count, sign, rows_by_token, columns in (
        (EditType.JOIN, 2, 1, predictions.pair_rows, np.s_[:1]),
        (EditType.SPLIT, 1, -1, tables.compound_rows.take(ids), np.s_[1:]),
    ):
        indices = np.flatnonzero(rows_by_token >= 0)
        rows = rows_by_token[indices]
        contexts = predictions.contexts[predictions.slot_rows[indices, token_count]]
        one_word_logits = np.vecdot(contexts, tables.compound_vectors[rows]) + tables.compound_biases[rows]
        log_odds = sign * one_word_logits + tables.compound_log_rates[rows, 2 - token_count]
        yield _select_edits(edit_type, indices, token_count, tables.compounds[rows, columns], log_odds)
