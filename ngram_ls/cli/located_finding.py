"""A finding with the path, line and column that the output formats print."""

import os
from functools import cached_property
from pathlib import Path

from ngram_ls.cli.inputs import InputFile
from ngram_ls.proofreading.findings import Finding
from ngram_ls.text.line_index import LINE_END, LineIndex
from ngram_ls.workspace.git import find_work_tree

_EXCERPT_CONTEXT_LENGTH = 50
"""In characters on each side, so that an excerpt fits a line of 120 columns."""


class LocatedFinding:
    """Lines and columns count from 1, in characters. `end` is just past the last character."""

    def __init__(self, file: InputFile, finding: Finding, lines: LineIndex) -> None:
        self.file = file.name
        self.finding = finding
        self._source = file.text
        self._lines = lines
        self.severity = file.engine.settings.severity[finding.code]
        self.start = self.find_position(finding.start)
        self.end = self.find_position(finding.end)

    def find_position(self, offset: int) -> tuple[int, int]:
        line, column = self._lines.find_position(offset)
        return line + 1, column + 1

    @cached_property
    def repository_path(self) -> Path:
        """The file's path from the root of its repository, or else from the working directory, or else absolute."""
        path = Path(os.path.abspath(self.file))  # noqa: PTH100 (`resolve` would follow links)
        # The working directory's repository comes first, as the file may be in one of its submodules.
        for directory in (find_work_tree(Path.cwd()), find_work_tree(path.parent), Path.cwd()):
            if directory and path.is_relative_to(directory):
                return path.relative_to(directory)
        return path

    @cached_property
    def excerpt(self) -> tuple[str, str, str]:
        """The first line's text before, in and after the finding."""
        start = self.finding.start
        length = self.finding.end - start
        column = self.start[1] - 1
        before = self._source[start - min(column, _EXCERPT_CONTEXT_LENGTH) : start]
        if column > _EXCERPT_CONTEXT_LENGTH:
            before = f"…{before}"
        rest = LINE_END.split(self._source[start : start + length + _EXCERPT_CONTEXT_LENGTH + 1])[0]
        after = rest[length:]
        if len(after) > _EXCERPT_CONTEXT_LENGTH:
            after = f"{after[:_EXCERPT_CONTEXT_LENGTH]}…"
        return before, rest[:length], after
