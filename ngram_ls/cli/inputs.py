"""Resolves a command's PATH arguments to documents, each with the engine of its workspace."""

import argparse
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ngram_ls.cli.common import add_model_option, add_workspace_options, format_count, print_warning, show_progress
from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError, convert_internal_errors
from ngram_ls.proofreading.findings import Finding
from ngram_ls.text.document import Document
from ngram_ls.text.file_filters import OPTIONAL_EXTENSIONS, get_text_skip_reason
from ngram_ls.text.files import MAX_DOCUMENT_BYTES, decode_text, read_text
from ngram_ls.workspace.discovery import UNREADABLE_REASON, DocumentListing
from ngram_ls.workspace.paths import find_workspace_root, is_explicit_workspace, is_too_broad, resolve_path
from ngram_ls.workspace.scan import TrainingResult

STDIN = "-"


def add_path_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a directory, or - for standard input")
    parser.add_argument("--stdin-name", type=Path, metavar="FILE", help="the file that standard input stands for")
    parser.add_argument(
        "--force-exclude", action="store_true", help="skip named files that a directory walk would skip"
    )
    parser.add_argument("--list-skipped", action="store_true", help="name each skipped file, with the reason")
    add_workspace_options(parser)
    add_model_option(parser)


def select_workspace_root(args: argparse.Namespace, path: Path, fallback: Path | None = None) -> Path | None:
    if not args.workspace:
        return find_workspace_root(path, fallback)
    if not args.workspace.is_dir():
        raise NgramError(f"{args.workspace}: is not a directory")
    if is_too_broad(root := resolve_path(args.workspace)):
        raise NgramError(f"{root}: is too broad for a workspace; to learn all of it, list it in the setting `folders`")
    return root


def create_trained_engine(args: argparse.Namespace, root: Path | None) -> tuple[Engine, TrainingResult]:
    create_cache = bool(args.workspace) or is_explicit_workspace(root, map(Path, getattr(args, "paths", ())))
    engine = Engine(root, personal=not args.no_personal, model=getattr(args, "model", None), create_cache=create_cache)
    with show_progress("Learning") as report_progress:
        training_result = engine.learn(report_progress)
    for problem in engine.problems:
        print_warning(problem)
    return engine, training_result


def read_stdin() -> str:
    return decode_text(sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1), "standard input")


@dataclass(frozen=True, eq=False)
class InputFile:
    name: str
    """For display."""
    path: Path | None
    engine: Engine
    text: str

    def open_document(self) -> Document:
        return self.engine.open(self.text, self.path)


class CheckedFile(NamedTuple):
    file: InputFile
    findings: list[Finding]


