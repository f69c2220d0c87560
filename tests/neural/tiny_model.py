"""A tiny random Llama model in Hugging Face's file formats, and a plain NumPy implementation of it."""

import json

import numpy as np

from ngram_ls.neural.installation import compute_sha256
from ngram_ls.neural.installer import ModelRelease

CONFIG = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 2048,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100,
    "bos_token_id": 0,
}
SINGLE_TOKEN_WORDS = ["the", "then", "of", "light", "keeper", "rain", "sea", "was", "colour", "London"]


def build_tokenizer_json():
    """Byte-level BPE in which each of SINGLE_TOKEN_WORDS, after a space, is one token."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = ["<|endoftext|>", *map(chr, printable), *map(chr, range(256, 512 - len(printable)))]
    merges = []
    for word in SINGLE_TOKEN_WORDS:
        for length in range(1, len(word) + 1):
            if (token := f"Ġ{word[:length]}") not in tokens:
                tokens.append(token)
                merges.append([token[:-1], token[-1]])
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": tokens[0], "special": True, **flags}],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": {token: index for index, token in enumerate(tokens)}, "merges": merges},
    }


def build_weights():
    """Every value is exact in bfloat16."""
    import ml_dtypes

    rng = np.random.default_rng(0)
    hidden = CONFIG["hidden_size"]
    intermediate = CONFIG["intermediate_size"]
    key_value = hidden // CONFIG["num_attention_heads"] * CONFIG["num_key_value_heads"]
    shapes = {"embed_tokens": (len(build_tokenizer_json()["model"]["vocab"]), hidden), "norm": (hidden,)}
    layer_shapes = {
        "input_layernorm": (hidden,),
        "post_attention_layernorm": (hidden,),
        "self_attn.q_proj": (hidden, hidden),
        "self_attn.k_proj": (key_value, hidden),
        "self_attn.v_proj": (key_value, hidden),
        "self_attn.o_proj": (hidden, hidden),
        "mlp.gate_proj": (intermediate, hidden),
        "mlp.up_proj": (intermediate, hidden),
        "mlp.down_proj": (hidden, intermediate),
    }
    for index in range(CONFIG["num_hidden_layers"]):
        shapes |= {f"layers.{index}.{name}": shape for name, shape in layer_shapes.items()}
    return {
        f"model.{name}.weight": rng.normal(len(shape) == 1, shape[-1] ** -0.5, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


def write_release(output_directory):
    """Write the model's three files to `output_directory`, and return their `ModelRelease`."""
    from safetensors.numpy import save_file

    (output_directory / "config.json").write_text(json.dumps(CONFIG))
    (output_directory / "tokenizer.json").write_text(json.dumps(build_tokenizer_json()))
    save_file(build_weights(), output_directory / "model.safetensors")
    return ModelRelease("test/tiny", "0" * 40, {path.name: compute_sha256(path) for path in output_directory.iterdir()})


def compute_reference(token_ids):
    """Return the next-token log probabilities after BOS and after each of `token_ids`, in float64 with no cache."""
    weights = {name[len("model.") : -len(".weight")]: array.astype(float) for name, array in build_weights().items()}
    length = len(token_ids) + 1
    head_count = CONFIG["num_attention_heads"]
    head_size = CONFIG["hidden_size"] // head_count
    angles = np.outer(np.arange(length), float(CONFIG["rope_theta"]) ** (-np.arange(0, head_size, 2) / head_size))

    def normalize(hidden, name):
        return hidden / np.sqrt((hidden**2).mean(-1, keepdims=True) + CONFIG["rms_norm_eps"]) * weights[name]

    def split_heads(array):
        heads = array.reshape(length, -1, head_size).swapaxes(0, 1)
        return heads.repeat(head_count // len(heads), axis=0)

    def rotate(heads):
        pairs = (heads[..., : head_size // 2] + 1j * heads[..., head_size // 2 :]) * np.exp(1j * angles)
        return np.concatenate((pairs.real, pairs.imag), -1)

    hidden = weights["embed_tokens"][[CONFIG["bos_token_id"], *token_ids]]
    for layer in (f"layers.{index}" for index in range(CONFIG["num_hidden_layers"])):
        normalized = normalize(hidden, f"{layer}.input_layernorm")
        query, key, value = (split_heads(normalized @ weights[f"{layer}.self_attn.{kind}_proj"].T) for kind in "qkv")
        attention = np.tril(np.exp(rotate(query) @ rotate(key).swapaxes(1, 2) / head_size**0.5))
        attended = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(length, -1)
        hidden = hidden + attended @ weights[f"{layer}.self_attn.o_proj"].T
        normalized = normalize(hidden, f"{layer}.post_attention_layernorm")
        gate, up = (normalized @ weights[f"{layer}.mlp.{kind}_proj"].T for kind in ("gate", "up"))
        hidden = hidden + (gate / (1 + np.exp(-gate)) * up) @ weights[f"{layer}.mlp.down_proj"].T
    logits = normalize(hidden, "norm") @ weights["embed_tokens"].T
    return logits - np.log(np.exp(logits).sum(-1, keepdims=True))
