import random

import numpy as np
import pytest

from ngram_ls.lm import splice as splice_module
from ngram_ls.lm.splice import Splice


@pytest.mark.parametrize("seed", range(30))
def test_splice_equals_list_operations(monkeypatch, seed):
    monkeypatch.setattr(splice_module, "_BLOCK_SIZE", 7)
    rng = random.Random(seed)
    length = rng.choice([0, 1, 5, 60])
    deleted = sorted(rng.sample(range(length), rng.randint(0, length) // rng.choice([1, 4])))
    points = sorted(rng.choices(range(length + 1), k=rng.choice([0, 2, 30])))
    kept = [index for index in range(length) if index not in deleted]
    expected = []
    for index in range(length + 1):
        expected += [-1] * points.count(index) + [index] * (index in kept)

    splice = Splice(length, np.array(deleted, int), np.array(points, int))
    rows = np.arange(length)
    lazy = splice.apply_lazily(rows, splice.inserted_indices, np.full(len(points), -1))
    assert splice.apply_to(rows, -1).tolist() == expected
    assert [row for first in lazy.block_starts for row in lazy.compute_block(first).tolist()] == expected
    assert lazy[np.arange(0, len(expected), 9)].tolist() == expected[::9]
    new_indices = list(map(expected.index, kept))
    assert splice.index_map[kept].tolist() == new_indices
    assert (rows[kept] + splice.compute_shifts(rows[kept])).tolist() == new_indices
