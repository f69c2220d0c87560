"""Detection of unclosed markup at the cursor, which the format masks as prose until it is closed."""

import re

from ngram_ls.text.document import Cursor, Document
from ngram_ls.text.mask_codes import PLACEHOLDER

_MAX_LOOKBEHIND = 120
_PROBE_LETTER = "q"
_OPENING_DELIMITER = re.compile(r"[`$<\[]")
_UNCLOSED_MARKUP_BY_CLOSING_DELIMITER = {
    # A digit after "$" is a price, not mathematics.
    "$": re.compile(r"(?<![\w$\\])\$[a-zA-Z\\][^$]*$"),
    "`": re.compile(r"(?<![\w`])`(?:[^\s`][^`]*)?$"),
    "]]": re.compile(r"\[\[[^\]]*$"),
    '">': re.compile(r'<\w[^<>]*="[^">]*$'),
}


def get_prose_cursor(document: Document, offset: int) -> Cursor | None:
    """Return the cursor at `offset`, or None if `offset` is not in prose or would not be once its markup is closed."""
    cursor = document.get_cursor(offset)
    line = document.source_buffer.get_line_prefix(offset, _MAX_LOOKBEHIND).lstrip()
    if cursor and _OPENING_DELIMITER.search(line):
        for delimiter, pattern in _UNCLOSED_MARKUP_BY_CLOSING_DELIMITER.items():
            match = pattern.search(line)
            start = offset - len(match[0]) if match else offset
            # After a placeholder, the match starts with the closing delimiter of complete markup.
            if match and document.mask_buffer.get_slice(start - 1, start) != PLACEHOLDER:
                mask = document.format.mask_source(f"a {match[0]}{_PROBE_LETTER}{delimiter}")
                if mask[-len(delimiter) - 1] != _PROBE_LETTER:
                    return None
    return cursor
