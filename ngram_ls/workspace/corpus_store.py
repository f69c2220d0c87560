"""The corpus that one process has loaded, synchronized with the cache and the workspace's files."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.errors import NgramError
from ngram_ls.workspace.cache import Cache, delete_orphaned_caches
from ngram_ls.workspace.scan import ProgressCallback, TrainingResult, WorkspaceScan, get_corpus_problems, get_scope
from ngram_ls.workspace.settings import Settings


class CorpusStore:
    def __init__(self, root: Path | None, cache: Cache, store_corpus: Callable[[Corpus], Path | None]) -> None:
        """`store_corpus` writes a new generation to `cache`, as `Cache.store_corpus` does, under the cache's lock."""
        self.root = root
        self.cache = cache
        self.corpus: Corpus | None = None
        self.generation: Path | None = None
        """The cache file that contains `corpus`, if any."""
        self._store_corpus = store_corpus
        self._has_write_failed = False
        self._last_loaded: object = None
        self._preloaded: tuple[Path | None, Corpus | None] | None = None

    @property
    def problems(self) -> list[str]:
        problems = get_corpus_problems(self.corpus) if self.corpus else []
        if self._has_write_failed or (self.generation and self.generation.parent != self.cache.directory):
            location = f"is in {self.generation.parents[2]}" if self.generation else "cannot be stored"
            problems.append(f"{self.cache.directory.parents[1]} could not be written, so the learned text {location}")
        return problems

    def preload_corpus(self, should_verify: bool = True) -> None:
        """Map a new generation for the next `reload_corpus`. The GIL is mostly released meanwhile."""
        if self.cache.find_current_generation() != self.generation:
            self._preloaded = self.cache.load_corpus(should_verify)

    def reload_corpus(self, settings: Settings) -> bool:
        """Load a new generation, unless its scope differs from that of `settings`. Return whether `corpus` changed."""
        scope = get_scope(settings)
        previous_corpus = self.corpus
        current_generation = self.cache.find_current_generation()
        preloaded = self._preloaded
        self._preloaded = None
        if (current_generation, scope) != self._last_loaded:
            generation, corpus = (
                preloaded if preloaded and preloaded[0] == current_generation else self.cache.load_corpus()
            )
            self._last_loaded = generation, scope
            if not generation or (corpus and corpus.metadata.get("scope") == scope):
                self.corpus = corpus
                self.generation = generation
                self._has_write_failed = False
        return self.corpus is not previous_corpus

    def is_stale(self, settings: Settings, base: BaseModel) -> bool:
        self.reload_corpus(settings)
        return not self._is_current(self._scan_workspace(settings), base)

    def update_corpus(
        self,
        settings: Settings,
        base: BaseModel,
        progress: ProgressCallback | None,
        rebuild: bool,
        should_store: bool,
        saved_paths: Sequence[Path] = (),
    ) -> TrainingResult:
        """Train on the changed files. With `saved_paths`, a large workspace is not scanned for other changes."""
        delete_orphaned_caches()
        self.reload_corpus(settings)
        scan = WorkspaceScan.from_saved_files(self.root, settings, self.corpus, saved_paths)
        scan = scan or self._scan_workspace(settings)
        read_count = 0
        if (
            rebuild
            or not self._is_current(scan, base)
            or self.cache.list_stale_files(self.cache.find_current_generation())
        ):
            with self.cache.lock_writers():
                # Another process may have trained on newer files while this one waited for the lock.
                if self.reload_corpus(settings):
                    scan = self._scan_workspace(settings)
                if rebuild or not self._is_current(scan, base):
                    reusable_corpus = None if rebuild else self._load_previous_corpus()
                    corpus, read_count = scan.build_corpus(reusable_corpus, base, progress)
                    generation = self._store_corpus(corpus) if should_store else None
                    self.corpus = _load_new_corpus(generation) or corpus.compute_lazy_arrays()
                    self.generation = generation
                    self._last_loaded = (self.cache.find_current_generation(), scan.scope)
                    self._has_write_failed = should_store and not self.generation
                else:
                    self.cache.delete_stale_files(self.cache.find_current_generation())
        return scan.get_result(self.corpus, read_count, not self._has_write_failed)

    def _scan_workspace(self, settings: Settings) -> WorkspaceScan:
        return WorkspaceScan.from_root(self.root, settings, self._load_previous_corpus)

    def _load_previous_corpus(self) -> Corpus | None:
        return self.corpus or self.cache.load_corpus()[1]

    def _is_current(self, scan: WorkspaceScan, base: BaseModel) -> bool:
        is_in_memory_only = self.corpus is not None and not self.generation
        return (
            is_in_memory_only or self.generation == self.cache.find_current_generation()
        ) and scan.is_corpus_current(self.corpus, base)


def _load_new_corpus(generation: Path | None) -> Corpus | None:
    """Return the `generation` that this process has just written, or None if there is none or it has been deleted."""
    with suppress(NgramError):
        return Corpus.load(generation, should_verify=False) if generation else None
    return None
