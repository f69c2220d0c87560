"""A model's scores for a text: in total, by sentence and by token."""

import math
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Floats, Ints
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.vocabulary import BOUNDARY, START, UNKNOWN


@dataclass(frozen=True, eq=False)
class ScoredText:
    """Each array has one element per token, including sentence ends."""

    model: BackoffModel
    ids: Ints
    log_probabilities: Floats
    """Base-10 logarithms."""
    matched: Ints
    """The order of the longest matching n-gram."""

    @classmethod
    def from_ids(cls, model: BackoffModel, ids: Ints) -> "ScoredText":
        logs, matched_order, _ = model.score_tokens_log(ids)
        return cls(model, ids[1:], logs * model.scale, matched_order)

    @property
    def tokens(self) -> int:
        return len(self.ids)

    @property
    def words(self) -> int:
        return int(np.count_nonzero(self.ids != BOUNDARY))

    @property
    def unknown_words(self) -> int:
        return int(np.count_nonzero(self.ids == UNKNOWN))

    @property
    def oov_rate(self) -> float:
        return self.unknown_words / max(1, self.words)

    @property
    def surprisals(self) -> Floats:
        """In bits."""
        return self.log_probabilities * -math.log2(10)

    @property
    def sentence_log_probabilities(self) -> Floats:
        starts = np.append(0, np.flatnonzero(self.ids == BOUNDARY) + 1)[:-1]
        return np.add.reduceat(self.log_probabilities, starts).astype(np.float64)

    @property
    def log_probability(self) -> float:
        return float(self.log_probabilities.sum(dtype=np.float64))

    @property
    def log_probability_of_known(self) -> float:
        """The total without unknown words, as SRILM reports it."""
        return float(self.log_probabilities[self.ids != UNKNOWN].sum(dtype=np.float64))

    @property
    def perplexity(self) -> float | None:
        return compute_perplexity(self.log_probability, self.tokens)

    @property
    def impossible_ngram(self) -> str | None:
        """The first n-gram with probability 0, or None."""
        for token_index in np.flatnonzero(np.isneginf(self.log_probabilities))[:1].tolist():
            order = self.model.trie.order
            *context, word = [BOUNDARY, *self.ids[max(0, token_index - order) : token_index + 1].tolist()][-order:]
            while BOUNDARY in context[1:]:
                del context[0]
            get_word = self.model.vocabulary.get_word
            return " ".join(
                [*(START if word_id == BOUNDARY else get_word(word_id) for word_id in context), get_word(word)]
            )
        return None


def compute_perplexity(log_probability: float, token_count: int) -> float | None:
    """Return the perplexity for a total base-10 `log_probability`, or None if `token_count` is 0."""
    with np.errstate(over="ignore"):
        return float(np.power(10.0, -log_probability / token_count)) if token_count else None
