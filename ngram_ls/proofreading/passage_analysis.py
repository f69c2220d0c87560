"""Runs the checkers on passages, and caches all that depends on one passage alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.arrays import Bools, split_by_size
from ngram_ls.errors import MissingLibraryError
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceCache, SentenceOutputs, SentenceWindow
from ngram_ls.proofreading.checker import Checker, CheckerSet, Detection, SlowChecker, split_detections
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.macro_expansion import MacroExpander
from ngram_ls.proofreading.messages import FindingBuilder
from ngram_ls.proofreading.paragraph_languages import find_paragraph_starts
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.text.document import Document

_MAX_BATCH_TOKENS = 8000
"""Enough to share the fixed cost of the array operations, and few enough for the CPU cache."""
_CheckerArguments = tuple[TokenFeatures, EditScorer, SentenceLanguages]


@dataclass
class ModelProgress:
    """What one slow model has read of one passage."""

    windows: list[SentenceWindow]
    outputs: SentenceOutputs
    detections: dict[SlowChecker, list[Detection]] = field(default_factory=dict)
    """From the current `outputs`."""

    def list_unread_windows(self) -> list[SentenceWindow]:
        return [window for window in self.windows if window.key not in self.outputs]

    def add_outputs(self, outputs: SentenceOutputs) -> None:
        """Add those of `outputs` that are for unread windows."""
        for window in self.list_unread_windows():
            if window.key in outputs:
                self.outputs[window.key] = outputs[window.key]
                self.detections.clear()


@dataclass
class PassageAnalysis:
    results: dict[Checker[Any], Any] = field(default_factory=dict)
    progress: dict[ModelSpec, ModelProgress] = field(default_factory=dict)
    is_base_language: Bools | None = None
    """By token. None until the first analysis."""
    base_language_word_count: int = 0
    unchecked_word_counts: Counter[str] = field(default_factory=Counter)
    paragraph_starts: list[int] | None = None
    """None unless the results depend on them."""
    finding_builder: FindingBuilder = field(default_factory=FindingBuilder)

    def has_detections(self, checker: SlowChecker) -> bool:
        """Return whether `checker` has run on all the outputs that its model has given so far."""
        return checker.model in self.progress and checker in self.progress[checker.model].detections

    def has_fast_results(self, checkers: CheckerSet) -> bool:
        return self.is_base_language is not None and all(checker in self.results for checker in checkers.fast)

    def is_complete(self, checker: SlowChecker) -> bool:
        return self.has_detections(checker) and not self.progress[checker.model].list_unread_windows()


class DocumentPassage(NamedTuple):
    """A passage at its position in one version of a document."""

    passage: Passage
    start: int
    """The index, in the whole document, of its opening boundary."""
    document: Document
    """With the tokens of this passage only."""
    analysis: PassageAnalysis

    def mark_unread_tokens(self, spec: ModelSpec) -> Bools:
        """Return whether the model `spec` has yet to read each token."""
        progress = self.analysis.progress.get(spec)
        is_unread = np.full(len(self.passage.ids), progress is None)
        for window in progress.list_unread_windows() if progress else ():
            is_unread[window.reported_start : window.reported_end] = True
        return is_unread


class PassageAnalyzer:
    """Serves one adapted model, that of `passage_cache`. The `sentence_cache` may outlive it."""

    def __init__(self, passage_cache: PassageCache, sentence_cache: SentenceCache) -> None:
        self.catalog = DictionaryCatalog()
        self.load_errors: dict[ModelSpec, MissingLibraryError] = {}
        self._passage_cache = passage_cache
        self.macro_expander = MacroExpander(passage_cache)
        self._sentence_cache = sentence_cache
        self._analyses: WeakKeyDictionary[Passage, PassageAnalysis] = WeakKeyDictionary()
        self._last_features: tuple[list[DocumentPassage], _CheckerArguments] | None = None
        """Of the last batch, if its slow checkers have yet to run."""

    def split_document(self, document: Document, options: CheckOptions) -> list[DocumentPassage]:
        """Return the passages of `document`, each with what is cached for it under `options`."""
        catalog = DictionaryCatalog(options.dictionary_paths, options.language)
        if catalog != self.catalog:
            self.catalog = catalog
            self._analyses.clear()
        passages = []
        document, passages_by_start = self.macro_expander.get_passages(document)
        for start, passage in passages_by_start:
            passage_document = replace(document, tokens=passage.get_tokens(document, start))
            analysis = self._get_analysis(passage, passage_document)
            passages.append(DocumentPassage(passage, start, passage_document, analysis))
        return passages

    def analyze_passages(
        self,
        passages: Sequence[DocumentPassage],
        checkers: CheckerSet,
        token_limits: Mapping[ModelSpec, float],
        thread_count: int = 1,
    ) -> None:
        """Cache the results of `checkers` for `passages`. A slow checker runs only if its model is in `token_limits`.

        The model reads a passage's uncached sentences, in up to `thread_count` threads, if they are within that limit.
        """
        slow_checkers = [checker for checker in checkers.slow if checker.model in token_limits]
        pending_passages = [
            passage
            for passage in passages
            if not (
                passage.analysis.has_fast_results(checkers) and all(map(passage.analysis.is_complete, slow_checkers))
            )
        ]
        for batch in _split_into_batches(pending_passages):
            features, scorer, languages = arguments = self._take_features(batch)
            for checker in checkers.fast:
                if any(checker not in passage.analysis.results for passage in batch):
                    results = checker.analyze_passages(features, scorer, languages)
                    for passage, result in zip(batch, results, strict=True):
                        passage.analysis.results[checker] = result
            for slow_checker in slow_checkers:
                self._read_sentences(batch, slow_checker.model, token_limits[slow_checker.model], thread_count)
                _run_slow_checker(slow_checker, batch, features, scorer, languages)
            if not all(passage.analysis.is_complete(checker) for passage in batch for checker in checkers.slow):
                self._last_features = batch, arguments

    def get_progress(self, passage: DocumentPassage, spec: ModelSpec) -> ModelProgress:
        """Return what the model `spec` has read of `passage`, which has been analyzed. This loads the model."""
        analysis = passage.analysis
        if spec not in analysis.progress:
            assert analysis.is_base_language is not None
            windows = []
            if analysis.is_base_language.any() and spec not in self.load_errors:
                try:
                    windows = spec.load_model().list_windows(passage.document.tokens, analysis.is_base_language)
                except MissingLibraryError as error:
                    self.load_errors[spec] = error
            analysis.progress[spec] = ModelProgress(windows, self._sentence_cache.get_outputs(spec.name, windows))
        return analysis.progress[spec]

    def read_nearest_sentences(self, passage: DocumentPassage, spec: ModelSpec, token_index: int) -> None:
        """Run the model `spec` on one batch of the unread sentences of `passage`: those nearest to `token_index`."""
        progress = self.get_progress(passage, spec)
        windows = sorted(
            progress.list_unread_windows(),
            key=lambda window: measure_distance(token_index, window.reported_start, window.reported_end),
        )
        if batch := next(split_by_size(windows, lambda window: window.token_count, spec.batch_token_count), None):
            progress.add_outputs(self._sentence_cache.compute_outputs(spec, batch))

    def _get_analysis(self, passage: Passage, document: Document) -> PassageAnalysis:
        analysis = self._analyses.get(passage)
        # A passage keeps its identity when only its paragraph breaks change.
        if not analysis or (
            analysis.paragraph_starts is not None
            and analysis.paragraph_starts != find_paragraph_starts(document.mask, document.tokens)
        ):
            analysis = self._analyses[passage] = PassageAnalysis()
        return analysis

    def _take_features(self, batch: list[DocumentPassage]) -> _CheckerArguments:
        """Return the arguments of the checkers for `batch`, and discard `_last_features`."""
        last_features = self._last_features
        self._last_features = None
        # `split_document` makes new objects for each version of a document.
        if last_features and list(map(id, last_features[0])) == list(map(id, batch)):
            return last_features[1]
        return self._extract_features(batch)

    def _extract_features(self, batch: list[DocumentPassage]) -> _CheckerArguments:
        """Return the arguments of the checkers, and record the languages in the analysis of each of `batch`."""

        def get_paragraph_starts(index: int) -> list[int]:
            document = batch[index].document
            starts = find_paragraph_starts(document.mask, document.tokens)
            batch[index].analysis.paragraph_starts = starts
            return starts

        features = TokenFeatures(self._passage_cache.model, [(item.passage, item.document.tokens) for item in batch])
        languages = SentenceLanguages(features, self.catalog, get_paragraph_starts)
        word_counts = features.sum_by_passage(features.is_word & languages.is_base_language)
        for index, passage in enumerate(batch):
            passage.analysis.is_base_language = languages.is_base_language[features.passage_slices[index]]
            passage.analysis.base_language_word_count = int(word_counts[index])
            passage.analysis.unchecked_word_counts = languages.unchecked_word_counts[index]
        return features, EditScorer(features), languages

    def _read_sentences(
        self, batch: list[DocumentPassage], spec: ModelSpec, token_limit: float, thread_count: int
    ) -> None:
        """Run the model `spec` on each passage of `batch` that has at most `token_limit` unread tokens."""
        windows = []
        for passage in batch:
            unread_windows = self.get_progress(passage, spec).list_unread_windows()
            if sum(window.token_count for window in unread_windows) <= token_limit:
                windows += unread_windows
        if windows:
            outputs = self._sentence_cache.compute_outputs(spec, windows, thread_count)
            for passage in batch:
                passage.analysis.progress[spec].add_outputs(outputs)


def measure_distance(index: int, start: int, end: int) -> int:
    """Return the distance from `index` to the range from `start` to `end`, or 0 if it is inside."""
    return max(start - index, index - end, 0)


def _run_slow_checker(
    checker: SlowChecker,
    batch: list[DocumentPassage],
    features: TokenFeatures,
    scorer: EditScorer,
    languages: SentenceLanguages,
) -> None:
    """Cache the detections of `checker` in the sentences of `batch` that its model has read."""
    progress_by_passage = [passage.analysis.progress[checker.model] for passage in batch]
    outputs = [
        (window.shift_indices(passage_slice.start), progress.outputs[window.key])
        for progress, passage_slice in zip(progress_by_passage, features.passage_slices, strict=True)
        for window in progress.windows
        if window.key in progress.outputs
    ]
    detections = checker.detect_errors(features, scorer, languages, outputs) if outputs else ()
    for progress, passage_detections in zip(progress_by_passage, split_detections(detections, features), strict=True):
        progress.detections[checker] = passage_detections


def _split_into_batches(passages: list[DocumentPassage]) -> Iterator[list[DocumentPassage]]:
    """Yield runs of `passages` that have the same symbol table."""
    for _, run in groupby(passages, lambda passage: passage.document.tokens.table):
        yield from split_by_size(run, lambda passage: len(passage.document.tokens), _MAX_BATCH_TOKENS)
