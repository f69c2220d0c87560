"""The tokenizer, which converts a mask to tokens with source offsets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Ints, concatenate_ranges
from ngram_ls.byte_split import ByteFields
from ngram_ls.text.chunks import SentenceEnd
from ngram_ls.text.mask_codes import BREAK
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, SymbolTable

_BLOCK_LENGTH = 1 << 19
"""In characters: see `_Block`."""
_WHITESPACE = re.compile(r"\s")


@dataclass(frozen=True, eq=False)
class Tokens:
    """Sentences with one BOUNDARY before, between and after them. A boundary is an empty span at a sentence end."""

    table: SymbolTable
    forms: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.forms)

    def __getitem__(self, index_range: slice) -> "Tokens":
        return Tokens(self.table, self.forms[index_range], self.starts[index_range], self.ends[index_range])

    @cached_property
    def words(self) -> Ints:
        """The index in `table.words` of each token."""
        return self.table.word_of_form.values.take(self.forms)

    @cached_property
    def types(self) -> Ints:
        return self.table.type_of_word.values.take(self.words)

    @cached_property
    def cases(self) -> Ints:
        return self.table.case_of_form.values.take(self.forms)

    def get_form(self, index: int) -> str:
        return self.table.forms[self.forms.item(index)]

    def get_word(self, index: int) -> str:
        return self.table.words[int(self.table.word_of_form.values.item(self.forms.item(index)))]

    def find_first_token(self, offset: int) -> int:
        """Return the index of the first token that starts at or after `offset`."""
        # With a Python int, numpy would convert the whole array first.
        return int(self.starts.searchsorted(np.int32(offset)))


class _Block(NamedTuple):
    """A slice of a mask and its tokens, small enough for its arrays to stay in the CPU cache."""

    start: int
    text: str
    chunks: ByteFields
    token_counts: Ints
    """The number of tokens in each chunk."""
    cache_indices: Ints
    sentence_starts: Ints
    """The indices in `cache_indices` of the tokens that start a sentence."""
    is_text_token: Bools
    forms: Ints
    """The form id of each token, with a BOUNDARY before each sentence. `is_text_token` is false for those."""


def tokenize_mask(mask: str, table: SymbolTable | None = None) -> Tokens:
    """Return the tokens of `mask`, with ids in `table` or in a new table."""
    table = table or SymbolTable()
    rows = []
    last_end = 0
    for block in _tokenize_blocks(mask, table):
        # Latin-1 gives one byte per character, so that byte offsets are character offsets.
        chunks = (
            block.chunks if block.text.isascii() else ByteFields.from_bytes(block.text.encode("latin-1", "replace"))
        )
        chunk_offsets = (chunks.get_offsets() + block.start).repeat(block.token_counts)
        ends = np.concatenate(([last_end], chunk_offsets + table.chunks.token_ends.values.take(block.cache_indices)))
        row = np.empty((3, len(block.forms)), np.int32)
        row[0] = block.forms
        row[2][block.is_text_token] = ends[1:]
        row[1][block.is_text_token] = chunk_offsets + table.chunks.token_starts.values.take(block.cache_indices)
        row[1:, block.sentence_starts + np.arange(len(block.sentence_starts))] = ends[block.sentence_starts]
        rows.append(row)
        last_end = int(ends[-1])
    forms, starts, ends = np.concatenate([*rows, [[BOUNDARY], [last_end], [last_end]]], axis=1, dtype=np.int32)
    return Tokens(table, forms, starts, ends)


def tokenize_masks(masks: Sequence[str], table: SymbolTable) -> list[Tokens]:
    """Return `tokenize_mask(mask, table)` for each of `masks`, in one pass."""
    tokens = tokenize_mask(BREAK.join(masks), table)
    offsets = list(accumulate((len(mask) + len(BREAK) for mask in masks), initial=0))
    boundaries = [0, *(tokens.find_first_token(offset) - 1 for offset in offsets[1:])]
    parts = (tokens[first : last + 1] for first, last in pairwise(boundaries))
    # The first boundary is also the last of the previous mask, and has its offset.
    return [
        Tokens(table, part.forms, np.maximum(part.starts - offset, 0), np.maximum(part.ends - offset, 0))
        for part, offset in zip(parts, offsets, strict=False)
    ]


def tokenize_to_form_ids(mask: str, table: SymbolTable) -> Ints:
    """Return `tokenize_mask(mask, table).forms`, without the time and memory that offsets cost."""
    return np.concatenate([*(block.forms for block in _tokenize_blocks(mask, table)), [BOUNDARY]], dtype=np.int32)


def _tokenize_blocks(mask: str, table: SymbolTable) -> Iterator[_Block]:
    chunks = table.chunks
    start = 0
    last_sentence_end = int(SentenceEnd.YES)
    while start < len(mask):
        whitespace = _WHITESPACE.search(mask, start + _BLOCK_LENGTH)
        text = mask[start : whitespace.start() if whitespace else len(mask)]
        fields = ByteFields.from_bytes(text.encode())
        chunk_ids = chunks.intern_chunks(fields, table)
        token_counts = chunks.token_counts.values.take(chunk_ids)
        cache_indices = concatenate_ranges(chunks.first_token_indices.values.take(chunk_ids), token_counts)
        text_forms = chunks.token_forms.values.take(cache_indices)
        # The SentenceEnd before, between and after the tokens. A BREAK is a line feed.
        sentence_ends = np.empty(len(cache_indices) + 1, np.uint8)
        sentence_ends[0] = last_sentence_end
        sentence_ends[1:] = chunks.sentence_ends.values.take(cache_indices)
        if BREAK in text:
            sentence_ends[np.append(0, token_counts.cumsum()).take(fields.find_line_ends())] = SentenceEnd.YES
        sentence_starts = np.flatnonzero(
            sentence_ends[:-1] > (table.case_of_form.values.take(text_forms) == LetterCase.LOWER.value)
        )
        is_text_token = np.ones(len(cache_indices) + len(sentence_starts), np.bool_)
        is_text_token[sentence_starts + np.arange(len(sentence_starts))] = False
        forms = np.full(len(is_text_token), BOUNDARY, np.int32)
        forms[is_text_token] = text_forms
        yield _Block(start, text, fields, token_counts, cache_indices, sentence_starts, is_text_token, forms)
        start += len(text)
        last_sentence_end = int(sentence_ends[-1])
