"""Stores the findings of documents and the slow models' output for their sentences.

Only the saved text of a learned file is cached, so the cache quotes nothing that the corpus does not contain.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import msgspec

from ngram_ls.errors import NgramError
from ngram_ls.grammar.sentence_cache import SentenceOutputs
from ngram_ls.proofreading.findings import Finding
from ngram_ls.text.files import read_text
from ngram_ls.workspace.corpus_store import CorpusStore
from ngram_ls.workspace.discovery import DocumentListing
from ngram_ls.workspace.paths import get_file_signature
from ngram_ls.workspace.result_files import (
    FINDINGS_SUFFIX,
    SENTENCES_SUFFIX,
    SentenceEntry,
    compute_file_version,
    hash_text,
    read_entries,
    write_entries,
)
from ngram_ls.workspace.scan import compute_code_checksum
from ngram_ls.workspace.sentence_store import SentenceStore

_FindingsEntry = tuple[bytes, list[Finding]]
"""The hash of the text, and its findings."""


class DocumentResult(NamedTuple):
    name: str | None
    text: str
    findings: list[Finding] | None
    """None if they are incomplete."""
    sentence_outputs: dict[str, SentenceOutputs]
    """By model name."""


class ResultCache:
    """The reprs of `models` and `settings` identify all that findings depend on besides the corpus and the code."""

    def __init__(self, store: CorpusStore, sentence_store: SentenceStore, models: object, settings: object) -> None:
        self._store = store
        self._sentence_store = sentence_store
        self._generation = store.generation
        self._model_version = hash_text(repr((compute_code_checksum(), models)))
        self._key = self._model_version + hash_text(repr(settings))
        self._findings: dict[str, _FindingsEntry] = read_entries(
            self._generation, FINDINGS_SUFFIX, _FindingsEntry, self._key
        )

    def get_findings(self, name: str | None, text: str) -> list[Finding] | None:
        """Return the cached findings of the document `name` if they are for `text`, or else None."""
        entry = self._findings.get(name or "")
        return entry[1] if entry and entry[0] == hash_text(text) else None

    def get_sentence_outputs(self, name: str | None) -> dict[str, SentenceOutputs]:
        """Return the slow models' output for the last cached version of the document `name`."""
        entry = self._sentences.get(name or "") or self._sentence_store.outdated_entries.get(name or "")
        if not entry or entry.model_version != self._model_version:
            return {}
        return msgspec.msgpack.decode(entry.encoded_outputs, type=dict[str, SentenceOutputs])

    def store_results(self, results: Iterable[DocumentResult]) -> None:
        """Store those of `results` that are for learned files. Errors are ignored."""
        corpus = self._store.corpus
        if not self._generation or not corpus or corpus.metadata.get("limit_error", True):
            return
        findings_entries = {}
        sentence_entries = {}
        for name, text, findings, sentence_outputs in results:
            if name and self._is_learned(name, text):
                if findings is not None:
                    findings_entries[name] = hash_text(text), findings
                if sentence_outputs:
                    encoded = msgspec.msgpack.encode(sentence_outputs)
                    entry = SentenceEntry(compute_file_version(corpus, name), self._model_version, encoded)
                    sentence_entries[name] = entry
        if findings_entries or sentence_entries:
            with suppress(OSError), self._store.cache.lock_writers() as is_locked:
                # Under the lock, `forget` or training cannot delete the generation before the files are written.
                if is_locked and self._generation.exists():
                    write_entries(self._generation, FINDINGS_SUFFIX, self._findings | findings_entries, self._key)
                    write_entries(self._generation, SENTENCES_SUFFIX, self._sentences | sentence_entries)

    @cached_property
    def _sentences(self) -> dict[str, SentenceEntry]:
        return read_entries(self._generation, SENTENCES_SUFFIX, SentenceEntry)

    def _is_learned(self, name: str, text: str) -> bool:
        corpus = self._store.corpus
        path = DocumentListing(self._store.root).get_path(name)
        if not corpus or name not in corpus.metadata["files"] or name in corpus.metadata["rejected_files"]:
            return False
        try:
            return read_text(path) == text and get_file_signature(path.stat()) == corpus.metadata["files"][name]
        except (OSError, NgramError):
            return False
