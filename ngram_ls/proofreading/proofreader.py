"""Runs the checkers over a document, and caches their work by passage."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.arrays import split_by_size
from ngram_ls.neural.ratios import RatioLookup
from ngram_ls.proofreading.checker import CheckedDocument, Checker, Detection
from ngram_ls.proofreading.checkers.registry import create_checkers
from ngram_ls.proofreading.directives import find_ignored_tokens
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.exemptions import remove_exempt_findings
from ngram_ls.proofreading.findings import CheckOptions, Finding
from ngram_ls.proofreading.language_id import SentenceLanguages
from ngram_ls.proofreading.messages import FindingBuilder
from ngram_ls.proofreading.paragraph_languages import find_paragraph_starts
from ngram_ls.proofreading.staging import CheckStage, ReviewHistory
from ngram_ls.proofreading.thresholds import apply_thresholds, remove_overlaps
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.proofreading.verification import PassageVerifier
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.text.document import Document
from ngram_ls.text.tokens import Tokens

_MIN_UNCHECKED_WORDS = 8
_MAX_UNREPORTED_WORDS = 200
_MAX_BATCH_TOKENS = 8000
"""Enough to share the fixed cost of the array operations, and few enough for the CPU cache."""


@dataclass
class _PassageAnalysis:
    results: dict[Checker[Any], Any] = field(default_factory=dict)
    base_language_word_count: int = 0
    unchecked_word_counts: Counter[str] = field(default_factory=Counter)
    paragraph_starts: list[int] | None = None
    """None unless the results depend on them."""
    finding_builder: FindingBuilder = field(default_factory=FindingBuilder)
    verifier: PassageVerifier = field(default_factory=PassageVerifier)


class _Task(NamedTuple):
    """A request for the results of `checkers` on one passage of the document with `mask`."""

    passage: Passage
    tokens: Tokens
    mask: str
    checkers: list[Checker[Any]]


class Proofreader:
    """Serves one adapted model, that of `passage_cache`."""

    def __init__(self, passage_cache: PassageCache) -> None:
        self.model = passage_cache.model
        self.checkers = create_checkers()
        self.unchecked_languages: list[str] = []
        """The languages of the last document checked for which no dictionary was found."""
        self._passage_cache = passage_cache
        self._catalog = DictionaryCatalog()
        self._analyses: WeakKeyDictionary[Passage, _PassageAnalysis] = WeakKeyDictionary()

    def analyze_passages(
        self,
        document: Document,
        options: CheckOptions,
        history: ReviewHistory,
        offset: int,
        stage: CheckStage,
        time_limit: float,
    ) -> CheckStage:
        """Cache the checkers' work up to `stage`, nearest to `offset` first. Return the stage of the remaining work.

        After the first passage, none is started once `time_limit` seconds have passed.
        """
        self._apply_dictionary_options(options)
        deadline = time.monotonic() + time_limit
        checkers = self._select_checkers(options)
        cursor_index = document.tokens.find_first_token(offset)
        tasks = []
        for start, passage in self._passage_cache.get_passages(document):
            finished = self._analyses[passage].results.keys() if passage in self._analyses else set()
            if finished >= set(checkers):
                continue
            end = start + len(passage.ids)
            first_checkers = history.select_checkers(passage, checkers)
            distance = max(start - cursor_index, cursor_index - end, 0)
            if not finished >= set(first_checkers):
                tasks.append((CheckStage.FAST, distance, start, passage, first_checkers))
            if first_checkers != checkers:
                tasks.append((CheckStage.SLOW, distance, start, passage, checkers))
        for index, (task_stage, _, start, passage, task_checkers) in enumerate(sorted(tasks)):
            if task_stage > stage or (index and time.monotonic() >= deadline):
                return task_stage
            self._run_tasks([_Task(passage, passage.get_tokens(document, start), document.mask, task_checkers)])
        return CheckStage.DONE

    def analyze_documents(self, documents: Iterable[Document], options: CheckOptions) -> None:
        """Cache the checkers' work on `documents`. For short ones with one symbol table, this saves most of it."""
        self._apply_dictionary_options(options)
        checkers = self._select_checkers(options)
        self._run_tasks(
            [
                _Task(passage, passage.get_tokens(document, start), document.mask, checkers)
                for document in documents
                for start, passage in self._passage_cache.get_passages(document)
            ]
        )

    def check_document(
        self,
        document: Document,
        options: CheckOptions,
        ignored_spans: Sequence[tuple[int, int]] = (),
        history: ReviewHistory | None = None,
        get_ratio: RatioLookup | None = None,
    ) -> list[Finding]:
        """Return the findings in `document` outside the offsets of `ignored_spans`, in source order.

        With `history`, which this updates, a passage with much new text does not wait for the slow checkers.
        With `get_ratio`, the neural model verifies the doubtful detections.
        """
        self._apply_dictionary_options(options)
        self.unchecked_languages = []
        passages = self._passage_cache.get_passages(document)
        checkers = self._select_checkers(options)
        if history and not (passages and any(checker.is_slow for checker in checkers)):
            history.record_check([], [], [])
            history = None
        if not passages:
            return []
        token_slices = [passage.get_tokens(document, start) for start, passage in passages]
        analyses = self._run_tasks(
            [
                _Task(
                    passage, tokens, document.mask, history.select_checkers(passage, checkers) if history else checkers
                )
                for (_, passage), tokens in zip(passages, token_slices, strict=True)
            ]
        )
        statistics = CheckedDocument(self.model, document, options)
        detections: list[list[Detection]] = [[] for _ in passages]
        for checker in checkers:
            indices = [index for index, analysis in enumerate(analyses) if checker in analysis.results]
            results = [analyses[index].results[checker] for index in indices]
            for index, detected in zip(indices, checker.detect_errors(results, statistics), strict=True):
                detections[index] += detected
        for checker in checkers:
            for index, analysis in enumerate(analyses):
                if checker in analysis.results:
                    detections[index] = checker.review_detections(analysis.results[checker], detections[index])
        word_count = sum(analysis.base_language_word_count for analysis in analyses)
        ignored_indices = find_ignored_tokens(document, ignored_spans, [start for start, _ in passages])
        # Ignored text must not raise the estimate of the document's error rate either.
        detections = [
            [detection for detection in detected if detection.token_index not in ignored] if ignored else detected
            for detected, ignored in zip(detections, ignored_indices, strict=True)
        ]
        self.unchecked_languages = self._find_unchecked_languages(analyses, word_count)
        is_reviewed = [analysis.results.keys() >= set(checkers) for analysis in analyses]
        for index, (analysis, tokens) in enumerate(zip(analyses, token_slices, strict=True)):
            if get_ratio and is_reviewed[index]:
                arguments = replace(document, tokens=tokens), statistics, detections[index], get_ratio
                detections[index] = analysis.verifier.verify_detections(*arguments)
        detections = apply_thresholds(detections, word_count, options.sensitivity)
        for index, (_, passage) in enumerate(passages):
            if history and not is_reviewed[index]:
                detections[index] = history.restore_detections(passage, detections[index])
            detections[index] = remove_overlaps(detections[index], ignored_indices[index])
        if history:
            history.record_check([passage for _, passage in passages], detections, is_reviewed)

        findings = []
        for analysis, tokens, selected in zip(analyses, token_slices, detections, strict=True):
            findings += analysis.finding_builder.build_findings(replace(document, tokens=tokens), statistics, selected)
        findings = [finding for finding in findings if finding.code not in options.disabled_codes]
        return remove_exempt_findings(findings, document, self.model.base.dictionary)

    def _apply_dictionary_options(self, options: CheckOptions) -> None:
        if (catalog := DictionaryCatalog(options.dictionary_paths, options.language)) != self._catalog:
            self._catalog = catalog
            self._analyses.clear()

    def _select_checkers(self, options: CheckOptions) -> list[Checker[Any]]:
        return [checker for checker in self.checkers if checker.is_enabled(options.disabled_codes)]

    def _run_tasks(self, tasks: Sequence[_Task]) -> list[_PassageAnalysis]:
        """Return the analysis for each of `tasks`, after computing the missing results in batches."""
        analyses = list(map(self._get_analysis, tasks))
        pending = []
        for task, analysis in zip(tasks, analyses, strict=True):
            if checkers := [checker for checker in task.checkers if checker not in analysis.results]:
                pending.append((task._replace(checkers=checkers), analysis))
        for batch in _split_into_batches(pending):
            self._analyze_batch(*zip(*batch, strict=True))
        return analyses

    def _get_analysis(self, task: _Task) -> _PassageAnalysis:
        analysis = self._analyses.get(task.passage)
        # A passage keeps its identity when only its paragraph breaks change.
        if not analysis or (
            analysis.paragraph_starts is not None
            and analysis.paragraph_starts != find_paragraph_starts(task.mask, task.tokens)
        ):
            analysis = self._analyses[task.passage] = _PassageAnalysis()
        return analysis

    def _analyze_batch(self, tasks: Sequence[_Task], analyses: Sequence[_PassageAnalysis]) -> None:
        def get_paragraph_starts(index: int) -> list[int]:
            starts = analyses[index].paragraph_starts = find_paragraph_starts(tasks[index].mask, tasks[index].tokens)
            return starts

        features = TokenFeatures(self.model, [(task.passage, task.tokens) for task in tasks])
        scorer = EditScorer(features)
        languages = SentenceLanguages(features, self._catalog, get_paragraph_starts)
        results = {checker: checker.analyze_passages(features, scorer, languages) for checker in tasks[0].checkers}
        word_counts = features.sum_by_passage(features.is_word & languages.is_base_language)
        for index, analysis in enumerate(analyses):
            analysis.base_language_word_count = int(word_counts[index])
            analysis.unchecked_word_counts = languages.unchecked_word_counts[index]
            analysis.results |= {checker: by_passage[index] for checker, by_passage in results.items()}

    def _find_unchecked_languages(self, analyses: list[_PassageAnalysis], base_word_count: int) -> list[str]:
        """Return the languages without a dictionary that make up much of the document with `analyses`."""
        counts = sum((analysis.unchecked_word_counts for analysis in analyses), Counter[str]())
        min_count = max(_MIN_UNCHECKED_WORDS, min(base_word_count, _MAX_UNREPORTED_WORDS))
        return [language for language, count in counts.most_common() if count >= min_count and self._catalog.is_enabled]


def _split_into_batches(
    pending: list[tuple[_Task, _PassageAnalysis]],
) -> Iterator[list[tuple[_Task, _PassageAnalysis]]]:
    """Yield runs of `pending` that have the same checkers and symbol table."""
    for _, run in groupby(pending, lambda item: (item[0].checkers, item[0].tokens.table)):
        yield from split_by_size(run, lambda item: len(item[0].tokens), _MAX_BATCH_TOKENS)
