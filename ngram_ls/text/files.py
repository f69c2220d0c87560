"""Files and bytes to text."""

import json
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

from ngram_ls.errors import NgramError

MAX_DOCUMENT_BYTES = 20_000_000
"""Several times the longest novels."""
_BLOCK_BYTES = 1 << 16
"""Reading in blocks avoids allocating the whole limit for a small file."""
_ENCODINGS = (
    *("utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp866", "mac-roman"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_DEFAULT_ENCODING = "cp1252"
_MIN_CONFIDENCE_MARGIN = 0.04
"""Over the default encoding. A wrong guess at one accent leads by up to 0.03, and a right one at a sentence by more."""


def decode_text(data: bytes, name: str, limit: int = MAX_DOCUMENT_BYTES) -> str:
    """Return the text of `data`, with its line ends. Raise NgramError, naming `name`, if the encoding is in doubt."""
    if len(data) > limit:
        raise NgramError(f"{name}: is larger than {limit // 1_000_000} MB; split it into smaller files")
    try:
        text: str | None = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        text = _decode_legacy(data, name, error.start)
    if text is None or "\0" in text:
        raise NgramError(f"{name}: is binary, or in an unknown encoding; if it is text, save it as UTF-8")
    return text


def encode_like(text: str, original_data: bytes, original_text: str) -> bytes | None:
    """Return `text` with the encoding and BOM that make `original_text` into `original_data`, or else None."""
    for bom, encoding in [(bom, name) for name in ("utf-8", "utf-16-le", "utf-16-be") for bom in ("", "\ufeff")] + [
        ("", name) for name in _ENCODINGS
    ]:
        with suppress(UnicodeError, NgramError):
            if (bom + original_text).encode(encoding) == original_data:
                data = (bom + text).encode(encoding)
                if decode_text(data, "") == text:
                    return data
    return None


def _decode_legacy(data: bytes, name: str, error_offset: int) -> str | None:
    """Return the text of `data`, whose first byte that is not UTF-8 is at `error_offset`, or None for binary data."""
    import chardet  # Slow to import, and UTF-8 never needs it.

    sample = data[data.rfind(b"\n", 0, error_offset) + 1 :]
    results = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False)
    encoding = results[0]["encoding"]
    if encoding is None or (b"\0" in data and encoding != "utf-16"):
        return None
    text = data.decode(encoding, "replace")
    is_default = text == data.decode(_DEFAULT_ENCODING, "replace")
    line_number = len(data[: error_offset + 1].splitlines())
    # Other encodings form a valid UTF-8 sequence by chance, but the default almost never does.
    utf8_text = data.decode(errors="ignore")
    invalid_count = len(data) - len(utf8_text.encode())
    valid_count = len(utf8_text) - len(utf8_text.encode("ascii", "ignore"))
    if encoding != "utf-16" and (valid_count >= invalid_count or (valid_count and is_default)):
        raise NgramError(f"{name}: is UTF-8, but line {line_number} has a byte of another encoding; retype it")
    confidences = {result["encoding"]: result["confidence"] for result in results}
    margin = confidences[encoding] - confidences.get(_DEFAULT_ENCODING, 0.0)
    if "\N{REPLACEMENT CHARACTER}" in text or not (is_default or margin >= _MIN_CONFIDENCE_MARGIN):
        raise NgramError(f"{name}: line {line_number} is not UTF-8, and its encoding is ambiguous; save it as UTF-8")
    return text


def is_office_document(path: PurePath) -> bool:
    """Return whether `path` is a word processor's archive, in which offsets of the text mean nothing."""
    return path.suffix.lower() in (".docx", ".odt")


def read_text(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> str:
    """Return the text of the file `path`, or its paragraphs if it is a word processor's document."""
    if not is_office_document(path):
        text = decode_text(_read_bytes(path, limit), str(path), limit)
        if path.suffix.lower() == ".ipynb":
            _validate_notebook(text, path)
        return text
    from ngram_ls.text.docx import DocxReader
    from ngram_ls.text.odt import OdtReader

    reader = DocxReader() if path.suffix.lower() == ".docx" else OdtReader()
    with _open_file(path) as file:
        return reader.read_text(file, str(path), limit)


def _validate_notebook(text: str, path: Path) -> None:
    """Raise NgramError unless `text` is a notebook, since the mask of any other text would silently have no prose."""
    try:
        json.loads(text)["cells"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise NgramError(f"{path}: is not a Jupyter notebook of format 4: {error}") from error


def read_lines(path: Path) -> list[tuple[str, bytes]]:
    """Return the text and the bytes, with the line end, of each line of a list or configuration file.

    Several programs append to such a file, so its lines may differ in encoding. UTF-16 is converted to UTF-8.
    """
    data = _read_bytes(path, MAX_DOCUMENT_BYTES)
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" in data or len(data) > MAX_DOCUMENT_BYTES:
        data = decode_text(data, str(path)).encode()
    lines = data.removeprefix(BOM_UTF8).splitlines(keepends=True)
    contents = [line.rstrip(b"\r\n") for line in lines]
    legacy_lines = [line for line in contents if line.decode(errors="ignore").encode() != line]
    legacy_data = b"\n".join(legacy_lines)
    try:
        legacy_text = decode_text(legacy_data, str(path))
    except NgramError:
        legacy_text = legacy_data.decode("cp1252", "replace")  # A few words can be too little for detection.
    legacy_texts = dict(zip(legacy_lines, legacy_text.split("\n"), strict=False))
    return [
        (legacy_texts.get(content) or content.decode(), line) for content, line in zip(contents, lines, strict=True)
    ]


def _read_bytes(path: Path, limit: int) -> bytes:
    """Return the bytes of `path`, stopping soon after `limit`."""
    with _open_file(path) as file:
        # One read of the whole limit would allocate it, however short the file.
        return b"".join(islice(iter(lambda: file.read(_BLOCK_BYTES), b""), limit // _BLOCK_BYTES + 1))


@contextmanager
def _open_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise NgramError(f"{path}: cannot be read: {error.strerror or error}") from error
