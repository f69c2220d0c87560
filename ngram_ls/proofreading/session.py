"""The check of one open document, in short steps: the fast checkers first, then each slow model from the cursor out."""

import time
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from ngram_ls.grammar.sentence_cache import ModelSpec
from ngram_ls.proofreading.findings import CheckOptions, Report
from ngram_ls.proofreading.passage_analysis import DocumentPassage, measure_distance
from ngram_ls.proofreading.proofreader import Proofreader, Spans
from ngram_ls.text.document import Document

_INLINE_SECONDS = 0.015
"""A model reads an edit's sentences before the first report if that costs less than the fast checkers on a passage."""
_SLOW_RECHECK_CHARACTERS = 30_000
"""Above this length, a check with a new snapshot costs more than twice the check of an edit."""
_MIN_STEPS_PER_REPORT = 4
"""The sentences near the cursor are reported soon. The interval then doubles, as each report reads the document."""
_MAX_STEPS_PER_REPORT = 32
"""The interval between reports doubles up to this, since a report covers the whole document."""


class CheckSnapshot(Protocol):
    """One version of the adapted model."""

    @property
    def proofreader(self) -> Proofreader: ...

    def prepare_perplexities(self, document: Document, time_limit: float) -> bool:
        """Work on the status of `document` for about `time_limit` seconds, and return whether all is done."""


_Snapshot = TypeVar("_Snapshot", bound=CheckSnapshot)


class _DocumentCheck:
    """The work of one `proofreader` on one version of a document."""

    def __init__(self, proofreader: Proofreader, document: Document, options: CheckOptions, cursor: int) -> None:
        self.checkers = proofreader.registry.select_checkers(options)
        self.passages = proofreader.analyzer.split_document(document, options)
        self._analyzer = proofreader.analyzer
        self._cursor_index = document.tokens.find_first_token(cursor)
        self._passages_by_distance = sorted(self.passages, key=self._measure_distance)
        self._unread_passages = {spec: list(reversed(self._passages_by_distance)) for spec in self.checkers.models}
        """The nearest is last. A passage that has been read is removed when it is found there."""

    def run_fast_checkers(self, token_limits: dict[ModelSpec, float], deadline: float) -> bool:
        """Analyze one passage, and more until `deadline`. Return whether all are ready for a report."""
        passages = [passage for passage in self._passages_by_distance if not self._is_reportable(passage)]
        for index, passage in enumerate(passages):
            if index and time.monotonic() >= deadline:
                return False
            self._analyzer.analyze_passages([passage], self.checkers, token_limits)
        return True

    def find_unfinished_model(self) -> ModelSpec | None:
        return next((spec for spec in self.checkers.models if self._find_unread_passage(spec)), None)

    def run_model(self, spec: ModelSpec, deadline: float) -> bool:
        """Run the model `spec` on one batch, and on more until `deadline`. Return whether it has read everything."""
        while passage := self._find_unread_passage(spec):
            self._analyzer.read_nearest_sentences(passage, spec, self._cursor_index - passage.start)
            if not passage.analysis.progress[spec].list_unread_windows():
                self._analyzer.analyze_passages([passage], self.checkers, {spec: 0})
            if time.monotonic() >= deadline:
                break
        return self._find_unread_passage(spec) is None

    def _find_unread_passage(self, spec: ModelSpec) -> DocumentPassage | None:
        checkers = [checker for checker in self.checkers.slow if checker.model == spec]
        passages = self._unread_passages[spec]
        while passages and all(map(passages[-1].analysis.is_complete, checkers)):
            passages.pop()
        return passages[-1] if passages else None

    def _is_reportable(self, passage: DocumentPassage) -> bool:
        """Return whether `passage` has the fast results, and the detections in all that the slow models have read."""
        analysis = passage.analysis
        started_checkers = [checker for checker in self.checkers.slow if checker.model in analysis.progress]
        return analysis.has_fast_results(self.checkers) and all(map(analysis.has_detections, started_checkers))

    def _measure_distance(self, passage: DocumentPassage) -> int:
        return measure_distance(self._cursor_index, passage.start, passage.start + len(passage.passage.ids))


