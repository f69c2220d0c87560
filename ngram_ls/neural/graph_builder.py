"""Builds ONNX graphs whose matrix products have 8-bit weights and activations.

The activations are quantized with one scale for each run, so a run must hold one sentence only.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ngram_ls.arrays import Array, Floats

_MAX_WEIGHT = 63
"""Without VNNI, x86 sums pairs of 8-bit products in 16 bits, which larger weights could saturate."""
_OPSET_VERSIONS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
_ONNX_GATE_ORDER = (0, 3, 1, 2)
"""PyTorch stores an LSTM's gates as input, forget, cell, output; ONNX as input, output, forget, cell."""

GraphInputs = Mapping[str, tuple[int, Sequence[int | str]]]
"""The element type and the shape of each input."""


def quantize_columns(weights: Floats, max_value: int = _MAX_WEIGHT) -> tuple[Array, Floats]:
    """Return `weights` as int8, and the scale of each column."""
    scales = np.abs(weights).max(axis=-2) / max_value + np.float32(1e-12)
    return np.ascontiguousarray(np.rint(weights / scales[..., None, :]), np.int8), scales


class GraphBuilder:
    """Each `add_` method returns the name of the tensor that it adds."""

    def __init__(self, parameters: Mapping[str, Floats]) -> None:
        """`parameters` has the names of a PyTorch state dictionary."""
        self._parameters = parameters
        opsets = [helper.make_opsetid(*entry) for entry in _OPSET_VERSIONS.items()]
        self._model = helper.make_model(onnx.GraphProto(name="graph"), opset_imports=opsets, ir_version=_IR_VERSION)
        self._graph = self._model.graph

    def add_node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add a node of `operator`, which may start with its domain. An array in `inputs` becomes a constant."""
        names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        domain, _, name = operator.rpartition(".")
        output_name = f"value_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(name, names, [output_name], domain=domain, **attributes))
        return output_name

    def _add_constant(self, array: Array) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def add_linear(self, rows: str, name: str) -> str:
        weights = self._parameters[f"{name}.weight"]
        return self.add_quantized_product(rows, weights.T, self._parameters[f"{name}.bias"])

    def add_quantized_product(self, rows: str, weights: Floats, bias: Floats) -> str:
        """Add `rows @ weights + bias`."""
        return self.add_node("com.microsoft.DynamicQuantizeMatMul", rows, *quantize_columns(weights), "", bias)

    def add_layer_norm(self, rows: str, name: str) -> str:
        weights = self._parameters[f"{name}.weight"]
        return self.add_node("LayerNormalization", rows, weights, self._parameters[f"{name}.bias"])

    def add_slice(self, rows: str, start: int, end: int | None, axis: int = 0) -> str:
        return self.add_node("Slice", rows, np.array([start]), np.array([end or 1 << 30]), np.array([axis]))

    def add_lstm(self, rows: str, name: str) -> str:
        """Add a bidirectional LSTM. Each row of its output is the forward state, then the backward state."""

        def stack_directions(kind: str) -> Floats:
            by_gate = (np.split(self._parameters[f"{name}.{kind}_l0{suffix}"], 4) for suffix in ("", "_reverse"))
            return np.stack([np.concatenate([gates[index] for index in _ONNX_GATE_ORDER]).T for gates in by_gate])

        input_weights, input_scales = quantize_columns(stack_directions("weight_ih"))
        state_weights, state_scales = quantize_columns(stack_directions("weight_hh"))
        biases = np.hstack([*map(stack_directions, ("bias_ih", "bias_hh"))])
        zeros = np.zeros(input_scales.shape, np.int8)
        state_size = state_weights.shape[1]
        states = self.add_node(
            "com.microsoft.DynamicQuantizeLSTM",
            *(self.add_node("Unsqueeze", rows, np.array([1])), input_weights, state_weights, biases, "", "", "", ""),
            *(input_scales, zeros, state_scales, zeros),
            direction="bidirectional",
            hidden_size=state_size,
        )
        return self.add_node("Reshape", states, np.array([-1, 2 * state_size]))

    def finish_model(self, inputs: GraphInputs, *outputs: str) -> onnx.ModelProto:
        describe = helper.make_tensor_value_info
        self._graph.input.extend(describe(name, *description) for name, description in inputs.items())
        self._graph.output.extend(describe(name, TensorProto.FLOAT, None) for name in outputs)
        return self._model
