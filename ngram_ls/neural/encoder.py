"""Runs the installed bidirectional encoder on one sentence, and returns a vector for each of its tokens."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import tokenizers

from ngram_ls.arrays import Floats, Ints
from ngram_ls.neural.runtime import create_session
from ngram_ls.text.chunks import CLOSE_QUOTE, CODE, NUMBER, OPEN_QUOTE

_START_PIECE_ID = 0
_END_PIECE_ID = 2
_MAX_PIECE_COUNT = 510
"""The encoder has 512 positions, two of them for the start and end pieces."""
_MAX_CACHED_WORDS = 1 << 15
_TEXT_BY_TOKEN = {NUMBER: "12", CODE: "X", OPEN_QUOTE: '"', CLOSE_QUOTE: '"', "…": "..."}
_NO_SPACE_BEFORE = frozenset((*",.;:?!)]%-/…", CLOSE_QUOTE))
_NO_SPACE_AFTER = frozenset((*"([$£€-/", OPEN_QUOTE))


class PieceSplitter:
    def __init__(self, tokenizer_path: Path) -> None:
        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_path).compile()
        self._get_piece_ids = lru_cache(_MAX_CACHED_WORDS)(
            lambda text: tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
        )

    def split_sentence(self, forms: Sequence[str]) -> tuple[Ints, Ints]:
        """Return the piece ids of the tokens `forms`, between a start and an end piece, and each token's count."""
        max_length = _MAX_PIECE_COUNT // len(forms)
        pieces = [self._get_piece_ids(text)[:max_length] for text in _detokenize_forms(forms)]
        piece_ids = np.array([_START_PIECE_ID, *chain.from_iterable(pieces), _END_PIECE_ID], np.int64)
        return piece_ids, np.array(list(map(len, pieces)))


class Encoder:
    def __init__(self, graph_path: Path, tokenizer_path: Path) -> None:
        self._session = create_session(graph_path)
        self._splitter = PieceSplitter(tokenizer_path)

    def encode_sentence(self, forms: Sequence[str]) -> Floats:
        """Return, for each of the tokens `forms`, the mean of the states of its first and last pieces."""
        piece_ids, piece_counts = self._splitter.split_sentence(forms)
        (states,) = self._session.run(None, {"piece_ids": piece_ids})
        last_rows = piece_counts.cumsum()
        means: Floats = (states[last_rows - piece_counts + 1] + states[last_rows]) / 2
        return means


def _detokenize_forms(forms: Sequence[str]) -> Iterator[str]:
    """Yield the text of each of `forms`, with the space that usually precedes it."""
    previous_form = OPEN_QUOTE
    is_quoted = False
    for form in forms:
        is_possessive = form == CLOSE_QUOTE and previous_form.endswith("s") and not is_quoted
        text = "'" if is_possessive else _TEXT_BY_TOKEN.get(form, form).replace("’", "'")
        yield text if form in _NO_SPACE_BEFORE or previous_form in _NO_SPACE_AFTER else f" {text}"
        is_quoted = form == OPEN_QUOTE or (is_quoted and form != CLOSE_QUOTE)
        previous_form = form
