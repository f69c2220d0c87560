"""Builds ONNX graphs whose matrix products have 8-bit weights."""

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

GraphInputs = Mapping[str, tuple[int, Sequence[int | str]]]
"""The element type and the shape of each input."""


def quantize_columns(weights: Floats, max_value: int = _MAX_WEIGHT) -> tuple[Array, Floats]:
    """Return `weights` as int8, and the scale of each column."""
    scales = np.abs(weights).max(axis=-2) / max_value + np.float32(1e-12)
    return np.ascontiguousarray(np.rint(weights / scales[..., None, :]), np.int8), scales


class GraphBuilder:
    """Each `add_` method returns the name of the tensor that it adds."""

    def __init__(self, parameters: Mapping[str, Floats], inputs: GraphInputs) -> None:
        """`parameters` has the names of a PyTorch state dictionary."""
        self._parameters = parameters
        opsets = [helper.make_opsetid(*entry) for entry in _OPSET_VERSIONS.items()]
        self._model = helper.make_model(onnx.GraphProto(name="graph"), opset_imports=opsets, ir_version=_IR_VERSION)
        self._graph = self._model.graph
        self._graph.input.extend(helper.make_tensor_value_info(name, *details) for name, details in inputs.items())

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

    def add_layer_norm(self, rows: str, name: str) -> str:
        weights = self._parameters[f"{name}.weight"]
        return self.add_node("LayerNormalization", rows, weights, self._parameters[f"{name}.bias"])

    def add_slice(self, rows: str, start: int, end: int | None, axis: int = 0) -> str:
        return self.add_node("Slice", rows, np.array([start]), np.array([end or 1 << 30]), np.array([axis]))

    def finish_model(self, *outputs: str) -> onnx.ModelProto:
        self._graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
        return self._model
