"""The model's input: a word id and a letter case for each token."""

from collections.abc import Iterable, Sequence

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.text.chunks import OPEN_QUOTE
from ngram_ls.text.symbol_table import LetterCase

_SUFFIXES = ("'s", "ss", "us", "s", "ed", "ing", "ly", "er", "al", "ic", "ble", "ion", "ize", "")
UNKNOWN_WORDS = tuple(f"<unk>{suffix}" for suffix in _SUFFIXES)
RESERVED_WORDS = ("</s>", "<mask>", OPEN_QUOTE, "-", "i", "i'm", "i've", "i'll", "i'd", *UNKNOWN_WORDS)
"""The first entries of the model's vocabulary."""
BOUNDARY_ID, OPEN_QUOTE_ID, _FIRST_PRONOUN_ID = map(RESERVED_WORDS.index, ("</s>", OPEN_QUOTE, "i"))
FIRST_UNKNOWN_ID = len(RESERVED_WORDS) - len(UNKNOWN_WORDS)


def encode_words(words: Sequence[str], known_ids: Iterable[int]) -> Ints:
    """Return `known_ids`, in which a negative id is replaced by that of the unknown word with the same suffix."""
    pairs = zip(words, known_ids, strict=True)
    return np.array([word_id if word_id >= 0 else _get_unknown_id(word) for word, word_id in pairs], np.int32)


def _get_unknown_id(word: str) -> int:
    return FIRST_UNKNOWN_ID + next(index for index, suffix in enumerate(_SUFFIXES) if word.endswith(suffix))


def mark_unknown_words(ids: Ints) -> Bools:
    """Return whether each of `ids` is that of one of UNKNOWN_WORDS."""
    return (ids >= FIRST_UNKNOWN_ID) & (ids < len(RESERVED_WORDS))


def normalize_cases(ids: Ints, cases: Ints) -> Ints:
    """Return `cases` with "I" and its contractions in the case that any other word would have in their position."""
    previous_ids = np.roll(ids, 1)
    is_first = (previous_ids == BOUNDARY_ID) | (previous_ids == OPEN_QUOTE_ID)
    is_pronoun = (ids >= _FIRST_PRONOUN_ID) & (ids < FIRST_UNKNOWN_ID)
    return np.where(is_pronoun, np.where(is_first, LetterCase.CAPITAL, LetterCase.LOWER), cases).astype(np.uint8)
