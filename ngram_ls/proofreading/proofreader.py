"""Turns the checkers' work on the passages of a document into its findings."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from ngram_ls.adaptation.markup_vocabulary import get_declared_names
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.grammar.sentence_cache import SentenceCache, SentenceOutputs
from ngram_ls.languages.profiles import describe_missing_dictionary
from ngram_ls.proofreading.checker import CheckedDocument, CheckerSet, Detection
from ngram_ls.proofreading.checkers.registry import CheckerRegistry
from ngram_ls.proofreading.directives import find_ignored_tokens
from ngram_ls.proofreading.exemptions import remove_exempt_findings
from ngram_ls.proofreading.findings import CheckOptions, Finding, Report
from ngram_ls.proofreading.passage_analysis import DocumentPassage, PassageAnalyzer
from ngram_ls.proofreading.ranking import PassageDetections, rank_detections
from ngram_ls.proofreading.workspace_rate import WorkspaceRate
from ngram_ls.text.document import Document

Spans = Sequence[tuple[int, int]]
_MIN_UNCHECKED_WORDS = 8
"""Fewer words of a language without a dictionary are a quotation, which needs no notice."""
_MAX_UNREPORTED_WORDS = 200
"""More get a notice even in a document that is mostly in the base language."""


class Proofreader:
    """Serves one adapted model, that of `passage_cache`. To check a document in steps, use a `CheckSession`."""

    def __init__(self, passage_cache: PassageCache, sentence_cache: SentenceCache | None = None) -> None:
        self.model = passage_cache.model
        self.registry = CheckerRegistry(self.model.base)
        sentence_cache = sentence_cache or SentenceCache()
        self.analyzer = PassageAnalyzer(passage_cache, sentence_cache)
        self._workspace_rate = WorkspaceRate(self.model.corpus, sentence_cache)

    def check_document(self, document: Document, options: CheckOptions) -> list[Finding]:
        """Return the findings of all checkers in `document`, in source order."""
        [passages] = self.analyze_documents([document], options)
        return self.build_report(document, passages, options).findings

    def analyze_documents(
        self, documents: Sequence[Document], options: CheckOptions, thread_count: int = 1
    ) -> list[list[DocumentPassage]]:
        """Return the passages of each of `documents`, fully analyzed. Those with one symbol table share batches."""
        checkers = self.registry.select_checkers(options)
        passages = [self.analyzer.split_document(document, options) for document in documents]
        token_limits = dict.fromkeys(checkers.models, math.inf)
        self.analyzer.analyze_passages(list(chain.from_iterable(passages)), checkers, token_limits, thread_count)
        return passages

    def build_report(
        self,
        document: Document,
        passages: list[DocumentPassage],
        options: CheckOptions,
        ignored_spans: Spans = (),
    ) -> Report:
        """Return the findings outside `ignored_spans`. The `passages` of `document` must have the fast results."""
        if not passages:
            return Report([], [])
        checkers = self.registry.select_checkers(options)
        expansion = self.analyzer.macro_expander.expand_document(document)
        document = expansion.document
        statistics = CheckedDocument(self.model, document, options)
        detections = _collect_detections(passages, checkers, statistics)
        passage_starts = [passage.start for passage in passages]
        detections = list(map(expansion.remove_macro_detections, detections, passage_starts))
        ignored_indices = find_ignored_tokens(document, ignored_spans, passage_starts)
        load_errors = self.analyzer.load_errors
        loaded_models = [spec for spec in checkers.models if spec not in load_errors]
        unread_flags = [{spec: passage.mark_unread_tokens(spec) for spec in loaded_models} for passage in passages]
        word_count = sum(passage.analysis.base_language_word_count for passage in passages)
        selected_detections = rank_detections(
            list(map(PassageDetections, detections, ignored_indices, unread_flags)),
            word_count,
            options,
            lambda: self._workspace_rate.estimate_prior_rate(document.name),
        )
        findings = []
        for passage, selected in zip(passages, selected_detections, strict=True):
            findings += passage.analysis.finding_builder.build_findings(passage.document, statistics, selected)
        findings = [finding for finding in findings if finding.code not in options.disabled_codes]
        note_words = get_declared_names(self.model.corpus).proper_name_words
        findings = [finding for finding in findings if finding.code != "spelling" or finding.text not in note_words]
        findings = remove_exempt_findings(findings, document, self.model.base.dictionary)
        notices = list(map(describe_missing_dictionary, self._find_unchecked_languages(passages, word_count)))
        notices += [
            f"grammar is not checked, as {load_errors[spec]}" for spec in checkers.models if spec in load_errors
        ]
        return Report(findings, notices)

    def _find_unchecked_languages(self, passages: list[DocumentPassage], base_word_count: int) -> list[str]:
        """Return the languages without a dictionary that make up much of the document with `passages`."""
        if not self.analyzer.catalog.is_enabled:
            return []
        counts = sum((passage.analysis.unchecked_word_counts for passage in passages), Counter[str]())
        min_count = max(_MIN_UNCHECKED_WORDS, min(base_word_count, _MAX_UNREPORTED_WORDS))
        return [language for language, count in counts.most_common() if count >= min_count]


def collect_sentence_outputs(passages: list[DocumentPassage]) -> dict[str, SentenceOutputs]:
    """Return the output of each slow model, by its name, for the sentences of `passages`."""
    outputs_by_model: dict[str, SentenceOutputs] = {}
    for passage in passages:
        for spec, progress in passage.analysis.progress.items():
            if progress.outputs:
                outputs_by_model.setdefault(spec.name, {}).update(progress.outputs)
    return outputs_by_model


def _collect_detections(
    passages: list[DocumentPassage], checkers: CheckerSet, statistics: CheckedDocument
) -> list[list[Detection]]:
    """Return the detections of all `checkers` in each of `passages`."""
    detections: list[list[Detection]] = [[] for _ in passages]
    for checker in checkers.fast:
        results = [passage.analysis.results[checker] for passage in passages]
        for collected, detected in zip(detections, checker.detect_errors(results, statistics), strict=True):
            collected += detected
    for collected, passage in zip(detections, passages, strict=True):
        for slow_checker in filter(passage.analysis.has_detections, checkers.slow):
            collected += passage.analysis.progress[slow_checker.model].detections[slow_checker]
    return detections
