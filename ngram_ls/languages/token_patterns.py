"""Patterns over tokens, and a matcher that tests all of them in one vectorized pass.

A pattern reads `before [wrong > right / other right] after`. Its elements are separated by spaces. An element is
`a|b`, which matches either atom; `a|b~c|d`, which matches `a` or `b` but neither `c` nor `d`; or `~c`, which matches
any token but `c`. A final `?` makes it optional. The matcher's caller defines the atoms of a token.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ngram_ls.text.tokens import Tokens

_PATTERN = re.compile(r"(?P<before>[^\[]*)\[(?P<wrong>.*?)(?: ?> ?(?P<right>[^<>]*))?\](?P<after>[^\]]*)")
_ANY_TOKEN = ""
"""The atom that every token has."""
_BITS_PER_WORD = 64
_MAX_CACHED_FORMS = 1 << 12
"""Bounds the memory of the cached masks."""


class TokenPattern(NamedTuple):
    """One sequence of required elements. A line with optional elements gives several."""

    elements: tuple[str, ...]
    wrong_positions: range
    replacements: tuple[str, ...]
    """Best first. "" deletes the wrong token. A line without `>` has none."""


def parse_pattern(line: str) -> Iterator[TokenPattern]:
    """Yield a pattern for each choice of the optional elements of `line`. Raise ValueError if it is malformed."""
    match = _PATTERN.fullmatch(line)
    if not match:
        raise ValueError(f"expected `before [wrong > right] after`, not {line!r}")
    replacements = () if match["right"] is None else tuple(map(str.strip, match["right"].split("/")))
    wrong = match["wrong"].split()
    for before, after in product(_expand_optional(match["before"]), _expand_optional(match["after"])):
        yield TokenPattern((*before, *wrong, *after), range(len(before), len(before) + len(wrong)), replacements)


def _expand_optional(text: str) -> list[list[str]]:
    sequences: list[list[str]] = [[]]
    for element in text.split():
        if element[-1] == "?" and element[-2:-1] not in ("", "|", "~"):
            sequences += [[*sequence, element[:-1]] for sequence in sequences]
        else:
            sequences = [[*sequence, element] for sequence in sequences]
    return sequences


def split_element(element: str) -> tuple[list[str], list[str]]:
    """Return the atoms that `element` includes, and those that it excludes."""
    included, _, excluded = element.partition("~")
    return included.split("|"), excluded.split("|") if excluded else []


class PatternMatcher:
    """The Shift-And algorithm. A token's mask has a bit for each position of each pattern that accepts it there."""

    def __init__(self, patterns: Sequence[TokenPattern], list_atoms: Callable[[str], Iterable[str]]) -> None:
        """`list_atoms` returns the atoms of a surface form."""
        self._list_atoms = list_atoms
        self._position_count = max(len(pattern.elements) for pattern in patterns)
        self._word_count = -(-len(patterns) // _BITS_PER_WORD)
        bits_per_position = self._word_count * _BITS_PER_WORD
        masks_by_element: dict[str, int] = defaultdict(int)
        for position in range(self._position_count):
            position_masks: dict[str, int] = defaultdict(int)
            for index, (elements, _, _) in enumerate(patterns):
                position_masks[elements[position] if position < len(elements) else _ANY_TOKEN] |= 1 << index
            for element, mask in position_masks.items():
                masks_by_element[element] |= mask << (position * bits_per_position)
        self._included_masks: dict[str, int] = defaultdict(int)
        self._excluded_masks: dict[str, int] = defaultdict(int)
        for element, mask in masks_by_element.items():
            for masks, atoms in zip((self._included_masks, self._excluded_masks), split_element(element), strict=True):
                for atom in atoms:
                    masks[atom] |= mask
        self._used_atoms = frozenset((*self._included_masks, *self._excluded_masks))
        self._masks_by_atoms: dict[frozenset[str], bytes] = {}
        self._get_mask = lru_cache(_MAX_CACHED_FORMS)(self._compute_mask)

    def find_matches(self, tokens: Tokens) -> Iterator[tuple[int, int]]:
        """Yield the index of the first token of each match in `tokens`, and the index of its pattern, in order."""
        form_ids, rows = np.unique(tokens.forms, return_inverse=True)
        packed_masks = b"".join(map(self._get_mask, map(tokens.table.forms.__getitem__, form_ids.tolist())))
        masks = np.frombuffer(packed_masks, "<u8").reshape(len(form_ids), self._position_count, self._word_count)
        starts = np.arange(len(rows))
        candidates = masks[rows, 0]
        for position in range(1, self._position_count):
            # The last token is a boundary, so clipping pads with boundaries.
            candidates &= masks[rows.take(starts + position, mode="clip"), position]
            remaining = np.flatnonzero(np.bitwise_or.reduce(candidates, axis=1))
            starts = starts.take(remaining)
            candidates = candidates.take(remaining, axis=0)
        for row, word_index in np.argwhere(candidates).tolist():
            start = starts.item(row)
            bits = candidates.item(row, word_index)
            for bit_index in range(bits.bit_length()):
                if bits >> bit_index & 1:
                    yield start, word_index * _BITS_PER_WORD + bit_index

    def _compute_mask(self, form: str) -> bytes:
        atoms = self._used_atoms.intersection(self._list_atoms(form))
        if atoms not in self._masks_by_atoms:
            included = self._included_masks.get(_ANY_TOKEN, 0)
            excluded = 0
            for atom in atoms:
                included |= self._included_masks.get(atom, 0)
                excluded |= self._excluded_masks.get(atom, 0)
            byte_count = self._position_count * self._word_count * _BITS_PER_WORD // 8
            self._masks_by_atoms[atoms] = (included & ~excluded).to_bytes(byte_count, "little")
        return self._masks_by_atoms[atoms]
