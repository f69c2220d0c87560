"""Scans a workspace's files, and updates a corpus from those that changed."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.corpus_metadata import CorpusMetadata
from ngram_ls.adaptation.corpus_update import update_corpus
from ngram_ls.adaptation.markup_vocabulary import SourceDocument, add_source_documents
from ngram_ls.arrays import split_by_size
from ngram_ls.errors import NgramError, convert_internal_errors
from ngram_ls.text.declarations import find_macro_words, is_latex_package
from ngram_ls.text.file_filters import get_text_skip_reason
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import PLAIN, detect_format
from ngram_ls.text.formats.masking import LatexOptions
from ngram_ls.workspace.discovery import DocumentListing, TooLargeError, list_documents
from ngram_ls.workspace.paths import FileSignature, resolve_path
from ngram_ls.workspace.settings import Settings
from ngram_ls.workspace.size_estimate import exceeds_text_size

MAX_BYTES = 200_000_000
"""Of all documents. It is checked before any is parsed, so that a larger workspace is refused quickly."""
MAX_TOKENS = 30_000_000
"""Bounds the memory of training."""
MIN_PARTIAL_SCAN_FILES = 2000
"""With fewer documents, a scan of all takes no noticeable time."""
_MIN_BATCH_COUNT = 200
"""For a workspace of MAX_TOKENS. The limit is checked after each batch."""
_NANOSECONDS_PER_SECOND = 10**9
_TIMESTAMP_RESOLUTION_NS = _NANOSECONDS_PER_SECOND // 50
_COARSE_TIMESTAMP_RESOLUTION_NS = 2 * _NANOSECONDS_PER_SECOND

ProgressCallback = Callable[[int, int], None]


@dataclass(frozen=True)
class TrainingResult:
    documents: list[str]
    tokens: int
    skipped: dict[str, str]
    """The skip reason by file or directory name."""
    read: int
    """The number of files read in this run."""
    is_stored: bool = True
    """False if no cache could be written, so that other processes will not see it."""


@dataclass(frozen=True)
class WorkspaceScan:
    """The current state of a workspace's files."""

    listing: DocumentListing
    scope: list[Any]
    latex_options: LatexOptions
    size_error: str | None

    @classmethod
    def from_root(
        cls, root: Path | None, settings: Settings, load_corpus: Callable[[], Corpus | None]
    ) -> "WorkspaceScan":
        """`load_corpus` returns the previous corpus. Withheld files are kept only if they are unchanged in it."""
        listing = DocumentListing(root, includes_latex_packages=True)
        try:
            for directory in filter(None, dict.fromkeys((root, *settings.folders))):
                listing.add_directory(directory, settings)
            if listing.deferred_files:
                learned_files = corpus.metadata.get("files", {}) if (corpus := load_corpus()) else {}
                for name, signature in listing.deferred_files.items():
                    if learned_files.get(name) == signature:
                        listing.files[name] = signature
                    else:
                        listing.skipped[name] = "the settings have an error that may affect `exclude`"
            if exceeds_text_size(listing, MAX_BYTES):
                raise TooLargeError(f"{MAX_BYTES // 1_000_000} MB of documents")
        except TooLargeError as error:
            return cls(DocumentListing(root), get_scope(settings), settings.latex_options, str(error))
        return cls(listing, get_scope(settings), settings.latex_options, None)

    @classmethod
    def from_saved_files(
        cls, root: Path | None, settings: Settings, corpus: Corpus | None, paths: Sequence[Path]
    ) -> "WorkspaceScan | None":
        """Return the state that `corpus` records, updated for `paths` only, or None if a full scan is needed."""
        if not (root and corpus and paths) or len(corpus.names) < MIN_PARTIAL_SCAN_FILES:
            return None
        if corpus.metadata["scope"] != get_scope(settings):
            return None
        listing = DocumentListing(root, dict(corpus.metadata["files"]), problems=corpus.metadata["problems"])
        for path in map(resolve_path, paths):
            if not path.is_relative_to(root) or not (files := list_documents(root, settings, path).files):
                return None
            listing.files |= files
        return cls(listing, get_scope(settings), settings.latex_options, None)

    def is_corpus_current(self, corpus: Corpus | None, base: BaseModel) -> bool:
        if not corpus:
            return not (self.listing.files or self.size_error or self.listing.problems)
        return all(corpus.metadata.get(key) == value for key, value in self._build_metadata(base).items())

    def build_corpus(
        self, previous: Corpus | None, base: BaseModel, progress: ProgressCallback | None
    ) -> tuple[Corpus, int]:
        """Return the corpus of the scanned files and the number of files read. `previous` supplies unchanged ones."""
        files = self.listing.files
        metadata = self._build_metadata(base)
        builder = CorpusBuilder()
        kept_counts = {}
        rejected_files = {}
        declarations = {}
        previous_files = {}
        if previous and previous.metadata.get("code") == metadata["code"] and not previous.metadata["limit_error"]:
            kept_counts = previous.count_document_tokens()
            previous_files = previous.metadata["files"]
            rejected_files = dict(previous.metadata["rejected_files"])
            declarations = dict(previous.metadata["declarations"])
        for name, signature in previous_files.items():
            if files.get(name) != signature:
                kept_counts.pop(name, None)
                rejected_files.pop(name, None)
                declarations.pop(name, None)
        changed_names = sorted(name for name, signature in files.items() if previous_files.get(name) != signature)
        _wait_for_timestamp_change(files[name] for name in changed_names)
        # After a refusal, the counts of the unchanged files are known, so those are read last, and usually not at all.
        known_counts = _get_refused_token_counts(previous, metadata)
        changed_names.sort(key=known_counts.__contains__)
        token_counts = known_counts | kept_counts
        token_count = sum(token_counts.values())
        read_count = 0
        # By size in bytes. The limit is checked between batches, so each is a small part of it.
        for names in split_by_size(changed_names, lambda name: files[name][0], MAX_TOKENS // _MIN_BATCH_COUNT):
            if token_count > MAX_TOKENS:
                break
            if progress:
                progress(read_count, len(changed_names))
            read_count = read_count + len(names)
            documents = {}
            for name in names:
                token_count -= token_counts.pop(name, 0)
                path = self.listing.get_path(name)
                try:
                    if is_latex_package(name):
                        declarations[name] = {"package_macro_words": find_macro_words(read_text(path))}
                    else:
                        documents[name] = _read_document(name, path, self.latex_options)
                except NgramError as error:
                    rejected_files[name] = str(error).removeprefix(f"{path}: ")
            declarations |= add_source_documents(builder, documents)
            token_counts |= {name: len(builder.forms[name]) for name in documents}
            token_count += sum(map(token_counts.__getitem__, documents))
        metadata |= {"rejected_files": rejected_files, "declarations": declarations, "limit_error": self.size_error}
        if token_count > MAX_TOKENS:
            builder = CorpusBuilder()
            kept_counts = {}
            limit_error = TooLargeError(f"{MAX_TOKENS:,} words and punctuation marks")
            metadata |= {"limit_error": str(limit_error), "token_counts": token_counts, "declarations": {}}
        if previous and kept_counts:
            corpus = update_corpus(previous, kept_counts.keys(), builder, base, metadata)
        else:
            corpus = Corpus.from_builder(builder, base, metadata)
        if progress and changed_names:
            progress(len(changed_names), len(changed_names))
        return corpus, read_count

    def get_result(self, corpus: Corpus | None, read_count: int, is_stored: bool) -> TrainingResult:
        names = corpus.names if corpus else []
        skipped = self.listing.skipped | (corpus.metadata["rejected_files"] if corpus else {})
        # The walk of a directory in `folders` may include a file that the walk of the root skipped.
        skipped = {name: skipped[name] for name in sorted(skipped.keys() - set(names))}
        tokens = len(corpus.form_ids) - 1 if corpus else 0
        return TrainingResult(names, tokens, skipped, read_count, is_stored)

    def _build_metadata(self, base: BaseModel) -> CorpusMetadata:
        return {
            "code": [compute_code_checksum(), *map(sorted, self.latex_options)],  # All that determines a file's tokens.
            "base": base.fingerprint,
            "scope": self.scope,
            "scan_error": self.size_error,
            "files": self.listing.files,
            "problems": self.listing.problems,
        }


def get_scope(settings: Settings) -> list[Any]:
    """Return the `settings` that select the corpus. An editor's may differ from the command line's."""
    return [
        list(map(str, settings.folders)),
        list(settings.exclude),
        list(settings.extra_formats),
        list(map(sorted, settings.latex_options)),
    ]


def get_corpus_problems(corpus: Corpus) -> list[str]:
    size_error = corpus.metadata.get("limit_error")
    return [*corpus.metadata.get("problems", ()), *([f"nothing was learned, as {size_error}"] if size_error else [])]


def _get_refused_token_counts(previous: Corpus | None, metadata: CorpusMetadata) -> dict[str, int]:
    """Return the token counts that `previous`, if it exceeded the limit, has for files unchanged in `metadata`."""
    if not previous or previous.metadata.get("code") != metadata["code"]:
        return {}
    counts = previous.metadata.get("token_counts", {})
    signatures = previous.metadata["files"]
    return {name: count for name, count in counts.items() if signatures[name] == metadata["files"].get(name)}


def _read_document(name: str, path: Path, latex_options: LatexOptions) -> SourceDocument:
    """Return the source and mask of the file `name` at `path`. Raise NgramError with the reason if it is rejected."""
    with convert_internal_errors(path):
        text = read_text(path)
        if reason := get_text_skip_reason(name, text):
            raise NgramError(reason)
        format = (detect_format(path) or PLAIN).with_latex_options(latex_options)
        return SourceDocument(text, format.mask_source(text), format.name)


def _wait_for_timestamp_change(signatures: Iterable[FileSignature]) -> None:
    """Sleep until a further write would change `signatures`, given the file system's timestamp resolution."""
    now = time.time_ns()
    delay = 0
    for _, *timestamps in signatures:
        resolution = (
            _TIMESTAMP_RESOLUTION_NS
            if any(timestamp % _NANOSECONDS_PER_SECOND for timestamp in timestamps)
            else _COARSE_TIMESTAMP_RESOLUTION_NS
        )
        if abs(age := now - max(timestamps)) < resolution:
            delay = max(delay, min(resolution, resolution - age))
    time.sleep(delay / _NANOSECONDS_PER_SECOND)


@cache
def compute_code_checksum() -> int:
    """Return a checksum of the package's source files, which serves as the version of all cached data."""
    checksum = 0
    for directory, subdirectories, names in os.walk(Path(__file__).parents[1]):
        subdirectories[:] = sorted(name for name in subdirectories if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith(".py")):
            checksum = crc32(Path(directory, name).read_bytes(), checksum)
    return checksum
