"""The `exclude` setting: the spellings of its patterns, and the record of the patterns that editors have set."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from platformdirs import user_state_path

from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import write_atomically
from ngram_ls.workspace.locks import lock_file
from ngram_ls.workspace.paths import resolve_path

# In TOML and JSON, the separator of "notes\todo" is parsed as the start of an escape sequence.
_SEPARATORS = str.maketrans({"\\": "/", "\b": "/b", "\t": "/t", "\n": "/n", "\f": "/f", "\r": "/r"})
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 100
"""The expansion of braces is exponential."""
_HOME_VARIABLE = re.compile(r"^(?:\$HOME|\$\{(?:env:)?HOME\}|\$\{userHome\}|%USERPROFILE%)(?=/)")
_FILE_URI_PREFIX = re.compile(
    r"""^file:(?:
        /+(?:localhost/)?(?=[a-z]:/)  # Before a drive letter, people write one to three slashes.
        | //(?:localhost)?(?=/)
        | //(?=[.~$%])  # No host name starts like this.
    )?  # What remains of file://host/share is the path of that share.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LITERAL_CHARACTER = re.compile(r"(?<!\\)\[|^#(?=\S)")

EditorExcludes = dict[str, dict[str, list[str]]]
"""Patterns by workspace root ("" for none), then by editor name."""


def expand_patterns(patterns: Sequence[str], directory: Path, root: Path | None) -> list[str]:
    """Return gitignore patterns, relative to `directory`, for each reading of `patterns`.

    A pattern may also be a path: absolute, relative to `root` with "./" or "../", or with backslashes. It may be
    quoted, a comma-separated list, a file URI or a literal name with brackets.
    """
    expanded = []
    for pattern in patterns:
        negation = "!" if pattern.startswith("!") else ""
        readings = [pattern.removeprefix("!")]
        for text in _expand_alternatives(readings[0].translate(_SEPARATORS)):
            for path in map(_normalize_spelling, dict.fromkeys([text, *text.split(",")])):
                readings += [path, *_anchor_path(path, directory, root or directory)]
        readings += [_LITERAL_CHARACTER.sub(r"\\\g<0>", reading) for reading in readings]
        expanded += [negation + reading for reading in dict.fromkeys(readings) if reading]
    return expanded


def _normalize_spelling(pattern: str) -> str:
    """Return `pattern` without quotes, redundant separators, a URI scheme or a variable for a known directory."""
    pattern = pattern.strip(" \"'“”‘’")
    if pattern.lower().startswith("file:/"):
        pattern = _FILE_URI_PREFIX.sub("", unquote(pattern))
    pattern = pattern.removeprefix("//?/")  # Windows' prefix for long paths.
    pattern = _HOME_VARIABLE.sub("~", pattern).replace("${workspaceFolder}", ".")
    return re.sub(r"(?<=[^/])/(?:\.?/)+", "/", pattern)


def _expand_alternatives(pattern: str) -> list[str]:
    """Return ["*.md", "*.txt"] for "*.{md,txt}"."""
    patterns = [pattern]
    while len(patterns) < _MAX_ALTERNATIVES and (match := _ALTERNATIVES.search(patterns[0])):
        patterns = [pattern.replace(match[0], choice, 1) for pattern in patterns for choice in match[1].split(",")]
    return patterns


def _anchor_path(pattern: str, directory: Path, root: Path) -> Iterator[str]:
    path = Path(os.path.expanduser(os.path.expandvars(pattern)))  # noqa: PTH111 (Path's raises on "~name")
    if "\0" in pattern or not (path.is_absolute() or pattern.startswith(("./", "../")) or pattern == "."):
        return
    path = Path(os.path.normpath(root / path))
    # Resolving the name of a Windows share would connect to it.
    for candidate in (path,) if path.as_posix().startswith("//") else (path, resolve_path(path)):
        if directory in candidate.parents:
            yield f"/{candidate.relative_to(directory).as_posix()}"
        elif directory.is_relative_to(candidate) and not re.fullmatch(r"/[^/]*/?", pattern):
            yield "*"  # Not for "/home", which is an anchored gitignore pattern.


def get_editor_excludes_path() -> Path:
    """Return the record's path. It is outside the cache, so that erasing the cache does not end an exclusion."""
    return user_state_path("ngram-ls", appauthor=False) / "editor-excludes.json"


def load_editor_excludes() -> EditorExcludes:
    path = get_editor_excludes_path()
    try:
        return {
            root: {editor: list(map(str, patterns)) for editor, patterns in by_editor.items()}
            for root, by_editor in json.loads(path.read_bytes()).items()
        }
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise NgramError(f"{path}: is damaged or cannot be read; delete it and restart your editors") from error


def save_editor_excludes(root: Path | None, editor: str, patterns: Sequence[str]) -> None:
    """Record that `editor` excludes `patterns` in the workspace at `root`, replacing its previous patterns."""
    key = str(root or "")
    path = get_editor_excludes_path()
    if load_editor_excludes().get(key, {}).get(editor, []) == list(patterns):
        return
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with lock_file(path):
            record = load_editor_excludes()
            by_editor = record.pop(key, {}) | {editor: list(patterns)}
            if by_editor := {name: value for name, value in by_editor.items() if value}:
                record[key] = by_editor
            with write_atomically(path) as file:
                file.write(json.dumps(record, indent=2, sort_keys=True).encode())
    except OSError as error:
        raise NgramError(f"cannot write {path}: {error.strerror}; set `exclude` in ngram-ls.toml instead") from error
