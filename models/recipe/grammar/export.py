"""Converts a trained network to the files that ship: an ONNX graph with 8-bit weights, and its tables."""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from models.recipe.grammar.network import (
    EMBEDDING_SIZE,
    EMPTY_LOGIT_OFFSET,
    GAP_SAMPLING_RATE,
    INPUT_SCALE,
    STATE_SIZE,
    ClozeNetwork,
)
from models.recipe.grammar.tables import read_groups
from ngram_ls.grammar.model import GRAPH_FILE, TABLES_FILE
from ngram_ls.grammar.tables import GrammarTables
from ngram_ls.lm.vocabulary import Vocabulary

# The channel's rates, on the scale of those in tables.py.
MISSING_WORD_RATE = 0.025
EXTRA_WORD_RATE = 0.006
SWAP_RATE = 0.005
LISTED_COMPOUND_RATE = 0.1
UNLISTED_COMPOUND_RATES = (0.015, 0.0002)
"""Of writing it as two words, and as one. The latter is nearly always a choice of style: healthcare, filename."""
EXTRA_WORD_EXPONENT = 0.8
"""An extra word is drawn in proportion to this power of its frequency."""
_MAX_WEIGHT = 63
"""Without VNNI, x86 sums pairs of 8-bit products in 16 bits, which larger weights could saturate."""
_NORMALIZER_WORD_COUNT = 320
_ONNX_GATE_ORDER = (0, 3, 1, 2)


def quantize_columns(weights: np.ndarray, max_value: int = _MAX_WEIGHT) -> tuple[np.ndarray, np.ndarray]:
    """Return `weights` as int8, and the scale of each column."""
    scales = np.abs(weights).max(axis=-2) / max_value + np.float32(1e-12)
    return np.ascontiguousarray(np.rint(weights / scales[..., None, :]), np.int8), scales


class GraphBuilder:
    """Activations are quantized with one scale per run, so a run must hold one sentence only."""

    def __init__(self, parameters: dict[str, np.ndarray]) -> None:
        self._parameters = parameters
        self._nodes: list = []
        self._constants: list = []

    def add_node(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        """Add a node, and return the name of its output. An array in `inputs` becomes a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(value, f"constant_{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        domain, _, name = operator.rpartition(".")
        self._nodes.append(helper.make_node(name, names, [f"value_{len(self._nodes)}"], domain=domain, **attributes))
        return self._nodes[-1].output[0]

    def add_linear(self, rows: str, name: str) -> str:
        weights = self._parameters[f"{name}.weight"]
        bias = self._parameters[f"{name}.bias"]
        return self.add_node("com.microsoft.DynamicQuantizeMatMul", rows, *quantize_columns(weights.T), "", bias)

    def add_slice(self, rows: str, start: int, end: int | None, axis: int = 0) -> str:
        return self.add_node("Slice", rows, np.array([start]), np.array([end or 1 << 30]), np.array([axis]))

    def add_lstm(self, inputs: str) -> tuple[str, str]:
        """Return the forward and the backward states."""

        def stack_directions(name: str) -> np.ndarray:
            by_gate = (np.split(self._parameters[f"lstm.{name}_l0{suffix}"], 4) for suffix in ("", "_reverse"))
            return np.stack([np.concatenate([gates[index] for index in _ONNX_GATE_ORDER]).T for gates in by_gate])

        input_weights, input_scales = quantize_columns(stack_directions("weight_ih"))
        state_weights, state_scales = quantize_columns(stack_directions("weight_hh"))
        biases = np.hstack([*map(stack_directions, ("bias_ih", "bias_hh"))])
        zeros = np.zeros(input_scales.shape, np.int8)
        states = self.add_node(
            "com.microsoft.DynamicQuantizeLSTM",
            *(self.add_node("Unsqueeze", inputs, np.array([1])), input_weights, state_weights, biases, "", "", "", ""),
            *(input_scales, zeros, state_scales, zeros),
            direction="bidirectional",
            hidden_size=STATE_SIZE,
        )
        states = self.add_node("Reshape", states, np.array([-1, 2 * STATE_SIZE]))
        return self.add_slice(states, 0, STATE_SIZE, axis=1), self.add_slice(states, STATE_SIZE, None, axis=1)

    def serialize_model(self, *outputs: str) -> bytes:
        describe = helper.make_tensor_value_info
        inputs = [describe("vectors", TensorProto.FLOAT, ["tokens", EMBEDDING_SIZE])]
        inputs += [describe(name, TensorProto.INT64, ["slots"]) for name in ("before", "after")]
        output_values = [describe(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "grammar", inputs, output_values, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def build_graph(parameters: dict[str, np.ndarray], function_vectors: np.ndarray, function_biases: np.ndarray) -> bytes:
    """Return the graph of one sentence. `GrammarModel` documents its inputs and outputs."""
    builder = GraphBuilder(parameters)
    add_node = builder.add_node
    add_slice = builder.add_slice
    inputs = add_node("Mul", "vectors", np.array(INPUT_SCALE, np.float32))
    forward, backward = builder.add_lstm(inputs)
    surroundings = add_node(
        "Concat", add_node("Gather", forward, "before"), add_node("Gather", backward, "after"), axis=1
    )
    normalized = add_node(
        "LayerNormalization", surroundings, parameters["slot_norm.weight"], parameters["slot_norm.bias"]
    )
    slots = builder.add_linear(add_node("Relu", builder.add_linear(normalized, "slot_hidden")), "slot_output")
    # The log-odds of each function word against an empty slot, corrected for the sampling of gaps.
    function_weights = np.vstack((function_vectors.T, -np.ones(len(function_vectors), np.float32)))
    function_biases = (function_biases - EMPTY_LOGIT_OFFSET + np.log(GAP_SAMPLING_RATE)).astype(np.float32)
    function_logits = add_node("Gemm", slots, function_weights, function_biases)
    slot_contexts = add_slice(slots, 0, -1, axis=1)
    frequent_odds = add_node("Exp", builder.add_linear(slot_contexts, "frequent_words"))
    normalizers = add_node("Log", add_node("ReduceSum", frequent_odds, np.array([1]), keepdims=0))

    contexts = add_node("Concat", add_slice(forward, 0, -3), add_slice(backward, 3, None), axis=1)
    contexts = builder.add_linear(contexts, "swap_context")
    first, second = (builder.add_linear(inputs, name) for name in ("swap_first", "swap_second"))
    given, reverse = (
        add_node("Relu", add_node("Sum", contexts, add_slice(left, 1, -2), add_slice(right, 2, -1)))
        for left, right in ((first, second), (second, first))
    )
    swap_ratios = add_node("MatMul", add_node("Sub", reverse, given), parameters["swap_output.weight"][0])
    return builder.serialize_model(slot_contexts, function_logits, normalizers, swap_ratios)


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
    (output_directory / GRAPH_FILE).write_bytes(build_graph(parameters, function_vectors, function_log_frequencies))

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
    GrammarTables(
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
    ).save(output_directory / TABLES_FILE)
