"""Installing and removing the model."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation
from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.installation import CONFIG_FILE, GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest

WEIGHTS_FILE = "model.safetensors"

Phase = Literal["download", "prepare", "done"]
ProgressCallback = Callable[[Phase, int, int], None]
"""Takes the phase, the number of bytes downloaded, and their total."""


@dataclass(frozen=True)
class ModelRelease:
    repository: str
    revision: str
    sha256_by_file: dict[str, str]
    byte_count: int = 0
    """The total size of the files, for progress reports."""


PINNED_RELEASE = ModelRelease(
    "HuggingFaceTB/SmolLM2-135M",
    "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    {
        CONFIG_FILE: "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
        TOKENIZER_FILE: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
        WEIGHTS_FILE: "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
    },
    byte_count=271_165_812,
)


def install_model(
    model_directory: Path,
    source_directory: Path | None = None,
    release: ModelRelease = PINNED_RELEASE,
    report_progress: ProgressCallback = lambda *_: None,
) -> bool:
    """Install `release` in `model_directory`, from `source_directory` or else from the Hugging Face hub.

    Return False if it was already installed and intact. On any failure, `model_directory` is left as it was.
    """
    installation.require_libraries()
    import_module("ngram_ls.neural.runtime")  # Before a long download, fail if the runtime cannot be loaded.
    with _open_staging_directory(model_directory) as staging_directory:
        if is_new := not _is_installed(release, model_directory):
            if not source_directory:
                source_directory = _download_release(release, staging_directory / "download", report_progress)
            report_progress("prepare", release.byte_count, release.byte_count)
            _verify_source_files(release, source_directory)
            _prepare_model(source_directory, staging_directory / "new", release.repository)
            if model_directory.exists():
                model_directory.rename(staging_directory / "old")
            (staging_directory / "new").rename(model_directory)
    report_progress("done", release.byte_count, release.byte_count)
    return is_new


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


def _is_installed(release: ModelRelease, model_directory: Path) -> bool:
    try:
        return installation.verify_installation(model_directory).model_name == release.repository
    except NgramError:
        return False


def _download_release(release: ModelRelease, output_directory: Path, report_progress: ProgressCallback) -> Path:
    """Download the files of `release` to `output_directory`, and return that."""
    from ngram_ls.neural.download import stream_file

    output_directory.mkdir()
    done_bytes = 0
    report_progress("download", done_bytes, release.byte_count)
    for name in release.sha256_by_file:
        with (output_directory / name).open("wb") as file:
            for chunk in stream_file(release.repository, release.revision, name):
                done_bytes += file.write(chunk)
                report_progress("download", done_bytes, release.byte_count)
    return output_directory


def _verify_source_files(release: ModelRelease, source_directory: Path) -> None:
    for name, expected_sha256 in release.sha256_by_file.items():
        path = source_directory / name
        if not path.is_file():
            raise NgramError(f"{path} is missing: --from needs {', '.join(release.sha256_by_file)}")
        if installation.compute_sha256(path) != expected_sha256:
            raise NgramError(
                f"{name} has the wrong SHA-256 checksum: "
                f"expected the file of {release.repository} at revision {release.revision}"
            )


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
