"""Updates the tokens of a mask after an edit. The usual keystrokes do not need the tokenizer."""

import numpy as np

from ngram_ls.text.chunks import ASCII_WORD
from ngram_ls.text.mask_codes import BREAK, SPACE
from ngram_ls.text.symbol_table import BOUNDARY
from ngram_ls.text.text_buffer import TextBuffer, TextEdit
from ngram_ls.text.tokens import Tokens, tokenize_mask

_NEXT_CHARACTERS_BY_GAP = {"": ("", SPACE, BREAK), SPACE: ("", SPACE, BREAK), BREAK: ("", BREAK)}
"""By the whitespace that a new word and its space replace: what may follow, so that no boundary is lost."""


def insert_word(tokens: Tokens, old_mask: TextBuffer, mask_edit: TextEdit) -> Tokens | None:
    """Return the updated `tokens` if `mask_edit` inserts an ASCII word one space after another, or else None.

    The two are then in one sentence, also with a comma between them.
    """
    start, end, text = mask_edit
    low = old_mask.find_chunk_start(max(0, start - 1))
    previous_chunk, _, form = (old_mask.get_slice(low, start) + text).partition(SPACE)
    old_gap = old_mask.get_slice(low + len(previous_chunk), end)
    if not (
        start >= low + len(previous_chunk)
        and old_mask.get_slice(end, end + 1) in _NEXT_CHARACTERS_BY_GAP.get(old_gap, ())
        and ASCII_WORD.fullmatch(form)
        and ASCII_WORD.fullmatch(previous_chunk.removesuffix(","))
    ):
        return None
    word_start = low + len(previous_chunk) + len(SPACE)
    index = tokens.find_first_token(word_start - len(SPACE))
    forms, starts, ends = (
        np.concatenate((column[:index], values, column[index:] + shift), dtype=np.int32)
        for column, values, shift in (
            (tokens.forms, tokens.table.intern_forms([form]), 0),
            (tokens.starts, [word_start], mask_edit.length_delta),
            (tokens.ends, [word_start + len(form)], mask_edit.length_delta),
        )
    )
    if forms.item(index + 1) == BOUNDARY:
        starts[index + 1] = ends[index + 1] = word_start + len(form)
    return Tokens(tokens.table, forms, starts, ends)


def replace_word(tokens: Tokens, old_mask: TextBuffer, mask_edit: TextEdit) -> Tokens | None:
    """Return the updated `tokens` if `mask_edit` is in an ASCII word and after its first letter, or else None.

    Most keystrokes are. The word stays one token, and its first letter determines any sentence boundary before it.
    """
    index = max(0, tokens.find_first_token(mask_edit.start) - 1)
    start = tokens.starts.item(index)
    end = tokens.ends.item(index)
    old_form = old_mask.get_slice(start, end)
    form = old_form[: mask_edit.start - start] + mask_edit.text + old_form[mask_edit.end - start :]
    is_chunk = not (old_mask.get_slice(start - 1, start) + old_mask.get_slice(end, end + 1)).strip(SPACE + BREAK)
    if not (mask_edit.end <= end and is_chunk and ASCII_WORD.fullmatch(old_form) and ASCII_WORD.fullmatch(form)):
        return None
    forms = tokens.forms.copy()
    starts = tokens.starts.copy()
    ends = tokens.ends.copy()
    [forms[index]] = tokens.table.intern_forms([form])
    starts[index + 1 :] += mask_edit.length_delta
    ends[index:] += mask_edit.length_delta
    return Tokens(tokens.table, forms, starts, ends)


def _append_whitespace(tokens: Tokens, old_mask: TextBuffer, mask_edit: TextEdit) -> Tokens | None:
    """Return the updated `tokens` if `mask_edit` adds whitespace that splits no chunk or sentence, or else None.

    Before that whitespace, `mask_edit` may have an edit that `replace_word` or `insert_word` accepts.
    """
    start, end, text = mask_edit
    next_character = old_mask.get_slice(end, end + 1)
    allowed_whitespace = {"": (SPACE, BREAK), BREAK: (SPACE, BREAK), SPACE: (SPACE,)}.get(next_character, ())
    if not text.endswith(allowed_whitespace):
        return None
    if start < end or len(text) > 1:
        word_edit = TextEdit(start, end, text[:-1])
        word_tokens = replace_word(tokens, old_mask, word_edit) or insert_word(tokens, old_mask, word_edit)
        if word_tokens is None:
            return None
        tokens = word_tokens
    index = tokens.find_first_token(start + len(text))
    starts = tokens.starts.copy()
    ends = tokens.ends.copy()
    starts[index:] += 1
    ends[index:] += 1
    return Tokens(tokens.table, tokens.forms, starts, ends)


def update_tokens(tokens: Tokens, old_mask: TextBuffer, mask: TextBuffer, mask_edit: TextEdit) -> Tokens:
    """Return `tokens` updated for `mask_edit`, which turns `old_mask` into `mask`.

    The changed chunks are tokenized with one unchanged token on each side, which determines the sentence boundaries.
    """
    for update_quickly in replace_word, insert_word, _append_whitespace:
        if (updated_tokens := update_quickly(tokens, old_mask, mask_edit)) is not None:
            return updated_tokens
    length_delta = mask_edit.length_delta
    before = tokens.find_first_token(old_mask.find_chunk_start(mask_edit.start)) - 1
    before -= before > 0 and tokens.forms[before] == BOUNDARY
    after = tokens.find_first_token(old_mask.find_chunk_end(mask_edit.end) + 1)
    at_start = before <= 0
    at_end = after >= len(tokens) - 1
    low = 0 if at_start else old_mask.find_chunk_start(int(tokens.starts[before]))
    high = len(old_mask) if at_end else old_mask.find_chunk_end(int(tokens.starts[after]))
    new_tokens = tokenize_mask(mask.get_slice(low, high + length_delta), tokens.table)[
        int(not at_start) : None if at_end else -1
    ]
    head = tokens[: 0 if at_start else max(1, tokens.find_first_token(low))]
    tail_index = len(tokens) if at_end else tokens.find_first_token(high)
    tail = tokens[tail_index - int(not at_end and tokens.forms[tail_index - 1] == BOUNDARY) :]
    return Tokens(
        tokens.table,
        np.concatenate((head.forms, new_tokens.forms, tail.forms)),
        np.concatenate((head.starts, new_tokens.starts + low, tail.starts + length_delta)),
        np.concatenate((head.ends, new_tokens.ends + low, tail.ends + length_delta)),
    )
