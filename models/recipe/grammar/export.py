"""Converts a trained network to the files that ship: an ONNX graph with 8-bit weights, and its tables."""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto

from models.recipe.batch_graph import BatchGraphBuilder
from models.recipe.grammar.network import (
    EMBEDDING_SIZE,
    EMPTY_LOGIT_OFFSET,
    GAP_SAMPLING_RATE,
    INPUT_SCALE,
    STATE_SIZE,
    ClozeNetwork,
)
from models.recipe.grammar.tables import read_groups
from ngram_ls.grammar.cloze_inputs import ClozeInputs
from ngram_ls.grammar.encoding import BOUNDARY_ID, normalize_cases
from ngram_ls.grammar.model import GRAPH_FILE, TABLES_FILE
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.lm.vocabulary import Vocabulary
from ngram_ls.neural.graph_builder import quantize_columns
from ngram_ls.text.tokens import tokenize_mask

# The channel's rates, on the scale of those in tables.py.
MISSING_WORD_RATE = 0.025
EXTRA_WORD_RATE = 0.006
SWAP_RATE = 0.005
LISTED_COMPOUND_RATE = 0.1
UNLISTED_COMPOUND_RATES = (0.015, 0.0002)
"""Of writing it as two words, and as one. The latter is nearly always a choice of style: healthcare, filename."""
EXTRA_WORD_EXPONENT = 0.8
"""An extra word is drawn in proportion to this power of its frequency."""
_NORMALIZER_WORD_COUNT = 320
_SAMPLE_PATH = Path(__file__).with_name("correct_sentences.txt")
_GRAPH_INPUTS = {
    "vectors": (TensorProto.FLOAT, ["tokens", EMBEDDING_SIZE]),
    "before": (TensorProto.INT64, ["slots"]),
    "after": (TensorProto.INT64, ["slots"]),
    "pair_count": (TensorProto.INT64, [1]),
}


def build_sample(tables: GrammarTables) -> dict[str, np.ndarray]:
    """Return the graph's inputs for the sentences of `_SAMPLE_PATH`, as one run."""
    tokens = tokenize_mask(_SAMPLE_PATH.read_text("utf-8"))
    ids = tables.encode_words(tokens.table.words).take(tokens.words)
    inputs = ClozeInputs(tables, ids, normalize_cases(ids, tokens.cases))
    return inputs.select_run(np.flatnonzero(ids == BOUNDARY_ID), scores_swaps=True)


def build_graph(
    parameters: dict[str, np.ndarray], tables: GrammarTables, function_vectors: np.ndarray, function_biases: np.ndarray
) -> bytes:
    """Return the graph of a run of sentences. `GrammarModel` documents its inputs and outputs."""
    builder = BatchGraphBuilder(parameters, _GRAPH_INPUTS, build_sample(tables))
    add_node = builder.add_node
    add_slice = builder.add_slice
    inputs = add_node("Mul", "vectors", np.array(INPUT_SCALE, np.float32))
    states = builder.add_lstm(inputs, "lstm")
    forward = add_slice(states, 0, STATE_SIZE, axis=1)
    backward = add_slice(states, STATE_SIZE, None, axis=1)
    surroundings = add_node(
        "Concat", add_node("Gather", forward, "before"), add_node("Gather", backward, "after"), axis=1
    )
    normalized = builder.add_layer_norm(surroundings, "slot_norm")
    slots = builder.add_linear(add_node("Relu", builder.add_linear(normalized, "slot_hidden")), "slot_output")
    # The log-odds of each function word against an empty slot, corrected for the sampling of gaps.
    function_weights = np.vstack((function_vectors.T, -np.ones(len(function_vectors), np.float32)))
    function_biases = (function_biases - EMPTY_LOGIT_OFFSET + np.log(GAP_SAMPLING_RATE)).astype(np.float32)
    function_logits = add_node("Gemm", slots, function_weights, function_biases)
    slot_contexts = add_slice(slots, 0, -1, axis=1)
    frequent_odds = add_node("Exp", builder.add_linear(slot_contexts, "frequent_words"))
    # ONNX Runtime's logarithm depends on an element's index in its last bit, so the caller takes it.
    normalizers = add_node("ReduceSum", frequent_odds, np.array([1]), keepdims=0)

    def select_pair_rows(rows: str, offset: int, extra_count: int = 0) -> str:
        end = add_node("Add", "pair_count", np.array([offset + extra_count]))
        return add_node("Slice", rows, np.array([offset]), end)

    contexts = add_node("Concat", select_pair_rows(forward, 0), select_pair_rows(backward, 3), axis=1)
    contexts = builder.add_linear(contexts, "swap_context")
    pair_inputs = select_pair_rows(inputs, 1, extra_count=1)
    first, second = (builder.add_linear(pair_inputs, name) for name in ("swap_first", "swap_second"))
    given, reverse = (
        add_node("Relu", add_node("Sum", contexts, add_slice(left, 0, -1), add_slice(right, 1, None)))
        for left, right in ((first, second), (second, first))
    )
    swap_terms = add_node("Mul", add_node("Sub", reverse, given), parameters["swap_output.weight"])
    swap_ratios = add_node("ReduceSum", swap_terms, np.array([1]), keepdims=0)
    return builder.finish_model(slot_contexts, function_logits, normalizers, swap_ratios).SerializeToString()


