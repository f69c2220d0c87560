"""The options and the results of proofreading."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ngram_ls.proofreading.terms import TermTable

Code = Literal[
    "spelling",
    "wrong-word",
    "repeated-word",
    "grammar",
    "capitalization",
    "unlikely-phrase",
    "terminology",
    "consistency",
    "punctuation",
    "repetition",
]
English = Literal["any", "us", "gb", "ca", "au"]
Sensitivity = Literal["low", "normal", "high"]
_NO_TERMS = TermTable({})


@dataclass(frozen=True)
class CheckOptions:
    sensitivity: Sensitivity = "normal"
    english: English = "any"
    user_words: frozenset[str] = frozenset()
    """The entries of the word lists, as surface forms."""
    disabled_codes: frozenset[str] = frozenset()
    terms: TermTable = _NO_TERMS
    strict: bool = False
    """Whether every word outside the dictionary and `user_words` is reported."""
    language: str = "auto"
    dictionary_paths: tuple[Path, ...] = ()
    uses_neural_model: bool = False
    """Whether the optional neural model is installed and enabled for checking."""
    marks_repetition: bool = False
    """Unlike the other codes, `repetition` is off unless it is asked for."""


@dataclass(frozen=True)
class Fix:
    """Replaces `source[start:end]`, which may be only a part of the finding, so that markup inside it survives."""

    start: int
    end: int
    text: str
    title: str


@dataclass(frozen=True)
class Finding:
    code: Code
    start: int
    end: int
    """Offsets into the source."""
    text: str
    """The words of the span, without markup."""
    message: str
    fixes: tuple[Fix, ...]
    """Best first."""
    context: str
    """The normalized words of the span and one on each side: a key that survives edits elsewhere."""
    is_certain: bool = False
    """Whether the first fix may be applied without review."""


class Report(NamedTuple):
    findings: list[Finding]
    notices: list[str]
    """What was not checked for lack of a dictionary or a library, and the remedy. One line each."""
