"""Reads a trigram model in PocketSphinx's binary trie format."""

import math
import struct
from pathlib import Path

import numpy as np

_HEADER_BYTES = 36
_LOG_BASE = 1.0001
_CODE_BITS = 16  # Probabilities and backoff weights are indexes into tables of this many bits.


def read_sphinx(path: Path) -> tuple[list[str], list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
    """Return the words at `path` and, by order, the n-grams (rows of word indices), probabilities and backoffs."""
    data = path.read_bytes()
    unigram_count, bigram_capacity, trigram_capacity = struct.unpack_from("<3I", data, 20)
    codes = np.frombuffer(data, "<f4", 3 << _CODE_BITS, _HEADER_BYTES).reshape(3, -1)
    bigram_probabilities, bigram_backoffs, trigram_probabilities = _to_probabilities(codes)
    unigram_offset = _HEADER_BYTES + codes.nbytes
    unigrams = np.frombuffer(
        data, [("p", "<f4"), ("backoff", "<f4"), ("next", "<u4")], unigram_count + 1, unigram_offset
    )

    word_bits = unigram_count.bit_length()
    pointer_bits = trigram_capacity.bit_length()
    bigram_fields = [word_bits, _CODE_BITS, _CODE_BITS, pointer_bits]
    trigram_fields = [word_bits, _CODE_BITS]
    bigram_offset = unigram_offset + unigrams.nbytes
    trigram_offset = bigram_offset + _get_packed_size(bigram_capacity + 1, bigram_fields)
    word_offset = trigram_offset + _get_packed_size(trigram_capacity + 1, trigram_fields) + 4

    # The header overstates the counts; the closing pointer of each level is exact.
    bigram_count = int(unigrams["next"][-1])
    previous, backoff_code, bigram_code, pointer = _unpack_columns(data, bigram_offset, bigram_count + 1, bigram_fields)
    earliest, trigram_code = _unpack_columns(data, trigram_offset, int(pointer[-1]), trigram_fields)
    # The trie is keyed last word first.
    last = np.repeat(np.arange(unigram_count), np.diff(unigrams["next"].astype(np.int64)))
    bigrams = np.column_stack([previous[:-1], last])
    trigrams = np.column_stack([earliest, np.repeat(bigrams, np.diff(pointer), axis=0)])
    return (
        data[word_offset:].decode().split("\0")[:-1],
        [np.arange(unigram_count)[:, None], bigrams, trigrams],
        [
            _to_probabilities(unigrams["p"][:-1]),
            bigram_probabilities[bigram_code[:-1]],
            trigram_probabilities[trigram_code],
        ],
        [_to_probabilities(unigrams["backoff"][:-1]), bigram_backoffs[backoff_code[:-1]]],
    )


def _to_probabilities(logs: np.ndarray) -> np.ndarray:
    return np.exp(logs.astype(float) * math.log(_LOG_BASE))


def _get_packed_size(count: int, fields: list[int]) -> int:
    return (count * sum(fields) + 7) // 8 + 8


def _unpack_columns(data: bytes, start: int, count: int, fields: list[int]) -> list[np.ndarray]:
    """Return the columns of `count` bit-packed records at byte `start`, with the bit widths `fields`."""
    window_at_byte = np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
    bit = np.arange(count, dtype=np.int64) * sum(fields)
    columns = []
    for width in fields:
        columns.append((window_at_byte[start + (bit >> 3)].astype(np.int64) >> (bit & 7)) & ((1 << width) - 1))
        bit += width
    return columns
