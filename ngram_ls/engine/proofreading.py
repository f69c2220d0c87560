"""The engine's checks, fixes and accepted findings."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ngram_ls.engine.core import AnyPath, EngineCore
from ngram_ls.errors import NgramError
from ngram_ls.languages.profiles import describe_missing_dictionary
from ngram_ls.neural.ratios import RatioLookup, create_blocking_lookup
from ngram_ls.proofreading.autofix import apply_fixes, select_certain_fixes
from ngram_ls.proofreading.findings import Finding, Fix, Report
from ngram_ls.proofreading.staging import CheckStage, ReviewHistory
from ngram_ls.text.document import Document
from ngram_ls.workspace.document_writer import replace_document_text
from ngram_ls.workspace.scan import ProgressCallback

if TYPE_CHECKING:
    from ngram_ls.proofreading.proofreader import Proofreader


class ProofreadingMixin(EngineCore):
    @property
    def notices(self) -> list[str]:
        """For each language that a check has met without a dictionary, a line that says how to get one."""
        return list(map(describe_missing_dictionary, self._unchecked_languages))

    def check(self, document: Document) -> list[Finding]:
        """Return the findings in `document` that are not accepted, in source order."""
        return self.check_incrementally(document, None, self._get_ratio)

    def enable_verification(self) -> None:
        """Make later checks verify doubtful detections with the neural model, which must be installed."""
        self._get_ratio = create_blocking_lookup(self.neural_client)

    def check_incrementally(
        self, document: Document, history: ReviewHistory | None, get_ratio: RatioLookup | None = None
    ) -> list[Finding]:
        """Return what `check` does, with `history` in place of the slow checkers that `analyze_passages` has to run."""
        ignored_spans = self._configuration.ignore_patterns.find_spans(document.source)
        proofreader = self._get_proofreader()
        options = self._configuration.check_options
        findings = proofreader.check_document(document, options, ignored_spans, history, get_ratio)
        return self._apply_report(document.name, Report(findings, proofreader.unchecked_languages))

    def analyze_passages(
        self, document: Document, history: ReviewHistory, offset: int, stage: CheckStage, time_limit: float
    ) -> CheckStage:
        """Do a part of the work of `check` in advance. See `Proofreader.analyze_passages`."""
        options = self._configuration.check_options
        return self._get_proofreader().analyze_passages(document, options, history, offset, stage, time_limit)

    def check_texts(
        self,
        texts: Sequence[tuple[str, AnyPath | None]],
        progress: ProgressCallback | None = None,
        *,
        processes: int = 1,
    ) -> list[list[Finding]]:
        """Return what `check` gives for each text and path in `texts`, from the cache or from up to `processes`."""
        from ngram_ls.workspace.batch_check import check_batch

        if self._get_ratio:  # The cache holds unverified findings, and one process runs the neural model.
            verified: list[list[Finding]] = []
            for text, path in texts:
                if progress:
                    progress(len(verified), len(texts))
                verified.append(self.check(self.open(text, path)))
            return verified
        self._load_corpus()
        inputs = [self._resolve_input(text, path) for text, path in texts]
        reports = check_batch(
            self._configuration, self._corpus_store, inputs, self._get_proofreader, processes, progress
        )
        return [self._apply_report(name, report) for (_, _, name), report in zip(inputs, reports, strict=True)]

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
        return self._suppressions.add_findings(
            {document.name: findings for document, findings in findings_by_document.items()}
        )

    def prune_accepted(self, documents: Iterable[Document]) -> int:
        """Remove the accepted findings that `documents` no longer contain or whose file is gone, and count them."""
        return self._suppressions.remove_stale_entries(documents)

    def _apply_report(self, name: str | None, report: Report) -> list[Finding]:
        """Record the unchecked languages of `report`, and return its findings that are not accepted."""
        self._unchecked_languages.update(dict.fromkeys(report.unchecked_languages))
        return self._suppressions.filter_findings(name, report.findings)

    def _get_proofreader(self) -> "Proofreader":
        from ngram_ls.proofreading.proofreader import Proofreader  # A slow import, which completion does not need.

        snapshot = self._get_snapshot()
        snapshot.proofreader = snapshot.proofreader or Proofreader(snapshot.passage_cache)
        return snapshot.proofreader
