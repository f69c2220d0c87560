"""The log-likelihood ratio of a corrected text over the original."""

import numpy as np
from rapidfuzz.distance import Prefix

from ngram_ls.neural.tokenizer import Tokenizer
from ngram_ls.neural.transformer import KeyValueCache, Transformer

MAX_CONTEXT_TOKENS = 64
MAX_SCORED_TOKENS = 32


class TextComparer:
    def __init__(self, transformer: Transformer, tokenizer: Tokenizer) -> None:
        self._transformer = transformer
        self._tokenizer = tokenizer
        self._cache = KeyValueCache(transformer.config, 1 + MAX_CONTEXT_TOKENS + MAX_SCORED_TOKENS)

    def compute_log_likelihood_ratio(self, original: str, corrected: str) -> float:
        """Return log P(`corrected`) - log P(`original`), or 0 if they differ in more than MAX_SCORED_TOKENS."""
        sequences = [self._tokenizer.encode_text(text) for text in (original, corrected)]
        shared_length = Prefix.similarity(*sequences)
        context_ids = sequences[0][:shared_length][-MAX_CONTEXT_TOKENS:]
        original_ids, corrected_ids = (token_ids[shared_length:] for token_ids in sequences)
        if max(len(original_ids), len(corrected_ids)) > MAX_SCORED_TOKENS:
            return 0.0
        return self._score_tokens(context_ids, corrected_ids) - self._score_tokens(context_ids, original_ids)

    def _score_tokens(self, context_ids: list[int], scored_ids: list[int]) -> float:
        """Return log P(`scored_ids` | `context_ids`). The part of the context that is cached is not read again."""
        if not scored_ids:
            return 0.0
        cached_length = Prefix.similarity(self._cache.token_ids, context_ids[:-1])
        self._cache.truncate_tokens(cached_length)
        rows = self._transformer.append_tokens(
            self._cache, context_ids[cached_length:] + scored_ids[:-1], len(scored_ids)
        )
        return float(rows[np.arange(len(scored_ids)), scored_ids].sum())
