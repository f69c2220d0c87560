"""Training, development and test splits, and detection of sentences that leak between them."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.errors import NgramError
from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.text.tokens import tokenize_mask

_FOLD_COUNT = 10
"""The development and test sets are one fold each."""
_LINE = re.compile(r"[^\n]*+\n+|[^\n]++")


@dataclass(frozen=True)
class Split:
    """Documents: masks, or pretokenized lines."""

    training: list[str]
    development: list[str]
    test: list[str]
    unit: str | None
    """"document", "paragraph" or "sentence"; None if all three sets were given."""


def split_documents(
    documents: list[str], development: list[str] | None, test: list[str] | None, seed: int, pretokenized: bool
) -> Split:
    """Return a split that samples `development` and `test`, where None, from `documents`.

    It uses the largest unit of which there are at least `_FOLD_COUNT`.
    """
    if development is not None and test is not None:
        return Split(documents, development, test, None)
    splitters: dict[str, Callable[[str], list[str]]] = {"document": lambda document: [document]}
    splitters |= (
        {"sentence": _LINE.findall} if pretokenized else {"paragraph": _LINE.findall, "sentence": _split_sentences}
    )
    for unit in splitters:
        segments = [
            (index, segment)
            for index, document in enumerate(documents)
            for segment in splitters[unit](document)
            if segment.strip()
        ]
        if len(segments) >= _FOLD_COUNT:
            break
    else:
        raise NgramError(
            f"there is too little text to split: it needs {_FOLD_COUNT} sentences, and has {len(segments)}"
        )
    fold_size = round(len(segments) / _FOLD_COUNT)
    sampled_indices = random.Random(seed).sample(range(len(segments)), 2 * fold_size)
    in_test = set(sampled_indices[:fold_size] if test is None else ())
    in_development = set(sampled_indices[fold_size:] if development is None else ())

    def join_segments(indices: set[int]) -> list[str]:
        by_document: dict[int, list[str]] = {}
        for document, segment in map(segments.__getitem__, sorted(indices)):
            by_document.setdefault(document, []).append(segment)
        return ["".join(parts) for parts in by_document.values()]

    return Split(
        join_segments(set(range(len(segments))) - in_test - in_development),
        join_segments(in_development) if development is None else development,
        join_segments(in_test) if test is None else test,
        unit,
    )


def _split_sentences(mask: str) -> list[str]:
    tokens = tokenize_mask(mask)
    return [mask[start:end] + "\n" for start, end in pairwise(tokens.ends[tokens.forms == BOUNDARY].tolist())]


def find_shared_sentences(ids: Ints, other_ids: Ints) -> Bools:
    """Return whether each sentence of `ids` also occurs in `other_ids`."""
    sentences = list(_iterate_sentence_keys(ids))
    shared = set(sentences).intersection(_iterate_sentence_keys(other_ids))
    return np.array([sentence in shared for sentence in sentences], np.bool_)


def _iterate_sentence_keys(ids: Ints) -> Iterator[bytes]:
    data = ids.astype(np.int32).tobytes()
    boundaries = np.flatnonzero(ids == BOUNDARY) * np.int32().itemsize
    return (data[start:end] for start, end in pairwise(boundaries.tolist()))
