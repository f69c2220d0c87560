"""Integer ids for surface forms ("Don’t") and words ("don't")."""

from enum import IntEnum
from itertools import count, filterfalse
from zlib import crc32

import numpy as np

from ngram_ls.arrays import GrowableArray, Ints
from ngram_ls.byte_split import ByteFields, FieldInterner
from ngram_ls.text.chunks import CODE, NUMBER, normalize_word
from ngram_ls.text.shapes import BatchTokenizer

BOUNDARY = 0
"""The form id and word id of the sentence boundary token."""


class TokenType(IntEnum):
    BOUNDARY = 0
    WORD = 1
    PUNCTUATION = 2
    NUMBER = 3
    CODE = 4


class LetterCase(IntEnum):
    NONE = 0
    LOWER = 1
    CAPITAL = 2
    UPPER = 3
    MIXED = 4


_SPECIAL_TOKEN_TYPES = {"</s>": TokenType.BOUNDARY, NUMBER: TokenType.NUMBER, CODE: TokenType.CODE}


def get_token_type(word: str) -> TokenType:
    return TokenType.WORD if word[0].isalpha() else _SPECIAL_TOKEN_TYPES.get(word, TokenType.PUNCTUATION)


def get_letter_case(form: str) -> LetterCase:
    if form[0] == "<":
        return LetterCase.NONE
    if form.islower():
        return LetterCase.LOWER
    if form[0].isupper() and form[1:] == form[1:].lower():
        return LetterCase.CAPITAL
    if form.isupper():
        return LetterCase.UPPER
    return LetterCase.NONE if form == form.lower() else LetterCase.MIXED


class SymbolTable:
    """An append-only table, so that existing tokens stay valid. An id has meaning in one table only."""

    def __init__(self) -> None:
        self.forms: list[str] = []
        self.form_ids: dict[str, int] = {}
        self.word_of_form = GrowableArray(np.int32)
        self.case_of_form = GrowableArray(np.uint8)
        self.words: list[str] = []
        self.word_ids: dict[str, int] = {}
        self.type_of_word = GrowableArray(np.uint8)
        self.hash_of_word = GrowableArray(np.uint64)
        self.chunks = ChunkCache()
        self.intern_forms(["</s>"])

    def intern_forms(self, forms: list[str]) -> list[int]:
        """Return the id of each of `forms`, adding those that are new."""
        if new_forms := _intern_strings(forms, self.forms, self.form_ids):
            # A markup term's form is CODE and its source text: see markup_terms.py.
            words = [CODE if form.startswith(CODE) else normalize_word(form) for form in new_forms]
            new_words = _intern_strings(words, self.words, self.word_ids)
            self.type_of_word.extend(map(get_token_type, new_words))
            self.hash_of_word.extend(map(crc32, map(str.encode, new_words)))
            self.word_of_form.extend(map(self.word_ids.__getitem__, words))
            self.case_of_form.extend(map(get_letter_case, new_forms))
        return list(map(self.form_ids.__getitem__, forms))


def _intern_strings(strings: list[str], known_strings: list[str], ids: dict[str, int]) -> list[str]:
    """Add those of `strings` that are not in `ids` to `known_strings` and `ids`, and return them."""
    new_strings = list(dict.fromkeys(filterfalse(ids.__contains__, strings)))
    ids.update(zip(new_strings, count(len(known_strings))))
    known_strings += new_strings
    return new_strings


class ChunkCache:
    """The tokens of each distinct chunk, so that a repeated chunk is tokenized once."""

    def __init__(self) -> None:
        self._interner = FieldInterner()
        self._tokenizer = BatchTokenizer()
        self.first_token_indices = GrowableArray(np.int32)
        self.token_counts = GrowableArray(np.int32)
        self.token_forms = GrowableArray(np.int32)
        self.token_starts = GrowableArray(np.int32)
        self.token_ends = GrowableArray(np.int32)
        self.sentence_ends = GrowableArray(np.uint8)

    def __len__(self) -> int:
        return len(self._interner)

    def intern_chunks(self, chunks: ByteFields, table: SymbolTable) -> Ints:
        """Return the id of each of `chunks`. New chunks are tokenized, and their forms are added to `table`."""
        chunk_ids = self._interner.intern_fields(chunks)
        if len(self) > len(self.token_counts):
            tokens = self._tokenizer.tokenize_chunks(
                self._interner.get_fields_from(len(self.token_counts)), table.intern_forms
            )
            self.first_token_indices.extend_array(len(self.token_forms) + tokens.counts.cumsum() - tokens.counts)
            columns = self.token_counts, self.token_forms, self.token_starts, self.token_ends, self.sentence_ends
            for column, values in zip(columns, tokens, strict=True):
                column.extend_array(values)
        return chunk_ids
