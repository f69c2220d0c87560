"""A tiny random RoBERTa encoder and tagger, and plain NumPy implementations of both."""

import json

import numpy as np
from scipy.special import erf, expit, softmax

from ngram_ls.grammar.tags import GAP_TAGS, TAGS
from tests.neural.tiny_model import build_tokenizer_json

HIDDEN_SIZE = 32
HEAD_COUNT = 4
LAYER_COUNT = 10
OUTLIER_COLUMN = 7
"""Of the inner layer of each feed-forward network. Its values are about 100 times those of the others."""


def build_parameters(linear_shapes, norm_names=()):
    rng = np.random.default_rng(0)
    parameters = {}
    for name, shape in linear_shapes.items():
        parameters[f"{name}.weight"] = rng.normal(0, shape[-1] ** -0.5, shape)
        parameters[f"{name}.bias"] = rng.normal(0, 0.1, shape[0])
    for name in norm_names:
        parameters[f"{name}.weight"] = rng.normal(1, 0.1, HIDDEN_SIZE)
        parameters[f"{name}.bias"] = rng.normal(0, 0.1, HIDDEN_SIZE)
    return {name: value.astype(np.float32) for name, value in parameters.items()}


def build_encoder_parameters():
    row_counts = {"word": len(build_tokenizer_json()["model"]["vocab"]), "position": 514, "token_type": 1}
    shapes = {f"embeddings.{kind}_embeddings": (count, HIDDEN_SIZE) for kind, count in row_counts.items()}
    norm_names = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{index}" for index in range(LAYER_COUNT)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = HIDDEN_SIZE, HIDDEN_SIZE
        shapes[f"{layer}.intermediate.dense"] = 48, HIDDEN_SIZE
        shapes[f"{layer}.output.dense"] = HIDDEN_SIZE, 48
        norm_names += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    parameters = build_parameters(shapes, norm_names)
    for layer in (f"encoder.layer.{index}" for index in range(LAYER_COUNT)):
        parameters[f"{layer}.intermediate.dense.bias"][OUTLIER_COLUMN] = 100
        parameters[f"{layer}.output.dense.weight"][:, OUTLIER_COLUMN] /= 100
    return parameters


def write_encoder_files(output_directory):
    """Write the encoder to `output_directory` in Hugging Face's file formats."""
    from safetensors.numpy import save_file

    (output_directory / "config.json").write_text(json.dumps({"num_attention_heads": HEAD_COUNT}))
    (output_directory / "tokenizer.json").write_text(json.dumps(build_tokenizer_json()))
    weights = {f"roberta.{name}": value for name, value in build_encoder_parameters().items()}
    save_file(weights, output_directory / "model.safetensors")


def apply_linear(parameters, name, rows):
    return rows @ parameters[f"{name}.weight"].T + parameters[f"{name}.bias"]


def compute_encoder_states(piece_ids):
    """Return the states of `piece_ids` after the embeddings and after each layer."""
    parameters = build_encoder_parameters()

    def apply_layer_norm(name, rows):
        standardized = (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5)
        return standardized * parameters[f"{name}.weight"] + parameters[f"{name}.bias"]

    def add_output(name, values, residual):
        return apply_layer_norm(f"{name}.LayerNorm", apply_linear(parameters, f"{name}.dense", values) + residual)

    rows_by_kind = {"word": piece_ids, "position": np.arange(len(piece_ids)) + 2, "token_type": [0]}
    embeddings = sum(parameters[f"embeddings.{kind}_embeddings.weight"][rows] for kind, rows in rows_by_kind.items())
    states = [apply_layer_norm("embeddings.LayerNorm", embeddings)]
    for layer in (f"encoder.layer.{index}" for index in range(LAYER_COUNT)):
        query, key, value = (
            np.stack(np.split(apply_linear(parameters, f"{layer}.attention.self.{name}", states[-1]), HEAD_COUNT, -1))
            for name in ("query", "key", "value")
        )
        attention = softmax(query @ key.swapaxes(1, 2) / np.sqrt(query.shape[-1]), axis=-1)
        hidden = add_output(f"{layer}.attention.output", np.hstack(attention @ value), states[-1])
        inner = apply_linear(parameters, f"{layer}.intermediate.dense", hidden)
        states.append(add_output(f"{layer}.output", inner * (1 + erf(inner / np.sqrt(2))) / 2, hidden))
    return states


def build_tagger_parameters(cloze_size, encoder_size, input_size=16, state_size=8, hidden_size=24):
    shapes = {
        "cloze_projection": (input_size, cloze_size),
        "encoder_projection": (input_size + hidden_size, encoder_size),
        "hidden": (hidden_size, input_size + 2 * state_size),
        "output": (len(TAGS), hidden_size),
    }
    for suffix in ("l0", "l0_reverse"):
        shapes |= {f"ih_{suffix}": (4 * state_size, input_size), f"hh_{suffix}": (4 * state_size, state_size)}
    parameters = {}
    for name, value in build_parameters(shapes).items():
        module, kind = name.split(".")
        parameters[f"lstm.{kind}_{module}" if "_l0" in module else name] = value
    parameters["encoder_means"] = np.linspace(-1, 1, encoder_size, dtype=np.float32)
    parameters["encoder_scales"] = np.linspace(0.5, 1, encoder_size, dtype=np.float32)
    return parameters


def run_lstm(parameters, suffix, rows):
    """Return the states of one direction, by the equations of PyTorch's `nn.LSTM`."""
    state = cell = np.zeros(parameters[f"lstm.weight_hh_{suffix}"].shape[1])
    states = []
    for row in rows:
        gates = sum(
            parameters[f"lstm.weight_{kind}_{suffix}"] @ vector + parameters[f"lstm.bias_{kind}_{suffix}"]
            for kind, vector in (("ih", row), ("hh", state))
        )
        input_gate, forget_gate, update, output_gate = np.split(gates, 4)
        cell = expit(forget_gate) * cell + expit(input_gate) * np.tanh(update)
        state = expit(output_gate) * np.tanh(cell)
        states.append(state)
    return np.array(states)


def compute_tag_probabilities(parameters, cloze_inputs, encoder_inputs):
    standardized = (encoder_inputs - parameters["encoder_means"]) * parameters["encoder_scales"]
    cloze_term = apply_linear(parameters, "cloze_projection", cloze_inputs)
    encoder_terms = np.hsplit(apply_linear(parameters, "encoder_projection", standardized), [cloze_term.shape[1]])
    inputs = np.maximum(cloze_term + encoder_terms[0], 0)
    states = inputs, run_lstm(parameters, "l0", inputs), run_lstm(parameters, "l0_reverse", inputs[::-1])[::-1]
    hidden = np.maximum(apply_linear(parameters, "hidden", np.hstack(states)) + encoder_terms[1], 0)
    heads = np.hsplit(apply_linear(parameters, "output", hidden), [len(GAP_TAGS)])
    return np.hstack([softmax(head, axis=1) for head in heads])
