"""The engine's checks: of one document, of many, and in steps. Accepted findings are left out of all three."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ngram_ls.engine.host import ModelHost
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.errors import NgramError
from ngram_ls.neural import installation, releases
from ngram_ls.proofreading.findings import CheckOptions, Finding, Report
from ngram_ls.text.document import Document
from ngram_ls.text.formats import Format
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.scan import ProgressCallback
from ngram_ls.workspace.suppressions import Suppressions

if TYPE_CHECKING:
    from ngram_ls.proofreading.session import CheckSession

_MISSING_ENCODER_NOTICE = (
    "checking without the neural model, whose grammar part is missing: run `ngram-ls install neural` to add it"
)


class Checks:
    """The imports in the methods are slow, and completion does not need them."""

    def __init__(self, configuration: Configuration, host: ModelHost) -> None:
        self.suppressions = Suppressions(configuration)
        self._configuration = configuration
        self._host = host
        self._uses_encoder = False
        self._encoder_errors: dict[int | None, NgramError | None] = {}
        """By installation stamp, so that each installation is verified once."""
        self._notices: dict[str, None] = {}

    def list_notices(self) -> list[str]:
        return list(self._notices)

    def enable_neural_model(self) -> None:
        """Make `check_document` and `check_inputs` use the neural model. Raise NgramError if it is not usable."""
        encoder_directory = installation.get_encoder_directory()
        if not encoder_directory.exists() and installation.get_model_directory().exists():
            self._notices[_MISSING_ENCODER_NOTICE] = None
        elif not encoder_directory.exists():
            raise NgramError("the neural model is not installed: run `ngram-ls install neural`")
        elif error := self._verify_encoder():
            raise error
        else:
            self._uses_encoder = True

    def check_document(self, document: Document) -> list[Finding]:
        proofreader = self._host.get_snapshot().proofreader
        options = self._get_options(self._uses_encoder)
        ignored_spans = self._configuration.ignore_patterns.find_spans(document.source)
        [passages] = proofreader.analyze_documents([document], options)
        return self._apply_report(document.name, proofreader.build_report(document, passages, options, ignored_spans))

    def check_inputs(
        self, inputs: Sequence[tuple[str, Format, str | None]], process_count: int, progress: ProgressCallback | None
    ) -> list[list[Finding]]:
        """Return the findings for each of `inputs`, which are the arguments of `Document.parse`."""
        from ngram_ls.workspace.batch_check import BatchChecker

        host = self._host
        host.load_corpus()
        checker = BatchChecker(
            self._configuration,
            host.corpus_store,
            host.sentence_store,
            host.sentence_cache,
            lambda: host.get_snapshot().proofreader,
        )
        reports = checker.check_documents(inputs, self._get_options(self._uses_encoder), process_count, progress)
        return [self._apply_report(name, report) for (_, _, name), report in zip(inputs, reports, strict=True)]

    def create_session(self, document: Document) -> "CheckSession[Snapshot]":
        from ngram_ls.proofreading.session import CheckSession

        return CheckSession(document, self._host.get_snapshot(), self._configuration.check_options)

    def run_step(self, session: "CheckSession[Snapshot]", time_limit: float) -> list[Finding] | None:
        """Run a step of `session` with the current model and settings. Return the findings if it has a new report."""
        uses_encoder = self._configuration.settings.neural and self._is_encoder_usable()
        session.update_snapshot(self._host.get_snapshot(), self._get_options(uses_encoder))
        report = session.run_step(time_limit, self._configuration.ignore_patterns.find_spans)
        return self._apply_report(session.document.name, report) if report else None

    def _is_encoder_usable(self) -> bool:
        """Return whether the encoder is installed and intact. A damaged one gets a notice."""
        if not installation.get_encoder_directory().exists():
            return False
        if error := self._verify_encoder():
            self._notices[str(error)] = None
        return not error

    def _verify_encoder(self) -> NgramError | None:
        stamp = installation.get_install_stamp(installation.get_encoder_directory())
        if stamp not in self._encoder_errors:
            try:
                releases.verify_encoder()
                self._encoder_errors[stamp] = None
            except NgramError as error:
                self._encoder_errors[stamp] = error
        return self._encoder_errors[stamp]

    def _get_options(self, uses_neural_model: bool) -> CheckOptions:
        return replace(self._configuration.check_options, uses_neural_model=uses_neural_model)

    def _apply_report(self, name: str | None, report: Report) -> list[Finding]:
        """Record the notices of `report`, and return its findings that are not accepted."""
        self._notices.update(dict.fromkeys(report.notices))
        return self.suppressions.filter_findings(name, report.findings)
