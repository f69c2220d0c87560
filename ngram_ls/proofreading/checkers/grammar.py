"""Detects the errors that the grammar model finds likely, weighed against the n-gram models and the writer's usage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ngram_ls.arrays import Array, Floats, Ints
from ngram_ls.grammar.edits import NUMBER_TYPES, UNTAGGED_TYPES, EditType
from ngram_ls.grammar.model import GRAMMAR_MODEL, load_grammar_model
from ngram_ls.grammar.outputs import decode_edits
from ngram_ls.grammar.sentence_cache import SentenceWindow
from ngram_ls.proofreading.checker import MAX_FIXES, Detection, ErrorType, SlowChecker
from ngram_ls.proofreading.checkers.grammar_features import CandidateEdits, build_candidates
from ngram_ls.proofreading.checkers.grammar_messages import MESSAGES
from ngram_ls.proofreading.classifier import compute_mlp_log_odds
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.ranking import CONFIRMATION, MAX_AGREEMENT_DISTANCE, Priority
from ngram_ls.proofreading.token_features import TokenFeatures

THRESHOLD = -1.0
"""Below 0, since drafts have more errors than the published prose on which the classifier is fitted."""
_HINT_RULES = {
    EditType.EXTRA_WORD: (THRESHOLD, 1.5e-4, "“{text}” may not belong here."),
    EditType.SWAP: (-0.5, 7e-5, "These words may be swapped: “{fix}” is much likelier here."),
    EditType.MISSING_WORD: (THRESHOLD, 2.5e-4, "A small word, such as “{fix}”, may be missing in “{text}”."),
}
"""The threshold, the baseline rate and the message of each type of hint."""
_WORD_CHOICE_TYPES = (EditType.CONFUSION, EditType.TYPO, EditType.POSSESSIVE, EditType.WORD_FORM)
_THRESHOLD_OFFSETS = {EditType.SWAP: 1.5, EditType.PREPOSITION: 1.0, EditType.WORD_FORM: 0.5}
"""Positive for the types that are rarer among real errors than among those that fit the classifier."""
_THRESHOLD_OFFSETS |= dict.fromkeys((EditType.JOIN, EditType.SPLIT), -2.0)
_UNREVIEWED_TYPES = (*UNTAGGED_TYPES, EditType.CONFUSION, EditType.TYPO)
"""The classifier was fitted on real typos, of which the taggers see few."""
_FINDINGS = {
    edit_type: ErrorType(
        "grammar",
        message,
        THRESHOLD + _THRESHOLD_OFFSETS.get(edit_type, 0),
        error_rate_weight=0.5,
        priority=Priority.WORD_CHOICE if edit_type in _WORD_CHOICE_TYPES else Priority.GRAMMAR,
        margin=1,
        changes_number=edit_type in NUMBER_TYPES,
        is_reviewed_by_tagger=edit_type not in _UNREVIEWED_TYPES,
    )
    for edit_type, message in MESSAGES.items()
}
_HINTS = {
    edit_type: replace(
        _FINDINGS[edit_type],
        code="unlikely-phrase",
        message=message,
        threshold=threshold,
        baseline_rate=rate,
        priority=Priority.GRAMMAR_HINT,
    )
    for edit_type, (threshold, rate, message) in _HINT_RULES.items()
}
_FIX_BEAM_WIDTH = 3.0
_MIN_LOG_ODDS = -5.5
"""Below this, no sensitivity or second opinion makes a detection a finding."""
_MAX_ALTERNATIVE_DISTANCE = 2
"""In tokens: how far apart two edits may be to correct the same error."""
_LATER_TOKEN_BONUS = 2.2
"""In nats: of two words that disagree, the writer more often got the second wrong."""


class GrammarChecker(SlowChecker):
    error_types = (*_FINDINGS.values(), *_HINTS.values())
    model = GRAMMAR_MODEL

    def detect_errors(
        self,
        features: TokenFeatures,
        scorer: EditScorer,
        languages: SentenceLanguages,
        outputs: Sequence[tuple[SentenceWindow, bytes]],
    ) -> Iterator[Detection]:
        candidates = build_candidates(decode_edits(outputs), load_grammar_model().tables, features, scorer)
        if not candidates:
            return
        log_odds = compute_mlp_log_odds(candidates.features, "grammar/classifier")
        yield from _build_detections(candidates, log_odds, features.sentence_indices)
        is_likely_replacement = (candidates.edits["edit_type"] < EditType.EXTRA_WORD) & (log_odds > THRESHOLD)
        for token_index in dict.fromkeys(candidates.edits["token_index"][is_likely_replacement].tolist()):
            yield Detection(CONFIRMATION, 0.0, (), token_index, 1)


def _build_detections(candidates: CandidateEdits, log_odds: Floats, sentence_indices: Ints) -> Iterator[Detection]:
    """A missing, extra or swapped word yields two detections, so that a doubtful one is still reported as a hint."""
    token_indices, edit_types, removed_counts = (
        candidates.edits[name].tolist() for name in ("token_index", "edit_type", "removed_count")
    )
    for rows in _group_alternatives(log_odds, candidates.edits, sentence_indices):
        # Any rare word has several more frequent neighbors, so further typo candidates are no further evidence.
        added_rows = [rows[0], *(row for row in rows[1:] if edit_types[row] != EditType.TYPO)]
        total_log_odds = float(np.logaddexp.reduce(log_odds[added_rows]))
        rows = [row for row in rows if log_odds[row] > log_odds[rows[0]] - _FIX_BEAM_WIDTH]
        indices = sorted({token_indices[row] for row in rows[:2] if removed_counts[row] == 1})
        # Changing either of two words makes them agree.
        later_row = max(rows[:2], key=token_indices.__getitem__)
        is_pair = len(indices) == 2 and edit_types[later_row] in NUMBER_TYPES
        if is_pair:
            rows[:2] = sorted(rows[:2], key=lambda row: -log_odds[row] - _LATER_TOKEN_BONUS * (row == later_row))
        index = token_indices[rows[0]]
        count = removed_counts[rows[0]]
        edit_type = edit_types[rows[0]]
        rows = [row for row in rows if abs(token_indices[row] - index) <= _MAX_ALTERNATIVE_DISTANCE]
        if not count:
            index = index - 1
            count = 2
        elif is_pair and indices[1] - indices[0] <= _MAX_ALTERNATIVE_DISTANCE:
            index = indices[0]
            count = indices[1] - indices[0] + 1
            edit_type = EditType.NUMBER_OR_AGREEMENT
        fixes = tuple(map(candidates.get_token_edit, rows[:MAX_FIXES]))
        for error_types in (_FINDINGS, _HINTS):
            if error_type := error_types.get(edit_type):
                yield Detection(error_type, total_log_odds, fixes, index, count)


def _group_alternatives(log_odds: Floats, edits: Array, sentence_indices: Ints) -> list[list[int]]:
    """Return groups of rows, best first. Each is near the best of its group, so it may correct the same error."""
    groups: list[list[int]] = []
    group_by_index: dict[int, list[int]] = {}
    agreement_group_by_key: dict[tuple[int, int], list[int]] = {}
    rows = np.argsort(-log_odds, kind="stable")
    for row, index, edit_type in zip(
        rows.tolist(), *(edits[name][rows].tolist() for name in ("token_index", "edit_type")), strict=True
    ):
        sentence_index = sentence_indices.item(index)
        is_agreement = edit_type in NUMBER_TYPES
        group = group_by_index.get(index) or (
            agreement_group_by_key.get((sentence_index, index)) if is_agreement else None
        )
        if group:
            group.append(row)
        elif log_odds[row] > _MIN_LOG_ODDS:
            groups.append([row])
            for distance in range(-_MAX_ALTERNATIVE_DISTANCE, _MAX_ALTERNATIVE_DISTANCE + 1):
                group_by_index.setdefault(index + distance, groups[-1])
            if is_agreement:
                for distance in range(-MAX_AGREEMENT_DISTANCE, MAX_AGREEMENT_DISTANCE + 1):
                    agreement_group_by_key.setdefault((sentence_index, index + distance), groups[-1])
    return groups
