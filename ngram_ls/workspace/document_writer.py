"""Rewrites a user's document and keeps its encoding, byte order mark, owner, permissions and extended attributes."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import write_atomically
from ngram_ls.text.files import decode_text, encode_like, is_office_document
from ngram_ls.workspace.paths import read_file_signatures, resolve_path


class _MetadataError(Exception):
    """A new file cannot be given the owner, access control list and extended attributes of the old one."""


def replace_document_text(path: Path, old_text: str, new_text: str) -> None:
    """Write `new_text` to `path`. Raise NgramError, with the file unchanged, unless it still contains `old_text`."""
    if is_office_document(path):
        raise NgramError(f"{path}: was not fixed, as a word processor's document cannot be written")
    target = resolve_path(path)
    conflict = NgramError(f"{path}: was not fixed, as it has changed since it was checked; run the command again")
    signature = read_file_signatures([target])

    def check_signature() -> None:
        if read_file_signatures([target]) != signature:
            raise conflict

    try:
        status = target.stat()
        old_data = target.read_bytes()
        if decode_text(old_data, str(path)) != old_text:
            raise conflict
        if not (status.st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            raise NgramError(f"{path}: was not fixed, as it is read-only")
        if status.st_nlink > 1:
            raise NgramError(f"{path}: was not fixed, as replacing it would break its hard links")
        if (new_data := encode_like(new_text, old_data, old_text)) is None:
            raise NgramError(f"{path}: was not fixed, as its encoding cannot represent the fix; save it as UTF-8")
        try:
            _replace_atomically(target, new_data, check_signature)
        except _MetadataError:
            _overwrite_with_backup(target, old_data, new_data, check_signature)
    except OSError as error:
        raise NgramError(f"{path}: was not fixed: {error.strerror}") from error


def _replace_atomically(target: Path, data: bytes, check_signature: Callable[[], None]) -> None:
    with write_atomically(target, stat.S_IMODE(target.stat().st_mode)) as file:
        _copy_metadata(target, file.fileno())
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # The slow step goes before the last test.
        check_signature()


def _copy_metadata(source: Path, descriptor: int) -> None:
    """Give the file `descriptor` the owner and extended attributes of `source`, its access control list included."""
    if sys.platform != "linux":  # Elsewhere, Python cannot read an access control list.
        raise _MetadataError
    status = source.stat()
    try:
        os.fchown(descriptor, status.st_uid, status.st_gid)
        names = os.listxattr(source)
        for inherited_name in set(os.listxattr(descriptor)).difference(names):
            os.removexattr(descriptor, inherited_name)
        for name in names:
            os.setxattr(descriptor, name, os.getxattr(source, name))
    except OSError as error:
        raise _MetadataError from error


def _overwrite_with_backup(target: Path, old_data: bytes, new_data: bytes, check_signature: Callable[[], None]) -> None:
    """Write `new_data` into the existing file. The backup beside it remains only if `target` may be incomplete."""
    descriptor, backup_name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".bak")
    is_intact = True
    try:
        _write_durably(descriptor, old_data)
        check_signature()
        is_intact = False
        try:
            _write_durably(target, new_data)
        except OSError:
            if target.read_bytes() != old_data:
                _write_durably(target, old_data)
            is_intact = True
            raise
        is_intact = True
    finally:
        if is_intact:
            Path(backup_name).unlink()


def _write_durably(path_or_descriptor: Path | int, data: bytes) -> None:
    with open(path_or_descriptor, "r+b") as file:  # noqa: PTH123 (a descriptor is no path)
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())