@torch.no_grad()
def export_network(network: ClozeNetwork, tables: dict[str, np.ndarray], output_directory: Path) -> None:
    output_directory.mkdir(exist_ok=True)
    parameters = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    function_ids = tables["function_word_ids"]
    words = tables["words"].tolist()
    function_log_frequencies = tables["log_frequencies"][function_ids]
    function_vectors = network.get_word_vectors(torch.tensor(function_ids)).numpy()
    parameters["frequent_words.weight"] = network.get_word_vectors(torch.arange(1, _NORMALIZER_WORD_COUNT + 1)).numpy()
    parameters["frequent_words.bias"] = tables["log_frequencies"][1 : _NORMALIZER_WORD_COUNT + 1]

    vocabulary = Vocabulary.from_words(words)
    model_ids = np.empty(len(vocabulary), np.int32)
    model_ids[vocabulary.get_ids(words)] = np.arange(len(words))
    embeddings, embedding_scales = quantize_columns(parameters["word_embeddings"].T, 127)
    compound_vectors = network.compound_projection(
        network.get_word_vectors(torch.tensor(tables["compounds"])).flatten(1)
    )
    extra_word_shares = torch.tensor(EXTRA_WORD_EXPONENT * function_log_frequencies).log_softmax(0).numpy()
    compound_rates = np.where(tables["is_listed_compound"][:, None], LISTED_COMPOUND_RATE, UNLISTED_COMPOUND_RATES)
    is_never_missing = np.isin(tables["words"][function_ids], read_groups("never_missing"))
    copied_names = "candidate_starts candidate_ids candidate_types candidate_log_priors function_word_ids compounds"
    model_tables = GrammarTables(
        vocabulary,
        model_ids,
        embedding_rows=parameters["embedding_rows"].astype(np.uint16),
        embeddings=embeddings.T,
        embedding_scales=embedding_scales,
        log_frequencies=tables["log_frequencies"].astype(np.float16),
        word_classes=tables["word_classes"].astype(np.uint8),
        compound_vectors=compound_vectors.half().numpy(),
        compound_log_rates=np.log(compound_rates, dtype="f"),
        missing_word_log_rates=np.where(is_never_missing, -np.inf, np.log(MISSING_WORD_RATE)).astype(np.float32),
        extra_word_log_rates=extra_word_shares + np.float32(np.log(EXTRA_WORD_RATE)),
        swap_log_rate=np.log([SWAP_RATE], dtype="f"),
        **{name: parameters[name] for name in ("class_embeddings", "case_embeddings", "compound_biases")},
        **{name: tables[name] for name in copied_names.split()},
    )
    model_tables.save(output_directory / TABLES_FILE)
    graph = build_graph(parameters, model_tables, function_vectors, function_log_frequencies)
    (output_directory / GRAPH_FILE).write_bytes(graph)
