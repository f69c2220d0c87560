"""Completion of hyphenated words, whose parts and hyphens are separate tokens."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ngram_ls.prediction.completion_state import CompletionCandidate, CompletionState
from ngram_ls.prediction.phrases import OPEN_DOCUMENT_WEIGHT
from ngram_ls.prediction.privacy import find_ngram_matches, get_shared_length
from ngram_ls.text.chunks import normalize_word

_EXTENDED_CANDIDATE_COUNT = 5
_MIN_SHARE = 0.2
"""Of a word's occurrences that must continue as the compound."""
_MIN_REPLACING_SHARE = 0.9
"""After a hyphen, a compound with this share replaces its first part, as "in-law" replaces "in"."""
_MAX_TAIL_PARTS = 4
_MAX_SAMPLE_SIZE = 40
_AFTER_SUSPENDED_HYPHEN = ("and", "or", "to")
"""As in "pre- and post-war". Tokens do not record the space."""


class _Tail(NamedTuple):
    parts: tuple[str, ...]
    share: float
    """Of the weighted occurrences of the word before it."""
    is_shared: bool
    """In the sense of `privacy`."""


def add_compounds(state: CompletionState, candidates: Iterator[CompletionCandidate]) -> Iterator[CompletionCandidate]:
    """Yield `candidates`, and among them the hyphenated words that the first few often start."""
    rows = list(islice(candidates, _EXTENDED_CANDIDATE_COUNT))
    for candidate in rows.copy():
        if tail := _find_tail(state, candidate.word_id):
            probability = candidate.probability * tail.share
            compound = candidate._replace(text="-".join((candidate.text, *tail.parts)), probability=probability)
            less_likely_indices = (index for index, row in enumerate(rows) if row.probability < probability)
            rows.insert(next(less_likely_indices, len(rows)), compound)
            if state.context.follows_hyphen and tail.share >= _MIN_REPLACING_SHARE:
                rows.remove(candidate)
    yield from rows
    yield from candidates


def find_certain_tail(state: CompletionState, word_id: int) -> str:
    """Return the rest of the hyphenated word that `word_id` continues, if ghost text may show it, or else ""."""
    tail = _find_tail(state, word_id) if state.context.follows_hyphen else None
    return "-".join(("", *tail.parts)) if tail and tail.is_shared and tail.share >= _MIN_REPLACING_SHARE else ""


def _find_tail(state: CompletionState, word_id: int) -> _Tail | None:
    """Return the most frequent further parts after `word_id`, if they are frequent enough and pass the filter."""
    context = state.context
    document = context.document
    precedes_hyphen = document.ids[document.cursor_index + 1] == context.base_statistics.hyphen_id
    if precedes_hyphen or context.get_hyphen_rate(word_id) <= (0 if context.follows_hyphen else _MIN_SHARE):
        return None
    matches = find_ngram_matches(context, np.append(document.history[1:], [word_id]))
    min_length = 3 if context.follows_hyphen else 1  # The earlier part and its hyphen must match too.
    indices_by_parts = defaultdict[tuple[str, ...], list[int]](list)
    for is_in_source, sequence, forms in (
        (matches.is_in_open_document, document.sequence, document.table.forms),
        (~matches.is_in_open_document, context.corpus.sequence, context.model.corpus.forms),
    ):
        indices = np.flatnonzero(is_in_source & (matches.lengths >= min_length))
        for index in indices[:: 1 + len(indices) // _MAX_SAMPLE_SIZE].tolist():
            form_ids = sequence.form_ids[matches.positions[index] + 1 :][: 2 * _MAX_TAIL_PARTS]
            indices_by_parts[_read_tail(forms[form_id] for form_id in form_ids)].append(index)
    match_weights = np.where(matches.is_in_open_document, OPEN_DOCUMENT_WEIGHT, 1)
    weights = {parts: int(match_weights[indices].sum()) for parts, indices in indices_by_parts.items()}
    parts = max(filter(None, weights), key=weights.__getitem__, default=())
    share = weights[parts] / sum(weights.values()) if parts else 0
    if share < _MIN_SHARE or not all(_is_part_allowed(state, part) for part in parts):
        return None
    agreeing = indices_by_parts[parts]
    return _Tail(parts, share, get_shared_length(matches.lengths[agreeing], matches.documents[agreeing]) > 0)


def _read_tail(forms: Iterator[str]) -> tuple[str, ...]:
    """Return the words at the start of `forms` that each follow a hyphen."""
    parts: list[str] = []
    for separator, form in zip(forms, forms, strict=False):
        if separator != "-" or not form[0].isalpha():
            break
        parts.append(form)
    return () if parts and parts[-1] in _AFTER_SUSPENDED_HYPHEN else tuple(parts)


def _is_part_allowed(state: CompletionState, form: str) -> bool:
    word = normalize_word(form)
    word_id = state.context.document.find_word_id(word)
    return word_id is not None and state.filter.is_word_allowed(word_id, word)
