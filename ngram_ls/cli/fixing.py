"""`check --fix`, `--diff` and `--interactive`."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path

from ngram_ls.cli.common import escape_control_characters, format_count, print_warning
from ngram_ls.cli.inputs import CheckedFile
from ngram_ls.cli.interactive import FindingReview
from ngram_ls.errors import NgramError
from ngram_ls.proofreading.autofix import apply_fixes, select_certain_fixes
from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.text.files import encode_like, is_office_document
from ngram_ls.workspace.document_writer import replace_document_text

_PATCH_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def fix_files(
    checked_files: list[CheckedFile], is_interactive: bool, report_error: Callable[[str], None]
) -> list[CheckedFile]:
    """Write the certain fixes, and those that the user chooses, and return the files with their other findings."""
    review = FindingReview() if is_interactive else None
    results = []
    fix_count = 0
    file_count = 0
    for checked in checked_files:
        file, findings = checked
        fixes = _select_fixes(checked)
        if review:
            fixed = set(fixes)
            uncertain = [finding for finding in findings if fixed.isdisjoint(finding.fixes[:1])]
            chosen_fixes, findings = review.review_findings(file, uncertain)
            fixes += chosen_fixes
        if fixes and file.path:
            text = apply_fixes(file.text, fixes)
            try:
                replace_document_text(file.path, file.text, text)
            except NgramError as error:
                report_error(str(error))
                results.append(checked)
                continue
            file = replace(file, text=text)
            findings = list(_move_findings(findings, fixes))
            fix_count += len(fixes)
            file_count += 1
        results.append(CheckedFile(file, findings))
    print_warning(f"fixed {format_count(fix_count, 'finding')} in {format_count(file_count, 'file')}")
    return results


def print_diffs(checked_files: list[CheckedFile]) -> bool:
    """Print the certain fixes as a unified diff, and return whether there are any."""
    has_changes = False
    for checked in checked_files:
        file = checked.file
        if not (fixes := _select_fixes(checked)):
            continue
        has_changes = True
        text = apply_fixes(file.text, fixes)
        old_data = file.text.encode()
        new_data = text.encode()
        # A patch applies only if it has the file's own bytes. UTF-16 has no patch format.
        if not sys.stdout.isatty() and file.path and file.path.is_file():
            data = file.path.read_bytes()
            if b"\0" not in data and (encoded := encode_like(text, data, file.text)):
                old_data = data
                new_data = encoded
        name = escape_control_characters(Path(file.name).as_posix()).encode(errors="replace").decode("latin-1")
        old_lines, new_lines = (
            [line.decode("latin-1") for line in _PATCH_LINE.findall(data)] for data in (old_data, new_data)
        )
        for line in unified_diff(old_lines, new_lines, f"a/{name}", f"b/{name}"):
            data = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n").encode("latin-1")
            if sys.stdout.isatty():
                print(*(escape_control_characters(line.expandtabs()) for line in data.decode().splitlines()), sep="\n")
            else:
                sys.stdout.buffer.write(data)
    return has_changes


def _select_fixes(checked: CheckedFile) -> list[Fix]:
    file, findings = checked
    if not any(finding.is_certain for finding in findings):
        return []
    if file.path and is_office_document(file.path):
        print_warning(f"{file.name}: is not fixed, as a word processor's document cannot be written")
        return []
    return select_certain_fixes(file.open_document(), findings)


def _move_findings(findings: list[Finding], fixes: list[Fix]) -> Iterator[Finding]:
    """Yield the `findings` that `fixes` do not resolve, at their offsets in the fixed text."""
    applied = set(fixes)
    pending = sorted(fixes, key=lambda fix: -fix.start)
    shift = 0
    for finding in findings:
        while pending and pending[-1].end <= finding.start:
            fix = pending.pop()
            shift += len(fix.text) - (fix.end - fix.start)
        if applied.isdisjoint(finding.fixes):
            moved_fixes = tuple(replace(fix, start=fix.start + shift, end=fix.end + shift) for fix in finding.fixes)
            yield replace(finding, start=finding.start + shift, end=finding.end + shift, fixes=moved_fixes)
