"""`ngram-ls check`: reports, fixes or accepts the editor's findings, for a terminal, a script or CI."""

import argparse
import gc
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import get_args

from ngram_ls.cli.common import EXIT_ERROR, format_count, print_warning, show_progress
from ngram_ls.cli.finding_formats import FORMAT_NAMES, print_findings
from ngram_ls.cli.inputs import STDIN, CheckedFile, InputDocuments, InputFile, add_path_arguments
from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError, describe_internal_error
from ngram_ls.proofreading.findings import Finding
from ngram_ls.text.line_index import LineIndex
from ngram_ls.workspace.settings import Severity

_EXIT_FINDINGS = 1
_MAX_CORE_COUNT = 8
"""Bounds the memory of the forked processes."""
_GC_THRESHOLD = 20_000
"""In allocations. At the default of 700, the collector takes 2% of the time and frees almost nothing."""
_SEVERITIES = [*get_args(Severity)[1:], "never"]
"""In increasing order."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_path_arguments(parser)
    parser.add_argument(
        "--format",
        choices=FORMAT_NAMES,
        help="full adds the source line, and is the default on a terminal; github makes annotations",
    )
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="print JSON")
    parser.add_argument("--since", metavar="REF", help="report only the lines changed since this git revision")
    parser.add_argument(
        "--fail-on",
        choices=_SEVERITIES,
        default="information",
        help="the lowest severity that gives exit status 1 (default: %(default)s)",
    )
    for option, description in (
        ("--neural", "also check grammar with the neural model, which finds more and is much slower"),
        ("--fix", "apply the fixes that are nearly certain, and report the other findings"),
        ("--diff", "print what --fix would change, without writing"),
        ("--interactive", "apply the certain fixes, and ask about each other finding"),
        ("--accept-all", "record all findings as accepted, so that only new ones are reported"),
        ("--prune", "remove the accepted findings whose text or file no longer exists"),
    ):
        parser.add_argument(option, action="store_true", help=description)


def run(args: argparse.Namespace) -> int:
    _validate_options(args)
    gc.set_threshold(_GC_THRESHOLD)
    inputs = InputDocuments(args, "Reading")
    files = list(inputs.read_files())
    for engine in _group_by_engine(files) if args.neural else ():
        engine.enable_verification()
    if args.prune:
        _prune_accepted(files)
    checked_files = _check_files(files, args.since, inputs.report_error)
    has_changes = False
    if args.fix or args.diff or args.interactive:
        from ngram_ls.cli import fixing

        if args.diff:
            has_changes = fixing.print_diffs(checked_files)
        else:
            checked_files = fixing.fix_files(checked_files, args.interactive, inputs.report_error)
    if args.accept_all:
        _accept_findings(checked_files)
        checked_files = []
    inputs.report_new_problems()
    if args.diff:
        return _get_exit_status(inputs.has_failed, has_changes)
    print_findings(checked_files, args.format, not inputs.has_failed)
    severities = {
        file.engine.settings.severity[finding.code] for file, findings in checked_files for finding in findings
    }
    has_findings = not severities.isdisjoint(_SEVERITIES[_SEVERITIES.index(args.fail_on) :])
    return _get_exit_status(inputs.has_failed, has_findings)


def _get_exit_status(has_failed: bool, has_findings: bool) -> int:
    if has_failed:
        return EXIT_ERROR
    return _EXIT_FINDINGS if has_findings else 0


def _validate_options(args: argparse.Namespace) -> None:
    if args.diff and (args.interactive or args.accept_all or args.prune or args.format):
        raise NgramError("--diff only prints a patch: it excludes --interactive, --accept-all, --prune and --format")
    if STDIN in args.paths and not args.diff and (args.fix or args.interactive or args.accept_all or args.prune):
        raise NgramError("standard input cannot be fixed, accepted or pruned: name the file, or use --diff")
    if STDIN in args.paths and args.since is not None and not args.stdin_name:
        raise NgramError("--since needs --stdin-name for standard input")


def _check_files(files: list[InputFile], since: str | None, report_error: Callable[[str], None]) -> list[CheckedFile]:
    """Return each of `files` with its findings: with `since`, only those on lines changed since that revision."""
    changed_lines: dict[InputFile, set[int]] = {}
    if since is not None:
        from ngram_ls.workspace.revisions import Revision

        revision = Revision(since)
        changed_lines = {file: revision.find_changed_lines(file.path, file.text) for file in files if file.path}
        files = [file for file in files if changed_lines[file]]
    findings_by_file: dict[InputFile, list[Finding]] = {}
    for engine, group in _group_by_engine(files).items():
        findings_by_file |= _check_group(engine, group, report_error)
    files = [file for file in files if file in findings_by_file]
    for notice in dict.fromkeys(notice for engine in _group_by_engine(files) for notice in engine.notices):
        print_warning(notice)
    for file in files if changed_lines else ():
        lines = LineIndex(file.text)
        findings_by_file[file] = [
            finding
            for finding in findings_by_file[file]
            if not changed_lines[file].isdisjoint(lines.find_lines([finding.start, finding.end - 1]).tolist())
        ]
    return [CheckedFile(file, findings_by_file[file]) for file in files]


def _check_group(
    engine: Engine, files: list[InputFile], report_error: Callable[[str], None]
) -> dict[InputFile, list[Finding]]:
    """Return the findings of `files`. After an internal error, bisect them to report and omit only those that fail."""
    texts = [(file.text, file.path) for file in files]
    try:
        with show_progress("Checking") as report_progress:
            results = engine.check_texts(texts, report_progress, processes=_count_cores())
    except (NgramError, OSError):
        raise
    except Exception as error:
        if len(files) == 1:
            report_error(f"{files[0].name}: caused {describe_internal_error(error)}")
            return {}
        middle = len(files) // 2
        return _check_group(engine, files[:middle], report_error) | _check_group(engine, files[middle:], report_error)
    return dict(zip(files, results, strict=True))


def _count_cores() -> int:
    core_count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(core_count or 1, _MAX_CORE_COUNT)


def _accept_findings(checked_files: list[CheckedFile]) -> None:
    findings_by_file = {file: findings for file, findings in checked_files if findings}
    count = 0
    for engine, files in _group_by_engine(list(findings_by_file)).items():
        documents = {file.open_document(): findings_by_file[file] for file in files}
        rejected_names = engine.accept_all(documents)
        count += sum(len(findings) for document, findings in documents.items() if document.name not in rejected_names)
        for name in rejected_names:
            print_warning(f"{name}: its findings were not accepted, as it is ignored and --no-personal is set")
    print_warning(f"accepted {format_count(count, 'finding')}")


def _prune_accepted(files: list[InputFile]) -> None:
    groups = _group_by_engine(files).items()
    count = sum(engine.prune_accepted(map(InputFile.open_document, group)) for engine, group in groups)
    print_warning(f"removed {format_count(count, 'stale accepted finding')}")


def _group_by_engine(files: list[InputFile]) -> dict[Engine, list[InputFile]]:
    groups = defaultdict(list)
    for file in files:
        groups[file.engine].append(file)
    return groups
