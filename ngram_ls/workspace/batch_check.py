"""Checks many documents, with the result cache and several processes."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import TYPE_CHECKING

import numpy as np

from ngram_ls.arrays import split_by_size
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.grammar.sentence_cache import BUNDLED_MODEL_CACHE, SentenceResults
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.proofreading.findings import Report
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.text.document import Document
from ngram_ls.text.formats import Format
from ngram_ls.text.tokens import Tokens
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.corpus_store import CorpusStore
from ngram_ls.workspace.parallel import count_processes, map_in_processes
from ngram_ls.workspace.paths import read_file_signatures
from ngram_ls.workspace.result_cache import DocumentResult, ResultCache
from ngram_ls.workspace.scan import ProgressCallback

if TYPE_CHECKING:
    from ngram_ls.proofreading.proofreader import Proofreader

_DOCUMENT_COST = 300
"""The fixed cost of checking a document, in characters."""
_MAX_BATCH_COST = 80_000
_Results = list[tuple[Report, SentenceResults]]


def check_batch(
    configuration: Configuration,
    store: CorpusStore,
    inputs: Sequence[tuple[str, Format, str | None]],
    get_proofreader: Callable[[], "Proofreader"],
    max_process_count: int,
    progress: ProgressCallback | None,
) -> list[Report]:
    """Return the report of each text, format and document name in `inputs`."""
    cache = ResultCache(store, _describe_models(configuration), _describe_settings(configuration))
    cached = [cache.get_findings(name, text) for text, _, name in inputs]
    costs = {index: len(text) + _DOCUMENT_COST for index, (text, _, _) in enumerate(inputs) if cached[index] is None}
    # In this process, so that a timeout is reported.
    spans = {index: configuration.ignore_patterns.find_spans(inputs[index][0]) for index in costs}
    batches = list(split_by_size(costs, costs.__getitem__, _MAX_BATCH_COST))
    batch_costs = [sum(map(costs.__getitem__, batch)) for batch in batches]
    options = configuration.check_options
    min_thread_count = max(1, max_process_count // count_processes(batch_costs, max_process_count))
    if batches:
        get_proofreader()  # Before the fork, so that its imports run once.

    def check_documents(batch_index: int) -> _Results:
        documents = Document.parse_batch([inputs[index] for index in batches[batch_index]])
        known_results = dict(
            chain.from_iterable(cache.get_sentence_results(document.name).items() for document in documents)
        )
        # The grammar model's threads use the cores that processes cannot: without a fork, or for one long document.
        thread_count = max(min_thread_count, round(max_process_count * batch_costs[batch_index] / sum(batch_costs)))
        proofreader = get_proofreader()
        reports = []
        with BUNDLED_MODEL_CACHE.record_results(known_results, thread_count) as sentence_results:
            proofreader.analyze_documents(documents, options)
        for index, document in zip(batches[batch_index], documents, strict=True):
            findings = proofreader.check_document(document, options, spans[index])
            reports.append(Report(findings, proofreader.unchecked_languages))
        return list(zip(reports, _split_by_document(sentence_results, documents), strict=True))

    def report_progress(completed: int, total: int) -> None:
        if progress:
            progress(completed * len(costs) // total, len(costs))

    results = map_in_processes(check_documents, batch_costs, _Results, max_process_count, report_progress)
    computed = dict(zip(costs, chain.from_iterable(results), strict=True))
    if not configuration.ignore_patterns.problems:
        cache.store_results(
            DocumentResult(
                inputs[index][2],
                inputs[index][0],
                None if report.unchecked_languages else report.findings,
                sentence_results,
            )
            for index, (report, sentence_results) in computed.items()
        )
    return [computed[index][0] if findings is None else Report(findings, []) for index, findings in enumerate(cached)]


def _split_by_document(results: SentenceResults, documents: Sequence[Document]) -> list[SentenceResults]:
    """Return, for each of `documents`, those of `results` that are for its sentences."""
    by_document: list[SentenceResults] = [{} for _ in documents]
    if results and (model := load_grammar_model()):
        forms = np.concatenate([document.tokens.forms for document in documents])
        tokens = Tokens(documents[0].tokens.table, forms, forms[:0], forms[:0])
        ends = list(accumulate(len(document.tokens) for document in documents))
        for key, (start, *_) in zip(*model.encode_sentences(tokens, np.ones(len(forms), np.bool_)), strict=True):
            if key in results:
                by_document[bisect(ends, start)][key] = results[key]
    return by_document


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
