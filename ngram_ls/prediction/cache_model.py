"""Cache language models: weighted next-word counts from the open document and from related parts of the corpus."""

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
"""The two radii, and the sample sizes below, bound the cost of a word."""
_MAX_SKIP_GRAM_COUNT = 300
_MIN_CLASS_SIMILARITY = 0.05
_SECOND_LAST_CLASS_SMOOTHING = 0.2
"""So that a match of the last token's class alone still counts."""
_TOPIC_QUERY_LENGTH = 300
_MAX_QUERY_TERM_POSITIONS = 24
_MAX_QUERY_TERM_PROBABILITY = 1 / 1500
"""A more frequent word says little about the topic."""
_BLOCK_BITS = 9
"""The corpus is retrieved in blocks of 512 tokens."""
_TOPIC_BLOCK_COUNT = 12
_BLOCK_OFFSETS = np.arange(1 << _BLOCK_BITS)


class CacheComponent(IntEnum):
    """Those before CAPITALIZED are interpolated in the first pass. The rest are counts for truecasing."""

    RECENT_UNIGRAM = 0
    """The document's words, decaying exponentially over about 60 tokens."""
    UNIGRAM = auto()
    BIGRAM = auto()
    TRIGRAM = auto()
    LONG_MATCH = auto()
    """Successors of the last one, two, or three and more tokens elsewhere in the document."""
    SKIP_GRAM = auto()
    """Tokens two positions after the second-last token."""
    WORD_CLASS = auto()
    """Successors of tokens whose word classes are similar to those of the last two."""
    TOPIC_BIGRAM = auto()
    TOPIC_WORD_CLASS = auto()
    """As BIGRAM and WORD_CLASS, in the corpus blocks retrieved for the recent text."""
    CORPUS_LONG_MATCH = auto()
    CORPUS_SKIP_GRAM = auto()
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
        components = _count_document_words(context) | _count_topic_words(context) | _count_successors(context)
        counts = [components[component] for component in CacheComponent]
        self._lengths = np.array([len(ids) for ids, _ in counts])
        self._ids = np.concatenate([ids for ids, _ in counts], dtype=np.intp)
        self._weights = np.concatenate([weights for _, weights in counts], dtype=np.float64)
        self._components = np.arange(len(CacheComponent)).repeat(self._lengths)
        self.totals: Floats = np.array([weights.sum() for _, weights in counts], np.float64)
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
        hits = np.flatnonzero(columns > 0)
        cells = self._components.take(hits) * len(ids) + columns.take(hits) - 1
        counts = np.bincount(cells, self._weights.take(hits), len(CacheComponent) * len(ids))
        return np.asarray(counts, np.float64).reshape(len(CacheComponent), len(ids))


def _count_document_words(context: PredictionContext) -> _Components:
    document = context.document
    ids = document.ids
    form_counts = document.used_form_counts.astype(np.float64)
    skip_positions = np.flatnonzero(ids[:-2] == document.history[-2]) + 2
    skip_positions = skip_positions[skip_positions != document.cursor_index]
    skip_weights = _SLOW_DECAY.take(abs(skip_positions - document.cursor_index))
    is_capitalized = document.sequence.case_of_form.take(document.used_form_ids) > LetterCase.LOWER.value
    mid_sentence_ids = ids[1:][
        (document.cases[1:] > LetterCase.LOWER.value) & (document.types[:-1] == TokenType.WORD.value)
    ]
    window = _weight_by_distance(document, _SLOW_DECAY, _SLOW_DECAY_RADIUS)
    return {
        CacheComponent.WORD_CLASS: _count_class_successors(context, window),
        CacheComponent.RECENT_UNIGRAM: _weight_by_distance(document, _FAST_DECAY, _FAST_DECAY_RADIUS),
        CacheComponent.UNIGRAM: WeightedCounts(document.used_word_ids, form_counts),
        CacheComponent.SKIP_GRAM: WeightedCounts(ids.take(skip_positions), skip_weights),
        CacheComponent.CAPITALIZED: WeightedCounts(document.used_word_ids[is_capitalized], form_counts[is_capitalized]),
        CacheComponent.MID_SENTENCE_CAPITALIZED: WeightedCounts(mid_sentence_ids, np.ones(len(mid_sentence_ids))),
    }


