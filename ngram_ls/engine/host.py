"""The engine's mutable models: loads and trains them, and gives out a `Snapshot` of their current state."""

from collections.abc import Sequence
from pathlib import Path

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.grammar.sentence_cache import SentenceCache
from ngram_ls.workspace.base_loader import LoadedBaseModel, load_model_file
from ngram_ls.workspace.cache import Cache
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.corpus_store import CorpusStore
from ngram_ls.workspace.scan import ProgressCallback, TrainingResult
from ngram_ls.workspace.sentence_store import SentenceStore


class ModelHost:
    def __init__(self, configuration: Configuration, model_path: Path | None, create_cache: bool) -> None:
        """The model at `model_path` replaces the corpus. For `create_cache`, see `Engine`."""
        cache = Cache(configuration.root)
        self.sentence_cache = SentenceCache()
        self.sentence_store = SentenceStore(cache)
        self.corpus_store = CorpusStore(configuration.root, cache, self.sentence_store.store_corpus)
        self._configuration = configuration
        self._model = load_model_file(model_path) if model_path else None
        self._create_cache = create_cache
        self._base: LoadedBaseModel | None = None
        self._snapshot: Snapshot | None = None

    @property
    def base_model(self) -> BaseModel:
        self._base = self._base or LoadedBaseModel(self._configuration.settings.base_model)
        return self._base.model

    @property
    def base_model_problems(self) -> list[str]:
        return self._base.problems if self._base else []

    def get_snapshot(self) -> Snapshot:
        if not self._snapshot:
            self.load_corpus()
            model = AdaptedModel(self.base_model, self.corpus_store.corpus, self._model)
            self._snapshot = Snapshot(model, self.sentence_cache)
        return self._snapshot

    def load_corpus(self) -> None:
        """Load the stored corpus, unless a snapshot is in use or a model replaces the corpus."""
        if not self._snapshot and not self._model:
            self.corpus_store.reload_corpus(self._configuration.settings)

    def reload_models(self) -> bool:
        """Load a changed base model and a corpus that another process stored. Return whether either changed."""
        has_changed = self.discard_outdated_base()
        if not self._model and self.corpus_store.reload_corpus(self._configuration.settings):
            self._snapshot = None
            has_changed = True
        return has_changed

    def discard_outdated_base(self) -> bool:
        """Unload the base model if the setting or the file has changed, and return whether it has."""
        if not self._base or not self._base.is_outdated(self._configuration.settings.base_model):
            return False
        self._base = None
        self._snapshot = None
        return True

    def is_stale(self) -> bool:
        return not self._model and self.corpus_store.is_stale(self._configuration.settings, self.base_model)

    def update_corpus(
        self, progress: ProgressCallback | None, rebuild: bool, saved_paths: Sequence[Path] = ()
    ) -> TrainingResult:
        if self._model:
            return TrainingResult([], 0, {}, 0)
        store = self.corpus_store
        previous_corpus = store.corpus
        # A run without personal settings must not store what they exclude, nor drop the directories that they add.
        should_store = self._configuration.has_personal_scope()
        should_store &= self._create_cache or store.cache.find_current_generation() is not None
        settings = self._configuration.settings
        result = store.update_corpus(settings, self.base_model, progress, rebuild, should_store, saved_paths)
        if store.corpus is not previous_corpus:
            self._snapshot = None
        return result
