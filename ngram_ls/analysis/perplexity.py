"""The perplexity of a document, and the surprisal of each of its tokens."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType
from ngram_ls.text.tokens import Tokens

_MAX_SAMPLE_SIZE = 40
_MIN_PASSAGE_TOKENS = 50


@dataclass(frozen=True)
class Fluency:
    perplexity: float | None
    """None if there are no words."""
    tokens: int
    """Words, punctuation marks and sentence ends."""
    words: int
    unknown_words: int

    @property
    def oov_rate(self) -> float:
        return self.unknown_words / max(1, self.words)


@dataclass(frozen=True, eq=False)
class Surprisal:
    """The tokens of a document after its first boundary, with an entry for each in the arrays."""

    tokens: Tokens
    bits: Floats
    matched: Ints
    """The order of the longest n-gram ending at the token that either model contains."""
    is_unknown: Bools

    def select_span(self, start: int, end: int) -> "Surprisal":
        """Return the tokens that end after the offset `start`, and at or before `end`."""
        span = slice(*self.tokens.ends.searchsorted(np.array([start, end], np.int32), side="right").tolist())
        return Surprisal(self.tokens[span], self.bits[span], self.matched[span], self.is_unknown[span])

    def to_fluency(self) -> Fluency:
        word_count = int(np.count_nonzero(self.tokens.types == TokenType.WORD))
        if not word_count:
            return Fluency(None, 0, 0, 0)
        return Fluency(2 ** float(self.bits.mean()), len(self.bits), word_count, int(self.is_unknown.sum()))


def compute_surprisal(cache: PassageCache, document: Document) -> Surprisal:
    passages = [passage for _, passage in cache.get_passages(document)]
    return Surprisal(
        document.tokens[1:],
        np.concatenate([np.empty(0), *(passage.log_probabilities for passage in passages)]) / -math.log(2),
        np.concatenate([np.empty(0, np.int8), *(passage.scores.matched_order for passage in passages)]),
        np.concatenate([np.empty(0, np.bool_), *(passage.is_unknown for passage in passages)]),
    )


class PerplexitySample:
    """The held-out perplexities of an evenly spaced sample of the corpus passages, computed on first use."""

    def __init__(self, model: AdaptedModel) -> None:
        self._model = model
        self._perplexity_by_passage: dict[int, float] = {}

    def get_perplexities(self, excluded_document_name: str | None) -> list[float]:
        """Return the sorted perplexities of the sampled passages outside `excluded_document_name`."""
        return sorted(self.iterate_perplexities(excluded_document_name))

    def iterate_perplexities(self, excluded_document_name: str | None) -> Iterator[float]:
        """Yield the values of `get_perplexities`, unsorted. Each is computed when it is first reached."""
        corpus = self._model.corpus
        excluded = corpus.get_sentence_range(excluded_document_name)
        for index in self._passage_indices:
            if corpus.passage_starts.item(index) not in excluded:
                if index not in self._perplexity_by_passage:
                    log_probabilities = Passage.from_corpus(self._model, index).log_probabilities
                    self._perplexity_by_passage[index] = math.exp(-log_probabilities.mean())
                yield self._perplexity_by_passage[index]

    @cached_property
    def _passage_indices(self) -> list[int]:
        corpus = self._model.corpus
        indices = np.flatnonzero(np.diff(corpus.sentence_boundaries[corpus.passage_starts]) >= _MIN_PASSAGE_TOKENS)
        return list(map(int, indices[:: 1 + len(indices) // _MAX_SAMPLE_SIZE]))
