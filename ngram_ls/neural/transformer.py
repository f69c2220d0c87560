"""Forward passes over a key-value cache. The cached tokens are a sequence, which a tree of tokens may follow."""

import statistics
import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.messages import TokenPath
from ngram_ls.neural.runtime import RunOptions, create_session

LogProbabilities = NDArray[np.float32]
"""The last axis is indexed by token id."""

_MASKED = -1e9
MIN_TIMED_TOKENS = 12
"""A shorter pass is dominated by reading the weights, so it says little about the cost of a token."""
_TIMED_PASS_COUNT = 7

_Value = TypeVar("_Value")


def select_subtree(tree: Mapping[TokenPath, _Value], root: TokenPath) -> dict[TokenPath, _Value]:
    """Return the entries of `tree` for the descendants of `root`, with paths that start after it."""
    depth = len(root)
    return {path[depth:]: value for path, value in tree.items() if len(path) > depth and path[:depth] == root}


class PassInterrupted(Exception):
    """`Transformer.set_interrupted` ended the forward pass. The cache is as it was before the pass."""


class KeyValueCache:
    """Slot 0 holds the BOS token. `token_ids` are in the following slots, and `paths` after those."""

    def __init__(self, config: ModelConfig, capacity: int) -> None:
        self.capacity = capacity
        self.token_ids: list[int] = []
        self.paths: list[TokenPath] = []
        """The nodes of the tree that follows `token_ids`, parents first."""
        shape = config.num_hidden_layers, 1, config.num_key_value_heads, capacity, config.head_size
        self.keys = np.zeros(shape, np.float32)
        self.values = np.zeros(shape, np.float32)
        self._rotary_frequencies = config.rotary_frequencies

    @property
    def free_slot_count(self) -> int:
        return self.capacity - 1 - len(self.token_ids) - len(self.paths)

    def truncate_tokens(self, token_count: int) -> None:
        """Keep the first `token_count` tokens, and no tree."""
        del self.token_ids[token_count:]
        self.paths.clear()

    def promote_path(self, path: TokenPath) -> None:
        """Make `path`, which is in the tree, part of `token_ids`, and keep only its subtree. No position changes."""
        first_slot = 1 + len(self.token_ids)
        slot_by_path = {node: slot for slot, node in enumerate(self.paths, first_slot)}
        subtree = select_subtree(slot_by_path, path)
        slots = [*(slot_by_path[path[:length]] for length in range(1, len(path) + 1)), *subtree.values()]
        for array in self.keys, self.values:
            array[..., first_slot : first_slot + len(slots), :] = array[..., slots, :]
        self.token_ids.extend(path)
        self.paths = list(subtree)

    def evict_oldest(self, token_count: int) -> None:
        """Drop the first `token_count` tokens and the tree, and move the other tokens down without a forward pass.

        The BOS token stays as the attention sink (Xiao et al. 2023). Keys are rotated back to their new positions.
        """
        self.paths.clear()
        del self.token_ids[:token_count]
        target, source = (slice(start, start + len(self.token_ids)) for start in (1, 1 + token_count))
        angles = -token_count * self._rotary_frequencies
        cosines = np.cos(angles, dtype=np.float32)
        sines = np.sin(angles, dtype=np.float32)
        for keys, values in zip(self.keys, self.values, strict=True):
            first, second = np.split(keys[:, :, source], 2, axis=-1)
            keys[:, :, target] = np.concatenate(
                (first * cosines - second * sines, second * cosines + first * sines), -1
            )
            values[:, :, target] = values[:, :, source]


