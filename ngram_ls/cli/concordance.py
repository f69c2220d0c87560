"""The options and output that `search` and `repetition` share."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

from ngram_ls.engine import Engine
from ngram_ls.revision.occurrences import Occurrence


def add_format_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="the output's format")
    parser.add_argument("--json", action="store_const", const="json", dest="format", help="the same as --format json")


def get_display_name(engine: Engine, name: str | None) -> str:
    """Return the path of the document `name`, relative to the working directory if it is inside it."""
    if name is None:
        return "-"
    path = engine.reviser.get_path(name)
    with suppress(ValueError):
        path = path.relative_to(Path.cwd().resolve())
    return str(path)


def describe_occurrence(file: str, occurrence: Occurrence) -> dict[str, Any]:
    return {
        "file": file,
        "line": occurrence.line,
        "column": occurrence.column,
        "text": occurrence.text,
        "before": occurrence.before,
        "after": occurrence.after,
    }
