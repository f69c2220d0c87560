"""Builds 8-bit graphs that read several sentences in one run, and give each the result that it would have alone.

Dynamic quantization takes its scale from all rows of a run. Here each scale is a constant, measured on a sample.
"""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper

from ngram_ls.neural.graph_builder import GraphBuilder, GraphInputs, quantize_columns
from ngram_ls.neural.runtime import create_session

_GRID_INPUTS = {
    "grid": (TensorProto.INT64, ["steps", "sentences"]),
    "lengths": (TensorProto.INT32, ["sentences"]),
    "cells": (TensorProto.INT64, ["tokens", 2]),
}
"""As `build_grid_inputs` returns them."""
_MAX_CODE = 255
_ONNX_GATE_ORDER = (0, 3, 1, 2)
"""PyTorch stores an LSTM's gates as input, forget, cell, output; ONNX as input, output, forget, cell."""
_SATURATED_GATE_BIASES = 20.0 * np.array([[1, 1], [1, 1], [1, 1], [1, -1]])
"""By gate, in ONNX's order: those of two LSTM units whose states are the largest and the smallest possible."""


class BatchGraphBuilder(GraphBuilder):
    def __init__(
        self, parameters: Mapping[str, np.ndarray], inputs: GraphInputs, sample: dict[str, np.ndarray]
    ) -> None:
        """`sample` has a typical value for each of `inputs`, and those of `build_grid_inputs`."""
        super().__init__(parameters, {**inputs, **_GRID_INPUTS})
        self._sample = sample

    def add_linear(self, rows: str, name: str) -> str:
        low, high = self._measure_range(rows)
        scale = np.array((high - low) / _MAX_CODE, np.float32)
        zero_point = np.array(round(-low / scale), np.uint8)
        codes = self.add_node("QuantizeLinear", rows, scale, zero_point)
        weights, weight_scales = quantize_columns(self._parameters[f"{name}.weight"].T)
        inputs = codes, weights, scale, weight_scales, zero_point, "", self._parameters[f"{name}.bias"]
        return self.add_node("com.microsoft.MatMulIntegerToFloat", *inputs)

    def add_lstm(self, rows: str, name: str) -> str:
        """Add a bidirectional LSTM. Each row of its output is the forward state, then the backward state.

        Its only 8-bit operator is dynamic. Two more input columns hold the limits of the input, and two more units
        those of the state, so that both scales are constant. Their outgoing weights are zero.
        """
        add_node = self.add_node
        limits = self._measure_range(rows)
        rows = add_node("Clip", rows, *map(np.array, limits))
        for limit in limits:
            rows = add_node("Pad", rows, np.array([0, 0, 0, 1]), np.array(limit))
        state_size = self._parameters[f"{name}.weight_hh_l0"].shape[1]
        padded_size = state_size + len(limits)

        def stack_gates(kind: str) -> np.ndarray:
            """Return the parameter `kind` in the shape (direction, input column, gate, unit), with the added units."""
            values = np.stack([self._parameters[f"{name}.{kind}_l0{suffix}"].T for suffix in ("", "_reverse")])
            gates = values.reshape(2, -1, len(_ONNX_GATE_ORDER), state_size).take(_ONNX_GATE_ORDER, axis=2)
            return np.pad(gates, ((0, 0), (0, len(limits) * kind.startswith("weight")), (0, 0), (0, len(limits))))

        (input_weights, input_scales), (state_weights, state_scales) = (
            quantize_columns(stack_gates(kind).reshape(2, -1, len(_ONNX_GATE_ORDER) * padded_size))
            for kind in ("weight_ih", "weight_hh")
        )
        biases = np.hstack((stack_gates("bias_ih"), stack_gates("bias_hh")))
        biases[:, 0, :, state_size:] = _SATURATED_GATE_BIASES
        zeros = np.zeros(input_scales.shape, np.int8)
        states = add_node(
            "com.microsoft.DynamicQuantizeLSTM",
            *(add_node("Gather", rows, "grid"), input_weights, state_weights, biases.reshape(2, -1), "lengths"),
            *("", "", "", input_scales, zeros, state_scales, zeros),
            direction="bidirectional",
            hidden_size=padded_size,
        )
        states = self.add_slice(add_node("Reshape", states, np.array([-1, padded_size])), 0, state_size, axis=1)
        return add_node("Reshape", add_node("Gather", states, "cells"), np.array([-1, 2 * state_size]))

    def _measure_range(self, tensor: str) -> np.ndarray:
        """Return the lowest and highest value of `tensor` in the sample, or zero. Values beyond them saturate."""
        model = onnx.ModelProto.FromString(self._model.SerializeToString())
        model.graph.output.append(helper.make_tensor_value_info(tensor, TensorProto.FLOAT, None))
        (values,) = create_session(model.SerializeToString()).run(None, self._sample)
        return np.array([values.min(initial=0), values.max(initial=0)])
