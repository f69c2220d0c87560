"""Finds the lines of a document that have changed since a git revision."""

import os
from difflib import SequenceMatcher
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.files import decode_text, is_office_document
from ngram_ls.text.line_index import LINE_END
from ngram_ls.workspace.git import find_work_tree, run_git
from ngram_ls.workspace.paths import resolve_path


class Revision:
    """The commit `reference` or, if its branch has diverged from HEAD, their merge base, in each repository."""

    def __init__(self, reference: str) -> None:
        self._reference = reference
        self._commits: dict[Path, tuple[str, dict[str, str]]] = {}

    def find_changed_lines(self, path: Path, text: str) -> set[int]:
        """Return the indices of the lines of `text` that the revision's version of `path` lacks."""
        path = resolve_path(path)
        lines = LINE_END.split(text)
        changed_lines = set(range(len(lines)))
        if not (work_tree := find_work_tree(path.parent)):
            raise NgramError(f"--since needs a git repository, and {path} is not in one")
        commit, old_names = self._resolve_commit(work_tree)
        name = path.relative_to(work_tree).as_posix()
        # `git diff` on the work tree would run the filters that the repository configures.
        old_data = run_git(work_tree, "cat-file", "blob", f"{commit}:{old_names.get(name, name)}")
        if old_data is None:
            return changed_lines
        if is_office_document(path):
            return set() if old_data == path.read_bytes() else changed_lines
        try:
            old_lines = LINE_END.split(decode_text(old_data, name))
        except NgramError:
            return changed_lines
        if old_lines == lines:
            return set()
        for _, start, count in SequenceMatcher(None, old_lines, lines).get_matching_blocks():
            changed_lines.difference_update(range(start, start + count))
        return changed_lines

    def _resolve_commit(self, work_tree: Path) -> tuple[str, dict[str, str]]:
        """Return the commit's hash in `work_tree`, and the old name of each file that was renamed since."""
        if work_tree not in self._commits:
            reference = f"{self._reference}^{{commit}}"
            if not (output := run_git(work_tree, "rev-parse", "--verify", "--end-of-options", reference)):
                raise NgramError(
                    f"--since: git finds no revision {self._reference} in {work_tree}; a shallow clone must fetch it"
                )
            commit = output.decode().strip()
            commit = (run_git(work_tree, "merge-base", commit, "HEAD") or output).decode().strip()
            options = ("--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z")
            fields = os.fsdecode(run_git(work_tree, "diff-index", *options, commit) or b"").split("\0")
            self._commits[work_tree] = commit, dict(zip(fields[2::3], fields[1::3], strict=True))
        return self._commits[work_tree]
