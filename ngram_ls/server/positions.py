"""Conversion between LSP positions, in any position encoding, and character offsets."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ngram_ls.text.line_index import LineIndex

Encoding = Literal["utf-8", "utf-16", "utf-32"]
Span = tuple[int, int]
_NonNegativeInt = Annotated[int, Meta(ge=0)]
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Position(Struct, frozen=True, order=True, gc=False):
    line: _NonNegativeInt
    character: _NonNegativeInt


class Range(Struct, frozen=True, gc=False):
    start: Position
    end: Position

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("A range ends before it starts")


class PositionIndex(LineIndex):
    """A line index whose columns are counted in the code units of `encoding`."""

    def __init__(self, source: str, encoding: Encoding) -> None:
        super().__init__(source)
        self.encoding = encoding
        self._codec, self._unit_bytes = _CODECS[encoding]

    def get_offset(self, position: Position) -> int:
        """Return the offset of `position`, clamped to its line and rounded down to the start of a character."""
        if position.line >= len(self):
            return len(self.text)
        start, *next_starts = self.line_starts[position.line : position.line + 2].tolist()
        end = min(start + position.character, next_starts[0] if next_starts else len(self.text))
        units = self.text.get_slice(start, end).rstrip("\r\n").encode(self._codec)
        return int(start + len(units[: position.character * self._unit_bytes].decode(self._codec, "ignore")))

    def get_span(self, range: Range) -> Span:
        return self.get_offset(range.start), self.get_offset(range.end)

    def get_range(self, start: int, end: int) -> Range:
        return self.get_ranges([(start, end)])[0]

    def get_ranges(self, spans: Sequence[Span]) -> list[Range]:
        """Return the range of each of `spans`, in one pass over the text."""
        offsets = sorted({offset for span in spans for offset in span})
        lines = self.find_lines(offsets)
        positions = {}
        previous_offset = 0
        column = 0
        for offset, line, line_start in zip(offsets, lines.tolist(), self.line_starts[lines].tolist(), strict=True):
            if previous_offset < line_start:
                previous_offset = line_start
                column = 0
            column += len(self.text.get_slice(previous_offset, offset).encode(self._codec)) // self._unit_bytes
            positions[offset] = Position(line, column)
            previous_offset = offset
        return [Range(positions[start], positions[end]) for start, end in spans]
