"""Locations of settings and caches, workspace root detection, and file signatures."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path, user_config_path

SETTINGS_FILE = "ngram-ls.toml"
LISTS_DIRECTORY = ".ngram-ls"
_ROOT_MARKERS = (SETTINGS_FILE, ".git", ".hg", ".jj", ".obsidian")
"""The same as the Neovim plugin's."""

FileSignature = list[int]
"""Size, mtime and ctime. It is a list, so that it equals its JSON round trip."""


def get_personal_directory() -> Path:
    return user_config_path("ngram-ls", appauthor=False, roaming=True)


def get_cache_directories() -> list[Path]:
    """Return the platform's cache directory, then fallbacks for when it is full or read-only."""
    primary = user_cache_path("ngram-ls", appauthor=False)
    return [primary, *(directory / f"ngram-ls-{hash_path(primary)}" for directory in _get_temporary_directories())]


def is_owned_by_user(directory: Path) -> bool:
    """Return whether the current user owns `directory`. Any user can create the path of a fallback cache."""
    try:
        return not hasattr(os, "getuid") or directory.lstat().st_uid == os.getuid()
    except OSError:
        return False


def create_private_directory(cache_root: Path, *parts: str) -> Path:
    """Create and return the directory `parts` below `cache_root`, readable by its owner only."""
    cache_root.mkdir(0o700, parents=True, exist_ok=True)
    if not is_owned_by_user(cache_root):
        raise PermissionError(0, "it belongs to another user", str(cache_root))
    directory = cache_root
    for part in parts:
        directory /= part
        directory.mkdir(0o700, exist_ok=True)
    return directory


def hash_path(path: Path) -> str:
    return sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:20]


def resolve_path(path: Path) -> Path:
    """Return `path` absolute and without links. Unlike `Path.resolve`, it does not raise on a link loop."""
    path = Path(os.path.realpath(path))
    # On Windows, realpath itself restores the letter case.
    return get_disk_spelling(path) if sys.platform == "darwin" and os.path.lexists(path) else path


def get_disk_spelling(path: Path) -> Path:
    """Return the absolute `path` with the letter case and Unicode normalization that its directories list."""
    result = path.anchor
    for name in path.parts[1:]:  # With strings, which take a third of the time.
        try:
            spellings = _list_spellings(result, os.stat(result).st_mtime_ns).get(_fold_name(name), [])  # noqa: PTH116
        except (OSError, ValueError):
            spellings = []
        result = os.path.join(result, spellings[0] if len(spellings) == 1 else name)  # noqa: PTH118
    return Path(result)


@lru_cache(maxsize=64)
def _list_spellings(directory: str, _mtime_ns: int) -> dict[str, list[str]]:
    """Return the entry names of `directory` by their folded form. `_mtime_ns` invalidates the cached result."""
    spellings: dict[str, list[str]] = {}
    for path in Path(directory).iterdir():
        spellings.setdefault(_fold_name(path.name), []).append(path.name)
    return spellings


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def has_root_marker(directory: Path) -> bool:
    return any(os.path.lexists(directory / marker) for marker in _ROOT_MARKERS)


def is_too_broad(directory: Path) -> bool:
    """Return whether `directory` is the home directory, its parent, a file system root or the temporary directory."""
    home = resolve_path(Path.home())
    is_parent_of_homes = directory == home.parent and len(directory.parts) <= 2
    return is_parent_of_homes or directory in (home, directory.parent, *_get_temporary_directories())


def resolve_workspace(directory: Path | None) -> Path | None:
    """Return the resolved `directory`, or None if it is too broad for a workspace."""
    return None if directory is None or is_too_broad(directory := resolve_path(directory)) else directory


def find_workspace_root(path: Path, fallback: Path | None = None) -> Path | None:
    """Return the workspace root of `path`: its nearest ancestor with a marker, else the working directory if
    that contains `path`, else `fallback` or the directory of `path`. Return None if that is too broad.
    """
    path = resolve_path(path)
    start = path if path.is_dir() else path.parent
    for directory in (start, *start.parents):
        if has_root_marker(directory):
            if not is_too_broad(directory):
                return directory
            break
    working_directory = resolve_workspace(Path())
    return (
        working_directory
        if working_directory and start.is_relative_to(working_directory)
        else resolve_workspace(fallback or start)
    )


def is_explicit_workspace(root: Path | None, named_paths: Iterable[Path]) -> bool:
    """Return whether text may be cached for `root`: it has a marker, is one of `named_paths`, or is None."""
    return root is None or has_root_marker(root) or root in map(resolve_path, named_paths)


def get_file_signature(status: os.stat_result) -> FileSignature:
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def read_file_signatures(paths: list[Path]) -> list[FileSignature | None]:
    """Return a signature for each of `paths`, which changes when it is written, replaced, created or deleted."""
    signatures: list[FileSignature | None] = []
    for path in paths:
        try:
            status = path.stat()
            signatures.append([*get_file_signature(status), status.st_ino])
        except OSError:
            signatures.append(None)
    return signatures


def _get_temporary_directories() -> list[Path]:
    # Not tempfile.gettempdir(): on a full disk it differs between processes, and can be the working directory.
    temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return [resolve_path(Path(directory)) for directory in (temporary, os.environ.get("XDG_RUNTIME_DIR")) if directory]
