"""Keeps text that only one other document has out of ghost text.

An n-gram is shared if it occurs in the current document or in two others, and private if it occurs only in one other.
"""

from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Ints, MergedIds
from ngram_ls.prediction.context import PredictionContext

_MAX_RARE_WORD_PROBABILITY = 1e-6
"""In the base model. The counterfactual probability protects more frequent words."""


class NgramMatches(NamedTuple):
    """The occurrences of an n-gram's suffixes: first those in the open document, then those in the corpus."""

    positions: Ints
    lengths: Ints
    is_in_open_document: Bools
    documents: Ints
    """The corpus index of each match's document, or CURRENT_DOCUMENT for the open one and its saved version."""


CURRENT_DOCUMENT = -1


def find_ngram_matches(context: PredictionContext, ngram: MergedIds) -> NgramMatches:
    """Return the matches of the suffixes of `ngram`, which has MAX_MATCH_LENGTH ids."""
    document_positions, document_lengths = context.document.find_matches(ngram)
    corpus_positions, corpus_lengths = context.corpus.find_matches(ngram)
    is_match = corpus_lengths > 0  # The positional index has false positives.
    corpus_positions = corpus_positions[is_match]
    statistics = context.corpus.statistics
    documents = statistics.get_document_indices(corpus_positions)
    documents[documents == statistics.find_document_index(context.document_name)] = CURRENT_DOCUMENT
    positions = np.concatenate((document_positions, corpus_positions))
    return NgramMatches(
        positions,
        np.concatenate((document_lengths, corpus_lengths[is_match])),
        np.arange(len(positions)) < len(document_positions),
        np.concatenate((np.full(len(document_positions), CURRENT_DOCUMENT), documents)),
    )


def get_shared_length(lengths: Ints, documents: Ints) -> int:
    """Return the length of the longest shared n-gram, given the `lengths` and `documents` of its matches, or 0."""
    if not len(lengths):
        return 0
    longest_match_document = documents[lengths.argmax()]
    is_second_source = (documents != longest_match_document) | (documents == CURRENT_DOCUMENT)
    return int(lengths[is_second_source].max(initial=0))


def find_length_limit(context: PredictionContext, history: MergedIds, word_id: int) -> int | None:
    """Return the length of the longest shared suffix of `history` and `word_id`, or None if no suffix is private."""
    matches = find_ngram_matches(context, np.append(history[1:], [word_id]))
    is_in_document = bool(context.document.word_counts[word_id])
    shared_length = max(get_shared_length(matches.lengths, matches.documents), int(is_in_document))
    return shared_length if shared_length < matches.lengths.max(initial=0) else None


def is_private_rare_word(context: PredictionContext, word_id: int) -> bool:
    """Return whether `word_id` is rare in the base model, and occurs only in one other document."""
    base = context.base_statistics
    is_in_base = word_id < len(context.vocabulary.base)
    if is_in_base and base.unigrams[base.canonical_ids[word_id]] > _MAX_RARE_WORD_PROBABILITY:
        return False
    return find_length_limit(context, context.document.history, word_id) == 0
