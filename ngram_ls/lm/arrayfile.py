"""The container format of every model file: named arrays, checksummed, memory-mapped and written atomically.

Layout: MAGIC, a CRC-32 of all that follows it, the header's length, a JSON header, then the arrays, little-endian and
aligned. Reading a file executes no code.
"""

import json
import math
import mmap
import os
import struct
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
from zlib_ng.zlib_ng import crc32, crc32_combine  # Equal to the checksum of zlib, and four times as fast.

from ngram_ls.arrays import Array
from ngram_ls.bundled import get_bundled_path
from ngram_ls.errors import NgramError
from ngram_ls.lm.splice import SplicedArray
from ngram_ls.lm.threads import map_in_threads

MAGIC = b"ngram-ls"
VERSION = 1
_ALIGNMENT = 64
"""In bytes: a cache line, and a multiple of every element's size."""
_READ_BLOCK_SIZE = 1 << 18
_UINT32 = struct.Struct("<I")
_HEADER_START = len(MAGIC) + 2 * _UINT32.size
_DTYPES = {dtype.str: dtype for dtype in (np.dtype(code).newbyteorder("<") for code in "?bBhHiIqQefd")}

Arrays = Mapping[str, Array]
Loaded = TypeVar("Loaded")


class _Block(NamedTuple):
    offset: int
    """In the file."""
    get_rows: Callable[[], Array]


@contextmanager
def write_atomically(path: Path, mode: int = 0o600, *, is_durable: bool = True) -> Iterator[IO[bytes]]:
    """Yield a temporary file that replaces `path`, with permissions `mode`, once it is complete.

    Without `is_durable` it is not synced, so a power failure may damage it. That suits a cache with a checksum.
    """
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    temporary_path = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            if is_durable:
                os.fsync(file.fileno())
        temporary_path.chmod(mode)
        _replace_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _replace_file(source: Path, target: Path) -> None:
    """Retry for about 2.5 seconds: Windows refuses while a reader, indexer or virus scanner has either file open."""
    for attempt in range(8):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.01 * 2**attempt)
    source.replace(target)


def write_arrays(
    path: Path,
    kind: str,
    arrays: Arrays,
    metadata: Mapping[str, Any] | None = None,
    mode: int = 0o600,
    *,
    is_durable: bool = True,
) -> None:
    shapes = {name: [array.dtype.newbyteorder("<").str, array.shape] for name, array in arrays.items()}
    header = json.dumps({"version": VERSION, "kind": kind, "facts": metadata or {}, "arrays": shapes}).encode()
    try:
        with write_atomically(path, mode, is_durable=is_durable) as file:
            header_part = _UINT32.pack(len(header)) + header
            file.write(MAGIC + _UINT32.pack(0) + header_part)
            checksum = _write_blocks(file, arrays, crc32(header_part))
            file.seek(len(MAGIC))
            file.write(_UINT32.pack(checksum))
    except OSError as error:
        raise NgramError(f"cannot write {path}: {error.strerror}") from error


def _write_blocks(file: IO[bytes], arrays: Mapping[str, Array | SplicedArray], checksum: int) -> int:
    """Append `arrays` to `file`, and return `checksum` extended by the new bytes.

    The thread that computes a block of a lazy array also checksums and writes it, while its core has it cached.
    """
    lock = threading.Lock()

    def write_block(block: _Block) -> tuple[int, int]:
        rows = block.get_rows()
        data = np.ascontiguousarray(rows, rows.dtype.newbyteorder("<")).reshape(-1).view(np.uint8).data
        with lock:
            file.seek(block.offset)
            file.write(data)
        return crc32(data), len(data)

    blocks = _iterate_blocks(arrays, file.tell())
    is_lazy = any(isinstance(array, SplicedArray) for array in arrays.values())
    for block_checksum, size in map_in_threads(write_block, blocks) if is_lazy else map(write_block, blocks):
        checksum = crc32_combine(checksum, block_checksum, size)
    return checksum


def _iterate_blocks(arrays: Mapping[str, Array | SplicedArray], offset: int) -> Iterator[_Block]:
    """Yield the blocks of `arrays` and the padding before each array, from the file position `offset` on."""
    for array in arrays.values():
        yield _Block(offset, partial(np.zeros, -offset % _ALIGNMENT, np.uint8))
        offset += -offset % _ALIGNMENT
        row_size = array.dtype.itemsize * math.prod(array.shape[1:])
        if isinstance(array, SplicedArray):
            for first in array.block_starts:
                yield _Block(offset + first * row_size, partial(array.compute_block, first))
        else:
            yield _Block(offset, array.view)
        offset += array.dtype.itemsize * math.prod(array.shape)


def read_arrays(
    path: Path, kind: str, build: Callable[[Arrays, dict[str, Any]], Loaded], *, should_verify: bool = True
) -> Loaded:
    """Return `build(arrays, metadata)` for the file at `path`. Raise NgramError if it is invalid or not of `kind`."""
    try:
        contents = _load_file(path, should_verify)
        end = _HEADER_START + _UINT32.unpack_from(contents, _HEADER_START - _UINT32.size)[0]
        header = json.loads(contents[_HEADER_START:end])
        if header["version"] != VERSION:
            raise NgramError(f"{path} has format version {header['version']}, not {VERSION}: upgrade ngram-ls")
        if header["kind"] != kind:
            raise NgramError(f"{path} holds a {header['kind']}, not a {kind}")
        arrays = {}
        for name, (dtype, shape) in header["arrays"].items():
            end += -end % _ALIGNMENT
            arrays[name] = np.frombuffer(contents, _DTYPES[dtype], math.prod(map(int, shape)), end).reshape(shape)
            end += arrays[name].nbytes
        return build(arrays, header["facts"])
    except OSError as error:
        raise NgramError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RuntimeError, struct.error) as error:
        raise NgramError(f"{path} is damaged: make it again or restore a copy") from error


def add_prefix(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """Return `arrays` with `prefix` and a dot before each name."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def select_prefix(prefix: str, arrays: Arrays) -> dict[str, Array]:
    """Return the `arrays` whose names have `prefix`, with it removed: the inverse of `add_prefix`."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def name_by_index(prefix: str, arrays: list[Array]) -> dict[str, Array]:
    """Return `arrays` named `prefix.0`, `prefix.1` and so on. `select_prefix` preserves their order."""
    return add_prefix(prefix, {str(index): array for index, array in enumerate(arrays)})


def _load_file(path: Path, should_verify: bool) -> mmap.mmap | bytes:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise NgramError(f"{path} is not an ngram-ls model file")
        (expected_checksum,) = _UINT32.unpack(file.read(_UINT32.size))
        checksum = 0
        # Unlike access through the map, read() does not add the pages to the resident set.
        while should_verify and (block := file.read(_READ_BLOCK_SIZE)):
            checksum = crc32(block, checksum)
        if should_verify and checksum != expected_checksum:
            raise ValueError("wrong checksum")
        # Windows cannot delete a file that any process has mapped, which would keep erased text in the cache.
        if sys.platform == "win32" and not path.is_relative_to(get_bundled_path("models")):
            file.seek(0)
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
