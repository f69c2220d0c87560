"""Rewrites a user's document atomically, keeping its encoding, byte order mark and permissions."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import write_atomically
from ngram_ls.text.files import decode_text, encode_like, is_office_document
from ngram_ls.workspace.paths import read_file_signatures, resolve_path


def replace_document_text(path: Path, old_text: str, new_text: str) -> None:
    """Write `new_text` to `path`. Raise NgramError, with the file unchanged, unless it still contains `old_text`."""
    if is_office_document(path):
        raise NgramError(f"{path}: was not fixed, as a word processor's document cannot be written")
    target = resolve_path(path)
    conflict = NgramError(f"{path}: was not fixed, as it has changed since it was checked; run the command again")
    try:
        signature = read_file_signatures([target])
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
        with write_atomically(target, stat.S_IMODE(status.st_mode)) as file:
            file.write(new_data)
            with suppress(OSError, AttributeError):  # Needs privileges, and Windows lacks it.
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            file.flush()
            os.fsync(file.fileno())  # The slow step goes before the last test.
            if read_file_signatures([target]) != signature:
                raise conflict
    except OSError as error:
        raise NgramError(f"{path}: was not fixed: {error.strerror}") from error
