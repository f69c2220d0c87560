"""The input and the output of a punctuation rule."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ngram_ls.proofreading.findings import Fix
from ngram_ls.text.mask_codes import BREAK


class Violation(NamedTuple):
    """Its offsets, and those of its fixes, are into the excerpt."""

    message: str
    mark_offset: int
    """Of a character that must be in a token of prose, and not in a URL, a path or an identifier."""
    start: int
    end: int
    fixes: tuple[Fix, ...]
    margin: int = 0
    """The `ErrorType.margin` of its detection."""


@dataclass(frozen=True)
class Excerpt:
    """A passage with some of the text around it. Equal excerpts have equal violations."""

    source: str
    mask: str
    is_latex: bool
    is_common_word: Callable[[str], bool]

    def find_plain_matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Yield the matches of `pattern` in the mask whose source has no markup, entity or line break."""
        return (match for match in pattern.finditer(self.mask) if self.source.startswith(match[0], match.start()))

    def find_paragraph(self, offset: int) -> tuple[int, int]:
        """Return the start and end offsets of the paragraph at `offset`."""
        end = self.mask.find(BREAK, offset)
        return self.mask.rfind(BREAK, 0, offset) + 1, len(self.mask) if end < 0 else end


def build_insertion(offset: int, text: str) -> Fix:
    return Fix(offset, offset, text, "Insert a space" if text == " " else f"Insert “{text}”")


def build_replacement(start: int, end: int, text: str) -> Fix:
    return Fix(start, end, text, f"Change to “{text}”")
