"""Batch tokenization, memoized by word shape: "(Hello," and "(World," both have the shape "(Qqq,".

It tokenizes a million words 2.7 times as fast as `tokenize_chunk` on each distinct chunk.
"""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from ngram_ls.arrays import Array, Bools, GrowableArray, Ints, concatenate_ranges
from ngram_ls.byte_split import ByteFields, FieldInterner
from ngram_ls.text.chunks import LITERAL_CHUNK_PATTERNS, MAX_WORD_LENGTH, SHAPE_CHARACTERS, ChunkToken, tokenize_chunk
from ngram_ls.text.mask_codes import SPACE

_MIN_BATCH_SIZE = 40
"""For fewer chunks, the fixed cost of the array operations exceeds their saving."""
_MAX_CACHED_SHAPES = 1 << 10
"""Most shapes of a new document are those of earlier ones."""
_COPY_FROM_SOURCE = -1
"""Instead of a form id: the token's form is its text in the chunk."""
_UTF_32 = "utf-32-le"
_SHAPE_CLASSES = regex.compile("|".join(f"({pattern})" for pattern in SHAPE_CHARACTERS.values()))


class ChunkTokens(NamedTuple):
    counts: Ints
    """The token count of each chunk. The other arrays are the fields of each ChunkToken, with forms as ids."""
    forms: Ints
    starts: Ints
    ends: Ints
    sentence_ends: Ints


class BatchTokenizer:
    def __init__(self) -> None:
        self._shapes = FieldInterner()
        self._first_token_indices = GrowableArray(np.intp)
        self._first_token_indices.append(0)
        self._token_columns = [GrowableArray(np.int32) for _ in ChunkToken._fields]

    def tokenize_chunks(self, chunks: list[str], intern_forms: Callable[[list[str]], list[int]]) -> ChunkTokens:
        """Return the result of `tokenize_chunk` for each of `chunks`, with form ids from `intern_forms`."""
        if len(chunks) < _MIN_BATCH_SIZE:
            return _tokenize_individually(chunks, intern_forms)
        text = SPACE.join([*chunks, ""])
        characters = np.frombuffer(text.encode(_UTF_32), np.uint32)
        chunk_offsets = np.append(0, np.flatnonzero(characters == ord(SPACE)) + 1)
        shape_characters, source_offsets = _compute_shapes(
            characters, np.repeat(_find_literal_chunks(chunks, text, chunk_offsets), np.diff(chunk_offsets))
        )
        shapes = self._intern_shapes(shape_characters.tobytes().decode(_UTF_32), intern_forms)
        first_indices = self._first_token_indices.values.take(shapes)
        counts = self._first_token_indices.values.take(shapes + 1) - first_indices
        tokens = concatenate_ranges(first_indices, counts)
        forms, starts, ends, sentence_ends = (column.values.take(tokens) for column in self._token_columns)
        shape_offsets = np.repeat(np.append(0, np.flatnonzero(shape_characters == ord(SPACE))[:-1] + 1), counts)
        starts = source_offsets.take(shape_offsets + starts)
        ends = source_offsets.take(shape_offsets + ends)
        copied_indices = np.flatnonzero(forms == _COPY_FROM_SOURCE)
        spans = zip(starts.take(copied_indices).tolist(), ends.take(copied_indices).tolist(), strict=True)
        forms[copied_indices] = intern_forms([text[start:end] for start, end in spans])
        chunk_offsets = np.repeat(chunk_offsets[:-1], counts)
        return ChunkTokens(counts, forms, starts - chunk_offsets, ends - chunk_offsets, sentence_ends)

    def _intern_shapes(self, shapes: str, intern_forms: Callable[[list[str]], list[int]]) -> Ints:
        """Return the id of each of the space-separated `shapes`, and tokenize those that are new."""
        known_count = len(self._shapes)
        shape_ids = self._shapes.intern_fields(ByteFields.from_bytes(shapes.encode()))
        rows = []
        for shape in self._shapes.get_fields_from(known_count):
            rows += [
                (_COPY_FROM_SOURCE if form is None else intern_forms([form])[0], *fields)
                for form, *fields in _tokenize_shape(shape)
            ]
            self._first_token_indices.append(len(self._token_columns[0]) + len(rows))
        for column, values in zip(self._token_columns, zip(*rows, strict=True), strict=False):
            column.extend_array(values)
        return shape_ids


@lru_cache(_MAX_CACHED_SHAPES)
def _tokenize_shape(shape: str) -> list[tuple[str | None, int, int, int]]:
    """Return the fields of each token of `shape`, with None for a form that is its text in the chunk."""
    return [
        (None if form == shape[start:end] and not SHAPE_CHARACTERS.keys().isdisjoint(form) else form, start, end, flag)
        for form, start, end, flag in tokenize_chunk(shape)
    ]


def _tokenize_individually(chunks: list[str], intern_forms: Callable[[list[str]], list[int]]) -> ChunkTokens:
    token_lists = list(map(tokenize_chunk, chunks))
    tokens = [token for tokens in token_lists for token in tokens]
    other_columns = np.array([token[1:] for token in tokens], np.intp).reshape(-1, 3).T
    forms = np.array(intern_forms([token.form for token in tokens]), np.intp)
    return ChunkTokens(np.array(list(map(len, token_lists)), np.intp), forms, *other_columns)


def _find_literal_chunks(chunks: list[str], text: str, chunk_offsets: Ints) -> Bools:
    """Return, for each of `chunks`, whether its tokens depend on specific letters, so that it is its own shape."""
    is_literal: Bools = np.diff(chunk_offsets) > MAX_WORD_LENGTH
    matches = [match.start() for pattern in LITERAL_CHUNK_PATTERNS for match in regex.finditer(pattern, text)]
    is_literal[chunk_offsets.searchsorted(matches, side="right") - 1] = True
    if not unicodedata.is_normalized("NFC", text):
        is_literal |= [not unicodedata.is_normalized("NFC", chunk) for chunk in chunks]
    return is_literal


def _compute_shapes(characters: Array, is_literal: Bools) -> tuple[Array, Ints]:
    """Return `characters` with letters and digits replaced by at most two shape characters per run, and the source
    offset of each result. Characters where `is_literal` is true are kept.
    """
    code_points = np.flatnonzero(np.bincount(characters))
    shape_table = np.zeros(code_points[-1] + 1, np.uint32)
    shape_table[code_points] = list(map(_get_shape_code, code_points.tolist()))
    shape_codes = shape_table.take(characters) * ~is_literal
    is_kept = shape_codes == 0
    is_kept[:2] = True
    is_kept[2:] |= (shape_codes[2:] != shape_codes[1:-1]) | (shape_codes[2:] != shape_codes[:-2])
    source_offsets = np.flatnonzero(is_kept)
    shape_codes = shape_codes.take(source_offsets)
    return np.where(shape_codes == 0, characters.take(source_offsets), shape_codes), source_offsets


@cache
def _get_shape_code(code_point: int) -> int:
    """Return the code point of the shape character for `code_point`, or 0 if it has none."""
    match = _SHAPE_CLASSES.match(chr(code_point))
    return ord([*SHAPE_CHARACTERS][match.lastindex - 1]) if match and match.lastindex else 0
