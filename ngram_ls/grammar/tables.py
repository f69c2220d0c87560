"""The model's vocabulary, embeddings and candidate edits: all of it that is not the ONNX graph."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Floats, Ints
from ngram_ls.grammar.encoding import encode_words
from ngram_ls.lm.arrayfile import Arrays, add_prefix, read_arrays, select_prefix, write_arrays
from ngram_ls.lm.trie import pack_keys
from ngram_ls.lm.vocabulary import UNKNOWN, Vocabulary

_KIND = "grammar tables"


@dataclass(frozen=True, eq=False)
class GrammarTables:
    """Arrays are indexed by the model's word ids unless stated otherwise."""

    vocabulary: Vocabulary
    model_ids: Ints
    """By vocabulary id."""
    embedding_rows: Ints
    embeddings: Ints
    """int8, by embedding row, in units of `embedding_scales`."""
    embedding_scales: Floats
    log_frequencies: Floats
    word_classes: Ints
    class_embeddings: Floats
    case_embeddings: Floats
    candidate_starts: Ints
    """The replacements of word `i` are the range `candidate_starts[i : i + 2]` of the next three arrays."""
    candidate_ids: Ints
    candidate_types: Ints
    candidate_log_priors: Floats
    function_word_ids: Ints
    """The words that may be missing or extra. The next two arrays have a value for each."""
    missing_word_log_rates: Floats
    extra_word_log_rates: Floats
    swap_log_rate: Floats
    compounds: Ints
    """Rows of (compound, left part, right part), sorted by their parts. The next three arrays have the same rows."""
    compound_vectors: Floats
    compound_biases: Floats
    compound_log_rates: Floats
    """Of wrongly writing two words, and of wrongly writing one."""

    @classmethod
    def load(cls, path: Path) -> "GrammarTables":
        def build_tables(arrays: Arrays, _metadata: object) -> GrammarTables:
            return cls(Vocabulary.from_arrays(select_prefix("vocabulary", arrays)), **select_prefix("model", arrays))

        return read_arrays(path, _KIND, build_tables)

    def save(self, path: Path) -> None:
        arrays = add_prefix("model", {name: value for name, value in vars(self).items() if name != "vocabulary"})
        write_arrays(path, _KIND, arrays | add_prefix("vocabulary", self.vocabulary.to_arrays()), mode=0o644)

    def encode_words(self, words: list[str]) -> Ints:
        vocabulary_ids = self.vocabulary.get_ids(words)
        return encode_words(words, np.where(vocabulary_ids == UNKNOWN, -1, self.model_ids[vocabulary_ids]).tolist())

    def get_word(self, word_id: int) -> str:
        return self.vocabulary.get_word(self._vocabulary_ids.item(word_id))

    def get_word_vectors(self, ids: Ints) -> Floats:
        rows = self.embedding_rows.take(ids)
        vectors: Floats = self.embeddings.take(rows, axis=0) * self.embedding_scales.take(rows)[:, None]
        vectors += self.class_embeddings.take(self.word_classes.take(ids), axis=0)
        return vectors

    def find_pair_rows(self, ids: Ints) -> Ints:
        """Return the row in `compounds` whose parts are each of `ids` and the next, or -1."""
        keys = pack_keys(ids, np.roll(ids, -1))
        rows = self._pair_keys.searchsorted(keys)
        return np.where(self._pair_keys.take(rows, mode="clip") == keys, rows, -1)

    @cached_property
    def compound_rows(self) -> Ints:
        """The row in `compounds` of each word, or -1."""
        return self._invert_ids(self.compounds[:, 0])

    @cached_property
    def function_word_indices(self) -> Ints:
        """The index in `function_word_ids` of each word, or -1."""
        return self._invert_ids(self.function_word_ids)

    @cached_property
    def _pair_keys(self) -> Ints:
        return pack_keys(self.compounds[:, 1], self.compounds[:, 2])

    @cached_property
    def _vocabulary_ids(self) -> Ints:
        return self._invert_ids(self.model_ids)

    def _invert_ids(self, ids: Ints) -> Ints:
        indices = np.full(len(self.model_ids), -1, np.int32)
        indices[ids] = np.arange(len(ids))
        return indices
