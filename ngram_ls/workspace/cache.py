"""The on-disk cache of a workspace's corpus.

Windows cannot replace an open file, so each generation gets a new name, and a pointer file names the current one.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import write_atomically
from ngram_ls.workspace.locks import acquire_lock
from ngram_ls.workspace.paths import (
    create_private_directory,
    get_cache_directories,
    has_root_marker,
    hash_path,
    is_owned_by_user,
)
from ngram_ls.workspace.result_files import FINDINGS_SUFFIX, SENTENCES_SUFFIX

_WORKSPACES_DIRECTORY = "workspaces"
_POINTER_FILE = "current.json"
_LOCK_TIMEOUT_SECONDS = 120.0
"""The holder may be training on a workspace of the maximum size."""


class _Pointer(NamedTuple):
    timestamp_ns: int
    root: str

    @classmethod
    def from_directory(cls, directory: Path) -> "_Pointer | None":
        try:
            timestamp_ns, root = json.loads((directory / _POINTER_FILE).read_bytes())
            return cls(int(timestamp_ns), str(root))
        except (OSError, ValueError, TypeError):
            return None

    @property
    def file_name(self) -> str:
        return f"{self.timestamp_ns}.corpus"


class Cache:
    def __init__(self, root: Path | None) -> None:
        self._root = str(root or "")
        self._key = hash_path(root) if root else "no-workspace"
        self._cache_roots = get_cache_directories()

    @property
    def directory(self) -> Path:
        """The directory in the primary cache location."""
        return self._cache_roots[0] / _WORKSPACES_DIRECTORY / self._key

    def lock_writers(self) -> AbstractContextManager[bool]:
        """Return the writers' lock. It only avoids duplicate work and stale files: readers need no lock."""
        return acquire_lock("cache", Path(self._key), _LOCK_TIMEOUT_SECONDS)

    def find_current_generation(self) -> Path | None:
        """Return the path of the newest generation, which may be corrupt or deleted, or None."""
        pointers = [
            (pointer, directory)
            for directory in self._list_directories()
            if (pointer := _Pointer.from_directory(directory))
        ]
        if not pointers:
            return None
        pointer, directory = max(pointers)
        return directory / pointer.file_name

    def load_corpus(self, should_verify: bool = True) -> tuple[Path | None, Corpus | None]:
        previous_path = None
        # Another process may replace the generation between the reads of the pointer and of the file.
        while (path := self.find_current_generation()) and path != previous_path:
            with suppress(NgramError):
                return path, Corpus.load(path, should_verify=should_verify)
            previous_path = path
        return path, None

    def store_corpus(self, corpus: Corpus) -> Path | None:
        """Write `corpus` to the first writable cache location and return its path, or None if there is none.

        Older generations are deleted in both cases, so that deleted text does not persist.
        """
        latest = self.find_current_generation()
        pointer = _Pointer(max(time.time_ns(), int(latest.stem) + 1 if latest else 0), self._root)
        stored_path = None
        for cache_root in self._cache_roots:
            with suppress(OSError, NgramError):
                directory = create_private_directory(cache_root, _WORKSPACES_DIRECTORY, self._key)
                corpus.save(directory / pointer.file_name)
                with write_atomically(directory / _POINTER_FILE, is_durable=False) as file:
                    file.write(json.dumps(pointer).encode())
                stored_path = directory / pointer.file_name
                break
        self.delete_stale_files(stored_path)
        return stored_path

    def list_stale_files(self, current_generation: Path | None) -> list[Path]:
        live_paths = (
            (
                current_generation,
                current_generation.with_name(_POINTER_FILE),
                *map(current_generation.with_suffix, (FINDINGS_SUFFIX, SENTENCES_SUFFIX)),
            )
            if current_generation
            else ()
        )
        return [
            path for directory in self._list_directories() for path in directory.glob("*") if path not in live_paths
        ]

    def delete_stale_files(self, current_generation: Path | None) -> None:
        for path in self.list_stale_files(current_generation):
            with suppress(OSError):  # On Windows, a reader may have it open. The next training run retries.
                path.unlink()

    def delete_cache(self) -> bool:
        """Delete the workspace's cache, and return whether it existed."""
        with self.lock_writers():
            return bool([_delete_directory(directory) for directory in self._list_directories()])

    def _list_directories(self) -> list[Path]:
        directories = (
            cache_root / _WORKSPACES_DIRECTORY / self._key
            for cache_root in self._cache_roots
            if is_owned_by_user(cache_root)
        )
        return list(filter(os.path.isdir, directories))


def delete_all_caches() -> int:
    """Delete the cache of every workspace, and return the number of workspaces."""
    directories = list(_list_all_directories())
    for directory in directories:
        with acquire_lock("cache", Path(directory.name), _LOCK_TIMEOUT_SECONDS):
            _delete_directory(directory)
    return len({directory.name for directory in directories})


def list_overlapping_roots(directory: Path) -> list[Path]:
    """Return the cached workspace roots without a marker that contain `directory` or lie inside it."""
    roots = {
        Path(pointer.root)
        for path in _list_all_directories()
        if (pointer := _Pointer.from_directory(path)) and pointer.root
    }
    overlapping = (root for root in roots if root.is_relative_to(directory) or directory.is_relative_to(root))
    return sorted(root for root in overlapping if not has_root_marker(root))


def delete_orphaned_caches() -> None:
    """Delete the caches of workspaces that no longer exist, and those without a valid pointer file."""
    for directory in filter(_is_orphan, _list_all_directories()):
        with acquire_lock("cache", Path(directory.name), 0) as is_held:
            if is_held and _is_orphan(directory):
                shutil.rmtree(directory, ignore_errors=True)


def _is_orphan(directory: Path) -> bool:
    pointer = _Pointer.from_directory(directory)
    return not pointer or not (pointer.root == "" or os.path.lexists(pointer.root))


def _list_all_directories() -> Iterator[Path]:
    for cache_root in filter(is_owned_by_user, get_cache_directories()):
        yield from (cache_root / _WORKSPACES_DIRECTORY).glob("*/")


def _delete_directory(directory: Path) -> Path:
    try:
        (directory / _POINTER_FILE).unlink(missing_ok=True)
        shutil.rmtree(directory)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise NgramError(f"cannot erase {directory}: {error.strerror}; close your editors and try again") from error
    return directory
