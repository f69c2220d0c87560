"""The options and the result type of prediction."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SuggestOptions:
    english: str = "any"
    """The dialect: "us", "gb", "ca", "au", or "any" to infer it from the document and the workspace."""
    user_words: frozenset[str] = frozenset()
    """Surface forms that are suggested even if they occur in no document."""
    blocked_words: frozenset[str] = frozenset()
    ghost_text: str = "normal"
    """The confidence level: "off", "shy", "normal" or "bold"."""
    limit: int = 10
    language: str = "auto"
    dictionary_paths: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    text: str
    """The replacement for `source[start:end]`."""
    start: int
    end: int
    probability: float
    is_correction: bool
    """True if the word does not start with the typed prefix."""
