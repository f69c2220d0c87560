"""The pinned files of the two pretrained networks that `ngram-ls install neural` installs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ngram_ls.neural import installation
from ngram_ls.neural.installation import CONFIG_FILE, TOKENIZER_FILE

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class ModelRelease:
    repository: str
    revision: str
    sha256_by_file: dict[str, str]
    byte_count: int = 0
    """The total size of the files, for progress reports."""
    architecture: Literal["llama", "roberta"] = "llama"


LANGUAGE_MODEL_RELEASE = ModelRelease(
    "HuggingFaceTB/SmolLM2-135M",
    "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    {
        CONFIG_FILE: "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
        TOKENIZER_FILE: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
        WEIGHTS_FILE: "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
    },
    byte_count=271_165_812,
)
ENCODER_RELEASE = ModelRelease(
    "distilbert/distilroberta-base",
    "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
    {
        CONFIG_FILE: "c89c71e1352d0d95f0cc3da0b4d1d22b64c2be0bbdaa36cd9be451d6c781b4fa",
        TOKENIZER_FILE: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
        WEIGHTS_FILE: "2b11ca9cf3d2cbb44cc1a93ad96aedc2894231ae6e33e2d2268c3d7b1ff97663",
    },
    byte_count=332_412_306,
    architecture="roberta",
)


def list_releases() -> dict[Path, ModelRelease]:
    """Return the releases by the directory that each is installed in."""
    return {
        installation.get_model_directory(): LANGUAGE_MODEL_RELEASE,
        installation.get_encoder_directory(): ENCODER_RELEASE,
    }


def count_missing_bytes() -> int:
    """Return the size of the download that would complete the installation."""
    return sum(
        release.byte_count
        for directory, release in list_releases().items()
        if installation.get_install_stamp(directory) is None
    )
