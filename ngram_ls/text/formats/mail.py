"""Mail: the subject and the sender's own lines, without other headers, quotations, signature or attachments."""

import quopri
import re
from collections.abc import Iterator

from ngram_ls.text.formats import html, html_rules, mime
from ngram_ls.text.formats import text as plain
from ngram_ls.text.formats.masking import RAW_BREAK, MaskRule, apply_rules, mask_embedded, mask_spans
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.text_buffer import TextBuffer

_SUBJECT = re.compile(r"^subject:(.*+(?:\n[ \t]++\S.*+)*+)", re.IGNORECASE | re.MULTILINE)
_ENCODED_WORD = re.compile(r"(=\?([^?\s*]++)[^?\s]*+\?([BbQq])\?)([^?\s]*+)(\?=(?:\s++(?==\?))?)")
_SUBJECT_PREFIX_RULE = MaskRule("", r"\A\s*+(?:(?i:re|fwd?|aw|wg|sv|tr): *+|\[[^][\n]*+\] *+)++", RAW_BREAK)
_PLAIN_RULES = (
    # A signature, a message quoted without ">", or a patch: each runs to the end.
    MaskRule(
        "",
        r"\n((?:--[ \t]++\n|-{2,}+ ?(?i:original message|forwarded message|ursprüngliche nachricht|message d'origine)"
        r"|Begin forwarded message:|(?:_{10,}+\n++)?\*?(?:From|Von|De) ?:.*+\n\*?(?:Sent|Date|To|Gesendet|Envoyé) ?:"
        r"|diff --git |---\n \S++ ++\|)(?s:.*))",
        RAW_BREAK,
    ),
    MaskRule("\n--\n", r"\n(--)$", RAW_BREAK),
    # A device's signature is a few words, without the punctuation of a sentence inside.
    MaskRule("Sent from ", r"\n(Sent from (?:my|Mail|Outlook|Yahoo)(?: [\w®™-]++){0,3}+\.?) *+$", RAW_BREAK),
    MaskRule("-----BEGIN PGP", r"\n(-----BEGIN PGP (?:SIGNATURE|MESSAGE).*+(?:\n(?!-----).*+)*+\n?.*+)", RAW_BREAK),
    # The line that introduces a quotation, which a mail program may have wrapped.
    MaskRule(
        ":\n",
        r"\n((?:(?:On|Am|Le|El) .*+\n(?=.{0,80}+\n))?(?=.*(?:wrote|writes|schrieb|écrit|escribió|@|\d:\d\d)).*:)"
        r"(?= *+\n\s*+>)",
        RAW_BREAK,
    ),
    MaskRule("wrote:", r"\n(On (?=.*\d).*+(?:\n.*+)??(?<=wrote:))", RAW_BREAK),
    MaskRule(">", r"\n( {0,3}+(?:[A-Z]{2,3})?>.*+)", RAW_BREAK),
    MaskRule("-by: ", r"\n([A-Z][\w-]*-by: .*+)", RAW_BREAK),
    MaskRule("-----BEGIN PGP", r"\n(-----BEGIN PGP SIGNED MESSAGE-----(?:\nHash: .*+)*+)", RAW_BREAK),
    MaskRule("`", r"`[^`\n]++`", PLACEHOLDER),
)
# The space and line end of a soft break, and the space that is stuffed before the next line. A quoted line, the
# signature separator and a blank line take no part in one.
_SOFT_BREAK_RULE = MaskRule(" \n", r"\n(?:>.*+|-- $)|( \n(?![\n>]|-- $) ?)", HIDDEN_MARKUP)
_ELEMENT_ID = r"""(?:class|id)=["']?"""
_QUOTED_ELEMENT = re.compile(
    rf"{_ELEMENT_ID}(?:gmail_(?:quote|signature|attr)|moz-(?:signature|cite-prefix)|Signature|yahoo_quoted)"
)
# Outlook puts the quoted message after its marker, not inside an element.
_OUTLOOK_QUOTE_RULE = MaskRule("<", rf"<\w++\s[^<>]*?{_ELEMENT_ID}(?:divRplyFwdMsg|appendonsend)(?s:.*)", RAW_BREAK)


def _mask_plain_body(text: str) -> str:
    return plain.mask_markup(apply_rules(_PLAIN_RULES, text))


def _mask_flowed_body(text: str) -> str:
    return _mask_plain_body(apply_rules([_SOFT_BREAK_RULE], text))


def _mask_html_body(text: str) -> str:
    quoted_spans = [
        (opener.start(), end or len(text), RAW_BREAK)
        for name, opener, end in html_rules.find_elements(text)
        if name == "blockquote" or _QUOTED_ELEMENT.search(opener[0])
    ]
    return html.mask_markup(_OUTLOOK_QUOTE_RULE(mask_spans(text, sorted(quoted_spans))))


def _mask_subject(text: str) -> str:
    return plain.mask_markup(_SUBJECT_PREFIX_RULE(text))


def _decode_subject(subject: str) -> Iterator[tuple[str, str]]:
    """Yield the `mask_embedded` parts of `subject`, with its encoded words decoded."""
    position = 0
    for word in _ENCODED_WORD.finditer(subject):
        opener, charset, encoding, payload, closer = word.groups()
        yield subject[position : word.start()], subject[position : word.start()]
        yield opener, ""
        if encoding in "Bb":
            yield from mime.decode_body(payload, "base64", charset)
        else:
            yield from mime.decode_body(payload.replace("_", " "), "quoted-printable", charset)
        yield closer, ""
        position = word.end()
    yield subject[position:], subject[position:]


def mask_markup(text: str) -> str:
    raw_mask = ""
    if subject := _SUBJECT.search(text, 0, mime.find_header_end(text, 0, len(text))):
        raw_mask = RAW_BREAK * subject.start(1) + mask_embedded(list(_decode_subject(subject[1])), _mask_subject)
    parts = [raw_mask]
    position = len(raw_mask)
    for part in mime.find_text_parts(text, 0, len(text)):
        decoded = mime.decode_body(text[part.start : part.end], part.transfer_encoding, part.charset)
        mask_plain_body = _mask_flowed_body if part.deletes_space else _mask_plain_body
        mask_body = _mask_html_body if part.subtype == "html" else mask_plain_body
        parts += RAW_BREAK * (part.start - position), mask_embedded(decoded, mask_body)
        position = part.end
    return "".join(parts).ljust(len(text), RAW_BREAK)


def escape_text(text: str, source: TextBuffer, offset: int) -> str | None:
    """Return `text` in the transfer encoding at `offset`, or None in Base64 or an encoded header."""
    message = source.text
    for part in mime.find_text_parts(message, 0, len(message)):
        if part.start <= offset <= part.end:
            text = html.escape_text(text, source, offset) if part.subtype == "html" else text
            if part.transfer_encoding != "quoted-printable":
                return None if part.transfer_encoding == "base64" else text
            try:
                return quopri.encodestring(text.encode(mime.get_codec_name(part.charset))).decode()
            except UnicodeError:
                return None
    return None if "=?" in source.get_slice(*source.find_line_span(offset, offset)) else text
