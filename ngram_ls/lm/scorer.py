"""A backoff model in hash tables, which scores long texts several times as fast as the trie."""

from collections.abc import Sequence

import numpy as np

from ngram_ls.arrays import Array, Floats, Ints
from ngram_ls.byte_split import HASH_MULTIPLIER, ByteFields
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.perfect_hash import PerfectHash, WordIndex
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED, START, UNKNOWN

_BLOCK_SIZE = 1 << 16
"""The number of elements in one pass, which keeps temporary arrays small."""
_BLOCK_SENTENCES = 2048
_LOG_OF_ZERO = -1e30
"""Finite, so that multiplying it by 0 does not give NaN."""


class HashScorer:
    def __init__(self, model: BackoffModel) -> None:
        def to_log10(stored: Array) -> Floats:
            return np.maximum(stored * np.float32(model.scale), np.float32(_LOG_OF_ZERO), dtype=np.float32)

        trie = model.trie
        words = [word.encode() for word in [*model.vocabulary.words, START]]
        self._word_index = WordIndex(words, np.append(np.arange(trie.word_count), BOUNDARY), UNKNOWN)
        self._word_hashes = hashes = np.random.default_rng(0).bit_generator.random_raw(trie.word_count)
        backoffs = [*map(to_log10, model.log_backoffs), np.zeros(trie.count_nodes(trie.order), np.float32)]
        self._log_probabilities = to_log10(model.log_probabilities[0])
        self._log_backoffs = backoffs[0]
        self._levels = []
        for level in range(2, trie.order + 1):
            hashes = hashes.take(trie.get_parents(level)) * HASH_MULTIPLIER + self._word_hashes.take(
                trie.get_last_words(level)
            )
            values = np.column_stack((to_log10(model.log_probabilities[level - 1]), backoffs[level - 1]))
            self._levels.append(PerfectHash(hashes, values.view(np.uint64).ravel()))

    def get_ids(self, sentences: Sequence[str]) -> Ints:
        """Return the ids of `sentences`, with BOUNDARY before, between and after them, and for any <s> or </s>."""
        blocks = [np.array([BOUNDARY])]
        for start in range(0, len(sentences), _BLOCK_SENTENCES):
            text = f" {RESERVED[BOUNDARY]} ".join([*sentences[start : start + _BLOCK_SENTENCES], ""])
            blocks.append(self._word_index.get_ids(ByteFields.from_bytes(text.encode(errors="replace"))))
        return np.concatenate(blocks, dtype=np.int32)

    def score_tokens_log(self, ids: Ints) -> tuple[Floats, Ints]:
        """Return the base-10 log probability and the matched order of each of `ids[1:]`."""
        logs = np.empty(len(ids) - 1, np.float32)
        matched_order = np.empty(len(ids) - 1, np.int8)
        for start in range(0, len(logs), _BLOCK_SIZE):
            context = min(start, len(self._levels))
            block_logs, block_orders = self._score_block(ids[start - context : start + _BLOCK_SIZE + 1].astype(np.intp))
            logs[start : start + _BLOCK_SIZE] = block_logs[context + 1 :]
            matched_order[start : start + _BLOCK_SIZE] = block_orders[context + 1 :]
        logs[logs < _LOG_OF_ZERO / 2] = -np.inf
        return logs, matched_order

    def _score_block(self, ids: Ints) -> tuple[Floats, Ints]:
        logs = self._log_probabilities.take(ids)
        matched_order = np.ones(len(ids), np.int8)
        word_hashes = hashes = self._word_hashes.take(ids)
        log_backoffs = self._log_backoffs.take(ids)
        for context_length, level in enumerate(self._levels, 1):
            # An n-gram of this level can end only at a token that has `context_length` predecessors.
            hashes = hashes[:-1] * HASH_MULTIPLIER
            hashes += word_hashes[context_length:]
            values, is_found = level.find_values(hashes)
            logs[context_length:] += log_backoffs[:-1]
            logs[context_length:] *= ~is_found
            found_logs, log_backoffs = values.view(np.float32).reshape(-1, 2).T
            logs[context_length:] += found_logs
            np.maximum(
                matched_order[context_length:],
                is_found.view(np.int8) * np.int8(context_length + 1),
                out=matched_order[context_length:],
            )
        return logs, matched_order
