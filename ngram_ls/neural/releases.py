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
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    {
        CONFIG_FILE: "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
        TOKENIZER_FILE: "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
        WEIGHTS_FILE: "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
    },
    byte_count=500_174_398,
    architecture="roberta",
)


def verify_encoder() -> None:
    """Raise `NgramError` unless the installed encoder is intact, and is the one that the bundled tagger reads."""
    installation.verify_installation(installation.get_encoder_directory(), ENCODER_RELEASE.repository)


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
