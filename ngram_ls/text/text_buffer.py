"""An immutable string that supports repeated local edits without copying the whole text."""

import re
import sys
from functools import cached_property
from typing import NamedTuple

_MAX_PENDING_LENGTH = 8000
"""Edits within this span are kept as one pending edit, so a keystroke copies at most this much text."""
_INITIAL_WINDOW_SIZE = 64
"""In characters. The window of a search grows from this."""
_CHUNK = re.compile(r"\S*")
_LINE = re.compile(r"[^\r\n]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def replace_surrogates(text: str) -> str:
    """Return `text` with each lone surrogate replaced by U+FFFD, which has the same width in every encoding."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class TextEdit(NamedTuple):
    start: int
    end: int
    text: str

    @classmethod
    def from_difference(cls, old_text: str, new_text: str, max_start: int = sys.maxsize) -> "TextEdit":
        """Return the shortest single edit that turns `old_text` into `new_text` and starts by `max_start`."""
        from rapidfuzz.distance import Postfix, Prefix  # Slow to import, and `train` does not need it.

        start = min(max_start, Prefix.similarity(old_text, new_text))
        suffix_length = min(Postfix.similarity(old_text, new_text), len(old_text) - start, len(new_text) - start)
        return cls(start, len(old_text) - suffix_length, new_text[start : len(new_text) - suffix_length])

    @property
    def length_delta(self) -> int:
        return len(self.text) - (self.end - self.start)

    def apply_to(self, old_text: str) -> str:
        return (
            "".join((old_text[: self.start], self.text, old_text[self.end :]))
            if self.text or self.length_delta
            else old_text
        )


class TextBuffer:
    """A string and one pending edit. Nearby edits merge into it, and it is applied only when `text` is read."""

    def __init__(self, original: str, pending: TextEdit | None = None) -> None:
        self._original = original
        self._pending = pending or TextEdit(0, 0, "")
        self._length = len(original) + self._pending.length_delta

    def __len__(self) -> int:
        return self._length

    @cached_property
    def text(self) -> str:
        self._original = self._pending.apply_to(self._original)
        self._pending = TextEdit(0, 0, "")
        return self._original

    def get_slice(self, low: int, high: int) -> str:
        """Return `text[low:high]`, with both offsets clamped to the text."""
        start, end, text = self._pending
        if start <= low <= high <= start + len(text):  # Most slices are near the cursor.
            return text[low - start : high - start]
        length_delta = len(text) - (end - start)
        low = max(0, low)
        high = max(0, high)
        inserted = text[max(0, low - start) : max(0, high - start)]
        return (
            self._original[low : min(high, start)]
            + inserted
            + self._original[max(low - length_delta, end) : max(0, high - length_delta)]
        )

    def apply_edit(self, edit: TextEdit) -> "TextBuffer":
        pending = self._pending
        low = min(pending.start, edit.start)
        high = max(pending.start + len(pending.text), edit.end)
        if high - low > _MAX_PENDING_LENGTH:
            return TextBuffer(self.text, edit)
        text = self.get_slice(low, edit.start) + edit.text + self.get_slice(edit.end, high)
        return TextBuffer(self._original, TextEdit(low, high - pending.length_delta, text))

    def find_chunk_start(self, offset: int) -> int:
        """Return the start of the run of non-whitespace characters that ends at `offset`."""
        return offset - self._measure_run(_CHUNK, offset, -1)

    def find_chunk_end(self, offset: int) -> int:
        return offset + self._measure_run(_CHUNK, offset, 1)

    def get_line_prefix(self, offset: int, max_length: int) -> str:
        """Return the text between the start of the line and `offset`, limited to its last `max_length` characters."""
        return self.get_slice(offset - max_length, offset).rpartition("\n")[2].rpartition("\r")[2]

    def find_line_span(self, low: int, high: int) -> tuple[int, int]:
        """Return the start of the line that contains `low`, and the offset after the line end that follows `high`."""
        low = max(0, low)
        high = min(high, len(self))
        high += self._measure_run(_LINE, high, 1)
        high += 1 + (self.get_slice(high, high + 2) == "\r\n")
        return low - self._measure_run(_LINE, low, -1), min(high, len(self))

    def _measure_run(self, pattern: re.Pattern[str], offset: int, direction: int) -> int:
        """Return the length of the match of `pattern` from `offset`. `direction` is 1 (forwards) or -1."""
        window_size = _INITIAL_WINDOW_SIZE
        while True:
            low, high = sorted((offset, offset + direction * window_size))
            run = pattern.match(self.get_slice(low, high)[::direction])
            if run and run.end() < window_size:
                return run.end()
            window_size *= 16
