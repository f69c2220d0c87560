"""The n-gram trie: one sorted array per level, as in KenLM.

A node of level 1 is a word id. At higher levels it is an index into the level's keys, `parent node << 32 | word`, so a
context's successors are one slice, and a whole text is looked up with one vectorized binary search per level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.lm.vocabulary import BOUNDARY

ABSENT = -1
MAX_ORDER = 5
MAX_READ_ORDER = 10
"""Other toolkits' models may exceed MAX_ORDER, which limits only training."""
WORD_BITS = 32
WORD_MASK = (1 << WORD_BITS) - 1
_MIN_QUERIES_TO_SORT = 200
"""Sorted queries make a binary search cache-friendly, but few do not repay the sort."""


def pack_keys(parents: Ints, words: Ints) -> Ints:
    keys: Ints = parents.astype(np.int64) << WORD_BITS | words
    return keys


def unpack_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> WORD_BITS, keys & WORD_MASK


@dataclass(frozen=True, eq=False)
class Trie:
    word_count: int
    keys: list[Ints]
    """Indexed by level - 2."""

    @property
    def order(self) -> int:
        return len(self.keys) + 1

    def count_nodes(self, level: int) -> int:
        """Return the number of nodes at `level`. Level 0 has one, the empty context."""
        return self.word_count**level if level < 2 else len(self.keys[level - 2])

    def get_parents(self, level: int, nodes: Ints | slice = slice(None)) -> Ints:
        """Return the context of each of `nodes`, as a node of `level - 1`."""
        if level == 1:
            return np.zeros(self.word_count, np.int64)[nodes]
        return self.keys[level - 2][nodes] >> WORD_BITS

    def get_last_words(self, level: int, nodes: Ints | slice = slice(None)) -> Ints:
        if level > 1:
            return self.keys[level - 2][nodes] & WORD_MASK
        return np.arange(*nodes.indices(self.word_count)) if isinstance(nodes, slice) else nodes

    def get_ngrams(self, level: int, nodes: Ints | slice = slice(None)) -> Ints:
        """Return a row of word ids for each of `nodes`."""
        words = self.get_last_words(level, nodes).astype(np.int32)[:, None]
        return words if level == 1 else np.hstack((self.get_ngrams(level - 1, self.get_parents(level, nodes)), words))

    def find_nodes(self, ngrams: Ints) -> Ints:
        """Return the node of each row of `ngrams`, or ABSENT: the inverse of `get_ngrams`."""
        nodes = ngrams[:, 0]
        for level in range(2, ngrams.shape[1] + 1):
            nodes = self.find_children(level, nodes, ngrams[:, level - 1])
        return nodes

    def count_sentence_initial_nodes(self, level: int) -> int:
        """Return the number of nodes at `level` whose context starts with BOUNDARY. They sort first."""
        count = BOUNDARY + 1
        for keys in self.keys[: level - 1]:
            count = int(keys.searchsorted(count << WORD_BITS))
        return count if level > 1 else 0

    def find_children(self, level: int, parents: Ints, words: Ints) -> Ints:
        """Return the node at `level` for each of `parents` and `words`, or ABSENT. Either input may be ABSENT."""
        keys = self.keys[level - 2]
        queries = pack_keys(parents, words).ravel()
        nodes = np.full(len(queries), ABSENT)
        query_indices = np.flatnonzero(queries >= 0)
        if len(query_indices) > _MIN_QUERIES_TO_SORT:
            # Sorted queries have better cache locality.
            query_indices = query_indices[queries[query_indices].argsort()]
        if len(keys):
            queries = queries[query_indices]
            positions = keys.searchsorted(queries)
            nodes[query_indices] = np.where(keys.take(positions, mode="clip") == queries, positions, ABSENT)
        return nodes.reshape(words.shape)

    def find_ngram_nodes(self, ids: Ints, context_length: int = 0) -> list[tuple[Ints, Ints]]:
        """Return, for each level from 2, the context node and n-gram node at each of `ids[..., context_length:]`."""
        levels = []
        nodes = ids
        for level in range(2, self.order + 1):
            contexts = np.full(ids.shape, ABSENT)
            contexts[..., 1:] = nodes[..., :-1]
            first_index = max(0, context_length - (self.order - level))
            nodes = np.full(ids.shape, ABSENT)
            nodes[..., first_index:] = self.find_children(level, contexts[..., first_index:], ids[..., first_index:])
            levels.append((contexts[..., context_length:], nodes[..., context_length:]))
        return levels

    def find_contexts(self, history: Sequence[int]) -> list[tuple[int, int]]:
        """Return the level and node of each suffix of `history` that is a context in the trie, shortest first."""
        contexts = []
        for length in range(1, min(len(history), self.order - 1) + 1):
            node, *later_words = history[-length:]
            for keys, word in zip(self.keys, later_words, strict=False):
                key = int(node) << WORD_BITS | int(word)
                node = int(keys.searchsorted(key))
                if node == len(keys) or keys[node] != key:
                    node = ABSENT
            if node != ABSENT:
                contexts.append((length, int(node)))
        return contexts

    def find_successors(self, level: int, node: int, words: range) -> slice:
        """Return the nodes at `level + 1` that extend `node` by an id in `words`."""
        keys = self.keys[level - 1]
        parent = node << WORD_BITS
        return slice(int(keys.searchsorted(parent | words.start)), int(keys.searchsorted(parent | words.stop)))
