"""Conversion between character offsets and lines. LF, CRLF and CR all end a line."""

import re
from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.text.text_buffer import TextBuffer, TextEdit

LINE_END = re.compile(r"\r\n?|\n")


def _find_line_starts(text: str) -> Ints:
    # One byte for each character. The first line feed stands for the start of the text.
    codes = np.frombuffer(f"\n{text}".encode("latin-1", "replace"), np.uint8)
    is_line_end = codes == ord("\n")
    if "\r" in text:
        is_line_end |= (codes == ord("\r")) & ~np.append(is_line_end[1:], False)
    return np.flatnonzero(is_line_end)


class LineIndex:
    """A text and the offsets at which its lines start. Lines and columns count from 0, in characters."""

    def __init__(self, source: str) -> None:
        self.text = TextBuffer(source)
        self.line_starts: Ints = _find_line_starts(source)

    def __len__(self) -> int:
        return len(self.line_starts)

    def replace_span(self, start: int, end: int, text: str) -> None:
        """Replace the span from `start` to `end` with `text`."""
        self.text = self.text.apply_edit(TextEdit(start, end, text))
        low = max(0, start - 1)
        new_end = start + len(text)
        old_starts = self.line_starts
        new_starts = old_starts[:0]
        # One character more on each side, since an edit can split a CRLF or create one.
        if LINE_END.search(self.text.get_slice(low, new_end)):
            line_ends = low + _find_line_starts(self.text.get_slice(low, new_end + 1))[1:]
            new_starts = line_ends[line_ends <= new_end]
        first, last = old_starts.searchsorted((max(1, start), end + 1))
        self.line_starts = np.concatenate((old_starts[:first], new_starts, old_starts[last:] + (new_end - end)))

    def find_lines(self, offsets: Sequence[int]) -> Ints:
        """Return the index of the line that contains each of `offsets`."""
        return self.line_starts.searchsorted(offsets, side="right") - 1

    def find_position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of `offset`."""
        line = int(self.find_lines([offset])[0])
        return line, offset - int(self.line_starts[line])
