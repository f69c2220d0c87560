"""Runs the grammar model on sentences, and returns their likely edits."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.arrays import Array, Bools, GrowableArray, Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.channel import SlotPredictions, score_edits
from ngram_ls.grammar.edits import EDIT_DTYPE
from ngram_ls.grammar.encoding import BOUNDARY_ID, normalize_cases
from ngram_ls.grammar.pseudo_likelihood import extract_likelihood_features
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.text.symbol_table import SymbolTable
from ngram_ls.text.tokens import Tokens

GRAPH_FILE = "network.onnx"
TABLES_FILE = "tables.bin"
_MAX_WINDOW_TOKENS = 128
_WINDOW_MARGIN = 24
_TOKENS_PER_SECOND = 15_000
_BOUNDARY_ROW = np.array([BOUNDARY_ID, 0], np.int32).tobytes()


class GrammarModel:
    """The graph takes one sentence's input `vectors`, and for each slot the index of the token `before` and `after` it.

    It returns each slot's context vector, function word logits and normalizer, and each token pair's swap ratio.
    """

    def __init__(self, directory: Path) -> None:
        # Importing ONNX Runtime takes time and memory that a process which checks no grammar must not pay.
        from ngram_ls.neural.runtime import create_session

        self.tables = GrammarTables.load(directory / TABLES_FILE)
        self._session = create_session(directory / GRAPH_FILE)
        self._ids_by_table: WeakKeyDictionary[SymbolTable, GrowableArray] = WeakKeyDictionary()

    def find_edits(self, tokens: Tokens, is_checked: Bools) -> Array:
        """Return an EDIT_DTYPE array for the sentences of `tokens` whose first token is set in `is_checked`."""
        windows = self.list_windows(tokens, is_checked)
        outputs = self.score_windows([window.key for window in windows]) if windows else []
        return decode_edits(list(zip(windows, outputs, strict=True)))

    def list_windows(self, tokens: Tokens, is_checked: Bools) -> list[SentenceWindow]:
        table_ids = self._ids_by_table.setdefault(tokens.table, GrowableArray(np.int32))
        table_ids.extend_array(self.tables.encode_words(tokens.table.words[len(table_ids) :]))
        ids = table_ids.values.take(tokens.words)
        rows = np.stack((ids, normalize_cases(ids, tokens.cases)), axis=1, dtype=np.int32)
        return [
            SentenceWindow(rows[start:end].tobytes(), start, reported_start, reported_end)
            for first_boundary, last_boundary in pairwise(np.flatnonzero(ids == BOUNDARY_ID).tolist())
            if last_boundary - first_boundary > 2 and is_checked[first_boundary + 1]
            for start, end, reported_start, reported_end in _split_sentence(first_boundary + 1, last_boundary)
        ]

    def score_windows(self, keys: list[bytes]) -> list[bytes]:
        """Return the edits of each of `keys`, which holds a sentence's rows of (id, case) without its boundaries."""
        ids, cases = np.frombuffer(_BOUNDARY_ROW.join([b"", *keys, b""]), np.int32).reshape(-1, 2).T
        predictions = self.predict_slots(ids, cases)
        edits = score_edits(self.tables, ids, predictions)
        arguments = self.tables, ids, cases, predictions, edits, self.predict_slots
        edits["likelihood_features"] = extract_likelihood_features(*arguments)
        boundaries = np.flatnonzero(ids == BOUNDARY_ID)
        first_rows = edits["token_index"].searchsorted(boundaries)
        edits["token_index"] -= (boundaries[:-1] + 1).repeat(np.diff(first_rows))
        return [edits[start:end].tobytes() for start, end in pairwise(first_rows)]

    def predict_slots(self, ids: Ints, cases: Ints) -> SlotPredictions:
        """Return the network's outputs for `ids`: sentences of two or more tokens, each between two boundaries."""
        word_vectors = self.tables.get_word_vectors(ids)
        pair_rows = self.tables.find_pair_rows(ids)
        vectors = word_vectors + self.tables.case_embeddings.take(cases, axis=0)
        # Each token starts up to three slots: the gap before it, itself, and itself with the next token.
        is_slot = np.stack((ids != BOUNDARY_ID, ids != BOUNDARY_ID, pair_rows >= 0), axis=1)
        slot_starts, slot_lengths = is_slot.nonzero()
        boundaries = np.flatnonzero(ids == BOUNDARY_ID)
        first_slots = slot_starts.searchsorted(boundaries)
        before = slot_starts - 1 - boundaries[:-1].repeat(np.diff(first_slots))
        after = before + 1 + slot_lengths
        outputs = []
        swap_ratios = np.full(len(ids), -np.inf, np.float32)
        for (start, end), (first, last) in zip(pairwise(boundaries), pairwise(first_slots), strict=True):
            inputs = {"vectors": vectors[start : end + 1], "before": before[first:last], "after": after[first:last]}
            *slot_outputs, swap_ratios[start + 1 : end - 1] = self._session.run(None, inputs)
            outputs.append(slot_outputs)
        contexts, function_logits, normalizers = map(np.concatenate, zip(*outputs, strict=True))
        slot_rows = is_slot.cumsum().reshape(is_slot.shape) - 1
        return SlotPredictions(word_vectors, pair_rows, slot_rows, contexts, function_logits, normalizers, swap_ratios)


def _split_sentence(start: int, end: int) -> list[tuple[int, int, int, int]]:
    """Return overlapping windows of the tokens from `start` to `end`, each with the range that it reports on."""
    if end - start <= _MAX_WINDOW_TOKENS:
        return [(start, end, start, end)]
    step = _MAX_WINDOW_TOKENS - 2 * _WINDOW_MARGIN
    return [
        (max(start, first - _WINDOW_MARGIN), min(end, first + step + _WINDOW_MARGIN), first, min(end, first + step))
        for first in range(start, end, step)
    ]


def decode_edits(outputs: Sequence[tuple[SentenceWindow, bytes]]) -> Array:
    """Return the edits in the reported range of each window of `outputs`, as one array of EDIT_DTYPE."""
    edits = np.frombuffer(bytearray().join(output for _, output in outputs), EDIT_DTYPE)
    counts = [len(output) // EDIT_DTYPE.itemsize for _, output in outputs]
    indices = np.array([window[1:] for window, _ in outputs], np.int32).reshape(-1, 3)
    starts, reported_starts, reported_ends = indices.repeat(counts, axis=0).T
    edits["token_index"] += starts
    reported_edits: Array = edits[(reported_starts <= edits["token_index"]) & (edits["token_index"] < reported_ends)]
    return reported_edits


def is_grammar_model_bundled() -> bool:
    return (get_bundled_path("models") / "grammar" / GRAPH_FILE).exists()


@cache
def load_grammar_model() -> GrammarModel:
    """Return the bundled English model."""
    return GrammarModel(get_bundled_path("models") / "grammar")


GRAMMAR_MODEL = ModelSpec("grammar", _TOKENS_PER_SECOND, load_grammar_model, can_retract=True)
