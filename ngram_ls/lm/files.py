"""Reading and writing model files in the native, memory-mapped format and in ARPA."""

from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.lm import arrayfile
from ngram_ls.lm.arpa_reader import read_arpa
from ngram_ls.lm.arpa_writer import write_arpa
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.native import VocabularyLoader, read_native, write_native
from ngram_ls.lm.smoothing import METHODS

_KENLM_MAGIC = b"mmap lm "


def is_arpa(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".arpa", ".lm"))


def read_model(path: Path, load_trusted_vocabulary: VocabularyLoader | None = None) -> BackoffModel:
    """Return the model at `path`, in either format. See `read_native` for `load_trusted_vocabulary`."""
    try:
        with path.open("rb") as file:
            magic = file.read(len(arrayfile.MAGIC))
    except OSError as error:
        raise NgramError(f"cannot read {path}: {error.strerror}") from error
    if magic == _KENLM_MAGIC:
        raise NgramError(f"{path} is in KenLM's binary format: give the ARPA file that it was built from")
    return read_native(path, load_trusted_vocabulary) if magic == arrayfile.MAGIC else read_arpa(path)


def validate_format(path: Path, smoothing: object) -> None:
    """Raise NgramError if the format of `path` cannot represent `smoothing` exactly."""
    method = METHODS.get(str(smoothing))
    if is_arpa(path) and method and method.no_arpa_reason:
        raise NgramError(f"ARPA cannot hold {smoothing}: {method.no_arpa_reason}; write a .model file instead")


def save_model(model: BackoffModel, path: Path) -> None:
    """Write `model` in the format of the extension of `path`, readable only by its owner: it reveals its text."""
    validate_format(path, model.metadata.get("smoothing"))
    try:
        (write_arpa if is_arpa(path) else write_native)(model, path)
    except OSError as error:
        raise NgramError(f"cannot write {path}: {error.strerror}") from error
