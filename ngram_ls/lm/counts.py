"""N-gram counting by sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Ints, count_values
from ngram_ls.errors import NgramError
from ngram_ls.lm.threads import map_in_threads, run_in_threads
from ngram_ls.lm.trie import ABSENT, MAX_ORDER, Trie, pack_keys
from ngram_ls.lm.vocabulary import BOUNDARY, Vocabulary

_BLOCK_SIZE = 1 << 16
"""The number of elements in one pass, which keeps temporary arrays small."""
_MAX_PACKED_BITS = 64


@dataclass(frozen=True, eq=False)
class NgramCounts:
    vocabulary: Vocabulary
    trie: Trie
    counts: list[Ints]
    """Indexed by level - 1 and node."""
    suffixes: list[Ints]
    """Indexed by level - 2 and node: the node of the n-gram without its first word."""

    @classmethod
    def from_ids(cls, vocabulary: Vocabulary, ids: Ints, order: int = 3) -> "NgramCounts":
        """Return the counts up to `order` in `ids`, which has one BOUNDARY before, between and after its sentences."""
        if not 1 <= order <= MAX_ORDER:
            raise NgramError(f"the order must be from 1 to {MAX_ORDER}, not {order}")
        keys: list[Ints] = []
        suffixes: list[Ints] = []
        counts = [count_values(ids[1:], len(vocabulary))]
        nodes = ids
        for level in range(2, order + 1):
            # `lower_nodes` has the node of the shorter n-gram that ends at each token; `nodes` gets this level's.
            lower_nodes = nodes
            nodes = np.full(len(ids) if level < order else 0, ABSENT, np.int32)
            columns = list(zip(*_count_level(ids, lower_nodes, nodes, level), strict=True))
            # Concatenate and free one column at a time, to limit peak memory.
            del lower_nodes
            keys.append(np.concatenate(columns.pop(0)))
            counts.append(np.diff(np.concatenate(columns.pop(0))))
            suffixes.append(np.concatenate(columns.pop(0)))
        return cls(vocabulary, Trie(len(vocabulary), keys), counts, suffixes)

    def get_continuation_counts(self) -> list[Ints]:
        """Return Kneser-Ney's adjusted counts: the distinct words before each n-gram (Heafield et al. 2013, 3.2).

        Highest-order and sentence-initial n-grams keep their raw counts.
        """
        adjusted: list[Ints] = []
        for level, suffixes in enumerate(self.suffixes, 1):
            predecessors = count_values(suffixes, self.trie.count_nodes(level))
            initial_count = self.trie.count_sentence_initial_nodes(level)
            predecessors[:initial_count] = self.counts[level - 1][:initial_count]
            adjusted.append(predecessors)
        return [*adjusted, self.counts[-1]]


class _SortedBlock(NamedTuple):
    """Consecutive tokens in the order of their n-grams."""

    ngrams: Ints
    payloads: Ints
    is_run_start: Bools
    node_offset: int
    token_offset: int
    """The numbers of distinct n-grams and of tokens in the earlier blocks."""


def _count_level(ids: Ints, lower_nodes: Ints, nodes: Ints, level: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield blocks of the level's distinct keys, their run starts in sorted order, and their suffix nodes.

    The last block holds only the end of the last run. Unless `nodes` is empty, it receives the node at each token.
    """
    has_context = (lower_nodes[:-1] != ABSENT) & ((ids[:-1] != BOUNDARY) | (level == 2))
    word_bits = _count_bits(ids)

    def count_block(block: _SortedBlock) -> tuple[Ints, Ints, Ints]:
        run_starts = np.flatnonzero(block.is_run_start)
        suffixes = block.payloads.take(run_starts)
        if len(nodes):
            nodes[block.payloads] = block.is_run_start.cumsum() + (block.node_offset - 1)
            suffixes = lower_nodes.take(suffixes)
        ngrams = block.ngrams.take(run_starts)
        keys = pack_keys(ngrams >> word_bits, ngrams & (1 << word_bits) - 1)
        return keys, (run_starts + block.token_offset).astype(np.int32), suffixes.astype(np.int32)

    # The payload is the token index or, if `nodes` is empty, the suffix node.
    blocks = _sort_in_blocks(
        lower_nodes[:-1],
        ids[1:],
        word_bits,
        np.arange(1, len(ids), dtype=np.int32) if len(nodes) else lower_nodes[1:],
        has_context,
    )
    yield from map_in_threads(count_block, _find_runs(blocks))
    yield np.empty(0, np.int64), np.array([np.count_nonzero(has_context)], np.int32), np.empty(0, np.int32)


def _find_runs(blocks: Iterator[tuple[Ints, Ints]]) -> Iterator[_SortedBlock]:
    last_ngram = ABSENT
    node_count = 0
    token_count = 0
    for ngrams, payloads in blocks:
        is_run_start = np.append(ngrams[0] != last_ngram, ngrams[1:] != ngrams[:-1])
        yield _SortedBlock(ngrams, payloads, is_run_start, node_count, token_count)
        last_ngram = ngrams[-1]
        node_count += int(np.count_nonzero(is_run_start))
        token_count += len(ngrams)


def _sort_in_blocks(
    parents: Ints, words: Ints, word_bits: int, payloads: Ints, is_selected: Bools
) -> Iterator[tuple[Ints, Ints]]:
    """Yield the selected `parents << word_bits | words` in ascending order with their `payloads`, in small blocks."""
    payload_bits = _count_bits(payloads)
    if _count_bits(parents) + word_bits + payload_bits > _MAX_PACKED_BITS:
        ngrams = parents[is_selected].astype(np.int64) << word_bits | words[is_selected]
        payloads = payloads[is_selected]
        order = ngrams.argsort()
        yield from ((ngrams.take(order[block]), payloads.take(order[block])) for block in _iterate_blocks(len(order)))
        return
    # With the payload in each n-gram's low bits, `sort` replaces `argsort` in a third of the time.
    packed = np.empty(len(words), np.int64)

    def pack_block(block: slice) -> None:
        values = (parents[block].astype(np.int64) << word_bits | words[block]) << payload_bits | payloads[block]
        # Inverting sorts the first n-grams to the end, so the array can shrink as blocks are yielded.
        np.multiply(~values, is_selected[block], out=packed[block])

    run_in_threads(pack_block, _iterate_blocks(len(words)))
    payloads = payloads[:0].copy()  # Frees them.
    _sort_in_threads(packed.view(np.uint64))
    unselected_count = len(packed) - int(np.count_nonzero(is_selected))
    while len(packed) > unselected_count:
        start = max(unselected_count, len(packed) - _BLOCK_SIZE)
        values = ~packed[start:][::-1]
        packed.resize(start, refcheck=False)
        yield (values.view(np.uint64) >> np.uint64(payload_bits)).view(np.int64), values & (1 << payload_bits) - 1


def _sort_in_threads(values: Ints) -> None:
    middle = len(values) // 2
    if middle < _BLOCK_SIZE:
        values.sort()
    else:
        values.partition(middle)
        run_in_threads(np.ndarray.sort, (values[:middle], values[middle:]))


def _count_bits(values: Ints) -> int:
    return int(values.max(initial=0)).bit_length()


def _iterate_blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_SIZE) for start in range(0, length, _BLOCK_SIZE))
