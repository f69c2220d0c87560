"""Findings as a SARIF 2.1.0 log."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from ngram_ls.cli.located_finding import LocatedFinding

_SCHEMA_URI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"hint": "note", "information": "warning", "warning": "warning", "error": "error"}
# In a SARIF message, brackets start a link and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_RULE_DESCRIPTIONS = {
    "spelling": "A word is misspelled, or two words are wrongly joined or split.",
    "wrong-word": "A correctly spelled word stands where a similar one is meant, such as 'form' for 'from'.",
    "punctuation": "A punctuation mark is missing, extra, unpaired or wrongly spaced.",
    "repeated-word": "A word is repeated by accident, as in 'the the'.",
    "grammar": "A word is missing, superfluous or in the wrong form for its sentence.",
    "capitalization": "A word has the wrong letter case, such as 'london' or a sentence that starts in lower case.",
    "unlikely-phrase": "A phrase is improbable, given the English model and the workspace's other documents.",
    "terminology": "A term is one that the workspace's settings or word list replace or ban.",
    "repetition": "A distinctive word is used again within a few sentences.",
    "consistency": "A word is written differently from the form that the workspace mostly uses.",
}
_RULE_HELP = (
    "{description} Correct the text, or run `ngram-ls check --interactive FILE` to fix or accept the finding. "
    'To turn this rule off, put `{code} = "off"` under `[severity]` in ngram-ls.toml.'
)


def build_sarif_log(findings: Sequence[LocatedFinding], is_successful: bool) -> dict[str, Any]:
    """Return the log of one run with `findings`. `is_successful` is False if an input could not be checked."""
    codes = sorted({located.finding.code for located in findings})
    rules = list(map(build_rule, codes))
    run = {
        "tool": {"driver": {"name": "ngram-ls", "version": version("ngram-ls"), "rules": rules}},
        "invocations": [{"executionSuccessful": is_successful}],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": list(map(_build_result, findings)),
    }
    return {"$schema": _SCHEMA_URI, "version": "2.1.0", "runs": [run]}


def build_rule(code: str) -> dict[str, Any]:
    """Return the rule of the finding code `code`, with the properties that GitHub's code scanning requires."""
    description = _RULE_DESCRIPTIONS[code]
    return {
        "id": code,
        "shortDescription": {"text": code.replace("-", " ").capitalize()},
        "fullDescription": {"text": description},
        "help": {"text": _RULE_HELP.format(description=description, code=code)},
    }


def _build_result(located: LocatedFinding) -> dict[str, Any]:
    finding = located.finding
    artifact = {"uri": _to_uri(located.repository_path)}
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


def _build_region(located: LocatedFinding, start: int, end: int) -> dict[str, int]:
    position = (*located.find_position(start), *located.find_position(end))
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), position, strict=True))


def _to_uri(path: Path) -> str:
    return path.as_uri() if path.is_absolute() else quote_from_bytes(os.fsencode(path.as_posix()))
