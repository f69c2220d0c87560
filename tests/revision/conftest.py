import pytest

from ngram_ls import Engine


@pytest.fixture
def create_engine(tmp_path, write):
    """Return a function that writes documents, given by name, and returns an engine that has learned them."""

    def create_engine(documents, **settings):
        engine = Engine(write(tmp_path / "book", documents), settings=settings, create_cache=False)
        engine.learn()
        return engine

    return create_engine
