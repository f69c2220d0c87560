"""The cached output for one sentence: the size of its tags in bytes, its tags, and its edits."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ngram_ls.arrays import Array, Ints
from ngram_ls.grammar.edits import EDIT_DTYPE
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.sentence_cache import SentenceWindow
from ngram_ls.grammar.tagger import TAG_DTYPE

_SIZE_BYTES = 2
"""Enough for two tags on each token of the longest window."""

WindowOutputs = Sequence[tuple[SentenceWindow, bytes]]


def encode_outputs(ids: Ints, tags: Array, edits: Array) -> list[bytes]:
    """Return the output of each sentence of `ids`. `tags` and `edits` are in token order, and are changed."""
    boundaries = np.flatnonzero(ids == BOUNDARY_ID)
    pairs = zip(_split_rows(tags, boundaries), _split_rows(edits, boundaries), strict=True)
    return [len(tag_bytes).to_bytes(_SIZE_BYTES) + tag_bytes + edit_bytes for tag_bytes, edit_bytes in pairs]


def _split_rows(rows: Array, boundaries: Ints) -> Iterator[bytes]:
    """Yield the `rows` of each sentence, with token indices from its first token."""
    first_rows = rows["token_index"].searchsorted(boundaries)
    rows["token_index"] -= (boundaries[:-1] + 1).repeat(np.diff(first_rows))
    return (rows[start:end].tobytes() for start, end in pairwise(first_rows))


def decode_tags(outputs: WindowOutputs) -> Array:
    """Return the tags in the reported range of each window of `outputs`, as one array of TAG_DTYPE."""
    return _join_rows(outputs, [output[_SIZE_BYTES : _find_edits_offset(output)] for _, output in outputs], TAG_DTYPE)


def decode_edits(outputs: WindowOutputs) -> Array:
    """Return the edits in the reported range of each window of `outputs`, as one array of EDIT_DTYPE."""
    return _join_rows(outputs, [output[_find_edits_offset(output) :] for _, output in outputs], EDIT_DTYPE)


def _find_edits_offset(output: bytes) -> int:
    return _SIZE_BYTES + int.from_bytes(output[:_SIZE_BYTES])


def _join_rows(outputs: WindowOutputs, parts: list[bytes], dtype: np.dtype[np.void]) -> Array:
    rows = np.frombuffer(bytearray().join(parts), dtype)
    counts = [len(part) // dtype.itemsize for part in parts]
    indices = np.array([window[1:] for window, _ in outputs], np.int32).reshape(-1, 3)
    starts, reported_starts, reported_ends = indices.repeat(counts, axis=0).T
    rows["token_index"] += starts
    reported_rows: Array = rows[(reported_starts <= rows["token_index"]) & (rows["token_index"] < reported_ends)]
    return reported_rows
