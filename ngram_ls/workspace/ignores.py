"""Gitignore patterns: for `exclude`, and for git's own files where git cannot be asked."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.files import read_lines
from ngram_ls.workspace.git import list_unignored_files

_WILDCARD = re.compile(r"\[.*\]|\\.|[*?/\s\[\\]|^!")
_EXCLUDES_FILE = re.compile(r'^[ \t]*(?:\[core\])?[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n#;]*)', re.I | re.M)
_POSIX_CLASSES = {
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:alpha:]": "a-zA-Z",
    "[:alnum:]": "a-zA-Z0-9",
    "[:xdigit:]": "a-fA-F0-9",
    "[:space:]": " \t",
    "[:blank:]": " \t",
}
_IGNORES_CASE = sys.platform in ("darwin", "win32")


@dataclass(frozen=True)
class IgnoreRules:
    """The patterns of one ignore file or `exclude` setting."""

    reason: str
    prefix_length: int
    """The length of the directory prefix of a full path. Patterns match the remainder."""
    patterns: list[tuple[str, str]]
    """Pairs of a literal that any matching path contains, as a fast pre-filter, and the pattern."""

    @classmethod
    def from_lines(cls, lines: Sequence[str], directory: Path, reason: str) -> "IgnoreRules":
        patterns = [_normalize_path(line) for line in lines if line.strip() and not line.startswith("#")]
        prefix_length = len(directory.as_posix().rstrip("/")) + 1
        return cls(reason, prefix_length, [(max(_WILDCARD.split(pattern), key=len), pattern) for pattern in patterns])

    def match_path(self, path: str) -> bool | None:
        """Return whether the full POSIX `path` (with a slash for a directory) is ignored, or None without a match."""
        path = _normalize_path(path[self.prefix_length :])
        for pattern in reversed([pattern for literal, pattern in self.patterns if literal in path]):
            if pattern.rstrip(" ").endswith("/"):
                if not path.endswith("/"):
                    continue
                pattern = pattern.rstrip(" ")[:-1]
            if _compile_pattern(pattern)(path.removesuffix("/")):
                return not pattern.startswith("!")
        return None


@dataclass(frozen=True)
class GitListing:
    """The paths below a directory that git does not ignore."""

    prefix_length: int
    paths: frozenset[str]
    """Files and their directories, relative and folded, without a trailing slash."""

    @classmethod
    def from_directory(cls, directory: Path) -> "GitListing | None":
        """Return None if git has no answer for `directory`."""
        if (files := list_unignored_files(directory)) is None:
            return None
        paths: set[str] = set()
        for file in files:
            path = _normalize_path(file).removesuffix("/")
            while path and path not in paths:
                paths.add(path)
                path = path.rpartition("/")[0]
        return cls(len(directory.as_posix().rstrip("/")) + 1, frozenset(paths))

    def contains_path(self, full_path: str) -> bool:
        return _normalize_path(full_path[self.prefix_length :]).removesuffix("/") in self.paths


def get_ignore_reason(rules: list[IgnoreRules], path: str) -> str | None:
    """Return the reason of the last of `rules` that matches `path`, or None if `path` is not ignored."""
    for rule in reversed(rules):
        if rule.patterns and (is_ignored := rule.match_path(path)) is not None:
            return rule.reason if is_ignored else None
    return None


def load_directory_rules(directory: Path) -> list[IgnoreRules]:
    """Return the git ignore rules that `directory` defines for its contents."""
    rules = []
    if git := _find_git_directory(directory / ".git"):
        rules += _load_rules(git / "info" / "exclude", directory, "named in .git/info/exclude")
    if not os.path.islink(directory / ".gitignore"):  # noqa: PTH114 (Path's can raise)
        rules += _load_rules(directory / ".gitignore", directory, "named in .gitignore")
    return rules


def load_inherited_rules(top_directory: Path) -> list[IgnoreRules]:
    """Return the global rules and, unless they ignore `top_directory` itself, those of its ancestors."""
    ancestors = [top_directory, *top_directory.parents]
    depth = next((depth for depth, directory in enumerate(ancestors) if os.path.lexists(directory / ".git")), 0)
    rules = _load_global_rules(ancestors[depth])
    for level in range(depth, 0, -1):
        rules += load_directory_rules(ancestors[level])
        if get_ignore_reason(rules, f"{ancestors[level - 1].as_posix()}/"):
            return _load_global_rules(top_directory)
    return rules


def _load_global_rules(directory: Path) -> list[IgnoreRules]:
    git = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "git"
    configurations = git / "config", Path.home() / ".gitconfig", directory / ".git" / "config"
    configured_paths = _EXCLUDES_FILE.findall("\n".join(map(_read_optional_text, configurations)))
    path = Path(os.path.expanduser(configured_paths[-1].strip())) if configured_paths else git / "ignore"  # noqa: PTH111
    return _load_rules(path, directory, "named in git's global ignore file")


def _find_git_directory(git: Path) -> Path | None:
    """Return the git directory for the `.git` path `git`, which in a work tree or submodule is a pointer file."""
    if pointer := _read_optional_text(git).removeprefix("gitdir:").strip():
        return git.parent / pointer / _read_optional_text(git.parent / pointer / "commondir").strip()
    return git if os.path.lexists(git) else None


def _load_rules(path: Path, directory: Path, reason: str) -> list[IgnoreRules]:
    return (
        [IgnoreRules.from_lines(lines, directory, reason)] if (lines := _read_optional_text(path).splitlines()) else []
    )


def _read_optional_text(path: Path) -> str:
    try:
        return "\n".join(text for text, _ in read_lines(path)) if os.path.isfile(path) else ""  # noqa: PTH113
    except NgramError:
        return ""


def _normalize_path(text: str) -> str:
    if text.isascii() and not _IGNORES_CASE:
        return text
    # Under an ASCII locale, a name's other bytes arrive undecoded.
    with suppress(UnicodeError):
        text = text.encode(errors="surrogateescape").decode()
    text = unicodedata.normalize("NFC", text)
    return text.lower() if _IGNORES_CASE else text


@lru_cache(maxsize=4096)
def _compile_pattern(pattern: str) -> Callable[[str], bool]:
    """Return a predicate for paths that match `pattern`, without their descendants.

    pathspec matches descendants too, which gives negations a different precedence than in git.
    """
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    for name, characters in _POSIX_CLASSES.items():  # pathspec lacks them.
        pattern = pattern.replace(name, characters)
    try:
        matches = GitIgnoreSpecPattern(pattern).match_file
    except (ValueError, re.error):
        return lambda _: False  # As in git.
    # The only regex group is the slash after a matched directory.
    return lambda path: bool((result := matches(path)) and not result.match.lastgroup)
