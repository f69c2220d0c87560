"""The source edits for punctuation marks and for the first word of a sentence, which affect spaces and capitals."""

import re
from dataclasses import replace

from ngram_ls.adaptation.surface_forms import DocumentStatistics
from ngram_ls.proofreading.checker import TokenEdit
from ngram_ls.proofreading.findings import Fix
from ngram_ls.text.chunks import OPEN_QUOTE
from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, SPACE
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, TokenType

_TERMINATORS = frozenset(".?!")
_MARKS = _TERMINATORS | frozenset(",;:-")
_CLOSING_MARKUP = re.compile(rf"{HIDDEN_MARKUP}++(?!\S)|")


def build_mark_fix(document: Document, statistics: DocumentStatistics, edit: TokenEdit) -> tuple[str, Fix] | None:
    """Return the visible text and the fix of `edit`, or None if it involves neither a mark nor a first word."""
    tokens = document.tokens
    index = edit.token_index
    text = " ".join(edit.words)
    if fix := edit.relative_fix:
        start = tokens.starts.item(index)
        return text, replace(fix, start=start + fix.start, end=start + fix.end)
    removes_mark = edit.removed_count == 1 and tokens.get_word(index) in _MARKS
    if text in _MARKS and not edit.removed_count:
        return text, _insert_mark(document, index, text)
    if text in _MARKS and removes_mark:
        fix = Fix(tokens.starts.item(index), tokens.ends.item(index), text, f"Change to “{text}”")
        return text, _capitalize_word(document, fix, index + 1) if text in _TERMINATORS else fix
    if removes_mark and not text:
        return text, _delete_mark(document, index)
    if not _is_capitalized_opener(document, index):
        return None
    if not edit.removed_count:
        return _insert_first_word(document, statistics, edit)
    return (text, _delete_first_word(document, index)) if edit.removed_count == 1 and not text else None


def find_mark_offset(document: Document, token_end: int) -> int:
    """Return where a mark belongs after the token that ends at `token_end`: after any markup that closes there."""
    markup = _CLOSING_MARKUP.match(document.mask, token_end)
    assert markup
    return markup.end()


def _insert_mark(document: Document, index: int, mark: str) -> Fix:
    """Return the fix that inserts `mark` before the token at `index`."""
    tokens = document.tokens
    offset = find_mark_offset(document, tokens.ends.item(index - 1))
    title = f"Insert “{mark}”"
    if mark == "-":
        end = tokens.starts.item(index)
        return Fix(offset, end, mark + _remove_spaces(document, offset, end), title)
    fix = Fix(offset, offset, mark, title)
    return _capitalize_word(document, fix, index) if mark in _TERMINATORS else fix


def _delete_mark(document: Document, index: int) -> Fix:
    tokens = document.tokens
    start = tokens.starts.item(index)
    end = tokens.ends.item(index)
    title = f"Remove “{tokens.get_form(index)}”"
    has_space_before = SPACE in document.mask[tokens.ends.item(index - 1) : start]
    has_space_after = SPACE in document.mask[end : tokens.starts.item(index + 1)]
    if has_space_before and has_space_after and document.source[start - 1] == " ":
        return Fix(start - 1, end, "", title)
    is_only_separator = not (has_space_before or has_space_after) and tokens.types[index + 1] == TokenType.WORD
    return Fix(start, end, " " if is_only_separator else "", title)


def _is_capitalized_opener(document: Document, index: int) -> bool:
    tokens = document.tokens
    is_first = tokens.forms[index - 1] == BOUNDARY or tokens.get_word(index - 1) == OPEN_QUOTE
    return bool(is_first and tokens.cases[index] > LetterCase.LOWER)


def _insert_first_word(document: Document, statistics: DocumentStatistics, edit: TokenEdit) -> tuple[str, Fix]:
    tokens = document.tokens
    index = edit.token_index
    start = tokens.starts.item(index)
    text = " ".join(edit.words if edit.is_verbatim else map(statistics.get_preferred_form, edit.words))
    text = text[0].upper() + text[1:]
    initial = document.source[start]
    if tokens.cases[index] == LetterCase.CAPITAL and statistics.get_preferred_form(tokens.get_word(index)).islower():
        initial = initial.lower()
    return text, Fix(start, start + 1, f"{document.escape_text(text, start)} {initial}", f"Insert “{text}”")


def _delete_first_word(document: Document, index: int) -> Fix:
    tokens = document.tokens
    next_start = tokens.starts.item(index + 1)
    markup = _remove_spaces(document, tokens.ends.item(index), next_start)
    fix = Fix(tokens.starts.item(index), next_start, markup, f"Remove “{tokens.get_form(index)}”")
    return _capitalize_word(document, fix, index + 1)


def _remove_spaces(document: Document, start: int, end: int) -> str:
    """Return the source from `start` to `end` without what is rendered as white space."""
    pairs = zip(document.source[start:end], document.mask[start:end], strict=True)
    return "".join(character for character, code in pairs if code != SPACE)


def _capitalize_word(document: Document, fix: Fix, index: int) -> Fix:
    """Return `fix`, extended to capitalize the token at `index` if that is a word in lower case."""
    start = document.tokens.starts.item(index)
    if document.tokens.cases[index] != LetterCase.LOWER or not document.source[start].isalpha():
        return fix
    return replace(
        fix, end=start + 1, text=fix.text + document.source[fix.end : start] + document.source[start].upper()
    )
