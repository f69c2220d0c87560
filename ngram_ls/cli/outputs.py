"""Validation of output paths, so that a mistyped option never replaces an unrelated file."""

import argparse
import gzip
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import MAGIC
from ngram_ls.text.formats import detect_format

OutputKind = Literal["model", "counts file", "report"]
COUNTS_HEADER = b"ngram\tcount\teffective\n"
_HEADER_BYTES = 1 << 16
"""How much of an existing file is read to recognize its kind."""
_SIGNATURES: dict[OutputKind, re.Pattern[bytes]] = {
    "model": re.compile(MAGIC + rb'.{8}\{"version"|(?:\xef\xbb\xbf)?\s*\\data\\\s+ngram\s', re.DOTALL),
    "counts file": re.compile(COUNTS_HEADER.rstrip() + rb"\r?\n"),
    "report": re.compile(rb"<!DOCTYPE html>.{,400}Content-Security-Policy.{,400}<title>Writing report<", re.DOTALL),
}
_ARPA_AFTER_COMMENTS = re.compile(rb"^\\data\\\s+ngram\s", re.MULTILINE)


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace an existing file of another kind")


def validate_output_path(output: Path, kind: OutputKind, inputs: Iterable[Path | None], force: bool) -> Path:
    """Return the real path of `output`. An existing file must not be in `inputs`, and must be a `kind` or `force`d."""
    if not output.parent.is_dir():
        raise NgramError(f"cannot write {output}: there is no directory {output.parent}")
    if output.exists():
        if not output.is_file():
            raise NgramError(f"cannot write {output}: it is not a file")
        if any(path and path.exists() and output.samefile(path) for path in inputs):
            raise NgramError(f"{output} is an input too, and will not be overwritten: choose another name")
        if not force and output.stat().st_size and not _has_kind(output.resolve(), kind):
            description = "is a document" if detect_format(output.resolve()) else f"is not a {kind}"
            raise NgramError(
                f"{output} {description}, and will not be overwritten: choose another name, or add --force"
            )
    return output.resolve()


def _has_kind(path: Path, kind: OutputKind) -> bool:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" and _is_gzip(path) else path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except (OSError, EOFError, zlib.error):
        return False
    is_arpa = kind == "model" and not detect_format(path) and _ARPA_AFTER_COMMENTS.search(header)
    return bool(is_arpa or _SIGNATURES[kind].match(header))


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"
