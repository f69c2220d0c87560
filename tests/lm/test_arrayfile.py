import random

import numpy as np
import pytest

from ngram_ls.errors import NgramError
from ngram_ls.lm import arrayfile

ARRAYS = {"empty": np.zeros(0, np.int64), "table": np.arange(12, dtype=np.int16).reshape(3, 4)}


def read_file(path, kind="model"):
    return arrayfile.read_arrays(path, kind, lambda arrays, metadata: (arrays, metadata))


@pytest.fixture
def path(tmp_path):
    arrayfile.write_arrays(tmp_path / "a.model", "model", ARRAYS, {"note": "é"})
    return tmp_path / "a.model"


def test_arrays_and_metadata_round_trip(path):
    arrays, metadata = read_file(path)
    assert metadata == {"note": "é"}
    assert all(np.array_equal(arrays[name], array) for name, array in ARRAYS.items())


def test_any_corruption_raises_with_the_file_name(path):
    original = path.read_bytes()
    rng = random.Random(0)
    for index in range(len(original)):
        flipped = original[:index] + bytes([original[index] ^ rng.randint(1, 255)]) + original[index + 1 :]
        for damaged in (original[:index], flipped):
            path.write_bytes(damaged)
            with pytest.raises(NgramError, match=r"a\.model"):
                read_file(path)


def test_wrong_kind_or_version_raises(path, monkeypatch):
    with pytest.raises(NgramError, match="holds a model, not a corpus"):
        read_file(path, "corpus")
    monkeypatch.setattr(arrayfile, "VERSION", 0)
    with pytest.raises(NgramError, match="format version"):
        read_file(path)


def test_a_failed_write_leaves_the_old_file(path):
    with pytest.raises(KeyboardInterrupt), arrayfile.write_atomically(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert read_file(path)[1] == {"note": "é"}
    assert list(path.parent.iterdir()) == [path]
