"""Spans of a text, and their conversion to one flag per character."""

import re
from collections.abc import Iterable

import numpy as np

from ngram_ls.arrays import Bools

Span = tuple[int, int]


def mark_spans(length: int, spans: Iterable[Span]) -> Bools:
    """Return whether each of `length` offsets is in one of `spans`, which may nest and overlap."""
    depth_changes = np.zeros(length + 1, np.int32)
    for start, end in spans:
        depth_changes[start] += 1
        depth_changes[end] -= 1
    is_covered: Bools = depth_changes[:-1].cumsum(dtype=np.int32) > 0
    return is_covered


def mark_matches(pattern: re.Pattern[str], text: str) -> Bools:
    """Return whether each character of `text` is in a match of `pattern`."""
    return mark_spans(len(text), (match.span() for match in pattern.finditer(text)))
