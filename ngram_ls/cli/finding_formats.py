"""The output formats of `ngram-ls check`."""

import sys
import unicodedata
from collections.abc import Iterable

from ngram_ls.cli.common import escape_control_characters, print_json
from ngram_ls.cli.inputs import CheckedFile
from ngram_ls.cli.located_finding import LocatedFinding
from ngram_ls.text.line_index import LineIndex

FORMAT_NAMES = ("short", "full", "github", "json", "sarif")
_GITHUB_LEVELS = {"hint": "notice", "information": "warning", "warning": "warning", "error": "error"}
_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_findings(checked_files: Iterable[CheckedFile], format_name: str | None, is_successful: bool) -> None:
    """Print the findings of `checked_files`. `is_successful` is False if an input could not be checked."""
    findings = []
    for file, file_findings in checked_files:
        lines = LineIndex(file.text if file_findings else "")
        findings += [LocatedFinding(file, finding, lines) for finding in file_findings]
    if format_name == "json":
        print_json(list(map(_to_json, findings)))
    elif format_name == "sarif":
        from ngram_ls.cli.sarif import build_sarif_log

        print_json(build_sarif_log(findings, is_successful))
    else:
        formatters = {"short": _format_short, "full": format_full, "github": _format_github}
        for located in findings:
            print(formatters[format_name or ("full" if sys.stdout.isatty() else "short")](located))


def _format_short(located: LocatedFinding) -> str:
    return escape_control_characters(
        f"{located.file}:{located.start[0]}:{located.start[1]}: {located.finding.code} {located.finding.message}"
    )


def format_full(located: LocatedFinding) -> str:
    before, flagged, after = map(_to_display_text, located.excerpt)
    carets = " " * get_display_width(before) + "^" * max(1, get_display_width(flagged))
    return f"{_format_short(located)}\n    {before}{flagged}{after}\n    {carets}"


def _to_display_text(text: str) -> str:
    """Return `text` as it will be printed, so that its width is known."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        escape_control_characters(text.replace("\t", "    "))
        .encode(encoding, sys.stdout.errors or "replace")
        .decode(encoding)
    )


def get_display_width(text: str) -> int:
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _format_github(located: LocatedFinding) -> str:
    properties = {"file": located.repository_path.as_posix(), "line": located.start[0], "endLine": located.end[0]}
    if located.start[0] == located.end[0]:  # GitHub takes columns within one line only.
        properties |= {"col": located.start[1], "endColumn": located.end[1] - 1}
    properties["title"] = f"ngram-ls {located.finding.code}"
    property_list = ",".join(f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in properties.items())
    return escape_control_characters(
        f"::{_GITHUB_LEVELS[located.severity]} {property_list}::" + located.finding.message.translate(_GITHUB_MESSAGE)
    )


def _to_json(located: LocatedFinding) -> dict[str, object]:
    finding = located.finding
    return {
        "file": located.file,
        "line": located.start[0],
        "column": located.start[1],
        "endLine": located.end[0],
        "endColumn": located.end[1],
        "code": finding.code,
        "severity": located.severity,
        "text": finding.text,
        "message": finding.message,
        "isCertain": finding.is_certain,
        "fixes": [vars(fix) for fix in finding.fixes],
    }
