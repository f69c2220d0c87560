"""The interface to a checker. A new checker is a module in `checkers/` and a line in `checkers/registry.py`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.error_rates import ErrorFamily
from ngram_ls.proofreading.findings import CheckOptions, Code, Fix
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.text.document import Document

MAX_FIXES = 5
"""More would crowd the quick-fix menu."""
Result = TypeVar("Result")


@dataclass(frozen=True)
class ErrorType:
    code: Code
    message: str
    """A format string of `text` (the span), `fix` (the first fix), `first` (its first token) and `next` (token)."""
    threshold: float = 0.0
    """The log-odds above which a detection is reported, at normal sensitivity."""
    error_rate_weight: float = 0.0
    """How far the threshold falls per unit of the document's log excess error rate."""
    baseline_rate: float = 0.0
    """If set, the highest usual rate of this type, per word. The threshold falls in a document that exceeds it."""
    priority: int = 0
    """A `ranking.Priority`. Of overlapping detections, that with the highest is reported, and then the likeliest."""
    margin: int = 0
    """This many tokens on each side count as overlap, since an error makes its neighbors improbable too."""
    measures_error_rate: bool = False
    """Whether the detections, reported or not, estimate the document's error rate."""
    is_reviewed_by_tagger: bool = False
    """Whether its odds rise and fall with those that a tagger gives to the same edit."""
    needs_confirmation: bool = False
    """Whether its odds fall if a slow model has read the token and yields no `ranking.CONFIRMATION` there."""
    family: ErrorFamily | None = None
    """If set, the odds hold at the family's usual rate, and ranking adjusts them to the document's rate."""
    tagger: ModelSpec | None = None
    """The model whose tags give these detections. Where several have read a sentence, only the last counts."""
    changes_number: bool = False
    """Whether the edit makes a word singular or plural. Two such edits near each other correct the same error."""
    keeps_possessive: bool = False
    """Whether the edits replace only the part of the token before its possessive ending."""
    is_certain: bool = False
    """Whether the first edit is right at least 99% of the time, so that it may be applied without review."""


class TokenEdit(NamedTuple):
    token_index: int
    removed_count: int
    words: tuple[str, ...]
    """Normalized. The fix writes them in the document's dialect and the letter case of the replaced token."""
    is_verbatim: bool = False
    """Whether `words` are surface forms instead, to be written exactly."""
    relative_fix: Fix | None = None
    """For an edit that tokens cannot express, as of a space: its fix, with offsets from the start of the token."""


class Detection(NamedTuple):
    """A possible error in `token_count` tokens of a passage, before thresholding."""

    error_type: ErrorType
    log_odds: float
    edits: tuple[TokenEdit, ...]
    """Best first."""
    token_index: int
    token_count: int

    def shift_indices(self, distance: int) -> "Detection":
        """Return this detection with `distance` added to its token indices."""
        if not distance:
            return self
        edits = tuple(TokenEdit(edit.token_index + distance, *edit[1:]) for edit in self.edits)
        return Detection(self.error_type, self.log_odds, edits, self.token_index + distance, self.token_count)


def split_detections(detections: Iterable[Detection], features: TokenFeatures) -> list[list[Detection]]:
    """Return the `detections` in each passage of `features`, with indices from that passage's opening boundary."""
    by_passage: list[list[Detection]] = [[] for _ in features.passages]
    for detection in detections:
        index = features.passage_indices.item(detection.token_index)
        by_passage[index].append(detection.shift_indices(-features.passage_slices[index].start))
    return by_passage


class CheckedDocument(DocumentStatistics):
    """The statistics of a document, with its text and the options of the check."""

    def __init__(self, model: AdaptedModel, document: Document, options: CheckOptions) -> None:
        super().__init__(model, document.tokens, options.english, options.user_words)
        self.source_document = document
        self.options = options


class Checker(Protocol[Result]):
    error_types: Sequence[ErrorType]

    def analyze_passages(
        self, features: TokenFeatures, scorer: EditScorer, languages: SentenceLanguages
    ) -> Sequence[Result]:
        """Return, for each passage of `features`, all that depends on that passage alone.

        A result is cached while the passage's tokens are unchanged, so it must hold no source offset and no
        reference to the arguments.
        """

    def detect_errors(self, results: Sequence[Result], document: CheckedDocument) -> Sequence[Sequence[Detection]]:
        """Return the detections in each passage of `document`, given their `results`. It runs after every edit."""


class PassageChecker(Checker[list[Detection]]):
    """The base of a checker that needs nothing from the rest of the document."""

    def detect_errors(
        self, results: Sequence[list[Detection]], document: DocumentStatistics
    ) -> Sequence[Sequence[Detection]]:
        return results


class SlowChecker(Protocol):
    """A checker on a neural model's output, which is cached by sentence and computed after the fast checkers' work."""

    model: ModelSpec
    """Several checkers may share one."""

    def detect_errors(
        self,
        features: TokenFeatures,
        scorer: EditScorer,
        languages: SentenceLanguages,
        outputs: Sequence[tuple[SentenceWindow, bytes]],
    ) -> Iterable[Detection]:
        """Return the detections, with indices into `features`, in the sentences that have `outputs`: at least one."""


class CheckerSet(NamedTuple):
    fast: list[Checker[Any]]
    slow: list[SlowChecker]

    @property
    def models(self) -> list[ModelSpec]:
        """Those of the slow checkers, in the order in which they run."""
        return list(dict.fromkeys(checker.model for checker in self.slow))
