"""What the taggers see of the cloze model: one vector for each token."""

import numpy as np

from ngram_ls.arrays import Array, Floats, Ints
from ngram_ls.grammar.channel import SlotPredictions
from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.pseudo_likelihood import score_tokens
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.text.symbol_table import LetterCase

_MAX_LOG_ODDS = 8.0
_LOG_ODDS_OFFSET = 4.0
"""Added to an edit's log-odds, so that 0 can stand for a type with no likely edit."""
_VECTOR_SCALE = 3.0
_CONTEXT_SCALE = 1.5
_SCORE_SCALE = 0.25
"""The three scales give all inputs a similar range, since one 8-bit scale serves them all."""


def build_tagger_inputs(
    tables: GrammarTables, ids: Ints, cases: Ints, predictions: SlotPredictions, edits: Array
) -> Floats:
    """Return a row for each of `ids`, whose slots have `predictions` and whose likely edits are `edits`."""
    gap_rows = predictions.slot_rows[:, 0]
    word_rows = predictions.slot_rows[:, 1]
    edit_log_odds = np.zeros((len(ids), len(EditType)), np.float32)
    np.maximum.at(edit_log_odds, (edits["token_index"], edits["edit_type"]), edits["log_odds"] + _LOG_ODDS_OFFSET)
    scores = np.column_stack(
        (
            *score_tokens(tables, ids, predictions),
            tables.log_frequencies.take(ids) + _MAX_LOG_ODDS,
            predictions.function_logits[gap_rows, 0],
            predictions.function_logits[word_rows, 0],
            predictions.log_normalizers.take(gap_rows),
            edit_log_odds,
        )
    )
    columns = (
        _VECTOR_SCALE * predictions.word_vectors,
        _CONTEXT_SCALE * predictions.contexts.take(gap_rows, axis=0),
        _CONTEXT_SCALE * predictions.contexts.take(word_rows, axis=0),
        _SCORE_SCALE * scores.clip(-2 * _MAX_LOG_ODDS, 2 * _MAX_LOG_ODDS),
        cases[:, None] == np.arange(len(LetterCase)),
    )
    return np.concatenate(columns, axis=1, dtype=np.float32)
