"""Files and bytes to text."""

import json
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

from ngram_ls.errors import NgramError

MAX_DOCUMENT_BYTES = 20_000_000
_BLOCK_BYTES = 1 << 16
_ENCODINGS = (
    *("utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp866", "mac-roman"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
_MIN_CONFIDENCE = 0.05
# chardet cannot judge one accent or symbol in ASCII text, as in "naïve" or "20°C". This is added to the confidence of
# Windows-1252, divided by the squared number of distinct non-ASCII bytes.
_CP1252_PRIOR = 0.07
# What Windows-1252 makes of other encodings: a capital or a symbol inside a word, as in "didnÕt" or "mo¿e".
_MISDECODED_CP1252 = re.compile("[a-z][À-ÖØ-ÞŠŒŽŸ‘‚]|[A-Za-z][•‹›†‡ˆ˜‰¹³¿±¶¥][a-zà-ÿ]")
_UTF8_PUNCTUATION_OR_LETTER = re.compile(rb"\xe2\x80[\x93-\xa6]|[a-z]\xc3[\x9f-\xbf]")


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
    confidences = {result["encoding"]: result["confidence"] for result in results}
    if _MISDECODED_CP1252.search(data.decode("cp1252", "replace")):
        confidences["cp1252"] = confidences.get("cp1252", 0.0) * 0.9  # It loses a tie.
    elif None not in confidences:
        distinct_count = len(set(data) - set(range(128)))
        confidences["cp1252"] = confidences.get("cp1252", 0.0) + _CP1252_PRIOR / distinct_count**2
    encoding = max(confidences, key=confidences.__getitem__)
    if encoding is None or (encoding != "utf-16" and b"\0" in data):
        return None
    if encoding != "utf-16" and _has_utf8_text(data):
        line_number = len(data[: error_offset + 1].splitlines())
        raise NgramError(
            f"{name}: is UTF-8, but line {line_number} has a byte of another encoding; retype that character"
        )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return None
    if confidences[encoding] < _MIN_CONFIDENCE and text != data.decode("cp1252", "replace"):
        raise NgramError(f"{name}: is not UTF-8, and its encoding is ambiguous; save it as UTF-8")
    return text


def _has_utf8_text(data: bytes) -> bool:
    """Return whether `data`, which is not valid UTF-8, has more valid sequences than chance explains."""
    text = data.decode(errors="replace")
    invalid_count = text.count("\N{REPLACEMENT CHARACTER}")
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    is_mostly_ascii = 10 * invalid_count < len(data)
    return (
        data.startswith(BOM_UTF8)
        or valid_count >= invalid_count
        or (is_mostly_ascii and bool(_UTF8_PUNCTUATION_OR_LETTER.search(data)))
    )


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
