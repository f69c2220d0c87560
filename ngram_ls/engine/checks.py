"""The engine's checks: of one document, of many, and in steps. Accepted findings are left out of all three."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ngram_ls.engine.host import ModelHost
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.neural.client import NeuralClient
from ngram_ls.neural.ratios import create_blocking_lookup
from ngram_ls.proofreading.findings import CheckOptions, Finding, Report
from ngram_ls.text.document import Document
from ngram_ls.text.formats import Format
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.scan import ProgressCallback
from ngram_ls.workspace.suppressions import Suppressions

if TYPE_CHECKING:
    from ngram_ls.proofreading.session import CheckSession
    from ngram_ls.proofreading.verification import Verifier


class Checks:
    """The imports in the methods are slow, and completion does not need them."""

    def __init__(self, configuration: Configuration, host: ModelHost, neural_client: NeuralClient) -> None:
        self.suppressions = Suppressions(configuration)
        self._configuration = configuration
        self._host = host
        self._neural_client = neural_client
        self._verifier: Verifier | None = None
        self._notices: dict[str, None] = {}

    def list_notices(self) -> list[str]:
        return list(self._notices)

    def enable_neural_model(self) -> None:
        """Make `check_document` and `check_inputs` use the neural model. Raise NgramError if it is not usable."""
        from ngram_ls.proofreading.verification import Verifier

        self._verifier = Verifier(create_blocking_lookup(self._neural_client))

    def check_document(self, document: Document) -> list[Finding]:
        proofreader = self._host.get_snapshot().proofreader
        options = self._get_options(uses_neural_model=bool(self._verifier))
        ignored_spans = self._configuration.ignore_patterns.find_spans(document.source)
        [passages] = proofreader.analyze_documents([document], options)
        report = proofreader.build_report(document, passages, options, ignored_spans, self._verifier)
        return self._apply_report(document.name, report)

    def check_inputs(
        self, inputs: Sequence[tuple[str, Format, str | None]], process_count: int, progress: ProgressCallback | None
    ) -> list[list[Finding]]:
        """Return the findings for each of `inputs`, which are the arguments of `Document.parse`."""
        from ngram_ls.workspace.batch_check import BatchChecker

        if self._verifier:  # One process runs the neural model.
            findings: list[list[Finding]] = []
            for arguments in inputs:
                if progress:
                    progress(len(findings), len(inputs))
                findings.append(self.check_document(Document.parse(*arguments)))
            return findings
        host = self._host
        host.load_corpus()
        checker = BatchChecker(
            self._configuration,
            host.corpus_store,
            host.sentence_store,
            host.sentence_cache,
            lambda: host.get_snapshot().proofreader,
        )
        reports = checker.check_documents(inputs, self._configuration.check_options, process_count, progress)
        return [self._apply_report(name, report) for (_, _, name), report in zip(inputs, reports, strict=True)]

    def create_session(self, document: Document) -> "CheckSession[Snapshot]":
        from ngram_ls.proofreading.session import CheckSession

        return CheckSession(document, self._host.get_snapshot(), self._configuration.check_options)

    def run_step(self, session: "CheckSession[Snapshot]", time_limit: float) -> list[Finding] | None:
        """Run a step of `session` with the current model and settings. Return the findings if it has a new report."""
        from ngram_ls.proofreading.verification import BackgroundVerifier

        uses_neural_model = self._configuration.settings.neural and self._neural_client.is_available()
        if uses_neural_model != bool(session.verifier):
            session.verifier = BackgroundVerifier(self._neural_client) if uses_neural_model else None
        session.update_snapshot(self._host.get_snapshot(), self._get_options(uses_neural_model))
        report = session.run_step(time_limit, self._configuration.ignore_patterns.find_spans)
        return self._apply_report(session.document.name, report) if report else None

    def _get_options(self, uses_neural_model: bool) -> CheckOptions:
        return replace(self._configuration.check_options, uses_neural_model=uses_neural_model)

    def _apply_report(self, name: str | None, report: Report) -> list[Finding]:
        """Record the notices of `report`, and return its findings that are not accepted."""
        self._notices.update(dict.fromkeys(report.notices))
        return self.suppressions.filter_findings(name, report.findings)