class Transformer:
    def __init__(self, config: ModelConfig, graph_path: Path) -> None:
        self.config = config
        self._session = create_session(graph_path)
        self._run_options = RunOptions()
        self._run_options.log_severity_level = self._session.get_session_options().log_severity_level
        self._token_durations = deque[float](maxlen=_TIMED_PASS_COUNT)

    def get_seconds_per_token(self) -> float:
        """Return the median wall-clock cost of a token in the latest long passes. The first call may run one."""
        if not self._token_durations:
            self.append_tokens(KeyValueCache(self.config, 1 + MIN_TIMED_TOKENS), [0] * MIN_TIMED_TOKENS, 0)
        return statistics.median(self._token_durations)

    def set_interrupted(self, is_interrupted: bool) -> None:
        """Make the running pass and later ones raise `PassInterrupted`, or stop doing so. Thread-safe."""
        self._run_options.terminate = is_interrupted

    def append_tokens(self, cache: KeyValueCache, token_ids: Sequence[int], row_count: int = 1) -> LogProbabilities:
        """Append `token_ids` to `cache`, and return the distribution after each of the last `row_count` tokens.

        If `cache` is empty, BOS counts as the first of those tokens, and `token_ids` may be empty.
        """
        cache.paths.clear()
        new_ids = [*token_ids] if cache.token_ids else [self.config.bos_token_id, *token_ids]
        total_length = 1 + len(cache.token_ids) + len(token_ids)
        positions = np.arange(total_length - len(new_ids), total_length)
        bias = np.zeros((len(new_ids), total_length), np.float32)  # The operator applies the causal mask itself.
        log_probabilities = self._run_graph(cache, new_ids, positions, bias, row_count)
        cache.token_ids.extend(token_ids)
        return log_probabilities

    def append_paths(self, cache: KeyValueCache, paths: Sequence[TokenPath]) -> LogProbabilities:
        """Add `paths` to the tree of `cache` in one pass, and return the distribution after each.

        The parent of each path must be the empty path, come earlier in `paths`, or else be in the tree.
        """
        sequence_length = 1 + len(cache.token_ids)
        tree = [*cache.paths, *paths]
        bias = np.zeros((len(paths), sequence_length + len(tree)), np.float32)
        slot_by_path = {path: slot for slot, path in enumerate(tree, sequence_length)}
        bias[:, sequence_length:] = _MASKED
        for row, path in zip(bias, paths, strict=True):
            row[[slot_by_path[path[:length]] for length in range(1, len(path) + 1)]] = 0
        positions = np.array([sequence_length + len(path) - 1 for path in paths])
        log_probabilities = self._run_graph(cache, [path[-1] for path in paths], positions, bias, len(paths))
        cache.paths = tree
        return log_probabilities

    def _run_graph(
        self,
        cache: KeyValueCache,
        token_ids: list[int],
        positions: NDArray[np.integer],
        bias: NDArray[np.float32],
        row_count: int,
    ) -> LogProbabilities:
        total_length = bias.shape[1]
        if total_length > cache.capacity:
            raise ValueError(f"total_length {total_length} exceeds the cache capacity {cache.capacity}")
        inputs = {
            "token_ids": np.array([token_ids], np.int64),
            "position_ids": positions[None].astype(np.int64),
            "attention_bias": bias[None, None],
            "last_index": np.array([total_length - 1], np.int32),
            "total_length": np.array(total_length, np.int32),
            "output_rows": np.arange(len(token_ids) - row_count, len(token_ids), dtype=np.int64),
        }
        binding = self._session.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("log_probabilities")
        for kind, layers in ("key", cache.keys), ("value", cache.values):
            for index, layer in enumerate(layers):
                # With one buffer as both past and present, the operator appends in place.
                buffer = "cpu", 0, np.float32, layer.shape, layer.ctypes.data
                binding.bind_input(f"past_{kind}.{index}", *buffer)
                binding.bind_output(f"present_{kind}.{index}", *buffer)
        start_time = time.perf_counter()
        try:
            self._session.run_with_iobinding(binding, self._run_options)
        except RuntimeError:
            if self._run_options.terminate:
                raise PassInterrupted from None
            raise
        if len(token_ids) >= MIN_TIMED_TOKENS:
            self._token_durations.append((time.perf_counter() - start_time) / len(token_ids))
        return np.array(binding.get_outputs()[0].numpy(), np.float32)
