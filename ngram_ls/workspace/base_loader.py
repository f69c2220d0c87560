"""Loads the base model that the setting `base-model` selects."""

from pathlib import Path

from ngram_ls.adaptation.base_model import BaseModel, load_default_model
from ngram_ls.errors import NgramError
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.text.chunks import normalize_word
from ngram_ls.workspace.paths import read_file_signatures


class LoadedBaseModel:
    """The model at `path`, or the default model if `path` is None or cannot be loaded."""

    def __init__(self, path: Path | None) -> None:
        self._version = _get_version(path)
        self.problems: list[str] = []
        try:
            self.model = BaseModel.from_model(load_model_file(path)) if path else load_default_model()
        except NgramError as error:
            self.model = load_default_model()
            self.problems = [f"`base-model` is not used: {error}"]

    def is_outdated(self, path: Path | None) -> bool:
        """Return whether `path` differs from the loaded file, or that file has changed."""
        return self._version != _get_version(path)


def load_model_file(path: Path) -> BackoffModel:
    from ngram_ls.lm.case_folding import fold_case
    from ngram_ls.lm.files import read_model

    return fold_case(read_model(path, lambda: load_default_model().model.vocabulary), normalize_word)


def _get_version(path: Path | None) -> object:
    return path and (path, read_file_signatures([path]))
