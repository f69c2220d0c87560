"""Converts a token edit to a source edit that preserves letter case, line breaks and markup."""

import re

from rapidfuzz.distance import Postfix, Prefix

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.proofreading.checker import TokenEdit
from ngram_ls.proofreading.findings import Fix
from ngram_ls.proofreading.mark_fixes import build_mark_fix
from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, INVISIBLE_CODES, PLACEHOLDER
from ngram_ls.text.symbol_table import LetterCase
from ngram_ls.text.tokens import Tokens

_PLACEHOLDER_RUN = re.compile(f"{PLACEHOLDER}+")


def build_fix(
    document: Document, statistics: DocumentStatistics, edit: TokenEdit, keeps_possessive: bool
) -> tuple[str, Fix]:
    """Return the visible text that `edit` writes, and the fix that applies it to `document`."""
    if mark_fix := build_mark_fix(document, statistics, edit):
        return mark_fix
    tokens = document.tokens
    source = document.source
    index = edit.token_index
    removed_count = edit.removed_count
    words = edit.words
    start = int(tokens.starts[index])
    end = int(tokens.ends[index + removed_count - 1])
    if not words:
        return "", Fix(*_find_deletion_span(document, index), "", f"Remove “{tokens.get_form(index)}”")
    text = " ".join(words if edit.is_verbatim else map(statistics.get_preferred_form, words))
    if not removed_count:
        # Insert directly after the previous token and any markup that closes there.
        offset = start - len(document.mask[end:start].lstrip(HIDDEN_MARKUP))
        return text, Fix(offset, offset, f" {document.escape_text(text, offset)}", f"Insert “{text}”")
    if removed_count == 2 and words == (tokens.get_word(index + 1), tokens.get_word(index)):
        gap_start = int(tokens.ends[index])
        gap_end = int(tokens.starts[index + 1])
        swapped = source[gap_end:end] + source[gap_start:gap_end] + source[start:gap_start]
        text = f"{tokens.get_form(index + 1)} {tokens.get_form(index)}"
        return text, Fix(start, end, swapped, f"Change to “{text}”")
    word = tokens.get_word(index)
    if keeps_possessive and (ending_length := len(word) - len(statistics.model.base.language.strip_possessive(word))):
        text += tokens.get_form(index)[-ending_length:]
    if not edit.is_verbatim:
        text = _match_letter_case(tokens, index, text)
    return text, Fix(*_replace_around_markup(document, start, end, text), f"Change to “{text}”")


def get_visible_text(document: Document, start: int, end: int) -> str:
    """Return the prose of `document` from offset `start` to `end`, without markup and with single spaces."""
    visible_text = document.mask[start:end].translate(INVISIBLE_CODES)
    return " ".join(_PLACEHOLDER_RUN.sub("…", visible_text).split())


def _match_letter_case(tokens: Tokens, index: int, text: str) -> str:
    """Return `text` in the letter case of the token at `index`."""
    form = tokens.get_form(index)
    cases = tokens.cases
    is_upper_case_letter = len(form) == 1 and cases[index] > LetterCase.LOWER
    if cases[index] == LetterCase.UPPER or (is_upper_case_letter and cases[index + 1] == LetterCase.UPPER):
        return text.upper()
    is_capitalized = form[0].isupper() and (form != "I" or not tokens.forms[index - 1])
    return text[0].upper() + text[1:] if is_capitalized and text.split()[0].islower() else text


def _find_deletion_span(document: Document, index: int) -> tuple[int, int]:
    """Return the span of the token at `index` and one adjacent space; for a repeated word, the copy without markup."""
    tokens = document.tokens
    source = document.source
    for copy in [index, index - 1] if tokens.words[index] == tokens.words[index - 1] else [index]:
        start = int(tokens.starts[copy])
        end = int(tokens.ends[copy])
        if source[start - 1 : start] == " " and tokens.ends[copy - 1] == start - 1 and tokens.forms[copy - 1]:
            return start - 1, end
        if source[end : end + 1] == " " and not source[start - 1 : start].strip():
            return start, end + 1
    previous_end = int(tokens.ends[index - 1])
    start = int(tokens.starts[index])
    return (previous_end if source[previous_end:start].isspace() else start), int(tokens.ends[index])


def _replace_around_markup(document: Document, start: int, end: int, text: str) -> tuple[int, int, str]:
    """Return the span and replacement that make `start:end` read as `text` and keep the markup inside it."""
    mask = document.mask
    if HIDDEN_MARKUP not in mask[start:end]:
        return start, end, document.escape_text(text, start) or ""
    offsets = [offset for offset in range(start, end) if mask[offset] not in (HIDDEN_MARKUP, CONTINUATION)]
    visible_text = "".join(mask[offset] for offset in offsets)
    prefix_length = min(Prefix.similarity(visible_text, text), len(visible_text) - 1)
    suffix_length = Postfix.similarity(visible_text[prefix_length:], text[prefix_length:])
    start = offsets[prefix_length]
    end = offsets[-suffix_length] if suffix_length else end
    markup = "".join(document.source[offset] for offset in range(start, end) if mask[offset] == HIDDEN_MARKUP)
    return start, end, (document.escape_text(text[prefix_length : len(text) - suffix_length], start) or "") + markup
