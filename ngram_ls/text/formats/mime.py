"""The structure and transfer encodings of a mail message (RFC 5322, 2045 to 2047), with source offsets."""

import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from email.parser import HeaderParser
from itertools import pairwise
from typing import NamedTuple

_HEADERS = re.compile(r"\s*+(?:From .*+\n)?(?:[!-9;-~]++:.*+(?:\n|\Z)(?:[ \t]++\S.*+(?:\n|\Z))*+)++")
_KNOWN_HEADER = re.compile(
    r"^(?:from|to|cc|subject|date|received|message-id|mime-version|content-[\w-]++):", re.I | re.M
)
_QUOTED_PRINTABLE_TOKEN = re.compile(r"(?P<soft_break>=[ \t]*+\n)|=(?P<byte>[0-9A-Fa-f]{2})|[^=]++|=")
_BASE64_TOKEN = re.compile(r"(?P<digits>[A-Za-z0-9+/=]{1,4})|[^A-Za-z0-9+/=]++")
_MAX_DEPTH = 20
"""Real messages nest about four multiparts. The limit bounds the recursion."""
_SUPERSET_CODECS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
"""Mail programs label text in these supersets with the subset's name. The WHATWG Encoding Standard maps them so."""


class TextPart(NamedTuple):
    start: int
    end: int
    subtype: str
    """`plain` or `html`."""
    transfer_encoding: str
    charset: str
    deletes_space: bool
    """Whether a space before a line end is part of a soft line break: `format=flowed; delsp=yes` in RFC 3676."""


def find_header_end(text: str, start: int, end: int) -> int:
    """Return the end of the headers at `start` of `text[:end]`, or `start` if there are none, as in a bare draft."""
    headers = _HEADERS.match(text, start, end)
    return headers.end() if headers and _KNOWN_HEADER.search(headers[0]) else start


def find_text_parts(text: str, start: int, end: int, depth: int = 0) -> Iterator[TextPart]:
    """Yield the inline text bodies of the entity `text[start:end]`. Of alternatives, only the first is yielded."""
    body_start = find_header_end(text, start, end)
    headers = HeaderParser().parsestr(text[start:body_start].lstrip())
    content_type = headers.get_content_type()
    boundary = headers.get_boundary()
    if headers.get_content_disposition() == "attachment" or depth > _MAX_DEPTH:
        return
    if content_type in ("text/plain", "text/html"):
        encoding = str(headers.get("content-transfer-encoding", "")).strip().lower()
        charset = headers.get_content_charset("utf-8")
        flow_parameters = [str(headers.get_param(name)).lower() for name in ("format", "delsp")]
        deletes_space = flow_parameters == ["flowed", "yes"]
        yield TextPart(body_start, end, headers.get_content_subtype(), encoding, charset, deletes_space)
    elif content_type.startswith("multipart/") and boundary:
        delimiter = re.compile(rf"^--{re.escape(boundary)}(--)?[ \t\r]*+$", re.MULTILINE)
        for opener, closer in pairwise([*delimiter.finditer(text, body_start, end), None]):
            if not opener or opener[1]:
                return
            parts = list(find_text_parts(text, opener.end(), closer.start() if closer else end, depth + 1))
            yield from parts
            if parts and content_type == "multipart/alternative":
                return


def get_codec_name(charset: str) -> str:
    """Return the canonical name of Python's text codec for `charset`, or UTF-8 if it has none."""
    try:
        b"a".decode(charset, "replace")
    except (LookupError, ValueError):
        return "utf-8"
    return codecs.lookup(charset).name


def decode_body(source: str, transfer_encoding: str, charset: str) -> list[tuple[str, str]]:
    """Return `source` as consecutive pairs of source and decoded text, for `mask_embedded`."""
    codec_name = get_codec_name(charset)
    decoder = codecs.getincrementaldecoder(_SUPERSET_CODECS.get(codec_name, codec_name))("replace")
    parts = []
    pending = ""
    for encoded, data in _split_encoded(source, transfer_encoding):
        try:
            decoded = encoded if data is None else decoder.decode(data)
        except UnicodeError:  # UTF-16 without a byte order mark.
            decoded = " "
        pending += encoded
        # The bytes of one character stay in one part, so that a fix replaces all of them.
        if decoded or (data == b"" and pending == encoded):
            parts.append((pending, decoded[: len(pending)]))
            pending = ""
    return [*parts, (pending, "")]


def _split_encoded(source: str, transfer_encoding: str) -> Iterator[tuple[str, bytes | None]]:
    """Yield consecutive slices of `source`, each with the bytes that it encodes, or None if it is literal text."""
    if transfer_encoding == "quoted-printable":
        for token in _QUOTED_PRINTABLE_TOKEN.finditer(source):
            yield token[0], bytes.fromhex(token["byte"]) if token["byte"] else b"" if token["soft_break"] else None
    elif transfer_encoding == "base64":
        digits = ""
        for token in _BASE64_TOKEN.finditer(source):
            digits += token["digits"] or ""
            data = b""
            if len(digits) >= 4:
                with suppress(binascii.Error):
                    data = binascii.a2b_base64(digits[:4])
                digits = digits[4:]
            yield token[0], data
    else:
        yield source, None
