"""The interface of an n-gram model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.lm.trie import Trie
from ngram_ls.lm.vocabulary import Vocabulary


class Scores(NamedTuple):
    probability: Floats
    matched_order: Ints
    """The order of the longest matching n-gram."""
    backoff: Floats
    """The product of the context's backoff weights. Near 1, the context is uninformative."""


class NgramModel(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def trie(self) -> Trie: ...

    @property
    def is_known(self) -> Bools:
        """By id. A word that is not known has probability 0 and must be queried as UNKNOWN."""

    @property
    def bigram_count(self) -> int:
        """The number of distinct bigrams, as a measure of the amount of training text."""

    def score_tokens(self, ids: Ints, context_length: int = 1) -> Scores:
        """Return the scores of `ids[..., context_length:]`, each given the preceding ids in its row."""

    def get_distribution(self, history: Sequence[int], words: range | None = None) -> Floats:
        """Return P(word | `history`) for each id in `words`, or in the whole vocabulary."""
