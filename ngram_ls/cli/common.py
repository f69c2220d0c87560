"""Options and output that the commands share."""

import argparse
import codecs
import gc
import glob
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

EXIT_ERROR = 2
"""The exit status for invalid input or a failed operation."""
_PROGRESS_DELAY_SECONDS = 0.5

# Control characters, and those that break lines or reorder text.
_CONTROL_REPLACEMENTS = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], "\N{REPLACEMENT CHARACTER}"
)
_ASCII_PUNCTUATION = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-", "—": "-"})


def configure_output_encoding() -> None:
    """Write UTF-8 instead of a Windows code page to redirected output, and replace what other encodings lack."""

    def replace_with_ascii(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        text = error.object[error.start : error.end].translate(_ASCII_PUNCTUATION)
        return text.encode("ascii", "replace").decode(), error.end

    codecs.register_error("ngram-ls", replace_with_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_windows_default = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            is_code_page = is_windows_default or codecs.lookup(stream.encoding).name.startswith("cp")
            stream.reconfigure(encoding="utf-8" if is_code_page and not stream.isatty() else None, errors="ngram-ls")


@contextmanager
def freeze_new_objects() -> Iterator[None]:
    """Exempt the objects that the context allocates, such as modules, from the garbage collector's traversals."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def expand_globs(arguments: list[str]) -> list[str]:
    """Return `arguments` with glob patterns expanded, which Windows shells leave to the program."""
    paths = []
    for argument in arguments:
        matches = [] if os.path.lexists(argument) else glob.glob(argument, recursive=True)  # noqa: PTH207
        paths += sorted(matches) or [argument]
    return paths


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_workspace_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workspace",
        type=Path,
        metavar="DIRECTORY",
        help="the directory to learn from (default: the nearest with ngram-ls.toml or .git, else the current one)",
    )
    parser.add_argument(
        "--no-personal", action="store_true", help="leave out your personal settings and word lists, as CI does"
    )


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="a trained model or ARPA file, in place of the workspace's writing")


def escape_control_characters(text: str) -> str:
    """Return `text` without the characters that could control a terminal or start a new line."""
    return text.translate(_CONTROL_REPLACEMENTS)


def format_count(count: int, noun: str) -> str:
    """Return "1 file" or "1,200 files" for the `noun` "file"."""
    return f"{count:,} {noun if count == 1 else f'{noun}s'}"


def print_warning(message: str) -> None:
    print(f"ngram-ls: {escape_control_characters(message)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


@contextmanager
def show_progress(description: str, unit: str = "files") -> Iterator[Callable[[int, int], None]]:
    """Yield a callback of the completed and total counts. A bar appears on a terminal, after a short delay."""
    bar = None

    def report_progress(completed: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            if not 0 < completed < total or not sys.stderr.isatty():
                return
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # A second thread would rule out forking.
            bar = tqdm(desc=description, unit=f" {unit}", leave=False, delay=_PROGRESS_DELAY_SECONDS)
        bar.total = total
        bar.update(completed - bar.n)

    try:
        yield report_progress
    finally:
        if bar is not None:
            bar.close()
