"""The checker's copy of a buffer."""

import gc

import numpy as np

from ngram_ls.engine import Engine
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.proofreading.session import CheckSession
from ngram_ls.server.positions import PositionIndex
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.diagnostics import build_diagnostics
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import BOUNDARY

_STEP_SECONDS = 0.05
"""A step starts no passage or batch of sentences after this time, so that an edit's check does not queue for long."""
_SLOW_PARSE_CHARACTERS = 200_000
"""Above this length, a full parse would delay diagnostics noticeably."""
_SLOW_SOURCE_CODE_PARSE_CHARACTERS = 10_000
"""The same limit for source code, whose lexers are slower."""


class BufferCopy:
    def __init__(self, job: jobs.BufferJob) -> None:
        self.root = job.config.root
        self.lines = PositionIndex(job.update.text, job.update.encoding)
        self._path = job.update.path
        self._language = job.update.language
        self._document: Document | None = None
        self._is_fully_parsed = True
        self._checked_mask: str | None = None
        self._session: CheckSession[Snapshot] | None = None
        self._problems: list[str] = []
        """Every result repeats them, since the server discards one that an edit has made stale."""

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

    def count_sentences(self) -> int:
        """Return the number of sentences, or 0 if the text has not been parsed."""
        return 0 if self._document is None else int(np.count_nonzero(self._document.tokens.forms == BOUNDARY))

    def get_checked_snapshot(self, engine: Engine) -> Snapshot:
        """Return the snapshot of the last check, which has the document's scores cached."""
        return self._session.snapshot if self._session else engine.snapshot

    def run_check_step(self, engine: Engine, job: jobs.CheckStep) -> jobs.CheckResult | None:
        document = self.get_document(engine, is_urgent=True)
        self._checked_mask = document.mask
        if not engine.settings.check:
            self._session = None
            return build_diagnostics([], engine.settings, document, self.lines, job.cursor, job.is_typing)
        session = self._session = self._session or engine.checks.create_session(document)
        if job.should_restart or document is not session.document:
            session.update_document(document, job.cursor)
        known_problems = engine.problems
        previous_snapshot_id = id(session.snapshot)
        findings = engine.checks.run_step(session, _STEP_SECONDS)
        if id(session.snapshot) != previous_snapshot_id:
            gc.collect()  # The old snapshot is large and has cycles, and automatic collection ignores size.
        if findings is None:
            return None
        result = build_diagnostics(findings, engine.settings, document, self.lines, job.cursor, job.is_typing)
        result.is_complete = session.is_complete
        result.is_model_current = session.is_snapshot_current
        # The server's own engine reports the others.
        self._problems += [problem for problem in engine.problems if problem not in known_problems]
        result.problems = [*self._problems, *engine.notices]
        return result

    def reparse_document(self, engine: Engine) -> tuple[bool, int, str | None]:
        """Return the result of `jobs.Reparse`."""
        document = self.get_document(engine)
        # Lexing a large source file again would block the server's keystrokes.
        mask = document.mask if document.format.is_source_code else None
        return document.mask != self._checked_mask, jobs.compute_checksum(document.mask), mask
