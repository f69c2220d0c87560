"""The interface to a spelling dictionary."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ngram_ls.arrays import Bools
from ngram_ls.spelling.error_model import EditOperations


class SpellingCandidate(NamedTuple):
    word: str
    """Normalized, unless letter case matters to the dictionary."""
    edit_operations: EditOperations
    """From `word` to the misspelling."""


class Dictionary(Protocol):
    """The correctly spelled words of one language. It must be hashable: cached results are keyed by it."""

    def contains_words(self, surface_forms: Sequence[str]) -> Bools:
        """Return whether each of `surface_forms` is spelled correctly."""

    def suggest_corrections(self, word: str) -> Sequence[SpellingCandidate]:
        """Return the words that are likeliest to have been intended by `word`, without context, best first."""
