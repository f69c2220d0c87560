"""The files of `check` results that are stored beside a corpus generation, and deleted with it.

Findings depend on the whole corpus, so they are valid for one generation. The slow models' output for a file is
passed on to each next generation that has the same text for that file.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.lm.arrayfile import write_atomically

FINDINGS_SUFFIX = ".findings"
SENTENCES_SUFFIX = ".sentences"
_CHECKSUM_LENGTH = 32
"""Of a SHA-256 digest."""


class SentenceEntry(NamedTuple):
    """The slow models' output for one learned file."""

    file_version: bytes
    model_version: bytes
    encoded_outputs: bytes


def read_entries(generation: Path | None, suffix: str, entry_type: Any, key: bytes = b"") -> dict[str, Any]:
    """Return the entries by document name, or none if the file is missing, corrupt or written with another `key`."""
    if generation:
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            data = generation.with_suffix(suffix).read_bytes()
            if data[:_CHECKSUM_LENGTH] == sha256(key + data[_CHECKSUM_LENGTH:]).digest():
                return msgspec.msgpack.decode(data[_CHECKSUM_LENGTH:], type=dict[str, entry_type])
    return {}


def write_entries(generation: Path, suffix: str, entries: dict[str, Any], key: bytes = b"") -> None:
    """Replace the file with `entries`, unless there are none. Errors are ignored. The caller holds the cache's lock."""
    if entries:
        with (
            suppress(OSError, UnicodeError),
            write_atomically(generation.with_suffix(suffix), is_durable=False) as file,
        ):
            data = msgspec.msgpack.encode(entries)
            file.write(sha256(key + data).digest() + data)


def compute_file_version(corpus: Corpus, name: str) -> bytes:
    """Return a hash of all that determines the tokens that `corpus` has for the file `name`."""
    metadata = corpus.metadata
    return hash_text(repr((metadata["files"].get(name), metadata["code"], metadata["limit_error"])))


def hash_text(text: str) -> bytes:
    return sha256(text.encode(errors="surrogatepass")).digest()
