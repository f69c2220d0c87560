"""Discovery of a workspace's documents."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ngram_ls.errors import NgramError
from ngram_ls.text import file_filters
from ngram_ls.text.declarations import is_latex_package
from ngram_ls.text.formats import is_document_name
from ngram_ls.workspace.excludes import expand_patterns, load_editor_excludes
from ngram_ls.workspace.ignores import (
    GitListing,
    IgnoreRules,
    get_ignore_reason,
    load_directory_rules,
    load_inherited_rules,
)
from ngram_ls.workspace.paths import (
    SETTINGS_FILE,
    FileSignature,
    get_cache_directories,
    get_file_signature,
    get_personal_directory,
    resolve_path,
)
from ngram_ls.workspace.settings import LEARNING_PAUSED, Settings, load_settings

_JUNCTION_REPARSE_TAG = 0xA0000003
_EXCLUDED_REASON = "named in `exclude`"
UNREADABLE_REASON = "cannot be read"
MAX_FILES = 100_000
MAX_ENTRIES = 1_000_000
"""The limit on directory entries of any type that a walk visits."""


class TooLargeError(NgramError):
    def __init__(self, limit: str) -> None:
        super().__init__(f"the workspace holds more than {limit}: open a smaller directory, or set `exclude`")


class _Filters(NamedTuple):
    """The rules in force in one directory."""

    exclude_rules: list[IgnoreRules]
    git_rules: list[IgnoreRules]
    git_listing: GitListing | None
    """Git's own answer. With it, `git_rules` only name the reason."""
    is_exclude_incomplete: bool

    def get_skip_reason(self, full_path: str) -> str | None:
        if reason := get_ignore_reason(self.exclude_rules, full_path):
            return reason
        if self.git_listing and self.git_listing.contains_path(full_path):
            return None
        reason = get_ignore_reason(self.git_rules, full_path)
        if reason or not self.git_listing:
            return reason
        return "ignored by git" if _has_files(Path(full_path)) else None