class CheckSession(Generic[_Snapshot]):
    """Call `update_document` after any change, and then `run_step` until `is_complete` and `is_snapshot_current`.

    The last report equals that of `Proofreader.check_document`, whatever steps and edits preceded it.
    """

    def __init__(self, document: Document, snapshot: _Snapshot, options: CheckOptions) -> None:
        self.document = document
        self.snapshot = snapshot
        """The source of the reports. A long document keeps it until the latest one has analyzed the document."""
        self.is_complete = False
        """Whether the last report had the results of all checkers."""
        self._latest_snapshot = snapshot
        self._options = options
        self._cursor = 0
        self._checks: dict[Proofreader, _DocumentCheck] = {}
        self._token_limits: dict[ModelSpec, float] = {}
        """For the models that have run. Any other may be slow to load or damaged, so no first report waits for it."""
        self._has_reported = False
        self._is_report_due = True
        self._steps_per_report = _MIN_STEPS_PER_REPORT
        self._steps_since_report = 0

    @property
    def is_snapshot_current(self) -> bool:
        return self.snapshot is self._latest_snapshot

    def update_document(self, document: Document, cursor: int) -> None:
        """Restart on `document`, nearest to the offset `cursor` first. The work on unchanged passages is kept."""
        self.document = document
        self._cursor = cursor
        self._checks = {}
        self._is_report_due = True
        self._steps_per_report = _MIN_STEPS_PER_REPORT
        if not self._has_reported or len(document.source_buffer) <= _SLOW_RECHECK_CHARACTERS:
            self.snapshot = self._latest_snapshot

    def update_snapshot(self, snapshot: _Snapshot, options: CheckOptions) -> None:
        """Restart if `snapshot` or `options` is new."""
        if snapshot is not self._latest_snapshot or options != self._options:
            self._latest_snapshot = snapshot
            self._options = options
            self.update_document(self.document, self._cursor)

    def run_step(self, time_limit: float, find_ignored_spans: Callable[[str], Spans] = lambda _: ()) -> Report | None:
        """Work for about `time_limit` seconds. Return a report if there are new results, or else None."""
        deadline = time.monotonic() + time_limit
        if not self._is_report_due:
            self._is_report_due = self._run_background_work(deadline)
        check = self._get_check(self.snapshot)
        if not (self._is_report_due and check.run_fast_checkers(self._token_limits, deadline)):
            return None
        report = self.snapshot.proofreader.build_report(
            self.document, check.passages, self._options, find_ignored_spans(self.document.source)
        )
        self.is_complete = not check.find_unfinished_model()
        self._has_reported = True
        self._is_report_due = False
        self._steps_since_report = 0
        return report

    def _run_background_work(self, deadline: float) -> bool:
        """Continue the work that the last report lacked until `deadline`, and return whether a report is due."""
        if not self.is_snapshot_current:
            return self._prepare_latest_snapshot(deadline)
        check = self._get_check(self.snapshot)
        spec = check.find_unfinished_model()
        if spec is None:
            return True
        is_finished = check.run_model(spec, deadline)
        self._token_limits[spec] = spec.tokens_per_second * _INLINE_SECONDS
        self._steps_since_report += 1
        if self._steps_since_report < self._steps_per_report:
            return is_finished
        self._steps_per_report = min(2 * self._steps_per_report, _MAX_STEPS_PER_REPORT)
        return True

    def _prepare_latest_snapshot(self, deadline: float) -> bool:
        """Repeat the analysis with the latest snapshot until `deadline`. Return whether it has taken over."""
        snapshot = self._latest_snapshot
        is_analyzed = self._get_check(snapshot).run_fast_checkers(self._token_limits, deadline)
        if is_analyzed and snapshot.prepare_perplexities(self.document, deadline - time.monotonic()):
            self._checks.pop(self.snapshot.proofreader, None)
            self.snapshot = snapshot
        return self.is_snapshot_current

    def _get_check(self, snapshot: _Snapshot) -> _DocumentCheck:
        proofreader = snapshot.proofreader
        if proofreader not in self._checks:
            self._checks[proofreader] = _DocumentCheck(proofreader, self.document, self._options, self._cursor)
        return self._checks[proofreader]
