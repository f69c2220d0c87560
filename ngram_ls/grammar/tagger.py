"""Runs a tagger, and decodes its output to the likeliest correction of each doubtful gap and word."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.grammar.channel import SlotPredictions
from ngram_ls.grammar.edits import NO_WORD, UNTAGGED_TYPES, EditType
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.sentence_grid import build_grid_inputs, split_into_runs
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.grammar.tags import GAP_TAGS, KEEP, OTHER, SENTENCE_END, TAGS, Action, Tag, get_inflection_tag

_MIN_PROBABILITY = 0.05
"""A gap or word with no likelier correction gets no row."""
TAG_DTYPE = np.dtype(
    [
        ("token_index", np.int32),
        ("tag_id", np.uint8),
        # For Action.INFLECT, the cloze model's id of the new word; otherwise, or if it has none, NO_WORD.
        ("word_id", np.int32),
        # That this correction is right.
        ("log_odds", np.float16),
    ]
)
"""The likeliest correction of one gap or word. `tag_id` indexes TAGS."""
_WORD_INSERTION_COLUMNS = [index for index, tag in enumerate(GAP_TAGS) if tag.text.isalpha()]
_FIRST_CORRECTION = len((KEEP, OTHER))
_MAX_PROBABILITY = 1 - 1e-4
_IS_INFLECTION = np.array([tag.action == Action.INFLECT for tag in TAGS])
_SPLIT_COLUMNS = [
    [TAGS.index(Tag(action, mark)) for mark in (SENTENCE_END, ";")] for action in (Action.INSERT, Action.REPLACE)
]


class Tagger:
    """The graph takes each token's `cloze_inputs`, and its `encoder_inputs` if it was trained on them.

    It returns each token's probability of each of TAGS.
    """

    def __init__(self, graph_path: Path) -> None:
        from ngram_ls.neural.runtime import create_session

        self._session = create_session(graph_path)

    def predict_tags(self, ids: Ints, **inputs: Floats) -> Floats:
        """Return a row of probabilities for each of `ids`, given a row of each of `inputs`. A boundary's is zero."""
        probabilities = np.zeros((len(ids), len(TAGS)), np.float32)
        for boundaries in split_into_runs(np.flatnonzero(ids == BOUNDARY_ID)):
            rows = slice(boundaries[0], boundaries[-1] + 1)
            run_inputs = {name: values[rows] for name, values in inputs.items()}
            grid_inputs = build_grid_inputs(boundaries, reads_boundaries=False)
            (probabilities[rows],) = self._session.run(None, run_inputs | grid_inputs)
            probabilities[boundaries] = 0
        return probabilities


def combine_probabilities(first: Floats, second: Floats, second_weight: float) -> Floats:
    """Return the weighted geometric mean of two taggers' probabilities, normalized for each gap and word."""
    probabilities: Floats = first ** (1 - second_weight) * second**second_weight
    for columns in np.hsplit(probabilities, [len(GAP_TAGS)]):
        columns /= columns.sum(axis=1, keepdims=True) + np.finfo(np.float32).tiny
    return probabilities


def mark_plausible_edits(edits: Array, probabilities: Floats) -> Bools:
    """Return False for each of `edits` where the tag `probabilities` leave almost no chance of an error."""
    rows = probabilities.take(edits["token_index"], axis=0)
    is_insertion = edits["edit_type"] == EditType.MISSING_WORD.value
    error_probabilities = np.where(
        is_insertion, rows[:, _WORD_INSERTION_COLUMNS].sum(axis=1), 1 - rows[:, len(GAP_TAGS)]
    )
    is_plausible: Bools = (error_probabilities > _MIN_PROBABILITY) | np.isin(edits["edit_type"], UNTAGGED_TYPES)
    return is_plausible


def select_tags(tables: GrammarTables, ids: Ints, predictions: SlotPredictions, probabilities: Floats) -> Array:
    """Return an array of TAG_DTYPE, in token order, for the tag `probabilities` of `ids`, which it changes."""
    # A full stop and a semicolon are two corrections of one error, and the quick fixes offer both.
    for full_stop_column, semicolon_column in _SPLIT_COLUMNS:
        is_split = probabilities[:, full_stop_column] > probabilities[:, semicolon_column]
        probabilities[is_split, full_stop_column] += probabilities[is_split, semicolon_column]
    rows = np.concatenate(list(_select_corrections(probabilities)))
    rows = rows[rows["token_index"].argsort(kind="stable")]
    for index in np.flatnonzero(_IS_INFLECTION.take(rows["tag_id"])).tolist():
        token_index = rows["token_index"].item(index)
        context = predictions.contexts[predictions.slot_rows[token_index, 1]]
        tag = TAGS[rows["tag_id"].item(index)]
        rows["word_id"][index] = _choose_candidate(tables, ids.item(token_index), context, tag)
    return rows


def _select_corrections(probabilities: Floats) -> Iterator[Array]:
    """Yield the rows of the gaps, and then those of the words."""
    for start, end in ((0, len(GAP_TAGS)), (len(GAP_TAGS), len(TAGS))):
        first_column = start + _FIRST_CORRECTION
        indices = np.flatnonzero(probabilities[:, first_column:end].max(axis=1) > _MIN_PROBABILITY)
        rows = np.empty(len(indices), TAG_DTYPE)
        rows["token_index"] = indices
        rows["tag_id"] = first_column + probabilities[indices, first_column:end].argmax(axis=1)
        rows["word_id"] = NO_WORD
        rows["log_odds"] = _compute_log_odds(probabilities[indices, rows["tag_id"]])
        yield rows


def _compute_log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1 - _MAX_PROBABILITY, _MAX_PROBABILITY)
    log_odds: Floats = np.log(clipped / (1 - clipped))
    return log_odds


def _choose_candidate(tables: GrammarTables, word_id: int, context: Floats, tag: Tag) -> int:
    """Return the candidate of `word_id` with `tag` that best fits the slot vector `context`, or NO_WORD."""
    rows = [
        row
        for row in range(*tables.candidate_starts[word_id : word_id + 2].tolist())
        if tables.candidate_types.item(row) == tag.edit_type
    ]
    if tag.edit_type == EditType.VERB_FORM:
        words = [tables.get_word(tables.candidate_ids.item(row)) for row in rows]
        rows = [row for row, word in zip(rows, words, strict=True) if get_inflection_tag(tag.edit_type, word) == tag]
    if len(rows) < 2:
        return tables.candidate_ids.item(rows[0]) if rows else NO_WORD
    candidate_ids = tables.candidate_ids.take(rows)
    scores = tables.get_word_vectors(candidate_ids) @ context + tables.candidate_log_priors.take(rows)
    return int(candidate_ids[scores.argmax()])
