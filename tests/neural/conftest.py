import shutil
import time

import pytest

from ngram_ls.neural import installation
from ngram_ls.neural.installer import install_model
from tests.neural.tiny_model import write_release


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The tiny model's directory and its release."""
    if missing_modules := installation.find_missing_modules():
        pytest.skip(f"the neural extra is not installed: {missing_modules[0]} is missing")
    source_directory = tmp_path_factory.mktemp("tiny")
    return source_directory, write_release(source_directory)


@pytest.fixture(scope="session")
def prepared_directory(source, tmp_path_factory):
    model_directory = tmp_path_factory.mktemp("prepared") / "neural"
    install_model(model_directory, *source)
    return model_directory


@pytest.fixture
def model_directory(prepared_directory, monkeypatch):
    """The tiny model, installed in the test's home."""
    monkeypatch.delenv("XDG_DATA_HOME")  # As in the environment of a server under test.
    return shutil.copytree(prepared_directory, installation.get_model_directory())


@pytest.fixture
def model(prepared_directory):
    """The transformer and the tokenizer."""
    from ngram_ls.neural.worker import load_model

    return load_model(prepared_directory)


@pytest.fixture
def wait_until():
    def wait_until(condition, timeout=60):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
            time.sleep(0.01)
        return result

    return wait_until
