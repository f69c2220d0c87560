"""The state that the engine's features share: settings, corpus, model and document names."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.analysis import perplexity
from ngram_ls.errors import NgramError
from ngram_ls.neural.client import NeuralClient, get_blocking_client
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.ratios import RatioLookup
from ngram_ls.text.document import Document
from ngram_ls.text.files import MAX_DOCUMENT_BYTES, read_text
from ngram_ls.text.formats import PLAIN, Format, detect_format, detect_script_format
from ngram_ls.workspace.base_loader import LoadedBaseModel, load_model_file
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.corpus_store import CorpusStore
from ngram_ls.workspace.discovery import DocumentListing, list_documents
from ngram_ls.workspace.paths import (
    find_workspace_root,
    get_disk_spelling,
    is_explicit_workspace,
    resolve_path,
    resolve_workspace,
)
from ngram_ls.workspace.scan import ProgressCallback, TrainingResult
from ngram_ls.workspace.settings import Settings
from ngram_ls.workspace.suppressions import Suppressions

if TYPE_CHECKING:
    from ngram_ls.prediction import Predictor
    from ngram_ls.proofreading.proofreader import Proofreader

AnyPath = str | PathLike[str]


class _Snapshot:
    """An adapted model, and the objects that cache results derived from it. They are replaced together."""

    def __init__(self, model: AdaptedModel) -> None:
        self.model = model
        self.passage_cache = PassageCache(model)
        self.perplexity_sample = perplexity.PerplexitySample(model)
        self.predictor: Predictor | None = None
        self.proofreader: Proofreader | None = None


class EngineCore:
    def __init__(
        self,
        root: AnyPath | None,
        *,
        settings: Mapping[str, object] = MappingProxyType({}),
        personal: bool = True,
        model: AnyPath | None = None,
        create_cache: bool = True,
        neural_client: NeuralClient | None = None,
    ) -> None:
        """`settings` override the settings files. Without `personal`, personal settings and lists are not read.

        A trained `model` replaces the workspace model. Without `create_cache`, the corpus is stored only if the
        workspace already has a cache. `neural_client` replaces the default client, which waits for the neural model.
        """
        self.root = resolve_workspace(None if root is None else Path(root))
        self._configuration = Configuration(self.root, settings, personal)
        self._suppressions = Suppressions(self._configuration)
        self._model = None if model is None else load_model_file(Path(model))
        self._corpus_store = CorpusStore(self.root)
        self._create_cache = create_cache
        self.neural_client = neural_client or get_blocking_client(get_model_directory())
        self._get_ratio: RatioLookup | None = None
        self._snapshot: _Snapshot | None = None
        self._unchecked_languages: dict[str, None] = {}
        self._base: LoadedBaseModel | None = None

    @classmethod
    def around(cls, path: AnyPath = ".", *, personal: bool = True) -> Self:
        """Return a trained engine for the workspace that contains the file or directory `path`."""
        root = find_workspace_root(Path(path))
        engine = cls(root, personal=personal, create_cache=is_explicit_workspace(root, [Path(path)]))
        engine.learn()
        return engine

    @property
    def problems(self) -> list[str]:
        """Errors in settings and lists, and conditions that prevent training, one line each."""
        return self.configuration_problems + self._corpus_store.problems

    @property
    def configuration_problems(self) -> list[str]:
        """The `problems` that are errors in settings, word lists or `base-model`."""
        return (
            self._configuration.problems
            + self._configuration.ignore_patterns.problems
            + (self._base.problems if self._base else [])
        )

    @property
    def settings(self) -> Settings:
        return self._configuration.settings

    @property
    def blocked_words(self) -> frozenset[str]:
        return self._configuration.blocked_words

    @property
    def base_model(self) -> BaseModel:
        self._base = self._base or LoadedBaseModel(self.settings.base_model)
        return self._base.model

    @property
    def adapted_model(self) -> AdaptedModel:
        return self._get_snapshot().model

    @property
    def cache_directory(self) -> Path:
        return self._corpus_store.cache.directory

    def configure(self, settings: Mapping[str, object]) -> None:
        self._configuration.overrides = dict(settings)
        self._configuration.read_files()
        self._discard_outdated_base()

    def record_editor_excludes(self, editor: str) -> None:
        """Record the `exclude` of the `settings` argument under the name `editor`, for all processes to apply."""
        self._configuration.record_editor_excludes(editor)

    def reload(self) -> bool:
        """Load changed settings, word lists and a corpus that another process stored. Return whether any changed."""
        if has_changed := self._configuration.is_outdated():
            self._configuration.read_files()
        has_changed |= self._discard_outdated_base()
        if not self._model and self._corpus_store.reload_corpus(self.settings):
            self._snapshot = None
            has_changed = True
        return has_changed

    def preload(self) -> None:
        """Do the slow part of the next `reload`. Unlike the other methods, it may run in another thread."""
        self._corpus_store.preload_corpus()

    def is_stale(self) -> bool:
        """Return whether `learn` would change the corpus."""
        self.reload()
        return not self._model and self._corpus_store.is_stale(self.settings, self.base_model)

    def learn(self, progress: ProgressCallback | None = None, *, afresh: bool = False) -> TrainingResult:
        """Train on the changed files, or on all with `afresh`. `progress` gets the completed and total file counts."""
        self.reload()
        if self._model:
            return TrainingResult([], 0, {}, 0)
        previous_corpus = self._corpus_store.corpus
        # A run without personal settings must not store what they exclude, nor drop the directories that they add.
        should_store = self._configuration.has_personal_scope()
        should_store &= self._create_cache or self._corpus_store.cache.find_current_generation() is not None
        training_result = self._corpus_store.update_corpus(
            self.settings, self.base_model, progress, afresh, should_store
        )
        if self._corpus_store.corpus is not previous_corpus:
            self._snapshot = None
        return training_result

    def open(self, text: str, path: AnyPath | None = None, language: str | None = None) -> Document:
        """Return `text` parsed. `path`, which need not exist, selects the format and the document to hold out."""
        return Document.parse(*self._resolve_input(text, path, language))

    def apply_format_settings(self, document: Document) -> Document:
        """Return `document`, parsed again if the settings for its format have changed since it was opened."""
        format = document.format.with_latex_options(self.settings.latex_options)
        return document if format is document.format else replace(document, format=format).reparse_document()

    def read(self, path: AnyPath) -> Document:
        return self.open(read_text(Path(path)), path)

    def list_documents(self, path: AnyPath, *, include_skipped: bool = True) -> DocumentListing:
        """Return the documents at or below `path`. With `include_skipped`, `path` may be in a skipped directory."""
        return list_documents(self.root, self.settings, path, include_skipped)

    def pin_model(self) -> Self:
        """Return a view that keeps the current model after this engine reloads. It shares settings and word lists."""
        self._get_snapshot()
        return copy(self)

    def _resolve_input(
        self, text: str, path: AnyPath | None, language: str | None = None
    ) -> tuple[str, Format, str | None]:
        """Return the arguments of `Document.parse` for those of `open`."""
        if len(text) > MAX_DOCUMENT_BYTES:
            raise NgramError(f"{path or 'the text'}: is longer than {MAX_DOCUMENT_BYTES:,} characters; split it")
        format = detect_format(None if path is None else Path(path), language) or detect_script_format(text) or PLAIN
        return text, format.with_latex_options(self.settings.latex_options), self._get_document_name(path)

    def _get_document_name(self, path: AnyPath | None) -> str | None:
        return (
            None if path is None else DocumentListing(self.root).get_name(get_disk_spelling(resolve_path(Path(path))))
        )

    def _load_corpus(self) -> None:
        """Load the stored corpus, unless a snapshot is in use or `model` replaces the corpus."""
        if not self._snapshot and not self._model:
            self._corpus_store.reload_corpus(self.settings)

    def _get_snapshot(self) -> _Snapshot:
        if not self._snapshot:
            self._load_corpus()
            self._snapshot = _Snapshot(AdaptedModel(self.base_model, self._corpus_store.corpus, self._model))
        return self._snapshot

    def _discard_outdated_base(self) -> bool:
        """Unload the base model if the setting or the file has changed, and return whether it has."""
        if is_outdated := bool(self._base and self._base.is_outdated(self.settings.base_model)):
            self._base = self._snapshot = None
        return is_outdated


def validate_offset(document: Document, offset: int | None) -> int:
    length = len(document.source_buffer)
    if offset is not None and not 0 <= offset <= length:
        raise NgramError(f"offset {offset} is outside the text, which has {length} characters")
    return length if offset is None else offset
