"""What the cloze model's graph is given: a vector for each token, and the slots to predict."""

import numpy as np

from ngram_ls.arrays import Array, Ints
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.sentence_grid import build_grid_inputs
from ngram_ls.grammar.tables import GrammarTables

_SWAP_WINDOW = 4
"""The two swapped tokens, and one on each side."""


class ClozeInputs:
    """`SlotPredictions` documents the public attributes."""

    def __init__(self, tables: GrammarTables, ids: Ints, cases: Ints) -> None:
        self.word_vectors = tables.get_word_vectors(ids)
        self.pair_rows = tables.find_pair_rows(ids)
        self._vectors = self.word_vectors + tables.case_embeddings.take(cases, axis=0)
        # Each token starts up to three slots: the gap before it, itself, and itself with the next token.
        is_slot = np.stack((ids != BOUNDARY_ID, ids != BOUNDARY_ID, self.pair_rows >= 0), axis=1)
        self.slot_rows = is_slot.cumsum().reshape(is_slot.shape) - 1
        self._slot_starts, self._slot_lengths = is_slot.nonzero()

    def select_run(self, boundaries: Ints, scores_swaps: bool) -> dict[str, Array]:
        """Return the graph's inputs for the sentences between `boundaries`.

        Each slot has the row `before` and `after` it. The first `pair_count` pairs from row 1 get a swap ratio.
        """
        start, end = boundaries[[0, -1]].tolist()
        slots = slice(*self._slot_starts.searchsorted((start, end)))
        slot_starts = self._slot_starts[slots] - start
        vectors = self._vectors[start : end + 1]
        return {
            "vectors": vectors,
            "before": slot_starts - 1,
            "after": slot_starts + self._slot_lengths[slots],
            "pair_count": np.array([len(vectors) - _SWAP_WINDOW + 1 if scores_swaps else 0], np.int64),
            **build_grid_inputs(boundaries, reads_boundaries=True),
        }
