"""The text that the model reads: a document's mask, with its mask codes turned back into plain prose."""

import re
from functools import lru_cache

from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.text_buffer import TextBuffer, replace_surrogates

WINDOW_SIZE = 8192
"""The window's start moves in steps, so that most keystrokes only change its end."""
_WINDOW_STEP = 4096
_PLACEHOLDER_TEXT = "X"

_WHITESPACE = re.compile(r"\s(?:\s++|(?<=\t))")
_PLACEHOLDERS = re.compile(f"{PLACEHOLDER}{PLACEHOLDER}*")


def extract_context(mask_buffer: TextBuffer, offset: int) -> str:
    """Return the prose of `mask_buffer` before `offset`, from at least WINDOW_SIZE characters of the source."""
    window_start = max(0, offset - WINDOW_SIZE) // _WINDOW_STEP * _WINDOW_STEP
    return unmask_prose(mask_buffer.get_slice(window_start, offset))


@lru_cache(2)
def unmask_prose(mask: str) -> str:
    """Return the prose of `mask` with one line feed between paragraphs, single spaces and straight apostrophes."""
    text = mask.replace(HIDDEN_MARKUP, "").replace(CONTINUATION, "").replace("’", "'").replace("‘", "'")
    text = replace_surrogates(_PLACEHOLDERS.sub(_PLACEHOLDER_TEXT, text))
    return _WHITESPACE.sub(lambda match: "\n" if "\n" in match[0] else " ", text).lstrip()
