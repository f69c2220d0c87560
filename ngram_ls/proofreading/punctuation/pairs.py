"""Parentheses and quotation marks without their partner, and straight quotes in LaTeX."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from ngram_ls.languages.english.punctuation import SPEECH_VERBS, WORDS_AFTER_QUOTATION
from ngram_ls.proofreading.findings import Fix
from ngram_ls.proofreading.punctuation.excerpt import Excerpt, Violation, build_insertion
from ngram_ls.text.mask_codes import BREAK, HIDDEN_MARKUP

MAX_PAIR_DISTANCE = 3000
"""In characters: how far beyond a passage a partner is sought."""
_PARENTHESIS = re.compile(r"[()]")
_EMOTICON_OR_LIST_MARKER = re.compile(
    r"(?:(?<![A-Za-z0-9])[:;=8xX]['’o^-]?[()]|[:;]-?\)|(?<![^\s\x01])(?:[0-9]{1,2}(?:\.[0-9]+)*|[A-Za-z]|[ivx]+)\.?\))\Z"
)
_WORD_END = re.compile(r"(?<=[a-z]{2})")
_MAX_MARKER_LENGTH = 8
"""Of an emoticon, a list marker or the markup before a quotation mark."""
DOUBLE_QUOTE = re.compile(r'["“”]')
_QUOTATION_START = re.compile(
    rf"(?<![0-9] ).(?!(?:[A-Za-z]+ )?(?:{SPEECH_VERBS})\b|(?:{WORDS_AFTER_QUOTATION})\b)[A-Za-z]"
)
"""Any other mark after a space is rather a misplaced closing one, or stands for inches."""
SENTENCE_END = re.compile(rf"[.?!](?<=[a-z]{{2}}.)(?={HIDDEN_MARKUP}*(?: +[A-Z]| *(?:\n|\Z)))")
_SENTENCE_OPENER = re.compile(r"(?:\A|[.?!\n]) *\([A-Z]\Z")
_STRAIGHT_QUOTATION = re.compile(r'"(?<![^\s(~]")([A-Za-z][^"\n]{0,300}?[^\s"\\])"(?![A-Za-z0-9])')


class _Quote(NamedTuple):
    offset: int
    is_opening: bool
    paragraph_start: int


def find_unpaired_parentheses(excerpt: Excerpt) -> Iterator[Violation]:
    """A pair may enclose a formula, a list or a code block, so its two marks need not be in one paragraph."""
    mask = excerpt.mask
    open_offsets = []
    for match in _PARENTHESIS.finditer(mask):
        offset = match.start()
        is_marker = _EMOTICON_OR_LIST_MARKER.search(mask, max(0, offset - _MAX_MARKER_LENGTH), offset + 1)
        if match[0] == "(":
            if not is_marker:
                open_offsets.append(offset)
        elif open_offsets:
            open_offsets.pop()
        elif not is_marker and _WORD_END.match(mask, offset) and _is_stray_closer(excerpt, offset):
            fix = Fix(offset, offset + 1, "", "Remove “)”")
            yield Violation("This parenthesis is never opened.", offset, offset - 1, offset + 1, (fix,))
    sentence_ends = [match.start() for match in SENTENCE_END.finditer(mask)] if open_offsets else []
    for offset in open_offsets:
        starts_words = mask[offset + 1 : offset + 2].isalpha() and not mask[offset - 1 : offset].isalnum()
        end_index = bisect(sentence_ends, offset)
        # An unfinished sentence may still be being typed.
        if starts_words and end_index < len(sentence_ends) and BREAK not in mask[offset : sentence_ends[end_index]]:
            encloses_sentence = _SENTENCE_OPENER.search(mask, max(0, offset - _MAX_MARKER_LENGTH), offset + 2)
            fix = build_insertion(sentence_ends[end_index] + bool(encloses_sentence), ")")
            yield Violation("This parenthesis is never closed.", offset, offset, offset + 2, (fix,))


def find_unclosed_quotations(excerpt: Excerpt) -> Iterator[Violation]:
    """A speech that runs over paragraphs is closed only in its last, and may be opened again in each."""
    mask = excerpt.mask
    quotes = [_classify_quote(excerpt, match.start()) for match in DOUBLE_QUOTE.finditer(mask)]
    paragraph_quotes: list[_Quote] = []
    for quote, next_quote in zip(quotes, [*quotes[1:], None], strict=False):
        paragraph_quotes.append(quote)
        if next_quote and next_quote.paragraph_start == quote.paragraph_start:
            continue
        is_unclosed = len(paragraph_quotes) % 2 == 1 and quote.is_opening
        paragraph_quotes = []
        paragraph_end = excerpt.find_paragraph(quote.offset)[1]
        is_continued = next_quote and (
            not next_quote.is_opening or not mask[paragraph_end : next_quote.offset].strip(f"\n {HIDDEN_MARKUP}")
        )
        end = len(mask[:paragraph_end].rstrip())
        if is_unclosed and not is_continued and _QUOTATION_START.match(mask, quote.offset) and mask[end - 1] in ".?!":
            closer = "''" if excerpt.is_latex else mask[quote.offset].replace("“", "”")
            fix = build_insertion(end, closer)
            yield Violation("This quotation is never closed.", quote.offset, quote.offset, quote.offset + 2, (fix,))


def find_straight_latex_quotes(excerpt: Excerpt) -> Iterator[Violation]:
    if not excerpt.is_latex:
        return
    for match in _STRAIGHT_QUOTATION.finditer(excerpt.mask):
        start, end = match.span()
        quotation = excerpt.source[start:end]
        if quotation[0] == quotation[-1] == '"':
            fix = Fix(start, end, f"``{quotation[1:-1]}''", "Change to ``…''")
            message = "LaTeX prints a straight quote as a closing one: write `` and ''."
            yield Violation(message, start, start, start + 1, (fix,))


def _classify_quote(excerpt: Excerpt, offset: int) -> _Quote:
    mask = excerpt.mask
    previous_character = mask[max(0, offset - _MAX_MARKER_LENGTH) : offset].rstrip(HIDDEN_MARKUP)[-1:]
    is_opening = (
        mask[offset] != "”" and previous_character in " \n\t([—–" and mask[offset + 1 : offset + 2].strip() != ""
    )
    return _Quote(offset, is_opening, mask.rfind("\n", 0, offset))


def _is_stray_closer(excerpt: Excerpt, offset: int) -> bool:
    """Return whether the ")" at `offset` is in a whole sentence, and pairs neither with markup nor with a "["."""
    start, end = excerpt.find_paragraph(offset)
    paragraph = excerpt.mask[start:end].strip()
    is_sentence = paragraph[:1].isupper() and paragraph.rstrip(")").endswith((".", "?", "!"))
    source = excerpt.source[max(start, offset - MAX_PAIR_DISTANCE) : offset + 1]
    return is_sentence and sum(map(source.count, ")]")) > sum(map(source.count, "(["))
