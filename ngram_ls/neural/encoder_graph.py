"""Conversion of a RoBERTa encoder's safetensors weights to an ONNX graph with 8-bit weights.

Input: `piece_ids` (pieces), one sentence with its start and end pieces.
Output: (pieces, columns), the concatenated states after each of LAYER_NUMBERS.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from safetensors.numpy import load_file

from ngram_ls.arrays import Floats
from ngram_ls.bundled import get_bundled_path
from ngram_ls.neural.graph_builder import GraphBuilder, quantize_columns

LAYER_NUMBERS = (6, 8, 10)
"""The layers, counted from 1, whose states the bundled tagger was trained on. No later layer is run."""
OUTLIERS_FILE = "encoder_outliers.json"
"""For each linear layer, the input columns with the largest values."""
_FIRST_POSITION = 2
"""RoBERTa numbers positions from one past the id of its padding piece."""
_PROJECTIONS = ("query", "key", "value")
_MAX_EMBEDDING_CODE = 127


class EncoderBuilder(GraphBuilder):
    def __init__(self, config_path: Path, weights_path: Path, outlier_columns: Mapping[str, list[int]]) -> None:
        parameters = {name.removeprefix("roberta."): value for name, value in load_file(weights_path).items()}
        super().__init__(parameters, {"piece_ids": (TensorProto.INT64, ["pieces"])})
        self._head_count = json.loads(config_path.read_bytes())["num_attention_heads"]
        self._outlier_columns = outlier_columns

    def add_encoder(self, piece_ids: str) -> str:
        states = [self._add_embeddings(piece_ids)]
        for index in range(max(LAYER_NUMBERS)):
            states.append(self._add_layer(states[-1], f"encoder.layer.{index}"))
        selected = self.add_node("Concat", *(states[number] for number in LAYER_NUMBERS), axis=-1)
        return self.add_node("Squeeze", selected, np.array([0]))

    def _add_embeddings(self, piece_ids: str) -> str:
        add_node = self.add_node
        parameters = self._parameters
        codes, scales = quantize_columns(parameters["embeddings.word_embeddings.weight"].T, _MAX_EMBEDDING_CODE)
        vectors = add_node("Cast", add_node("Gather", codes.T, piece_ids), to=TensorProto.FLOAT)
        vectors = add_node("Mul", vectors, add_node("Gather", scales[:, None], piece_ids))
        positions = parameters["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
        positions = positions + parameters["embeddings.token_type_embeddings.weight"]
        positions_name = add_node("Slice", positions, np.array([0]), add_node("Shape", piece_ids))
        hidden = add_node("Unsqueeze", add_node("Add", vectors, positions_name), np.array([0]))
        return self.add_layer_norm(hidden, "embeddings.LayerNorm")

    def _add_layer(self, hidden: str, layer: str) -> str:
        def add_output(values: str, residual: str, name: str) -> str:
            total = self.add_node("Add", self.add_mixed_linear(values, f"{name}.dense"), residual)
            return self.add_layer_norm(total, f"{name}.LayerNorm")

        joined = self.add_mixed_linear(hidden, *(f"{layer}.attention.self.{name}" for name in _PROJECTIONS))
        size = len(self._parameters["embeddings.LayerNorm.bias"])
        projections = [self.add_slice(joined, start, start + size, axis=-1) for start in (0, size, 2 * size)]
        attention = self.add_node("com.microsoft.MultiHeadAttention", *projections, num_heads=self._head_count)
        hidden = add_output(attention, hidden, f"{layer}.attention.output")
        activations = self.add_node("com.microsoft.Gelu", self.add_mixed_linear(hidden, f"{layer}.intermediate.dense"))
        return add_output(activations, hidden, f"{layer}.output")

    def add_mixed_linear(self, rows: str, *names: str) -> str:
        """Add the linear layers `names`, which share the input `rows`, with their outputs concatenated.

        The outlier columns are multiplied in 32 bits, as in LLM.int8() (Dettmers et al., 2022). They would otherwise
        set the 8-bit scale of all columns.
        """
        weights, bias = self.join_linear_layers(names)
        columns = np.array(self._outlier_columns[names[0]])
        is_regular = np.ones(len(weights), np.float32)
        is_regular[columns] = 0
        outlier_term = self.add_node("MatMul", self.add_node("Gather", rows, columns, axis=-1), weights[columns])
        # All rows share one 8-bit scale, so a run must hold one sentence only.
        inputs = self.add_node("Mul", rows, is_regular), *quantize_columns(weights * is_regular[:, None]), "", bias
        regular_term = self.add_node("com.microsoft.DynamicQuantizeMatMul", *inputs)
        return self.add_node("Add", regular_term, outlier_term)

    def join_linear_layers(self, names: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Return the weights, in the shape (input column, output column), and the bias of the layers `names`."""
        weights = np.concatenate([self._parameters[f"{name}.weight"] for name in names])
        return weights.T, np.concatenate([self._parameters[f"{name}.bias"] for name in names])


def write_encoder_graph(config_path: Path, weights_path: Path, output_path: Path) -> None:
    outlier_columns = json.loads((get_bundled_path("models") / "grammar" / OUTLIERS_FILE).read_bytes())
    builder = EncoderBuilder(config_path, weights_path, outlier_columns)
    model = builder.finish_model(builder.add_encoder("piece_ids"))
    # The runtime maps external weights, so that the embeddings of unused pieces take no memory.
    onnx.save(model, output_path, save_as_external_data=True, location=f"{output_path.name}.data")
