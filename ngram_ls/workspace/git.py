"""Runs git's read-only commands, with every program that a repository could configure disabled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_TIMEOUT_SECONDS = 30
# A repository's configuration can name programs. The commands used here can reach two of them: the file system
# monitor, and a transport that fetches a missing object. An empty `core.fsmonitor` is off in every version of git.
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
# Git sets these for its hooks. They would select that repository, whichever directory is asked about.
_REPOSITORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}


def list_unignored_files(directory: Path) -> list[str] | None:
    """Return the tracked and the unignored files below `directory`, relative to it.

    Return None if git is unavailable or fails, or if `directory` is outside a work tree or is itself ignored.
    """
    if not (work_tree := find_work_tree(directory)):
        return None
    relative_path = f"./{directory.relative_to(work_tree).as_posix()}"
    if directory != work_tree and run_git(work_tree, "check-ignore", relative_path) is not None:
        return None
    output = run_git(work_tree, "ls-files", "-z", "--cached", "--others", "--exclude-standard", directory=directory)
    return None if output is None else os.fsdecode(output).split("\0")[:-1]


def find_work_tree(directory: Path) -> Path | None:
    """Return the root of the git work tree that contains `directory`, or None."""
    return next((path for path in (directory, *directory.parents) if os.path.lexists(path / ".git")), None)


def run_git(work_tree: Path, *arguments: str, directory: Path | None = None) -> bytes | None:
    """Return the output of git with `arguments` in `directory` of `work_tree`, or None if git is missing or fails."""
    if not (program := _find_git()):
        return None
    return _run_command([program, *_OPTIONS, f"--work-tree={work_tree}", *arguments], directory or work_tree)


def _find_git() -> str | None:
    """Return git's path. The working directory is never searched, as it may be an untrusted repository."""
    name = "git.exe" if os.name == "nt" else "git"
    paths = (shutil.which(str(Path(entry, name))) for entry in os.get_exec_path() if Path(entry).is_absolute())
    program = next(filter(None, paths), None)
    # Without the developer tools, /usr/bin/git on macOS opens an installer window.
    is_stub = sys.platform == "darwin" and program == "/usr/bin/git"
    return None if is_stub and _run_command(["/usr/bin/xcode-select", "-p"], Path("/")) is None else program


def _run_command(command: list[str], directory: Path) -> bytes | None:
    """Return the standard output of `command`, or None if it fails or times out."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        return subprocess.check_output(
            command,
            cwd=directory,
            env=environment | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.SubprocessError):
        return None
