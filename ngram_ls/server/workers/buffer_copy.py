"""The checker's copy of a buffer, with the state of its staged check."""

import gc

from ngram_ls.engine import Engine
from ngram_ls.proofreading.staging import CheckStage, ReviewHistory
from ngram_ls.server.positions import PositionIndex
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.diagnostics import build_diagnostics
from ngram_ls.server.workers.ratio_store import RatioStore
from ngram_ls.text.document import Document

_SLICE_SECONDS = 0.05
"""A job starts no passage after this time, so that an edit's check does not queue for long."""
_SLOW_PARSE_CHARACTERS = 200_000
_SLOW_SOURCE_CODE_PARSE_CHARACTERS = 10_000
"""Above these lengths, a full parse would delay diagnostics noticeably."""
_SLOW_RECHECK_CHARACTERS = 30_000
"""Above this length, a check with a new model costs more than twice the check of an edit."""


class BufferCopy:
    """`engine`, in the methods, is the workspace's, with the latest model."""

    def __init__(self, job: jobs.BufferJob) -> None:
        self.root = job.config.root
        self.lines = PositionIndex(job.update.text, job.update.encoding)
        self._path = job.update.path
        self._language = job.update.language
        self._document: Document | None = None
        self._is_fully_parsed = True
        self._checked_mask: str | None = None
        self._history = ReviewHistory()
        self._ratio_store = RatioStore()
        self._problems: list[str] = []
        """Every result repeats them, since the server discards one that an edit has made stale."""
        self._pinned_engine: Engine | None = None
        """A long document keeps its model after a training run, until `update_model` has caught up."""

    def apply_edit(self, start: int, end: int, text: str) -> None:
        self.lines.replace_span(start, end, text)
        # If `apply_edit` raises, the next job parses the text again instead of using a stale document.
        document = self._document
        self._document = None
        self._is_fully_parsed = False
        self._document = document and document.apply_edit(start, end, text, self.lines.text)

    def get_document(self, engine: Engine, *, is_urgent: bool = False) -> Document:
        """Return the document, fully parsed unless that is slow and the job `is_urgent`."""
        if self._document is None:
            self._document = engine.open(self.lines.text.text, self._path, self._language)
            self._is_fully_parsed = True
        limit = _SLOW_SOURCE_CODE_PARSE_CHARACTERS if self._document.format.is_source_code else _SLOW_PARSE_CHARACTERS
        if not self._is_fully_parsed and not (is_urgent and len(self.lines.text) > limit):
            self._document = self._document.reparse_document()
            self._is_fully_parsed = True
        self._document = engine.apply_format_settings(self._document)
        return self._document

    def get_checking_engine(self, engine: Engine) -> Engine:
        """Return the engine whose model has analyzed this document, or is to analyze it."""
        if self._pinned_engine and self._checked_mask is not None and len(self.lines.text) > _SLOW_RECHECK_CHARACTERS:
            return self._pinned_engine
        return self._pin_model(engine)

    def analyze_passages(self, engine: Engine, cursor: int, stage: CheckStage) -> CheckStage:
        """Do a slice of the work up to `stage`, nearest to `cursor` first. Return the stage of the remaining work."""
        return self._analyze_slice(self.get_checking_engine(engine), cursor, stage)

    def update_model(self, engine: Engine) -> bool:
        """Repeat a slice of the analysis with the latest model. Return whether that model has taken over."""
        is_analyzed = self._analyze_slice(engine, 0, CheckStage.FAST) > CheckStage.FAST
        document = self.get_document(engine, is_urgent=True)
        if is_complete := is_analyzed and engine.prepare_fluency_references(document, _SLICE_SECONDS):
            self._pin_model(engine)
        return is_complete

    def check_document(self, engine: Engine, job: jobs.Check) -> jobs.CheckResult:
        checking_engine = self.get_checking_engine(engine)
        document = self.get_document(engine, is_urgent=True)
        self._checked_mask = document.mask
        known_problems = checking_engine.problems
        settings = engine.settings
        self._ratio_store.start_check(job.cursor, job.new_ratios or [])
        get_ratio = None if job.new_ratios is None else self._ratio_store.get_ratio
        findings = checking_engine.check_incrementally(document, self._history, get_ratio) if settings.check else []
        result = build_diagnostics(findings, settings, document, self.lines, job.cursor, job.is_typing)
        result.pending_pairs = self._ratio_store.list_pending_pairs()
        result.is_complete = self._history.is_complete or not settings.check
        result.is_model_current = checking_engine.adapted_model is engine.adapted_model
        # The server's own engine reports the others.
        self._problems += [problem for problem in checking_engine.problems if problem not in known_problems]
        result.problems = [*self._problems, *checking_engine.notices]
        return result

    def reparse_document(self, engine: Engine) -> tuple[bool, int, str | None]:
        """Return the result of `jobs.Reparse`."""
        document = self.get_document(engine)
        # Lexing a large source file again would block the server's keystrokes.
        mask = document.mask if document.format.is_source_code else None
        return document.mask != self._checked_mask, jobs.compute_checksum(document.mask), mask

    def _analyze_slice(self, engine: Engine, cursor: int, stage: CheckStage) -> CheckStage:
        if not engine.settings.check:
            return CheckStage.DONE
        document = self.get_document(engine, is_urgent=True)
        return engine.analyze_passages(document, self._history, cursor, stage, _SLICE_SECONDS)

    def _pin_model(self, engine: Engine) -> Engine:
        is_replaced = self._pinned_engine and self._pinned_engine.adapted_model is not engine.adapted_model
        self._pinned_engine = engine.pin_model()
        if is_replaced:
            gc.collect()  # The old snapshot is large and has cycles, and automatic collection ignores size.
        return self._pinned_engine
