"""Checks many documents, with the result cache and several processes."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.sentence_cache import SentenceCache, SentenceOutputs
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.proofreading.findings import CheckOptions, Report
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.text.document import Document
from ngram_ls.text.formats import Format
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.corpus_store import CorpusStore
from ngram_ls.workspace.parallel import count_processes, map_in_processes, partition_indices
from ngram_ls.workspace.paths import read_file_signatures
from ngram_ls.workspace.result_cache import DocumentResult, ResultCache
from ngram_ls.workspace.scan import ProgressCallback
from ngram_ls.workspace.sentence_store import SentenceStore

if TYPE_CHECKING:
    from ngram_ls.proofreading.proofreader import Proofreader

_DOCUMENT_COST = 1000
"""The fixed cost of checking a document, in characters."""
_MAX_BATCH_COST = 250_000
"""Of the documents that share a symbol table and a process, on average."""
_Results = list[tuple[Report, dict[str, SentenceOutputs]]]


class BatchChecker:
    def __init__(
        self,
        configuration: Configuration,
        corpus_store: CorpusStore,
        sentence_store: SentenceStore,
        sentence_cache: SentenceCache,
        get_proofreader: Callable[[], "Proofreader"],
    ) -> None:
        """`get_proofreader`, whose result must use `sentence_cache`, is not called if all findings are cached."""
        self._configuration = configuration
        self._corpus_store = corpus_store
        self._sentence_store = sentence_store
        self._sentence_cache = sentence_cache
        self._get_proofreader = get_proofreader

    def check_documents(
        self,
        inputs: Sequence[tuple[str, Format, str | None]],
        options: CheckOptions,
        max_process_count: int,
        progress: ProgressCallback | None,
    ) -> list[Report]:
        """Return the report of each text, format and document name in `inputs`."""
        configuration = self._configuration
        settings_key = _describe_settings(configuration), options.uses_neural_model
        cache = ResultCache(self._corpus_store, self._sentence_store, _describe_models(configuration), settings_key)
        reports = {}
        costs = {}
        for index, (text, _, name) in enumerate(inputs):
            if (findings := cache.get_findings(name, text)) is None:
                costs[index] = len(text) + _DOCUMENT_COST
            else:
                reports[index] = Report(findings, [])
        # In this process, so that a timeout is reported.
        spans = {index: configuration.ignore_patterns.find_spans(inputs[index][0]) for index in costs}
        batches = _split_into_batches(costs, max_process_count)
        batch_costs = [sum(map(costs.__getitem__, batch)) for batch in batches]
        min_thread_count = max(1, max_process_count // count_processes(batch_costs, max_process_count))
        if batches:
            self._get_proofreader()  # Before the fork, so that its imports run once.

        def check_batch(batch_index: int) -> _Results:
            batch = batches[batch_index]
            documents = Document.parse_batch([inputs[index] for index in batch])
            # The slow models' threads use the cores that processes cannot: without a fork, or for one long document.
            cost_share = batch_costs[batch_index] / sum(batch_costs)
            thread_count = max(min_thread_count, round(max_process_count * cost_share))
            return self._check_batch(documents, [spans[index] for index in batch], options, cache, thread_count)

        def report_progress(completed: int, total: int) -> None:
            if progress:
                progress(completed * len(costs) // total, len(costs))

        batch_results = map_in_processes(check_batch, batch_costs, _Results, max_process_count, report_progress)
        new_results = []
        for index, (report, sentence_outputs) in zip(chain(*batches), chain(*batch_results), strict=True):
            text, _, name = inputs[index]
            reports[index] = report
            complete_findings = None if report.notices else report.findings
            new_results.append(DocumentResult(name, text, complete_findings, sentence_outputs))
        if not configuration.ignore_patterns.problems:
            cache.store_results(new_results)
        return [reports[index] for index in range(len(inputs))]

    def _check_batch(
        self,
        documents: list[Document],
        ignored_spans: list[list[tuple[int, int]]],
        options: CheckOptions,
        cache: ResultCache,
        thread_count: int,
    ) -> _Results:
        from ngram_ls.proofreading.proofreader import collect_sentence_outputs

        for document in documents:
            for model_name, outputs in cache.get_sentence_outputs(document.name).items():
                self._sentence_cache.add_outputs(model_name, outputs)
        proofreader = self._get_proofreader()
        passages_by_document = proofreader.analyze_documents(documents, options, thread_count)
        return [
            (proofreader.build_report(document, passages, options, spans), collect_sentence_outputs(passages))
            for document, passages, spans in zip(documents, passages_by_document, ignored_spans, strict=True)
        ]


def _split_into_batches(costs: dict[int, int], max_process_count: int) -> list[list[int]]:
    """Return the keys of `costs` in batches of about equal cost, and equally many for each process."""
    indices = list(costs)
    values = list(costs.values())
    process_count = count_processes(values, max_process_count)
    batch_count = process_count * math.ceil(sum(values) / (process_count * _MAX_BATCH_COST))
    return [[indices[row] for row in rows] for rows in partition_indices(values, batch_count) if rows]


def _describe_models(configuration: Configuration) -> object:
    """Return a value that changes with every model file."""
    directories = (get_bundled_path("models"), get_model_directory())
    paths = [path for directory in directories for pattern in ("*.*", "grammar/*") for path in directory.glob(pattern)]
    return read_file_signatures(sorted([*paths, *filter(None, [configuration.settings.base_model])]))


def _describe_settings(configuration: Configuration) -> object:
    """Return a value that changes with every setting, list and dictionary that can change a finding."""
    settings = configuration.settings
    dictionary_paths = sorted(DictionaryCatalog(settings.dictionaries).list_files())
    return settings.to_dict(), sorted(configuration.user_words), read_file_signatures(dictionary_paths)
