"""Cache language models: weighted next-word counts from the open document and from long matches in the corpus."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Floats, MergedIds
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.document_context import WINDOW_RADIUS, DocumentContext
from ngram_ls.text.symbol_table import LetterCase, TokenType

_DISTANCES = np.arange(WINDOW_RADIUS + 1)
_FAST_DECAY = np.exp(-_DISTANCES / 60)
"""By distance in tokens: about a paragraph counts."""
_SLOW_DECAY = 1 / (1 + _DISTANCES / 300)
"""By distance in tokens: half at about a page."""
_FAST_DECAY_RADIUS = 300
_SLOW_DECAY_RADIUS = 2000
"""The two radii bound the cost of a word."""
_MIN_CLASS_SIMILARITY = 0.05
_SECOND_LAST_CLASS_SMOOTHING = 0.2
"""So that a match of the last token's class alone still counts."""


class CacheComponent(IntEnum):
    """Those before CAPITALIZED are interpolated in the first pass. The rest are counts for truecasing."""

    RECENT_UNIGRAM = 0
    """The document's words, decaying exponentially over about 60 tokens."""
    UNIGRAM = auto()
    BIGRAM = auto()
    TRIGRAM = auto()
    LONG_MATCH = auto()
    """Successors of the last one, two, or three and more tokens elsewhere in the document."""
    WORD_CLASS = auto()
    """Successors of tokens whose word classes are similar to those of the last two."""
    CORPUS_LONG_MATCH = auto()
    """As LONG_MATCH, in the corpus."""
    CAPITALIZED = auto()
    MID_SENTENCE_CAPITALIZED = auto()
    """Capitalized occurrences in the document: all, and those directly after a word."""
    BIGRAM_CAPITALIZED = auto()
    BIGRAM_LOWER_CASE = auto()
    """Occurrences after the last token, in the document and the corpus."""


COMPONENT_NAMES = tuple(f"cache_{component.name.lower()}" for component in CacheComponent)
INTERPOLATED_COMPONENT_NAMES = COMPONENT_NAMES[: CacheComponent.CAPITALIZED]


class WeightedCounts(NamedTuple):
    ids: MergedIds
    weights: Floats


_Components = dict[CacheComponent, WeightedCounts]


class CacheModel:
    """The counts of all components, concatenated so that one pass sums them."""

    def __init__(self, context: PredictionContext) -> None:
        components = _count_document_words(context) | _count_successors(context)
        counts = [components[component] for component in CacheComponent]
        self._lengths = np.array([len(ids) for ids, _ in counts])
        self._ids = np.concatenate([ids for ids, _ in counts], dtype=np.intp)
        self._weights = np.concatenate([weights for _, weights in counts], dtype=np.float64)
        self._components = np.arange(len(counts)).repeat(self._lengths)
        self.totals: Floats = np.asarray(np.bincount(self._components, self._weights, len(counts)), np.float64)
        self._column_of_word = np.zeros(context.document.vocabulary_size, np.int16)
        """Scratch space for `get_counts`: 1-based columns, all 0 between calls."""

    def add_distributions(self, probabilities: Floats, interpolation_weights: Floats) -> None:
        """Add each interpolated component to `probabilities`, normalized to its entry in `interpolation_weights`."""
        count = len(interpolation_weights)
        scales = (interpolation_weights / np.maximum(self.totals[:count], 1e-30)).repeat(self._lengths[:count])
        np.add.at(probabilities, self._ids[: len(scales)], self._weights[: len(scales)] * scales)

    def get_counts(self, ids: MergedIds) -> Floats:
        """Return the weighted counts: a row for each CacheComponent, a column for each of the distinct `ids`."""
        self._column_of_word[ids] = np.arange(1, len(ids) + 1)
        columns = self._column_of_word.take(self._ids)
        self._column_of_word[ids] = 0
        hits = columns.astype(np.bool_).nonzero()[0]
        cells = self._components.take(hits) * len(ids) + columns.take(hits)
        counts = np.bincount(cells, self._weights.take(hits), 1 + len(self.totals) * len(ids))
        return np.asarray(counts[1:], np.float64).reshape(len(self.totals), len(ids))