def _weight_by_distance(document: DocumentContext, decay: Floats, radius: int) -> WeightedCounts:
    """Return the tokens within `radius` of the cursor, each with the weight `decay[distance]`."""
    left_length = min(document.cursor_index, radius)
    ids = document.ids[document.cursor_index - left_length : document.cursor_index + radius]
    return WeightedCounts(ids, np.concatenate((decay[left_length:0:-1], decay[: len(ids) - left_length])))


def _count_class_successors(context: PredictionContext, text: WeightedCounts) -> WeightedCounts:
    """Return the tokens of `text`, weighted by the class similarity of their two predecessors to the history."""
    base = context.base_statistics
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
    skip_positions, _ = corpus.sample_positions(context.corpus_history[-2:-1], _MAX_SKIP_GRAM_COUNT)
    skip_ids = corpus.sequence.get_ids(skip_positions + 2)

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
        CacheComponent.CORPUS_SKIP_GRAM: WeightedCounts(skip_ids, np.ones(len(skip_ids))),
        CacheComponent.BIGRAM_CAPITALIZED: WeightedCounts(all_ids[is_capitalized], case_weights[is_capitalized]),
        CacheComponent.BIGRAM_LOWER_CASE: WeightedCounts(all_ids[~is_capitalized], case_weights[~is_capitalized]),
    }


def _count_topic_words(context: PredictionContext) -> _Components:
    """Return the components from the corpus blocks that rank highest, by TF-IDF, for the rare recent words."""
    document = context.document
    corpus = context.corpus
    corpus_size = len(corpus.sequence.form_ids) - len(corpus.held_out_positions)
    query_length = _TOPIC_QUERY_LENGTH if context.max_ngram_length is None else 0
    query = document.ids[max(0, document.cursor_index - query_length) : document.cursor_index]
    terms, distances = np.unique(query[::-1], return_index=True)
    counts = corpus.model.get_word_counts(terms)
    is_rare = context.base_statistics.unigrams.take(terms, mode="clip") < _MAX_QUERY_TERM_PROBABILITY
    is_rare |= terms >= len(context.vocabulary.base)
    is_rare &= (counts > 0) & (counts <= 20 + corpus_size * _MAX_QUERY_TERM_PROBABILITY)
    terms = terms[is_rare]
    distances = distances[is_rare]
    counts = counts[is_rare]

    positions, term_indices = corpus.sample_positions(terms, _MAX_QUERY_TERM_POSITIONS)
    idf = np.log1p(corpus_size / len(_BLOCK_OFFSETS) / counts) / np.sqrt(
        np.minimum(counts, _MAX_QUERY_TERM_POSITIONS) + 1
    )
    scores = np.bincount(positions >> _BLOCK_BITS, (idf / (1 + distances / 50)).take(term_indices))
    blocks = (scores > 0).nonzero()[0]
    blocks = blocks.take((-scores.take(blocks)).argsort(kind="stable")[:_TOPIC_BLOCK_COUNT])
    positions = ((blocks << _BLOCK_BITS)[:, None] + _BLOCK_OFFSETS).ravel()
    weights = ((scores.take(blocks) / 5) ** 2).repeat(len(_BLOCK_OFFSETS)) * corpus.contains_positions(positions)
    text = WeightedCounts(corpus.sequence.get_ids(positions), weights)
    successors = (text.ids[:-1] == document.history[-1]).nonzero()[0] + 1
    return {
        CacheComponent.TOPIC_BIGRAM: WeightedCounts(text.ids.take(successors), weights.take(successors)),
        CacheComponent.TOPIC_WORD_CLASS: _count_class_successors(context, text),
    }
