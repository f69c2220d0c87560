"""Installing and removing the model. `_download_file` is the only code in ngram-ls that opens a connection."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation
from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.installation import CONFIG_FILE, GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class ModelRelease:
    repository: str
    revision: str
    sha256_by_file: dict[str, str]


PINNED_RELEASE = ModelRelease(
    "HuggingFaceTB/SmolLM2-135M",
    "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    {
        CONFIG_FILE: "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
        TOKENIZER_FILE: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
        WEIGHTS_FILE: "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
    },
)


def install_model(
    model_directory: Path, source_directory: Path | None = None, release: ModelRelease = PINNED_RELEASE
) -> bool:
    """Install `release` in `model_directory`, from `source_directory` or else from the Hugging Face hub.

    Return False if it was already installed and intact. On any failure, `model_directory` is left as it was.
    """
    if missing_modules := installation.find_missing_modules():
        raise NgramError(installation.describe_missing_module(missing_modules[0]))
    with _open_staging_directory(model_directory) as staging_directory:
        with suppress(NgramError):
            if installation.verify_installation(model_directory).model_name == release.repository:
                return False
        download_directory = staging_directory / "download"
        for name, expected_sha256 in release.sha256_by_file.items():
            path = source_directory / name if source_directory else _download_file(release, name, download_directory)
            if not path.is_file():
                raise NgramError(f"{path} is missing: --from needs {', '.join(release.sha256_by_file)}")
            if installation.compute_sha256(path) != expected_sha256:
                raise NgramError(
                    f"{path if source_directory else name} has the wrong SHA-256 checksum: "
                    f"expected the file of {release.repository} at revision {release.revision}"
                )
        _prepare_model(source_directory or download_directory, staging_directory / "new", release.repository)
        if model_directory.exists():
            model_directory.rename(staging_directory / "old")
        (staging_directory / "new").rename(model_directory)
    return True


def uninstall_model(model_directory: Path) -> bool:
    """Remove `model_directory`, and return whether it existed."""
    if not model_directory.parent.is_dir():
        return False
    with _open_staging_directory(model_directory) as staging_directory:
        if was_installed := model_directory.exists():
            model_directory.rename(staging_directory / "old")
    return was_installed


@contextmanager
def _open_staging_directory(model_directory: Path) -> Iterator[Path]:
    """Yield an empty directory beside `model_directory`, under a lock. What a killed installer left is removed."""
    staging_directory = model_directory.with_suffix(".partial")
    try:
        model_directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(model_directory.with_suffix(".lock"), timeout=0):
            shutil.rmtree(staging_directory, ignore_errors=True)
            staging_directory.mkdir()
            try:
                yield staging_directory
            finally:
                shutil.rmtree(staging_directory, ignore_errors=True)
    except Timeout:
        raise NgramError("another process is installing or removing the neural model") from None
    except OSError as error:
        raise NgramError(
            f"cannot change the neural model: {error.filename or model_directory}: {error.strerror}"
        ) from None


def _download_file(release: ModelRelease, name: str, output_directory: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_XET"] = "1"  # That transfer backend keeps its own cache and logs in the user's home.
    from huggingface_hub import hf_hub_download

    try:
        return Path(
            hf_hub_download(
                release.repository, name, revision=release.revision, local_dir=output_directory, token=False
            )
        )
    except Exception as error:  # The client raises those of its HTTP library, which differs between its versions.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise NgramError(
            f"cannot download {name} of {release.repository} ({reason}). To install offline, use --from"
        ) from None


def _prepare_model(source_directory: Path, output_directory: Path, model_name: str) -> None:
    from ngram_ls.neural.graph import write_graph

    output_directory.mkdir()
    for name in CONFIG_FILE, TOKENIZER_FILE:
        shutil.copyfile(source_directory / name, output_directory / name)
    config = ModelConfig.from_file(source_directory / CONFIG_FILE)
    write_graph(config, source_directory / WEIGHTS_FILE, output_directory / GRAPH_FILE)
    checksums = {path.name: installation.compute_sha256(path) for path in sorted(output_directory.iterdir())}
    manifest = Manifest(installation.FORMAT_VERSION, model_name, checksums)
    (output_directory / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
