"""Locks between processes. The system releases those of a process that dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.workspace.paths import create_private_directory, get_cache_directories, hash_path

LOCK_TIMEOUT_SECONDS = 30.0
_POLL_SECONDS = 0.01
_LOCK_FILE_COUNT = 4096
"""Paths share a fixed number of lock files, which therefore never need removing."""


@contextmanager
def acquire_lock(kind: str, path: Path, timeout: float) -> Iterator[bool]:
    """Yield whether the lock of `path` is held: False after `timeout` seconds, or if no cache is writable."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        is_held = False
        with suppress(Timeout):
            for cache_root in get_cache_directories():
                try:
                    lock_path = (
                        create_private_directory(cache_root, "locks")
                        / f"{kind}-{int(hash_path(path), 16) % _LOCK_FILE_COUNT}"
                    )
                    stack.enter_context(FileLock(lock_path).acquire(timeout, poll_interval=_POLL_SECONDS))
                except Timeout:
                    raise
                except OSError:
                    continue
                is_held = True
                break
        yield is_held


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Hold the write lock of `path`, whose directory must exist. It does not depend on the cache directory.

    The lock file is beside `path`, and exists only while the lock is held.
    """
    lock_path = path.with_name(f".{path.name}.lock")
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while (descriptor := _try_lock(lock_path)) is None:
        if time.monotonic() > deadline:
            raise NgramError(f"cannot write {path}: another process holds {lock_path.name}, or it cannot be created")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):  # Windows deletes the file when it is closed.
            lock_path.unlink()
        os.close(descriptor)


def _try_lock(lock_path: Path) -> int | None:
    """Return the descriptor that holds the lock, or None if another process holds it."""
    if sys.platform == "win32":
        try:
            return os.open(lock_path, os.O_CREAT | os.O_EXCL | os.O_RDWR | os.O_TEMPORARY)
        except (FileExistsError, PermissionError):  # The latter is raised while a deletion is pending.
            return None
    else:
        import fcntl

        descriptor = os.open(lock_path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o666)
        with ExitStack() as stack:
            stack.callback(os.close, descriptor)
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # The previous holder may have deleted the file after it was opened here.
                if os.path.samestat(os.fstat(descriptor), lock_path.lstat()):
                    stack.pop_all()
                    return descriptor
        return None
