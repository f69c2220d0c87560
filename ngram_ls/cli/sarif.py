"""Findings as a SARIF 2.1.0 log."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_from_bytes

if TYPE_CHECKING:
    from ngram_ls.cli.finding_formats import LocatedFinding

_SCHEMA_URI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"hint": "note", "information": "warning", "warning": "warning", "error": "error"}
# In a SARIF message, brackets start a link and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def build_sarif_log(findings: Sequence["LocatedFinding"], is_successful: bool) -> dict[str, Any]:
    """Return the log of one run with `findings`. `is_successful` is False if an input could not be checked."""
    codes = sorted({located.finding.code for located in findings})
    rules = [{"id": code, "shortDescription": {"text": code.replace("-", " ").capitalize()}} for code in codes]
    run = {
        "tool": {"driver": {"name": "ngram-ls", "version": version("ngram-ls"), "rules": rules}},
        "invocations": [{"executionSuccessful": is_successful}],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": list(map(_build_result, findings)),
    }
    return {"$schema": _SCHEMA_URI, "version": "2.1.0", "runs": [run]}


def _build_result(located: "LocatedFinding") -> dict[str, Any]:
    finding = located.finding
    artifact = {"uri": _to_uri(Path(located.file))}
    fixes = [
        {
            "description": {"text": fix.title.translate(_MESSAGE_ESCAPES)},
            "artifactChanges": [
                {
                    "artifactLocation": artifact,
                    "replacements": [
                        {
                            "deletedRegion": _build_region(located, fix.start, fix.end),
                            "insertedContent": {"text": fix.text},
                        }
                    ],
                }
            ],
        }
        for fix in finding.fixes
    ]
    region = _build_region(located, finding.start, finding.end)
    return {
        "ruleId": finding.code,
        "level": _LEVELS[located.severity],
        "message": {"text": finding.message.translate(_MESSAGE_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "fixes": fixes,
    }


def _build_region(located: "LocatedFinding", start: int, end: int) -> dict[str, int]:
    position = (*located.find_position(start), *located.find_position(end))
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), position, strict=True))


def _to_uri(path: Path) -> str:
    """Return `path` as a URI reference, relative to the working directory if it is inside."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would follow links)
    if path.is_relative_to(Path.cwd()):
        return quote_from_bytes(os.fsencode(path.relative_to(Path.cwd()).as_posix()))
    return path.as_uri()
