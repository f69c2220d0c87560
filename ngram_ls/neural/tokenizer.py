"""The model's subword tokenizer, and which of its tokens start or continue a word."""

import re
from bisect import bisect_left
from functools import lru_cache
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray

from ngram_ls.neural.messages import TokenPath

_WORD_START = re.compile(r" ?[^\W\d_]+")
_WORD_CONTINUATION = re.compile(r"'?[^\W_]")
_LAST_CHARACTER = chr(0x10FFFF)
_MAX_CACHED_FORMS = 4096


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_file(path).compile()
        self.token_texts = [self.decode_tokens([token_id]) for token_id in range(self._tokenizer.get_vocab_size())]
        self.token_lengths = list(map(len, self.token_texts))
        self.word_continuation_ids = np.flatnonzero([bool(_WORD_CONTINUATION.match(text)) for text in self.token_texts])
        start_ids = [token_id for token_id, text in enumerate(self.token_texts) if _WORD_START.fullmatch(text)]
        start_ids.sort(key=self.token_texts.__getitem__)
        self._word_start_ids = np.array(start_ids)
        self._word_start_texts = [self.token_texts[token_id] for token_id in start_ids]
        self.encode_form = lru_cache(_MAX_CACHED_FORMS)(self._encode_form)
        """`encode_text` for one word, with any space before it."""
        self._first_characters = np.array([text[:1] for text in self.token_texts])

    def encode_text(self, text: str) -> list[int]:
        """Return the token ids of `text`, in which the name of a special token is ordinary text."""
        return self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    def _encode_form(self, text: str) -> TokenPath:
        return tuple(self.encode_text(text))

    def decode_tokens(self, token_ids: list[int]) -> str:
        return self._tokenizer.decode(token_ids, skip_special_tokens=False)

    def find_mark_tokens(self, mark: str) -> NDArray[np.intp]:
        """Return the ids of the tokens that start with the character `mark`."""
        return np.flatnonzero(self._first_characters.view(np.uint32) == ord(mark))

    def find_word_tokens(self, text_prefix: str) -> NDArray[np.intp]:
        """Return the ids of the tokens that start with `text_prefix` and are letters after an optional space."""
        start, end = (bisect_left(self._word_start_texts, key) for key in (text_prefix, text_prefix + _LAST_CHARACTER))
        return self._word_start_ids[start:end]


def select_likeliest(token_ids: NDArray[np.intp], log_probabilities: NDArray[np.floating], count: int) -> list[int]:
    """Return the `count` of `token_ids` that have the highest `log_probabilities`, best first."""
    costs = -log_probabilities.take(token_ids)
    indices = costs.argpartition(count)[:count] if count < len(costs) else np.arange(len(costs))
    likeliest_ids: list[int] = token_ids.take(indices.take(costs.take(indices).argsort())).tolist()
    return likeliest_ids
