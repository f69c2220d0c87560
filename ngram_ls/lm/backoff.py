"""A backoff model: a probability and a backoff weight for each n-gram, as in an ARPA file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.lm import arrayfile
from ngram_ls.lm.model import Scores
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.trie import ABSENT, Trie, pack_keys
from ngram_ls.lm.vocabulary import Vocabulary

KIND = "model"
MAX_LOG_BACKOFF = 30
"""Keeps the product of all levels' backoff weights from overflowing."""
_QUANTIZATION_STEP = 1 / 2048
"""Of a logarithm. With it, 16 bits cover -16 to 16."""


class RepeatedNgramError(ValueError):
    def __init__(self, level: int, row: int) -> None:
        super().__init__(f"row {row} of the {level}-grams repeats another")
        self.level = level
        self.row = row


@dataclass(frozen=True, eq=False)
class BackoffModel:
    vocabulary: Vocabulary
    trie: Trie
    log_probabilities: list[Array]
    """Indexed by level - 1 and node. Multiplied by `scale`, they are base-10 logarithms."""
    log_backoffs: list[Array]
    """As `log_probabilities`, for all levels but the last."""
    scale: float = 1.0
    metadata: dict[str, Any] = field(default_factory=dict)
    """The smoothing method and its constants, saved with the model."""
    forms: StringArray | None = None
    """For a case-folded model, each word's preferred surface form, or "" if that is the word itself."""

    @classmethod
    def from_ngrams(
        cls,
        vocabulary: Vocabulary,
        ngrams: Sequence[Ints],
        log_probabilities: Sequence[Floats],
        log_backoffs: Sequence[Floats],
    ) -> "BackoffModel":
        """Return a model from each level's rows of word ids in `ngrams`, in any order. Level 1 must have every word.

        A context that pruning removed is restored with its backed-off probability.
        """
        rows = list(ngrams)
        logs = list(log_probabilities)
        backoffs = list(log_backoffs)
        keys: list[Ints] = []
        permutations = [rows[0][:, 0].argsort()]
        while (level_index := len(permutations)) < len(rows):
            parents = Trie(len(vocabulary), keys).find_nodes(rows[level_index][:, :-1])
            if (parents == ABSENT).any():
                missing_contexts = np.unique(rows[level_index][parents == ABSENT, :-1], axis=0)
                rows[level_index - 1] = np.vstack((rows[level_index - 1], missing_contexts))
                logs[level_index - 1] = np.append(logs[level_index - 1], np.full(len(missing_contexts), np.nan))
                backoffs[level_index - 1] = np.append(backoffs[level_index - 1], np.zeros(len(missing_contexts)))
                del keys[-1], permutations[-1]
                continue
            unsorted_keys = pack_keys(parents, rows[level_index][:, -1])
            permutations.append(unsorted_keys.argsort())
            keys.append(unsorted_keys[permutations[-1]])
            if len(duplicates := np.flatnonzero(keys[-1][1:] == keys[-1][:-1])):
                raise RepeatedNgramError(
                    level_index + 1, int(permutations[-1][duplicates[0] : duplicates[0] + 2].max())
                )
        model = cls(
            vocabulary,
            Trie(len(vocabulary), keys),
            [level[permutation].astype(np.float32) for level, permutation in zip(logs, permutations, strict=True)],
            [
                level[permutation].astype(np.float32)
                for level, permutation in zip(backoffs, permutations[:-1], strict=False)
            ],
        )
        model._fill_missing_probabilities()
        return model

    def _fill_missing_probabilities(self) -> None:
        for level in range(2, self.trie.order):
            nodes = np.flatnonzero(np.isnan(self.log_probabilities[level - 1]))
            lower_order_logs = self.score_tokens_log(self.trie.get_ngrams(level, nodes)[:, 1:], level - 2)[0][:, 0]
            weights = self.log_backoffs[level - 2][self.trie.get_parents(level, nodes)]
            self.log_probabilities[level - 1][nodes] = np.minimum(weights + lower_order_logs, 0)

    def quantize_weights(self) -> "BackoffModel":
        """Return a copy with 16-bit logarithms, which changes each probability and weight by under 0.06%."""

        def quantize_levels(levels: list[Array]) -> list[Array]:
            return [
                np.rint(logs * self.scale / _QUANTIZATION_STEP).clip(-32767, 32767).astype(np.int16) for logs in levels
            ]

        probabilities = quantize_levels(self.log_probabilities)
        backoffs = quantize_levels(self.log_backoffs)
        return replace(self, log_probabilities=probabilities, log_backoffs=backoffs, scale=_QUANTIZATION_STEP)

    def save(self, path: Path, mode: int = 0o600) -> None:
        """Write a trusted, bundled model with its marisa trie. Users' models use `files.save_model`."""
        arrays = arrayfile.add_prefix("vocabulary", self.vocabulary.to_arrays()) | self.to_arrays()
        arrayfile.write_arrays(path, KIND, arrays, {"scale": self.scale, **self.metadata}, mode)

    @classmethod
    def load(cls, path: Path) -> "BackoffModel":
        def build_model(arrays: arrayfile.Arrays, metadata: dict[str, Any]) -> BackoffModel:
            return cls.from_arrays(
                Vocabulary.from_arrays(arrayfile.select_prefix("vocabulary", arrays)), arrays, metadata
            )

        return arrayfile.read_arrays(path, KIND, build_model)

    def to_arrays(self) -> dict[str, Array]:
        """Return the stored arrays by name, except the vocabulary's."""
        return {
            **arrayfile.name_by_index("keys", self.trie.keys),
            **arrayfile.name_by_index("probabilities", self.log_probabilities),
            **arrayfile.name_by_index("backoffs", self.log_backoffs),
            **arrayfile.add_prefix("forms", {} if self.forms is None else self.forms.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, vocabulary: Vocabulary, arrays: arrayfile.Arrays, metadata: dict[str, Any]) -> "BackoffModel":
        keys, probabilities, backoffs = (
            list(arrayfile.select_prefix(name, arrays).values()) for name in ("keys", "probabilities", "backoffs")
        )
        trie = Trie(len(vocabulary), keys)
        shapes = [(trie.count_nodes(level),) for level in range(1, trie.order + 1)]
        if [logs.shape for logs in probabilities + backoffs] != shapes + shapes[:-1]:
            raise ValueError("the arrays do not match the trie")
        forms = (
            StringArray.from_arrays(form_arrays) if (form_arrays := arrayfile.select_prefix("forms", arrays)) else None
        )
        return cls(vocabulary, trie, probabilities, backoffs, float(metadata.pop("scale")), metadata, forms)

    @cached_property
    def is_known(self) -> Bools:
        return np.ones(len(self.vocabulary), np.bool_)

    @property
    def bigram_count(self) -> int:
        return self.trie.count_nodes(min(2, self.trie.order))

    def score_tokens(self, ids: Ints, context_length: int = 1) -> Scores:
        logs, matched_order, backoff = self.score_tokens_log(ids, context_length)
        return Scores(self.to_probabilities(logs), matched_order, self.to_probabilities(backoff))

    def score_tokens_log(self, ids: Ints, context_length: int = 1) -> tuple[Floats, Ints, Floats]:
        """Return the fields of `score_tokens`, with probabilities and backoffs as logarithms in units of `scale`."""
        logs = self.log_probabilities[0].take(ids[..., context_length:]).astype(np.float64)
        matched_order = np.ones(logs.shape, np.int8)
        backoff = np.zeros(logs.shape)
        for level, (contexts, nodes) in enumerate(self.trie.find_ngram_nodes(ids, context_length), 2):
            has_context = contexts != ABSENT
            is_found = nodes != ABSENT
            weights = self.log_backoffs[level - 2].take(contexts[has_context])
            logs[has_context] += weights
            backoff[has_context] += weights
            logs[is_found] = self.log_probabilities[level - 1].take(nodes[is_found])
            matched_order[is_found] = level
        return logs, matched_order, backoff

    def get_distribution(self, history: Sequence[int], words: range | None = None) -> Floats:
        words = range(len(self.vocabulary)) if words is None else words
        contexts = self.trie.find_contexts(history)
        weights = [10 ** (float(self.log_backoffs[length - 1][node]) * self.scale) for length, node in contexts]
        probabilities = self.unigram_probabilities[words.start : words.stop] * math.prod(weights)
        for index, (length, context) in enumerate(contexts):
            nodes = self.trie.find_successors(length, context, words)
            found_probabilities = self.to_probabilities(self.log_probabilities[length][nodes]) * math.prod(
                weights[index + 1 :]
            )
            probabilities[self.trie.get_last_words(length + 1, nodes) - words.start] = found_probabilities
        return probabilities

    @cached_property
    def unigram_probabilities(self) -> Floats:
        return self.to_probabilities(self.log_probabilities[0])

    def to_probabilities(self, logs: Array) -> Floats:
        probabilities: Floats = np.exp(np.multiply(logs, self.scale * math.log(10), dtype=np.float64))
        return probabilities
