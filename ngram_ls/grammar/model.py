"""Runs the bundled cloze model and its tagger on sentences, and returns their likely edits and tags."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import chain, pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.arrays import Array, Bools, GrowableArray, Ints
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.channel import SlotPredictions, score_edits
from ngram_ls.grammar.cloze_inputs import ClozeInputs
from ngram_ls.grammar.encoding import BOUNDARY_ID, RESERVED_WORDS, normalize_cases
from ngram_ls.grammar.outputs import decode_edits, encode_outputs
from ngram_ls.grammar.pseudo_likelihood import extract_likelihood_features
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow
from ngram_ls.grammar.sentence_grid import split_into_runs
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.grammar.tagger import Tagger, mark_plausible_edits, select_tags
from ngram_ls.grammar.tagger_inputs import build_tagger_inputs
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.symbol_table import BOUNDARY, SymbolTable, get_letter_case
from ngram_ls.text.tokens import Tokens

GRAPH_FILE = "network.onnx"
TABLES_FILE = "tables.bin"
TAGGER_FILE = "tagger.onnx"
_MAX_WINDOW_TOKENS = 128
_WINDOW_MARGIN = 24
_TOKENS_PER_SECOND = 20_000
_BOUNDARY_ROW = np.array([BOUNDARY_ID, 0], np.int32).tobytes()


class GrammarModel:
    """The graph takes the `ClozeInputs` of a run of sentences.

    It returns each slot's context vector, function word logits and normalizer, and each token pair's swap ratio.
    """

    def __init__(self, directory: Path) -> None:
        # Importing ONNX Runtime takes time and memory that a process which checks no grammar must not pay.
        from ngram_ls.neural.runtime import create_session

        self.tables = GrammarTables.load(directory / TABLES_FILE)
        self._session = create_session(directory / GRAPH_FILE)
        self._ids_by_table: WeakKeyDictionary[SymbolTable, GrowableArray] = WeakKeyDictionary()
        self._directory = directory

    @cached_property
    def tagger(self) -> Tagger:
        """Loaded at its first use, since its recipe needs the cloze model before the file exists."""
        return Tagger(self._directory / TAGGER_FILE)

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
        return split_into_windows(tokens, is_checked, lambda start, end: rows[start:end].tobytes())

    def score_windows(self, keys: list[bytes]) -> list[bytes]:
        """Return the output for each of `keys`, which holds a sentence's rows of (id, case) without its boundaries."""
        ids, cases = np.frombuffer(_BOUNDARY_ROW.join([b"", *keys, b""]), np.int32).reshape(-1, 2).T
        predictions = self.predict_slots(ids, cases)
        edits = score_edits(self.tables, ids, predictions)
        cloze_inputs = build_tagger_inputs(self.tables, ids, cases, predictions, edits)
        probabilities = self.tagger.predict_tags(ids, cloze_inputs=cloze_inputs)
        is_plausible = mark_plausible_edits(edits, probabilities)
        predict_edited = partial(self.predict_slots, scores_swaps=False)
        arguments = self.tables, ids, cases, predictions, edits, is_plausible, predict_edited
        edits["likelihood_features"] = extract_likelihood_features(*arguments)
        return encode_outputs(ids, select_tags(self.tables, ids, predictions, probabilities), edits)

    def build_window(self, ids: Ints, cases: Ints) -> SentenceWindow:
        """Return the window of the one sentence that `encode_forms` returned as `ids` and `cases`."""
        rows = np.stack((ids, cases), axis=1, dtype=np.int32)[1:-1]
        return SentenceWindow(rows.tobytes(), 0, 0, len(rows))

    def encode_forms(self, sentences: Sequence[Sequence[str]]) -> tuple[Ints, Ints]:
        """Return the ids and the cases of the surface forms in `sentences`, with boundaries around each sentence."""
        boundary = RESERVED_WORDS[BOUNDARY_ID]
        forms = [boundary, *chain.from_iterable((*sentence, boundary) for sentence in sentences)]
        ids = self.tables.encode_words(list(map(normalize_word, forms)))
        return ids, normalize_cases(ids, np.array(list(map(get_letter_case, forms))))

    def predict_slots(self, ids: Ints, cases: Ints, scores_swaps: bool = True) -> SlotPredictions:
        """Return the network's outputs for `ids`: sentences of two or more tokens, each between two boundaries."""
        inputs = ClozeInputs(self.tables, ids, cases)
        outputs = []
        swap_ratios = np.full(len(ids), -np.inf, np.float32)
        for boundaries in split_into_runs(np.flatnonzero(ids == BOUNDARY_ID)):
            *slot_outputs, ratios = self._session.run(None, inputs.select_run(boundaries, scores_swaps))
            swap_ratios[boundaries[0] + 1 :][: len(ratios)] = ratios
            swap_ratios[boundaries[1:] - 1] = swap_ratios[boundaries[1:]] = -np.inf
            outputs.append(slot_outputs)
        contexts, function_logits, normalizers = map(np.concatenate, zip(*outputs, strict=True))
        return SlotPredictions(
            inputs.word_vectors,
            inputs.pair_rows,
            inputs.slot_rows,
            contexts,
            function_logits,
            np.log(normalizers),
            swap_ratios,
        )


def split_into_windows(
    tokens: Tokens, is_checked: Bools, build_key: Callable[[int, int], bytes]
) -> list[SentenceWindow]:
    """Return the windows of the sentences whose first token is set in `is_checked`. `build_key` takes a token range."""
    return [
        SentenceWindow(build_key(start, end), start, reported_start, reported_end)
        for first_boundary, last_boundary in pairwise(np.flatnonzero(tokens.forms == BOUNDARY).tolist())
        if last_boundary - first_boundary > 2 and is_checked[first_boundary + 1]
        for start, end, reported_start, reported_end in _split_sentence(first_boundary + 1, last_boundary)
    ]


def _split_sentence(start: int, end: int) -> list[tuple[int, int, int, int]]:
    """Return overlapping windows of the tokens from `start` to `end`, each with the range that it reports on."""
    if end - start <= _MAX_WINDOW_TOKENS:
        return [(start, end, start, end)]
    step = _MAX_WINDOW_TOKENS - 2 * _WINDOW_MARGIN
    return [
        (max(start, first - _WINDOW_MARGIN), min(end, first + step + _WINDOW_MARGIN), first, min(end, first + step))
        for first in range(start, end, step)
    ]


def is_grammar_model_bundled() -> bool:
    return (get_bundled_path("models") / "grammar" / GRAPH_FILE).exists()


@cache
def load_grammar_model() -> GrammarModel:
    """Return the bundled English model."""
    return GrammarModel(get_bundled_path("models") / "grammar")


GRAMMAR_MODEL = ModelSpec("grammar", _TOKENS_PER_SECOND, load_grammar_model, can_retract=True)