@dataclass
class DocumentListing:
    """Names are relative to the root, with forward slashes. Outside it, they are full paths."""

    root: Path | None
    files: dict[str, FileSignature] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """The skip reason by name. A directory's name ends in a slash. Files of unknown formats are not listed."""
    entry_count: int = 0
    deferred_files: dict[str, FileSignature] = field(default_factory=dict)
    """Documents that are not in `files`, because invalid settings may have been meant to exclude them."""
    problems: list[str] = field(default_factory=list)
    """The errors of such settings files in subdirectories."""
    includes_latex_packages: bool = False

    def get_name(self, path: Path) -> str:
        """Return the document name of the resolved `path`."""
        return (path.relative_to(self.root) if self.root and path.is_relative_to(self.root) else path).as_posix()

    def get_path(self, name: str) -> Path:
        return self.root / name if self.root else Path(name)

    def add_directory(self, top_directory: Path, settings: Settings, only_path: Path | None = None) -> None:
        """Add the documents below the resolved `top_directory`, or only those at `only_path`. Links are skipped."""
        anchor = self.root if self.root and top_directory.is_relative_to(self.root) else top_directory
        exclude_rules = [
            IgnoreRules.from_lines(expand_patterns(settings.exclude, anchor, self.root), anchor, _EXCLUDED_REASON)
        ]
        if any(
            get_ignore_reason(exclude_rules, f"{ancestor.as_posix()}/")
            for ancestor in (top_directory, *top_directory.parents)
            if anchor in ancestor.parents
        ):
            return
        home, *own_directories = map(resolve_path, (Path.home(), get_personal_directory(), *get_cache_directories()))
        editor_rules = _load_editor_rules(self.root)
        exclude_rules = [
            editor_rules[path] for path in (top_directory, *top_directory.parents) if path in editor_rules
        ] + exclude_rules
        filters = _Filters(
            exclude_rules,
            load_inherited_rules(top_directory),
            GitListing.from_directory(top_directory),
            settings.is_exclude_incomplete,
        )
        pending = [(top_directory, filters, only_path.relative_to(top_directory).parts if only_path else ())]
        while pending:
            directory, filters, path_parts = pending.pop()
            if directory == self.root != top_directory:
                continue  # The root is walked separately, with its own rules.
            full_prefix = directory.as_posix().rstrip("/") + "/"
            prefix = "" if directory == self.root else self.get_name(directory).rstrip("/") + "/"
            if directory == home != top_directory:
                self.skipped[prefix] = "the home folder"
                continue
            entries = self._list_entries(directory, prefix)
            if directory in own_directories or (
                directory != top_directory and file_filters.is_generated_directory(set(entries))
            ):
                self.skipped[prefix] = "made by a tool"
                continue
            if ".gitignore" in entries or ".git" in entries:
                filters = filters._replace(git_rules=filters.git_rules + load_directory_rules(directory))
            if ".git" in entries and directory != top_directory:
                filters = filters._replace(git_listing=GitListing.from_directory(directory))
            if directory in editor_rules:
                filters = filters._replace(exclude_rules=[editor_rules[directory], *filters.exclude_rules])
            if SETTINGS_FILE in entries and directory != self.root:
                filters = self._add_nested_settings(filters, directory)
            documents = self.deferred_files if filters.is_exclude_incomplete else self.files
            for name, entry in entries.items():
                if path_parts and name != path_parts[0]:
                    continue
                try:
                    is_directory = entry.is_dir()
                    entry_name = f"{name}/" if is_directory else name
                    is_package = self.includes_latex_packages and is_latex_package(name)
                    if not (is_directory or is_package or is_document_name(name, settings.extra_formats)):
                        continue
                    status = entry.stat(follow_symlinks=False)
                except OSError:
                    continue  # Deleted since the listing, or a broken link.
                if reason := (
                    (
                        file_filters.get_directory_skip_reason(name)
                        if is_directory
                        else file_filters.get_file_skip_reason(name)
                    )
                    or _get_file_type_skip_reason(status)
                    or filters.get_skip_reason(full_prefix + entry_name)
                ):
                    self.skipped[prefix + entry_name] = reason
                elif is_directory:
                    pending.append((directory / name, filters, path_parts[1:]))
                else:
                    documents[prefix + name] = get_file_signature(status)
                    if len(documents) > MAX_FILES:
                        raise TooLargeError(f"{MAX_FILES:,} documents")

    def _add_nested_settings(self, filters: _Filters, directory: Path) -> _Filters:
        """Return `filters` with the `exclude` of the settings file in `directory`, which binds other workspaces too."""
        settings, problems = load_settings(directory, {}, False)
        self.problems += [problem for problem in problems if LEARNING_PAUSED in problem]
        rules = IgnoreRules.from_lines(
            expand_patterns(settings.exclude, directory, directory), directory, _EXCLUDED_REASON
        )
        return filters._replace(
            exclude_rules=[rules, *filters.exclude_rules],
            is_exclude_incomplete=filters.is_exclude_incomplete or settings.is_exclude_incomplete,
        )

    def _list_entries(self, directory: Path, name: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(directory) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            self.skipped[name or "./"] = f"{UNREADABLE_REASON}: {error.strerror}"
            return {}
        self.entry_count += len(entries)
        if self.entry_count > MAX_ENTRIES:
            raise TooLargeError(f"{MAX_ENTRIES:,} files")
        return entries


def list_documents(
    root: Path | None, settings: Settings, path: str | os.PathLike[str], include_skipped: bool = False
) -> DocumentListing:
    """Return the documents at or below `path`. With `include_skipped`, `path` may be in a skipped directory."""
    path = resolve_path(Path(path))
    listing = DocumentListing(root)
    if root and path.is_relative_to(root):
        listing.add_directory(root, settings, path)
    else:
        listing.add_directory(path if path.is_dir() else path.parent, settings, path)
    if include_skipped and path.is_dir() and any(map(path.is_relative_to, map(listing.get_path, listing.skipped))):
        listing = DocumentListing(root)
        listing.add_directory(path, Settings(extra_formats=settings.extra_formats))
    return listing


def _load_editor_rules(root: Path | None) -> dict[Path, IgnoreRules]:
    """Return the `exclude` rules that editors have recorded for workspaces other than `root`, by directory."""
    rules = {}
    with suppress(NgramError):  # `load_settings` reports it.
        for name, by_editor in load_editor_excludes().items():
            if name and (directory := Path(name)) != root:
                patterns = [pattern for editor in sorted(by_editor) for pattern in by_editor[editor]]
                rules[directory] = IgnoreRules.from_lines(
                    expand_patterns(patterns, directory, directory), directory, _EXCLUDED_REASON
                )
    return rules


def _has_files(path: Path) -> bool:
    """Return False for a directory with no files at any depth, which git omits although it is not ignored."""
    return not path.is_dir() or any(files for _, _, files in os.walk(path))


def _get_file_type_skip_reason(status: os.stat_result) -> str | None:
    # A link's target is either found directly or outside the workspace. A junction is a Windows directory link.
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION_REPARSE_TAG:
        return "a link"
    return None if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) else "not a regular file"
