"""The engine's revision tools: search, references, repetition and unlikely phrases."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from ngram_ls.analysis.explanations import find_word_index
from ngram_ls.analysis.perplexity import compute_surprisal
from ngram_ls.engine.documents import resolve_input, validate_offset
from ngram_ls.engine.host import ModelHost
from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import Finding
from ngram_ls.revision.draft import Draft
from ngram_ls.revision.entries import Section
from ngram_ls.revision.fillers import FillerPredictor
from ngram_ls.revision.patterns import Pattern
from ngram_ls.revision.repetition import find_repetition
from ngram_ls.revision.search import MAX_MATCHES, SearchResult, find_longest_phrase, search_streams
from ngram_ls.revision.token_streams import CorpusStream, DocumentStream, TokenStream
from ngram_ls.revision.unlikely_phrases import find_unlikely_phrases
from ngram_ls.text.document import Document
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import PLAIN, Format
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.discovery import DocumentListing
from ngram_ls.workspace.excludes import expand_patterns
from ngram_ls.workspace.ignores import IgnoreRules, get_ignore_reason
from ngram_ls.workspace.paths import get_file_signature

_Result = TypeVar("_Result")


class _OutdatedFileError(Exception):
    """The file of the document `name` has changed since it was learned, so its spans in the corpus are invalid."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class Reviser:
    """In each method, parsed documents take the place of their saved versions."""

    def __init__(self, configuration: Configuration, host: ModelHost) -> None:
        self._configuration = configuration
        self._host = host
        self.get_path = lru_cache(MAX_MATCHES)(DocumentListing(configuration.root).get_path)

    def search_phrase(
        self, query: str, documents: Sequence[Document] = (), limit: int | None = None, format: Format = PLAIN
    ) -> SearchResult:
        """Return the matches of `query`, which has the markup of `format`."""
        limit = MAX_MATCHES if limit is None else limit
        if limit < 0:
            raise NgramError(f"limit is {limit}, and must not be negative")
        pattern = Pattern.from_query(query, format)
        result = self._run_search(documents, lambda streams: search_streams(pattern, streams, limit))
        if result.match_count or not pattern.wildcard_indices:
            return result
        return replace(result, predictions=self._create_predictor().predict_phrases(pattern))

    def find_references(self, documents: Sequence[Document], offset: int) -> SearchResult | None:
        """Return the uses of the longest repeated phrase at `offset` of `documents[0]`, or None without a word."""
        index = find_word_index(documents[0].tokens, validate_offset(documents[0], offset))
        if index is None:
            return None
        return self._run_search(
            documents,
            lambda streams: search_streams(find_longest_phrase(documents[0], index, streams), streams, MAX_MATCHES),
        )

    def find_repetition(self, documents: Sequence[Document]) -> dict[str, Section]:
        model = self._host.get_snapshot().model
        return self._run_search(documents, lambda streams: find_repetition(model, documents, streams))

    def find_unlikely_phrases(self, document: Document, findings: Sequence[Finding]) -> Section:
        bits = compute_surprisal(self._host.get_snapshot().passage_cache, document).bits
        finding_spans = [(finding.start, finding.end) for finding in findings]
        draft = Draft(self._host.base_model, [document])
        return find_unlikely_phrases(draft, bits, finding_spans, self._create_predictor())

    def is_searchable(self, document: Document) -> bool:
        """Return whether `document` is learned or, if it has no file yet, is prose that `exclude` does not name."""
        if document.name in self._host.get_snapshot().model.corpus.names:
            return True
        if document.format.opt_in:
            return False
        if document.name is None:
            return True
        path = self.get_path(document.name)
        return not os.path.lexists(path) and not self._is_excluded(path)

    def _is_excluded(self, path: Path) -> bool:
        root = self._configuration.root
        if root is None:
            return True
        patterns = expand_patterns(self._configuration.settings.exclude, root, root)
        rules = [IgnoreRules.from_lines(patterns, root, "excluded")]
        directories = [f"{parent.as_posix()}/" for parent in path.parents if root in parent.parents]
        return any(get_ignore_reason(rules, name) for name in (path.as_posix(), *directories))

    def _create_predictor(self) -> FillerPredictor:
        return FillerPredictor(self._host.base_model, self._configuration.blocked_words)

    def _run_search(self, documents: Sequence[Document], search: Callable[[list[TokenStream]], _Result]) -> _Result:
        """Return the result of `search` over `documents` and the corpus, with its outdated files parsed again."""
        corpus = self._host.get_snapshot().model.corpus
        streams: list[TokenStream] = list(map(DocumentStream, documents))
        skipped_names = {document.name for document in documents}
        while True:
            try:
                return search([*streams, CorpusStream(corpus, skipped_names, self._read_learned_text)])
            except _OutdatedFileError as error:
                # All at once, since a checkout changes many files.
                names = {error.name, *(name for name in corpus.names if not self._is_unchanged(name))} - skipped_names
                skipped_names |= names
                for path in map(self.get_path, sorted(names)):
                    with suppress(NgramError):  # It is deleted or unreadable.
                        arguments = resolve_input(self._configuration, read_text(path), path)
                        streams.append(DocumentStream(Document.parse(*arguments)))

    def _is_unchanged(self, name: str) -> bool:
        learned_signature = self._host.get_snapshot().model.corpus.metadata["files"][name]
        try:
            return bool(get_file_signature(self.get_path(name).stat()) == learned_signature)
        except OSError:
            return False

    def _read_learned_text(self, name: str) -> str:
        with suppress(NgramError):
            text = read_text(self.get_path(name))
            if self._is_unchanged(name):
                return text
        raise _OutdatedFileError(name)
