"""The facade over one workspace: the Python API, which the server and the commands call too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.analysis import explanations
from ngram_ls.analysis.perplexity import Fluency, Surprisal, compute_surprisal
from ngram_ls.engine.checks import Checks
from ngram_ls.engine.completion import Completer
from ngram_ls.engine.documents import AnyPath, resolve_input
from ngram_ls.engine.host import ModelHost
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.errors import NgramError
from ngram_ls.neural.client import NeuralClient, get_blocking_client
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.proofreading.autofix import apply_fixes, select_certain_fixes
from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.files import read_text
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.discovery import DocumentListing, list_documents
from ngram_ls.workspace.document_writer import replace_document_text
from ngram_ls.workspace.paths import find_workspace_root, is_explicit_workspace, resolve_workspace
from ngram_ls.workspace.scan import ProgressCallback, TrainingResult
from ngram_ls.workspace.settings import Settings
from ngram_ls.workspace.word_lists import BLOCKED_WORDS_FILE, USER_WORDS_FILE, validate_word

if TYPE_CHECKING:
    from ngram_ls.engine.revision import Reviser
    from ngram_ls.prediction import Suggestion
    from ngram_ls.revision.entries import Section
    from ngram_ls.revision.search import SearchResult
    from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary


class Engine:
    """Reads no document until `learn`, and answers from the cache until then. It is not thread-safe.

    The work is done by its parts: the configuration, a `ModelHost` with its `snapshot`, `completer` and `checks`.
    """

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
        self.neural_client = neural_client or get_blocking_client(get_model_directory())
        self._configuration = Configuration(self.root, settings, personal)
        self._host = ModelHost(self._configuration, None if model is None else Path(model), create_cache)
        self.completer = Completer(self._configuration, self._host, self.neural_client)
        self.checks = Checks(self._configuration, self._host)

    @classmethod
    def around(cls, path: AnyPath = ".", *, personal: bool = True) -> Self:
        """Return a trained engine for the workspace that contains the file or directory `path`."""
        root = find_workspace_root(Path(path))
        engine = cls(root, personal=personal, create_cache=is_explicit_workspace(root, [Path(path)]))
        engine.learn()
        return engine

    # Settings and models

    @property
    def problems(self) -> list[str]:
        """Errors in settings and lists, and conditions that prevent training, one line each."""
        return self.configuration_problems + self._host.corpus_store.problems

    @property
    def configuration_problems(self) -> list[str]:
        """The `problems` that are errors in settings, word lists or `base-model`."""
        configuration = self._configuration
        return configuration.problems + configuration.ignore_patterns.problems + self._host.base_model_problems

    @property
    def settings(self) -> Settings:
        return self._configuration.settings

    @property
    def snapshot(self) -> Snapshot:
        return self._host.get_snapshot()

    @property
    def base_model(self) -> BaseModel:
        return self._host.base_model

    @property
    def adapted_model(self) -> AdaptedModel:
        return self.snapshot.model

    @property
    def cache_directory(self) -> Path:
        return self._host.corpus_store.cache.directory

    def configure(self, settings: Mapping[str, object]) -> None:
        self._configuration.overrides = dict(settings)
        self._configuration.read_files()
        self._host.discard_outdated_base()

    def record_editor_excludes(self, editor: str) -> None:
        """Record the `exclude` of the `settings` argument under the name `editor`, for all processes to apply."""
        self._configuration.record_editor_excludes(editor)

    def reload(self) -> bool:
        """Load changed settings, word lists and a corpus that another process stored. Return whether any changed."""
        if is_outdated := self._configuration.is_outdated():
            self._configuration.read_files()
        return self._host.reload_models() or is_outdated

    def preload(self, *, should_verify: bool = True) -> None:
        """Do the slow part of the next `reload`. Unlike the other methods, it may run in another thread.

        `should_verify` may be False if another process has just loaded or written the cache.
        """
        self._host.corpus_store.preload_corpus(should_verify)

    def is_stale(self) -> bool:
        """Return whether `learn` would change the corpus."""
        self.reload()
        return self._host.is_stale()

    def learn(
        self, progress: ProgressCallback | None = None, *, afresh: bool = False, saved_paths: Sequence[Path] = ()
    ) -> TrainingResult:
        """Train on the changed files, or on all with `afresh`. `progress` gets the completed and total file counts.

        With `saved_paths`, a large workspace is not scanned for other changes.
        """
        self.reload()
        return self._host.update_corpus(progress, afresh, saved_paths)

    # Documents

    def open(self, text: str, path: AnyPath | None = None, language: str | None = None) -> Document:
        """Return `text` parsed. `path`, which need not exist, selects the format and the document to hold out."""
        return Document.parse(*resolve_input(self._configuration, text, path, language))

    def read(self, path: AnyPath) -> Document:
        return self.open(read_text(Path(path)), path)

    def apply_format_settings(self, document: Document) -> Document:
        """Return `document`, parsed again if the settings for its format have changed since it was opened."""
        format = document.format.with_latex_options(self.settings.latex_options)
        return document if format is document.format else replace(document, format=format).reparse_document()

    def list_documents(self, path: AnyPath, *, include_skipped: bool = True) -> DocumentListing:
        """Return the documents at or below `path`. With `include_skipped`, `path` may be in a skipped directory."""
        return list_documents(self.root, self.settings, path, include_skipped)

    # Completion

    def complete(self, document: Document, offset: int | None = None, limit: int = 10) -> list["Suggestion"]:
        """Return up to `limit` completions at `offset` (default: the end of `document`), best first."""
        return self.completer.complete_word(document, offset, limit)

    def ghost_text(self, document: Document, offset: int | None = None, selected: str | None = None) -> str:
        """Return the text to insert at `offset`, or "" if no prediction is confident."""
        return self.completer.get_ghost_text(document, offset, selected)

    def get_word_end_probability(self, document: Document, offset: int | None = None) -> float:
        return self.completer.get_word_end_probability(document, offset)

    @property
    def used_neural_scores(self) -> bool:
        return self.completer.used_neural_scores

    # Checking

    @property
    def notices(self) -> list[str]:
        """For each dictionary or library that a check has lacked, a line that says how to get it."""
        return self.checks.list_notices()

    def check(self, document: Document) -> list[Finding]:
        """Return the findings in `document` that are not accepted, in source order."""
        return self.checks.check_document(document)

    def check_texts(
        self,
        texts: Sequence[tuple[str, AnyPath | None]],
        progress: ProgressCallback | None = None,
        *,
        processes: int = 1,
    ) -> list[list[Finding]]:
        """Return what `check` gives for each text and path in `texts`, from the cache or from up to `processes`."""
        inputs = [resolve_input(self._configuration, text, path) for text, path in texts]
        return self.checks.check_inputs(inputs, processes, progress)

    def enable_verification(self) -> None:
        """Make later checks use the neural model, which must be installed."""
        self.checks.enable_neural_model()

    def fix_file(self, path: AnyPath) -> list[Fix]:
        """Apply the nearly certain fixes to the file at `path`, and return them."""
        document = self.read(path)
        if fixes := select_certain_fixes(document, self.check(document)):
            replace_document_text(Path(path), document.source, apply_fixes(document.source, fixes))
        return fixes

    def accept(self, document: Document, finding: Finding) -> None:
        """Suppress `finding` in `document`: in the workspace's list, or the personal one if `document` is ignored."""
        if self.accept_all({document: [finding]}):
            raise NgramError(f"{document.name}: is ignored, so this needs the personal list, which is disabled")

    def accept_all(self, findings_by_document: Mapping[Document, Sequence[Finding]]) -> list[str]:
        """Accept many findings. Return the names of ignored documents that were skipped, without a personal list."""
        findings_by_name = {document.name: findings for document, findings in findings_by_document.items()}
        return self.checks.suppressions.add_findings(findings_by_name)

    def prune_accepted(self, documents: Iterable[Document]) -> int:
        """Remove the accepted findings that `documents` no longer contain or whose file is gone, and count them."""
        return self.checks.suppressions.remove_stale_entries(documents)

    # Perplexity

    def surprisal(self, document: Document) -> Surprisal:
        return compute_surprisal(self.snapshot.passage_cache, document)

    def perplexity(self, document: Document, start: int | None = None, end: int | None = None) -> Fluency:
        return self.snapshot.compute_perplexity(document, start, end)

    def explain_word(self, document: Document, offset: int) -> explanations.WordExplanation | None:
        """Return the probability, alternatives and counts of the word at `offset`, or None if there is no word."""
        return explanations.explain_word(self.snapshot.passage_cache, document, offset)

    def explain_fluency(self, document: Document, fluency: Fluency) -> str:
        return self.snapshot.explain_fluency(document, fluency)

    # Revision

    @cached_property
    def reviser(self) -> "Reviser":
        from ngram_ls.engine.revision import Reviser  # A slow import, which completion and checking do not need.

        return Reviser(self._configuration, self._host)

    def search_phrase(self, query: str, documents: Sequence[Document] = (), limit: int | None = None) -> "SearchResult":
        """Return the uses of `query`, in which `_` is any one word. `documents` replace their saved versions."""
        return self.reviser.search_phrase(query, documents, limit)

    def find_references(self, document: Document, offset: int) -> "SearchResult | None":
        """Return the uses of the longest phrase at `offset` that occurs elsewhere, or None if no word is there."""
        return self.reviser.find_references([document], offset)

    def find_repetition(self, *documents: Document) -> dict[str, "Section"]:
        """Return the lists of what `documents` repeat, by kind. They are read as one text."""
        return self.reviser.find_repetition(documents)

    def find_unlikely_phrases(self, document: Document) -> "Section":
        return self.reviser.find_unlikely_phrases(document, self.check(document))

    # Word lists

    @property
    def blocked_words(self) -> frozenset[str]:
        return self._configuration.blocked_words

    def is_word_known(self, word: str) -> bool:
        """Return whether `word` is in the dictionary or in a word list, ignoring case."""
        word = normalize_word(word)
        model = self.adapted_model
        is_in_dictionary = model.base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, model.vocabulary.get_ids([word]))
        return bool(is_in_dictionary[0]) or word in map(normalize_word, self._configuration.user_words)

    def add_word(self, word: str, personal: bool = False) -> None:
        self._configuration.update_list(USER_WORDS_FILE, personal, [validate_word(word)])

    def never_suggest(self, word: str) -> None:
        """Block `word` from completion. It goes to the personal list, as it may be unsuitable to commit."""
        self._configuration.update_list(BLOCKED_WORDS_FILE, self._configuration.personal, [validate_word(word)])

    def import_words(self, path: AnyPath, personal: bool = False) -> "ImportedVocabulary":
        """Add another checker's list at `path` to the word list and `[terms]`, and return what it contained."""
        from ngram_ls.workspace.importers import read_vocabulary

        vocabulary = read_vocabulary(Path(path))
        self._configuration.import_vocabulary(vocabulary, personal)
        return vocabulary

    def word_list(self, personal: bool = False) -> Path:
        """Return the path of the workspace's or the `personal` word list, which is created if it is missing."""
        return self._configuration.update_list(USER_WORDS_FILE, personal)
