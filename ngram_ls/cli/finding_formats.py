"""The output formats of `ngram-ls check`."""

import sys
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from ngram_ls.cli.common import escape_control_characters, print_json
from ngram_ls.cli.inputs import CheckedFile, InputFile
from ngram_ls.proofreading.findings import Finding
from ngram_ls.text.line_index import LINE_END, LineIndex

FORMAT_NAMES = ("short", "full", "github", "json", "sarif")
_EXCERPT_CONTEXT_LENGTH = 50
_GITHUB_LEVELS = {"hint": "notice", "information": "warning", "warning": "warning", "error": "error"}
_GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class LocatedFinding:
    """Lines and columns count from 1, in characters. `end` is just past the last character."""

    def __init__(self, file: InputFile, finding: Finding, lines: LineIndex) -> None:
        self.file = file.name
        self.finding = finding
        self._source = file.text
        self._lines = lines
        self.severity = file.engine.settings.severity[finding.code]
        self.start, self.end = self.find_position(finding.start), self.find_position(finding.end)

    def find_position(self, offset: int) -> tuple[int, int]:
        line, column = self._lines.find_position(offset)
        return line + 1, column + 1

    @cached_property
    def excerpt(self) -> tuple[str, str, str]:
        """The first line's text before, in and after the finding."""
        start = self.finding.start
        end = self.finding.end
        limit = _EXCERPT_CONTEXT_LENGTH
        column = self.start[1] - 1
        before = "…" * (column > limit) + self._source[start - min(column, limit) : start]
        rest = LINE_END.split(self._source[start : end + limit + 1])[0]
        flagged = rest[: end - start]
        after = rest[end - start :]
        return before, flagged, after[:limit] + "…" * (len(after) > limit)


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
    carets = " " * _get_display_width(before) + "^" * max(1, _get_display_width(flagged))
    return f"{_format_short(located)}\n    {before}{flagged}{after}\n    {carets}"


def _to_display_text(text: str) -> str:
    """Return `text` as it will be printed, so that its width is known."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        escape_control_characters(text.replace("\t", "    "))
        .encode(encoding, sys.stdout.errors or "replace")
        .decode(encoding)
    )


def _get_display_width(text: str) -> int:
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _format_github(located: LocatedFinding) -> str:
    properties = {"file": located.file, "line": located.start[0], "endLine": located.end[0]}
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
