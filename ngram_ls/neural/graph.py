"""Conversion of safetensors weights to an ONNX graph with 8-bit weights.

Inputs: `token_ids` and `position_ids` (1, new), `attention_bias` (1, 1, new, cached + new), `last_index`,
`total_length`, `output_rows`, and each layer's `past_key.N` and `past_value.N`.
Outputs: `log_probabilities` (rows, vocabulary), and each layer's `present_key.N` and `present_value.N`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # It imports ml_dtypes, which gives NumPy the bfloat16 type.
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from ngram_ls.neural.config import ModelConfig

BLOCK_SIZE = 32
_CONTRIB = "com.microsoft"
_ZERO_POINT = 128
_INT8_ACTIVATIONS = 4
_IR_VERSION = 10
_OPSET_VERSION = 17

_Weights = NDArray[np.float32]


def quantize_blocks(weights: _Weights) -> tuple[NDArray[np.uint8], _Weights]:
    """Return the symmetric 8-bit codes (rows, blocks, BLOCK_SIZE) and scales (rows, blocks) of `weights`."""
    blocks = weights.reshape(len(weights), -1, BLOCK_SIZE)
    scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / np.float32(127)
    return (np.rint(blocks / scales[..., None]) + _ZERO_POINT).astype(np.uint8), scales


def write_graph(config: ModelConfig, weights_path: Path, output_path: Path) -> None:
    """Write the graph of the model with `config` and the safetensors file `weights_path` to `output_path`.

    The weights go to a second file beside it, which the runtime loads with 160 MB less memory than embedded ones.
    """
    with safe_open(weights_path, framework="numpy") as file:
        builder = _GraphBuilder(config, lambda name: file.get_tensor(f"model.{name}.weight").astype(np.float32))
        model = builder.build_model()
    onnx.save(model, output_path, save_as_external_data=True, location=f"{output_path.name}.data")


class _GraphBuilder:
    """Each `_add_` method returns the name of the tensor that it adds."""

    def __init__(self, config: ModelConfig, read_weights: Callable[[str], _Weights]) -> None:
        self._config = config
        self._read_weights = read_weights
        opsets = [helper.make_opsetid("", _OPSET_VERSION), helper.make_opsetid(_CONTRIB, 1)]
        self._model = helper.make_model(onnx.GraphProto(name="llama"), opset_imports=opsets, ir_version=_IR_VERSION)
        self._graph = self._model.graph

    def build_model(self) -> onnx.ModelProto:
        config = self._config
        self._add_input("token_ids", TensorProto.INT64, [1, "new"])
        self._add_input("position_ids", TensorProto.INT64, [1, "new"])
        self._add_input("attention_bias", TensorProto.FLOAT, [1, 1, "new", "total"])
        self._add_input("last_index", TensorProto.INT32, [1])
        self._add_input("total_length", TensorProto.INT32, [])
        self._add_input("output_rows", TensorProto.INT64, ["rows"])
        angles = np.outer(np.arange(config.max_position_embeddings), config.rotary_frequencies)
        rotary_tables = [self._add_constant(function(angles).astype(np.float32)) for function in (np.cos, np.sin)]

        embeddings = self._read_weights("embed_tokens")
        codes, scales = quantize_blocks(embeddings)
        inputs = [self._add_constant(codes.reshape(embeddings.shape)), "token_ids", self._add_constant(scales)]
        hidden = self._add_node("GatherBlockQuantized", inputs, domain=_CONTRIB, bits=8, block_size=BLOCK_SIZE)
        for layer_index in range(config.num_hidden_layers):
            hidden = self._add_node("Add", [hidden, self._add_attention(hidden, layer_index, rotary_tables)])
            hidden = self._add_node("Add", [hidden, self._add_feed_forward(hidden, f"layers.{layer_index}")])

        # The output projection is a fifth of the work, so it is applied only to the rows that the caller needs.
        hidden = self._add_node("Squeeze", [self._add_norm(hidden, "norm"), self._add_constant(np.zeros(1, np.int64))])
        logits = self._add_projection(self._add_node("Gather", [hidden, "output_rows"]), embeddings)
        self._graph.node.append(helper.make_node("LogSoftmax", [logits], ["log_probabilities"]))
        self._graph.output.append(helper.make_tensor_value_info("log_probabilities", TensorProto.FLOAT, None))
        return self._model

    def _add_attention(self, hidden: str, layer_index: int, rotary_tables: list[str]) -> str:
        config = self._config
        layer = f"layers.{layer_index}"
        cache_shape: list[int | str] = [1, config.num_key_value_heads, "capacity", config.head_size]
        past = [
            self._add_input(f"past_{kind}.{layer_index}", TensorProto.FLOAT, cache_shape) for kind in ("key", "value")
        ]
        present = [f"present_{kind}.{layer_index}" for kind in ("key", "value")]
        self._graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in present)
        weights = np.concatenate([self._read_weights(f"{layer}.self_attn.{kind}_proj") for kind in "qkv"])
        packed = self._add_projection(self._add_norm(hidden, f"{layer}.input_layernorm"), weights)
        node = helper.make_node(
            "GroupQueryAttention",
            [packed, "", "", *past, "last_index", "total_length", *rotary_tables, "position_ids", "attention_bias"],
            [f"{layer}.attention", *present],
            domain=_CONTRIB,
            num_heads=config.num_attention_heads,
            kv_num_heads=config.num_key_value_heads,
            do_rotary=1,
        )
        self._graph.node.append(node)
        return self._add_projection(node.output[0], self._read_weights(f"{layer}.self_attn.o_proj"))

    def _add_feed_forward(self, hidden: str, layer: str) -> str:
        normalized = self._add_norm(hidden, f"{layer}.post_attention_layernorm")
        gate = self._add_projection(normalized, self._read_weights(f"{layer}.mlp.gate_proj"))
        up = self._add_projection(normalized, self._read_weights(f"{layer}.mlp.up_proj"))
        activation = self._add_node("Mul", [gate, self._add_node("Sigmoid", [gate])])
        product = self._add_node("Mul", [activation, up])
        return self._add_projection(product, self._read_weights(f"{layer}.mlp.down_proj"))

    def _add_norm(self, hidden: str, weights_name: str) -> str:
        inputs = [hidden, self._add_constant(self._read_weights(weights_name))]
        return self._add_node("SimplifiedLayerNormalization", inputs, epsilon=self._config.rms_norm_eps, axis=-1)

    def _add_projection(self, hidden: str, weights: _Weights) -> str:
        codes, scales = quantize_blocks(weights)
        return self._add_node(
            "MatMulNBits",
            [hidden, self._add_constant(codes), self._add_constant(scales)],
            domain=_CONTRIB,
            N=weights.shape[0],
            K=weights.shape[1],
            bits=8,
            block_size=BLOCK_SIZE,
            accuracy_level=_INT8_ACTIVATIONS,
        )

    def _add_node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{operator}.{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _add_constant(self, array: NDArray[Any]) -> str:
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def _add_input(self, name: str, element_type: int, shape: list[int | str]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element_type, shape))
        return name
