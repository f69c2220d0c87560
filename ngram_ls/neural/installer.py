"""Installs and removes the pretrained networks."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation
from ngram_ls.neural.config import ModelConfig
from ngram_ls.neural.installation import CONFIG_FILE, GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest
from ngram_ls.neural.releases import WEIGHTS_FILE, ModelRelease, list_releases

Phase = Literal["download", "prepare", "done"]
ProgressCallback = Callable[[Phase, int, int], None]
"""Takes the phase, the number of bytes downloaded, and their total."""


class InstallProgress:
    """Counts the downloaded bytes of all releases against one total."""

    def __init__(self, total_bytes: int = 0, callback: ProgressCallback = lambda *_: None) -> None:
        self._done_bytes = 0
        self._total_bytes = total_bytes
        self._callback = callback

    def report_phase(self, phase: Phase, new_bytes: int = 0) -> None:
        self._done_bytes += new_bytes
        self._callback(phase, self._done_bytes, self._total_bytes)


def install_releases(source_directory: Path | None, report_progress: ProgressCallback) -> list[str]:
    """Install each release that is missing or damaged, and return one message for each release.

    `source_directory` replaces the download. It has the language model's files, and may have the encoder's in a
    subdirectory. A release that is complete stays installed if a later one fails.
    """
    installation.require_libraries()
    import_module("ngram_ls.neural.runtime")  # Before a long download, fail if the runtime cannot be loaded.
    releases = list_releases()
    missing_directories = [directory for directory in releases if not _is_installed(releases[directory], directory)]
    total_bytes = sum(releases[directory].byte_count for directory in missing_directories)
    progress = InstallProgress(total_bytes, report_progress)
    messages = []
    for directory, release in releases.items():
        is_encoder = directory == installation.get_encoder_directory()
        release_source = source_directory / directory.name if source_directory and is_encoder else source_directory
        if directory not in missing_directories:
            messages.append(f"{release.repository} is already installed in {directory}")
        elif is_encoder and release_source and not release_source.exists():
            messages.append(
                f"{release.repository}, which checks grammar, is not installed: run `ngram-ls install neural`, or put "
                f"its {', '.join(release.sha256_by_file)} of revision {release.revision} in {release_source}"
            )
        else:
            install_model(directory, release_source, release, progress)
            messages.append(f"{release.repository} is now installed in {directory}")
    progress.report_phase("done")
    return messages


def install_model(
    model_directory: Path, source_directory: Path | None, release: ModelRelease, progress: InstallProgress | None = None
) -> None:
    """Install `release` in `model_directory`, from `source_directory` or else from the Hugging Face hub.

    On any failure, `model_directory` is left as it was.
    """
    progress = progress or InstallProgress()
    with _open_staging_directory(model_directory) as staging_directory:
        if not source_directory:
            source_directory = staging_directory / "download"
            _download_release(release, source_directory, progress)
        progress.report_phase("prepare")
        _verify_source_files(release, source_directory)
        _prepare_model(release, source_directory, staging_directory / "new")
        if model_directory.exists():
            model_directory.rename(staging_directory / "old")
        (staging_directory / "new").rename(model_directory)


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
        installation.verify_installation(model_directory, release.repository)
    except NgramError:
        return False
    return True


def _download_release(release: ModelRelease, output_directory: Path, progress: InstallProgress) -> None:
    from ngram_ls.neural.download import stream_file

    output_directory.mkdir()
    progress.report_phase("download")
    for name in release.sha256_by_file:
        with (output_directory / name).open("wb") as file:
            for chunk in stream_file(release.repository, release.revision, name):
                progress.report_phase("download", file.write(chunk))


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


def _prepare_model(release: ModelRelease, source_directory: Path, output_directory: Path) -> None:
    from ngram_ls.neural.encoder_graph import write_encoder_graph
    from ngram_ls.neural.graph import write_graph

    output_directory.mkdir()
    for name in CONFIG_FILE, TOKENIZER_FILE:
        shutil.copyfile(source_directory / name, output_directory / name)
    config_path = source_directory / CONFIG_FILE
    weights_path = source_directory / WEIGHTS_FILE
    if release.architecture == "roberta":
        write_encoder_graph(config_path, weights_path, output_directory / GRAPH_FILE)
    else:
        write_graph(ModelConfig.from_file(config_path), weights_path, output_directory / GRAPH_FILE)
    checksums = {path.name: installation.compute_sha256(path) for path in sorted(output_directory.iterdir())}
    manifest = Manifest(installation.FORMAT_VERSION, release.repository, checksums)
    (output_directory / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