class InputDocuments:
    """The documents of `args.paths`. An unreadable file, an invalid setting or an empty result sets `has_failed`."""

    def __init__(self, args: argparse.Namespace, activity: str) -> None:
        self._args = args
        self._activity = activity
        self._engines: dict[Path | None, Engine] = {}
        self._listings: dict[Path, DocumentListing] = {}
        self._skipped: dict[str, str] = {}
        """The reason, by display name. A directory's name ends in a slash."""
        self._reported_problems: set[str] = set()
        self.has_failed = False

    def __iter__(self) -> Iterator[tuple[str, Engine, Document]]:
        """Yield the display name, the engine and the parsed document of each input."""
        for file in self.read_files():
            try:
                with convert_internal_errors(file.name):
                    document = file.open_document()
            except NgramError as error:
                self.report_error(str(error))
            else:
                yield file.name, file.engine, document

    def read_files(self) -> Iterator[InputFile]:
        documents: dict[Path, tuple[str, Engine, bool]] = {}
        for argument in self._args.paths:
            for name, engine, is_named in self._expand_argument(argument):
                documents.setdefault(resolve_path(Path(name)), (name, engine, is_named))
        document_count = 0
        with show_progress(self._activity) as report_progress:
            for index, (name, engine, is_named) in enumerate(documents.values()):
                report_progress(index, len(documents))
                self._skipped.pop(name, None)
                try:
                    with convert_internal_errors(name):
                        text = read_stdin() if name == STDIN else read_text(Path(name))
                    path = self._args.stdin_name if name == STDIN else name
                    if not is_named and (reason := get_text_skip_reason(name, text)):
                        self._skipped[name] = reason
                        continue
                    document_count += 1
                    yield InputFile(str(path or name), Path(path) if path else None, engine, text)
                except NgramError as error:
                    if is_named or not name.lower().endswith(OPTIONAL_EXTENSIONS):
                        self.report_error(str(error))
                    else:
                        self._skipped[name] = str(error).removeprefix(f"{name}: ")
        self._report_skipped()
        # A pre-commit hook passes when every staged file is excluded.
        if not document_count and not self.has_failed and not (self._args.force_exclude and self._skipped):
            self.report_error(f"found no documents in {', '.join(self._args.paths)}")

    def report_new_problems(self) -> None:
        """Report the errors in settings that showed only during the check, such as a pattern that timed out."""
        for engine in self._engines.values():
            for problem in engine.configuration_problems:
                if problem not in self._reported_problems:
                    self.report_error(problem)

    def _report_skipped(self) -> None:
        if self._args.list_skipped:
            for name, reason in sorted(self._skipped.items()):
                print_warning(f"skipped {name}: {reason}")
            return
        # Nearly every workspace has a hidden directory, such as .git.
        names = [name for name, reason in self._skipped.items() if not (name.endswith("/") and reason == "hidden")]
        directory_count = sum(name.endswith("/") for name in names)
        counts = {"file": len(names) - directory_count, "folder": directory_count}
        if parts := [format_count(count, noun) for noun, count in counts.items() if count]:
            print_warning(f"skipped {' and '.join(parts)}; --list-skipped names them")

    def _expand_argument(self, argument: str) -> Iterator[tuple[str, Engine, bool]]:
        path = Path(argument)
        if argument == STDIN:
            yield argument, self._get_engine(self._args.stdin_name or Path()), True
        elif not os.path.exists(argument):  # noqa: PTH110 (Path takes "" for ".")
            self.report_error(f"{argument}: no such file or directory")
        elif is_too_broad(resolve_path(path)):
            self.report_error(
                f"{resolve_path(path)}: is too broad to be searched for documents; name files or directories in it"
            )
        elif path.is_dir():
            yield from self._walk_directory(path)
        elif not self._args.force_exclude:
            yield argument, self._get_engine(path), True
        elif self._is_listed(resolve_path(path)):
            yield argument, self._get_engine(path), False
        else:
            self._skipped[argument] = "left out by --force-exclude"

    def _is_listed(self, file: Path) -> bool:
        engine = self._get_engine(file)
        # A hook may name thousands of files, and one walk serves them all.
        top_path = engine.root if engine.root and file.is_relative_to(engine.root) else file
        if top_path not in self._listings:
            self._listings[top_path] = engine.list_documents(top_path)
        listing = self._listings[top_path]
        return listing.get_name(file) in listing.files or listing.get_name(file) in listing.deferred_files

    def _walk_directory(self, path: Path) -> Iterator[tuple[str, Engine, bool]]:
        engine = self._get_engine(path)
        real_path = resolve_path(path)
        include_skipped = not self._args.force_exclude
        listing = engine.list_documents(path, include_skipped=include_skipped)
        for name, reason in listing.skipped.items():
            if reason.startswith(UNREADABLE_REASON):
                self.report_error(f"{name}: {reason}")
            else:
                skipped_path = listing.get_path(name)
                display_path = path / skipped_path.relative_to(real_path) if real_path in skipped_path.parents else path
                self._skipped[f"{display_path}/" if name.endswith("/") else str(display_path)] = reason
        # A subdirectory may be a separate workspace.
        get_directory_engine = cache(lambda directory: self._get_engine(directory, engine.root))
        for file in map(listing.get_path, sorted(listing.files | listing.deferred_files)):
            yield str(path / file.relative_to(real_path)), get_directory_engine(file.parent), False

    def _get_engine(self, path: Path, fallback: Path | None = None) -> Engine:
        if (root := select_workspace_root(self._args, path, fallback)) not in self._engines:
            self._engines[root] = create_trained_engine(self._args, root)[0]
            self._reported_problems.update(self._engines[root].configuration_problems)
            self.has_failed |= bool(self._reported_problems)
        return self._engines[root]

    def report_error(self, message: str) -> None:
        print_warning(message)
        self.has_failed = True
