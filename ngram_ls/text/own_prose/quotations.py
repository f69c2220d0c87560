"""Finds the quotations in a mask, whose spelling is another writer's or speaker's.

Where the extent of a quotation is in doubt, the longer reading is taken.
"""

import re
from collections.abc import Iterator

from ngram_ls.text.mask_codes import BREAK, CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.own_prose.spans import Span

_DOUBLE_QUOTES = re.compile('["“”„‟«»‹›「」『』《》＂]|<<|>>')
_WORD_CHARACTER = rf"(?:[^\W_]|{PLACEHOLDER})"
_SINGLE_QUOTES = re.compile(rf"[‘‚‛]|(?<!{_WORD_CHARACTER})['’´]|['’´](?!{CONTINUATION}*+{_WORD_CHARACTER})")
"""An apostrophe between two letters is not one."""
_BACKTICKS = re.compile("`+")
_INLINE_MARKUP = re.compile(
    rf"{HIDDEN_MARKUP}(?<![^\s(\[—–]{HIDDEN_MARKUP}){HIDDEN_MARKUP}*+(?!\s|{PLACEHOLDER}++[.,;:)]*+\s)"
    rf"(?:[^{HIDDEN_MARKUP}{BREAK}]++|(?<= ){HIDDEN_MARKUP}++[^{HIDDEN_MARKUP}{BREAK}]*+{HIDDEN_MARKUP}*+)*+"
)
"""From markup that opens before a word to markup that closes after one, with one level of nesting. Emphasis and links
mostly hold titles, terms and quotations, and a link's text may be its label."""
_ALWAYS_OPENING = "„‟‚‛「『《"
_OPENING_BETWEEN_SPACES = "“‘«‹<"
_CLOSING_BETWEEN_SPACES = "”»›>"
_NEIGHBOR_WINDOW = 200
"""The most hidden markup, such as a link's target, between a mark and its neighbor."""
_REPORTING_WORDS = (
    "said|says?|wrote|writes?|written|reads?|repl(?:y|ied|ies)|answer(?:ed|s)?|stat(?:ed|es)|ask(?:ed|s)|told \\w++"
    "|put it|quot\\w++|words|verbatim|excerpt|message|error|warning|prints?|output|shows?|displays?|subject"
    "|titled?"
)
# Without quotation marks: a line of dialogue, and the text that a reporting word and a colon introduce.
_UNMARKED_QUOTATION = re.compile(
    rf"(?<![^{BREAK}]) *+[—–―][^{BREAK}]*+|\b(?i:{_REPORTING_WORDS})\b[^{BREAK}.:]{{0,30}}+:\s{{1,8}}+[^{BREAK}]*+"
)


def find_quotations(mask: str) -> Iterator[Span]:
    """Yield the spans of `mask` that are, or may be, quoted."""
    yield from _pair_marks(mask, _DOUBLE_QUOTES, is_unambiguous=True)
    for marks in (_SINGLE_QUOTES, _BACKTICKS):
        yield from _pair_marks(mask, marks, is_unambiguous=False)
    yield from (match.span() for match in _INLINE_MARKUP.finditer(mask))
    yield from (match.span() for match in _UNMARKED_QUOTATION.finditer(mask))


def _pair_marks(mask: str, marks: re.Pattern[str], is_unambiguous: bool) -> Iterator[Span]:
    """Yield the spans between opening and closing `marks`.

    An unclosed quotation runs to the end of its paragraph, or on to the next mark if that is a closing one. With
    `is_unambiguous`, a closing mark with no opening one quotes its paragraph up to there.
    """
    depth = 0
    start: int | None = None  # Of the last outermost quotation.
    paragraph_end = -1
    for mark in marks.finditer(mask):
        is_opening = _is_opening(mask, mark, depth)
        if mark.start() > paragraph_end:
            if start is not None and depth and is_opening:
                yield start, paragraph_end
                depth = 0
            if not depth:
                start = mask.rfind(BREAK, 0, mark.start()) + 1 if is_unambiguous else None
            next_break = mask.find(BREAK, mark.start())
            paragraph_end = next_break if next_break >= 0 else len(mask)
        if is_opening:
            start = start if depth else mark.start()
            depth += 1
        elif start is not None:
            # At depth 0, the previous closing mark was an apostrophe, as in ‘the boys’ letter’.
            depth = max(0, depth - 1)
            yield start, mark.end()
    if start is not None and depth:
        yield start, paragraph_end


def _is_opening(mask: str, mark: re.Match[str], depth: int) -> bool:
    """Return whether `mark` opens a quotation and does not close one, by its neighbors and the nesting `depth`."""
    invisible_codes = HIDDEN_MARKUP + CONTINUATION
    before = mask[max(0, mark.start() - _NEIGHBOR_WINDOW) : mark.start()].rstrip(invisible_codes)[-1:].strip()
    after = mask[mark.end() : mark.end() + _NEIGHBOR_WINDOW].lstrip(invisible_codes)[:1].strip()
    character = mark[0][0]
    if character in _ALWAYS_OPENING:
        return True
    if not before and not after:
        return character in _OPENING_BETWEEN_SPACES or (not depth and character not in _CLOSING_BETWEEN_SPACES)
    if character == "’" and before:
        return False
    return bool(after) and not before.isalnum() and (after.isalnum() or not before or before in "([{—–")
