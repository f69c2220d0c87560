"""Features of the context alone. They determine the interpolation weights, and are inputs to the MLP rescorer."""

import math

import numpy as np

from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.cache_model import INTERPOLATED_COMPONENT_NAMES, CacheModel
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.text.chunks import OPEN_QUOTE
from ngram_ls.text.symbol_table import LetterCase, TokenType

_MAX_SENTENCE_LENGTH = 12
_CACHE_TOTAL_NAMES = [f"{name}_total" for name in INTERPOLATED_COMPONENT_NAMES]


def extract_context_features(
    context: PredictionContext, cache: CacheModel, base_unknown_probability: float, workspace_unknown_probability: float
) -> dict[str, float]:
    """Return the features of `context` by name. The probabilities are each n-gram model's P(UNKNOWN | history)."""
    document = context.document
    corpus = context.corpus
    base_unigrams = context.base_statistics.unigrams
    window = slice(max(0, document.cursor_index - _MAX_SENTENCE_LENGTH), document.cursor_index)
    types = document.types[window].tolist()[::-1]
    cases = document.cases[window].tolist()[::-1]
    sentence_length = [*types, TokenType.BOUNDARY].index(TokenType.BOUNDARY)
    is_capitalized = [case > LetterCase.LOWER for case in cases[:sentence_length] if case][:-1]
    recent_counts = corpus.model.get_word_counts(context.recent_word_ids)
    cache_totals = np.log(cache.totals[: len(_CACHE_TOTAL_NAMES)] + 0.1) / 2
    return {
        "bias": 1.0,
        "workspace_size": math.log1p(context.mixture.workspace.bigram_count / 1000),
        "base_oov_rate": context.mixture.base_oov_rate,
        "dictionary_oov_rate": context.dictionary_oov_rate,
        "workspace_oov_rate": np.count_nonzero(recent_counts == 0) / (len(recent_counts) + 3),
        # P(UNKNOWN | history) / P(UNKNOWN) is the product of the history's backoff weights.
        "base_backoff": math.log(base_unknown_probability / (base_unigrams[UNKNOWN] + 1e-30) + 1e-4),
        "workspace_backoff": math.log(workspace_unknown_probability / (corpus.unigrams[UNKNOWN] + 1e-30) + 1e-4),
        "previous_base_unigram": math.log(base_unigrams[context.base_history[-1]] + 1e-8) / 4,
        "is_sentence_start": context.is_sentence_start,
        "previous_is_punctuation": types[0] == TokenType.PUNCTUATION,
        "previous_is_hyphen": context.follows_hyphen,
        "previous_is_open_quote": document.history[-1] == context.vocabulary.base.get_id(OPEN_QUOTE),
        "previous_is_capitalized": sentence_length > 1 and cases[0] > LetterCase.LOWER,
        "sentence_capitalized_rate": sum(is_capitalized) / max(1, len(is_capitalized)),
        "sentence_length": math.log1p(sentence_length),
        **dict(zip(_CACHE_TOTAL_NAMES, cache_totals.tolist(), strict=True)),
    }
