"""Conversion of a RoBERTa encoder's safetensors weights to an ONNX graph with 8-bit weights.

Input: `piece_ids` (pieces), one sentence with its start and end pieces.
Output: (pieces, columns), the concatenated states after each of the requested layers.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from safetensors.numpy import load_file

from ngram_ls.neural.graph_builder import GraphBuilder, quantize_columns

LAYER_NUMBERS = (3, 5)
"""The layers of DistilRoBERTa whose states the bundled tagger was trained on."""
_FIRST_POSITION = 2
"""RoBERTa numbers positions from one past the id of its padding piece."""


def write_encoder_graph(config_path: Path, weights_path: Path, layer_numbers: Sequence[int], output_path: Path) -> None:
    """Write the graph that returns the states after the layers `layer_numbers`, counted from 1, to `output_path`."""
    head_count = json.loads(config_path.read_bytes())["num_attention_heads"]
    parameters = {name.removeprefix("roberta."): value for name, value in load_file(weights_path).items()}
    builder = GraphBuilder(parameters)
    add_node = builder.add_node

    codes, scales = quantize_columns(parameters["embeddings.word_embeddings.weight"].T, 127)
    vectors = add_node("Cast", add_node("Gather", codes.T, "piece_ids"), to=TensorProto.FLOAT)
    vectors = add_node("Mul", vectors, add_node("Gather", scales[:, None], "piece_ids"))
    positions = parameters["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
    positions = positions + parameters["embeddings.token_type_embeddings.weight"]
    positions_name = add_node("Slice", positions, np.array([0]), add_node("Shape", "piece_ids"))
    hidden = add_node("Unsqueeze", add_node("Add", vectors, positions_name), np.array([0]))
    states = [builder.add_layer_norm(hidden, "embeddings.LayerNorm")]
    for index in range(max(layer_numbers)):
        states.append(_add_layer(builder, states[-1], f"encoder.layer.{index}", head_count))
    selected = add_node("Concat", *(states[number] for number in layer_numbers), axis=-1)
    output = add_node("Squeeze", selected, np.array([0]))
    model = builder.finish_model({"piece_ids": (TensorProto.INT64, ["pieces"])}, output)
    # The runtime maps external weights, so that the embeddings of unused pieces take no memory.
    onnx.save(model, output_path, save_as_external_data=True, location=f"{output_path.name}.data")


def _add_layer(builder: GraphBuilder, hidden: str, layer: str, head_count: int) -> str:
    def add_output(values: str, residual: str, name: str) -> str:
        total = builder.add_node("Add", builder.add_linear(values, f"{name}.dense"), residual)
        return builder.add_layer_norm(total, f"{name}.LayerNorm")

    projections = [builder.add_linear(hidden, f"{layer}.attention.self.{name}") for name in ("query", "key", "value")]
    attention = builder.add_node("com.microsoft.MultiHeadAttention", *projections, num_heads=head_count)
    hidden = add_output(attention, hidden, f"{layer}.attention.output")
    activations = builder.add_node("com.microsoft.Gelu", builder.add_linear(hidden, f"{layer}.intermediate.dense"))
    return add_output(activations, hidden, f"{layer}.output")
