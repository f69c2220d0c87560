import os
import tempfile
from pathlib import Path

import pytest

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.text import document as document_module
from ngram_ls.text.formats import FORMATS

_HOME_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "APPDATA", "LOCALAPPDATA")


def pytest_configure():
    # Many CI images set it. Every server, worker and command that a test starts would then compile the package.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def home_parent(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(home_parent, monkeypatch):
    """A fresh home directory, so that no test reads or writes the real one."""
    # pytest's `mktemp` lists the parent directory, which takes quadratic time over thousands of tests.
    home = Path(tempfile.mkdtemp(dir=home_parent))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    for variable in _HOME_VARIABLES:
        monkeypatch.setenv(variable, str(home / f".{variable.lower()}"))
    for name in ("APPDATA", "LOCAL_APPDATA"):  # On Windows, platformdirs asks the system unless these are set.
        monkeypatch.setenv(f"WIN_PD_OVERRIDE_{name}", str(home / f".{name.lower()}"))
    return home


@pytest.fixture
def write():
    """Writes files, given by name with their text or bytes, into a directory."""

    def write(directory, files):
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return directory

    return write


@pytest.fixture
def link():
    def link(path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.symlink_to(target)
        except OSError:
            pytest.skip("this account may not make symbolic links")
        if not path.is_symlink():
            pytest.skip("Wine reports success, but makes no symbolic link")

    return link


@pytest.fixture
def window_lengths(monkeypatch):
    """The length of each window that an edit of a document masks."""
    window_lengths = []

    def mask_window(format, text):
        window_lengths.append(len(text))
        return format.mask_source(text)

    monkeypatch.setattr(document_module, "_mask_window", mask_window)
    return window_lengths


@pytest.fixture
def learn():
    """Return a function that gives the adapted model of Markdown documents, given by name."""

    def learn(documents):
        texts = CorpusBuilder()
        for name, source in documents.items():
            texts.add_document(name, FORMATS["markdown"].mask_source(source))
        return AdaptedModel(load_default_model(), Corpus.from_builder(texts, load_default_model()))

    return learn
