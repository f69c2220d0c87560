import random

import numpy as np
import pytest

from ngram_ls import byte_split
from ngram_ls.byte_split import ByteFields, FieldInterner
from ngram_ls.lm.perfect_hash import PerfectHash, WordIndex


def make_random_bytes(rng, count):
    parts = ["a", "b", "é", "\0", "\xa0", "12345678", "1234567812345678", " ", " ", "\n", "\t", "\r"]
    return "".join(rng.choices(parts, k=count)).encode()


@pytest.mark.parametrize("count", [0, 1, 20_000])
def test_fields_match_bytes_split_and_hashes_do_not_collide(count):
    data = make_random_bytes(random.Random(count), count)
    fields = ByteFields.from_bytes(data)
    expected = data.split()
    assert fields.decode_fields() == expected
    assert np.diff(fields.find_line_ends(), prepend=0).tolist() == [
        len(line.split()) for line in data.split(b"\n")[:-1]
    ]
    hashes = fields.compute_hashes().tolist()
    assert len(set(zip(hashes, expected, strict=True))) == len(set(hashes)) == len(set(expected))


def test_interning_is_correct_with_cache_collisions(monkeypatch):
    monkeypatch.setattr(byte_split, "_MIN_FIELDS_TO_HASH", 100)
    monkeypatch.setattr(byte_split, "_CACHE_BITS", 4)
    rng = random.Random(0)
    interner = FieldInterner()
    for count in (3000, 20, 3000, 3000):
        data = make_random_bytes(rng, count)
        ids = interner.intern_fields(ByteFields.from_bytes(data))
        texts = interner.get_fields_from(0)
        assert [texts[field_id].encode() for field_id in ids] == data.split()
    assert len(set(texts)) == len(interner)


@pytest.mark.parametrize("count", [0, 1, 5, 6143, 50_000])
def test_perfect_hash_finds_exactly_its_keys(count):
    present, absent, values = np.random.default_rng(count).bit_generator.random_raw((3, count))
    table = PerfectHash(np.append(present, present[:1]), np.append(values, values[:1]))
    found, is_found = table.find_values(np.append(present, absent))
    assert found.tolist() == values.tolist() + [0] * count
    assert is_found.tolist() == [True] * count + [False] * count


def test_word_index_matches_a_dict():
    rng = random.Random(0)
    ids = {word: field_id for field_id, word in enumerate(make_random_bytes(rng, 5000).split())}
    index = WordIndex(list(ids), np.array(list(ids.values())), -1)
    queries = make_random_bytes(rng, 5000)
    assert index.get_ids(ByteFields.from_bytes(queries)).tolist() == [ids.get(word, -1) for word in queries.split()]