def _count_document_words(context: PredictionContext) -> _Components:
    document = context.document
    ids = document.ids
    form_counts = document.used_form_counts.astype(np.float64)
    is_capitalized = document.sequence.case_of_form.take(document.used_form_ids) > LetterCase.LOWER.value
    mid_sentence_ids = ids[1:][
        (document.cases[1:] > LetterCase.LOWER.value) & (document.types[:-1] == TokenType.WORD.value)
    ]
    return {
        CacheComponent.WORD_CLASS: _count_class_successors(context),
        CacheComponent.RECENT_UNIGRAM: _weight_by_distance(document, _FAST_DECAY, _FAST_DECAY_RADIUS),
        CacheComponent.UNIGRAM: WeightedCounts(document.used_word_ids, form_counts),
        CacheComponent.CAPITALIZED: WeightedCounts(document.used_word_ids[is_capitalized], form_counts[is_capitalized]),
        CacheComponent.MID_SENTENCE_CAPITALIZED: WeightedCounts(mid_sentence_ids, np.ones(len(mid_sentence_ids))),
    }


def _weight_by_distance(document: DocumentContext, decay: Floats, radius: int) -> WeightedCounts:
    """Return the tokens within `radius` of the cursor, each with the weight `decay[distance]`."""
    left_length = min(document.cursor_index, radius)
    ids = document.ids[document.cursor_index - left_length : document.cursor_index + radius]
    return WeightedCounts(ids, np.concatenate((decay[left_length:0:-1], decay[: len(ids) - left_length])))


def _count_class_successors(context: PredictionContext) -> WeightedCounts:
    """Return the tokens near the cursor, weighted by the class similarity of their two predecessors to the history."""
    base = context.base_statistics
    text = _weight_by_distance(context.document, _SLOW_DECAY, _SLOW_DECAY_RADIUS)
    classes = base.get_classes(text.ids)
    similarity_to_second_last, similarity_to_last = base.class_similarity[
        base.get_classes(context.document.history[-2:])
    ]
    similarity = similarity_to_last.take(classes[1:-1])
    positions = (similarity > _MIN_CLASS_SIMILARITY).nonzero()[0]
    second_last_similarity = similarity_to_second_last.take(classes.take(positions))
    similarity = similarity.take(positions) * (_SECOND_LAST_CLASS_SMOOTHING + second_last_similarity)
    return WeightedCounts(text.ids.take(positions + 2), text.weights.take(positions + 2) * similarity)


def _count_successors(context: PredictionContext) -> _Components:
    """Return the components that count the token after each match of a suffix of the history."""
    document = context.document
    corpus = context.corpus
    positions, lengths = document.find_matches(document.history)
    ids = document.ids.take(positions + 1)
    weights = _SLOW_DECAY.take(abs(positions + 1 - document.cursor_index))
    is_trigram = lengths >= 2
    is_long = lengths >= 3
    corpus_positions, corpus_lengths = corpus.find_matches(context.corpus_history)
    corpus_ids = corpus.sequence.get_ids(corpus_positions + 1)
    is_corpus_long = corpus_lengths >= 3

    all_ids = np.concatenate((ids, corpus_ids))
    case_weights = np.concatenate((lengths**2 * 1.0, corpus_lengths**2 * 0.3))
    is_capitalized = np.concatenate(
        (document.sequence.is_capitalized(positions + 1), corpus.sequence.is_capitalized(corpus_positions + 1))
    )
    corpus_weights = 3.0 ** (corpus_lengths[is_corpus_long] - 3)
    return {
        CacheComponent.BIGRAM: WeightedCounts(ids, weights),
        CacheComponent.TRIGRAM: WeightedCounts(ids[is_trigram], weights[is_trigram]),
        CacheComponent.LONG_MATCH: WeightedCounts(ids[is_long], (weights * 2.0 ** (lengths - 3))[is_long]),
        CacheComponent.CORPUS_LONG_MATCH: WeightedCounts(corpus_ids[is_corpus_long], corpus_weights),
        CacheComponent.BIGRAM_CAPITALIZED: WeightedCounts(all_ids[is_capitalized], case_weights[is_capitalized]),
        CacheComponent.BIGRAM_LOWER_CASE: WeightedCounts(all_ids[~is_capitalized], case_weights[~is_capitalized]),
    }
