"""Spans of source text, with their positions and context."""

import re
from dataclasses import dataclass
from functools import cached_property

from ngram_ls.text.document import Document
from ngram_ls.text.line_index import LineIndex

CONTEXT_LENGTH = 40
"""In characters, on each side: a concordance line then fits a terminal or a picker."""
_PARAGRAPH_BREAK = re.compile(r"(?:\r\n?+|\n)[ \t]*[\r\n]")
_WHITESPACE = re.compile(r"\s+")


@dataclass(frozen=True, eq=False)
class Source:
    name: str | None
    """Relative to the workspace, a full path outside it, or None for a text without a path."""
    text: str
    document: Document | None = None
    """The parsed document, unless the text was read from a learned file."""

    @cached_property
    def line_index(self) -> LineIndex:
        return LineIndex(self.text)


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The span of `source` from offset `start` to `end`. Its texts keep their markup, and have no line breaks."""

    source: Source
    start: int
    end: int

    @property
    def name(self) -> str | None:
        return self.source.name

    @property
    def line(self) -> int:
        """From 1."""
        return self.source.line_index.find_position(self.start)[0] + 1

    @property
    def column(self) -> int:
        """From 1, in characters."""
        return self.source.line_index.find_position(self.start)[1] + 1

    @property
    def text(self) -> str:
        return _WHITESPACE.sub(" ", self.source.text[self.start : self.end])

    @property
    def before(self) -> str:
        """The whole words before the span in its paragraph, up to CONTEXT_LENGTH characters."""
        window = self.source.text[max(0, self.start - 2 * CONTEXT_LENGTH) : self.start]
        text = _WHITESPACE.sub(" ", _PARAGRAPH_BREAK.split(window)[-1])
        return _truncate_words(text[::-1])[::-1].lstrip()

    @property
    def after(self) -> str:
        """As `before`, after the span."""
        window = self.source.text[self.end : self.end + 2 * CONTEXT_LENGTH]
        return _truncate_words(_WHITESPACE.sub(" ", _PARAGRAPH_BREAK.split(window)[0])).rstrip()


def _truncate_words(text: str) -> str:
    """Return at most CONTEXT_LENGTH characters of `text`, ending at a space if it has one."""
    if len(text) <= CONTEXT_LENGTH:
        return text
    return text[: CONTEXT_LENGTH + 1].rpartition(" ")[0] or text[:CONTEXT_LENGTH]
