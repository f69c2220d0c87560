"""Where the model is installed, and whether it is usable. This module needs none of the model's libraries."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from ngram_ls.errors import NgramError, describe_missing_library

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
GRAPH_FILE = "model.onnx"
MANIFEST_FILE = "manifest.json"
FORMAT_VERSION = 1
"""Increase it with any change to the graph's inputs or outputs."""

_LIBRARIES = ("onnxruntime", "onnx", "safetensors", "tokenizers", "truststore")


class Manifest(msgspec.Struct):
    format_version: int
    model_name: str
    sha256_by_file: dict[str, str]


def get_model_directory() -> Path:
    return user_data_path("ngram-ls", appauthor=False) / "neural"


def get_encoder_directory() -> Path:
    """Return the directory of the grammar tagger's encoder, which has a manifest of its own."""
    return get_model_directory().with_name("encoder")


def get_install_stamp(model_directory: Path) -> int | None:
    """Return a number that changes with each installation in `model_directory`, or None if there is none."""
    try:
        return model_directory.stat().st_mtime_ns
    except OSError:
        return None


def find_missing_modules() -> list[str]:
    """Return the modules of the `neural` extra that are not installed."""
    return [name for name in _LIBRARIES if find_spec(name) is None]


def describe_missing_module(name: str) -> str:
    return f"the neural model is unavailable, as {describe_missing_library(name)}"


def require_libraries() -> None:
    """Raise `NgramError` if a module of the `neural` extra is not installed."""
    if missing_modules := find_missing_modules():
        raise NgramError(describe_missing_module(missing_modules[0]))


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify_installation(model_directory: Path, expected_name: str | None = None) -> Manifest:
    """Return the manifest of `model_directory`, or raise `NgramError` with the reason that the model is unusable."""
    require_libraries()
    try:
        manifest = msgspec.json.decode((model_directory / MANIFEST_FILE).read_bytes(), type=Manifest)
        is_intact = all(
            compute_sha256(model_directory / name) == expected for name, expected in manifest.sha256_by_file.items()
        )
        if is_intact and manifest.format_version == FORMAT_VERSION and expected_name in (None, manifest.model_name):
            return manifest
    except (OSError, msgspec.DecodeError):
        is_intact = False
    problem = "was prepared by another version of ngram-ls" if is_intact else "is damaged"
    raise NgramError(f"the neural model in {model_directory} {problem}: run `ngram-ls install neural`")
