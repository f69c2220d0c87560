"""Converts a trained tagger to an ONNX graph with 8-bit weights."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from models.recipe.batch_graph import BatchGraphBuilder
from ngram_ls.grammar.sentence_grid import build_grid_inputs
from ngram_ls.grammar.tags import GAP_TAGS


def write_tagger_graph(parameters: dict[str, np.ndarray], sample: dict[str, np.ndarray], output_path: Path) -> None:
    """Write the graph of the `TaggerNetwork` with `parameters`. `Tagger` documents its inputs and output.

    `sample` has typical rows of each input. They are read as one sentence.
    """
    inputs = {name: (TensorProto.FLOAT, ["tokens", rows.shape[1]]) for name, rows in sample.items()}
    grid_inputs = build_grid_inputs(np.array([0, len(sample["cloze_inputs"]) - 1]), reads_boundaries=False)
    builder = BatchGraphBuilder(parameters, inputs, sample | grid_inputs)
    add_node = builder.add_node
    input_size = len(parameters["cloze_projection.weight"])
    input_terms = [builder.add_linear("cloze_inputs", "cloze_projection")]
    hidden_terms = []
    if "encoder_means" in parameters:
        centered = add_node("Sub", "encoder_inputs", parameters["encoder_means"])
        projected = builder.add_linear(add_node("Mul", centered, parameters["encoder_scales"]), "encoder_projection")
        input_terms.append(builder.add_slice(projected, 0, input_size, axis=1))
        hidden_terms.append(builder.add_slice(projected, input_size, None, axis=1))
    lstm_inputs = add_node("Relu", add_node("Sum", *input_terms))
    states = add_node("Concat", lstm_inputs, builder.add_lstm(lstm_inputs, "lstm"), axis=1)
    hidden = add_node("Relu", add_node("Sum", builder.add_linear(states, "hidden"), *hidden_terms))
    logits = add_node("Gemm", hidden, parameters["output.weight"], parameters["output.bias"], transB=1)
    heads = [builder.add_slice(logits, *bounds, axis=1) for bounds in ((0, len(GAP_TAGS)), (len(GAP_TAGS), None))]
    probabilities = add_node("Concat", *(add_node("Softmax", head) for head in heads), axis=1)
    output_path.write_bytes(builder.finish_model(probabilities).SerializeToString())
