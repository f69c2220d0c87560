"""Words and their ids. Ids are alphabetical, so the words with a prefix are one range."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice, repeat

import marisa_trie
import numpy as np

from ngram_ls.arrays import Array, Ints
from ngram_ls.lm.arrayfile import Arrays

BOUNDARY = 0
"""Separates sentences: <s> as a context, </s> as a prediction. It never occurs inside an n-gram."""
UNKNOWN = 1
RESERVED = ("</s>", "<unk>")
START = "<s>"
_LAST_CHARACTER = chr(0x10FFFF)


class Vocabulary:
    """The marisa trie is built on first use, since training and saving a model need only `words`."""

    def __init__(self, size: int) -> None:
        self._size = size

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "Vocabulary":
        # Unlike a set, a dict preserves the input order, so sorted input sorts in linear time.
        distinct = dict.fromkeys(chain(RESERVED, words))
        return cls.from_sorted_words([*RESERVED, *sorted(islice(distinct, len(RESERVED), None))])

    @classmethod
    def from_sorted_words(cls, words: list[str]) -> "Vocabulary":
        """`words` are RESERVED, followed by distinct words in sorted order."""
        vocabulary = cls(len(words))
        vocabulary.words = words
        return vocabulary

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Vocabulary":
        vocabulary = cls(len(arrays["id_of_key"]) - 1)
        vocabulary._trie = marisa_trie.Trie().frombytes(arrays["trie"].tobytes())
        vocabulary._id_of_key = arrays["id_of_key"]
        vocabulary._key_of_id = _invert_permutation(arrays["id_of_key"][:-1])
        return vocabulary

    @cached_property
    def _trie(self) -> marisa_trie.Trie:
        return marisa_trie.Trie(self.words, num_tries=1)

    @cached_property
    def _key_of_id(self) -> Ints:
        """marisa assigns its own key ids."""
        return np.fromiter(map(self._trie.key_id, self.words), np.int32, self._size)

    @cached_property
    def _id_of_key(self) -> Ints:
        """The last element maps key -1, a miss, to UNKNOWN."""
        return np.append(_invert_permutation(self._key_of_id), np.int32(UNKNOWN))

    def to_arrays(self) -> dict[str, Array]:
        return {"trie": np.frombuffer(self._trie.tobytes(), np.uint8), "id_of_key": self._id_of_key}

    def __len__(self) -> int:
        return self._size

    def __contains__(self, word: str) -> bool:
        return word in self._trie

    def get_id(self, word: str) -> int:
        """Return the id of `word`, or UNKNOWN."""
        return int(self._id_of_key[self._trie.get(word, -1)])

    def get_ids(self, words: Sequence[str]) -> Ints:
        return self._id_of_key.take(np.fromiter(map(self._trie.get, words, repeat(-1)), np.intp, len(words)))

    def get_word(self, word_id: int) -> str:
        return str(self._trie.restore_key(self._key_of_id[word_id]))

    def get_words(self, ids: Ints) -> list[str]:
        return list(map(self._trie.restore_key, self._key_of_id.take(ids).tolist()))

    @cached_property
    def words(self) -> list[str]:
        """All words, by id. The first access is too slow for the keystroke path."""
        return self.get_words(np.arange(len(self)))

    def find_prefix_range(self, prefix: str) -> range:
        keys = self._key_of_id.data
        restore_key = self._trie.restore_key
        first = bisect_left(keys, prefix, len(RESERVED), key=restore_key)
        return range(first, bisect_left(keys, prefix + _LAST_CHARACTER, first, key=restore_key))

    def find_non_word_ids(self) -> Ints:
        """Return the reserved ids and those of tokens that do not start with a letter."""
        non_word_ids = [*range(len(RESERVED))]
        word_id = len(RESERVED)
        while word_id < len(self):
            initial = self.get_word(word_id)[0]
            ids = self.find_prefix_range(initial)
            non_word_ids += [] if initial.isalpha() else ids
            word_id = ids.stop
        return np.array(non_word_ids)


def _invert_permutation(permutation: Ints) -> Ints:
    inverse = np.empty(len(permutation), np.int32)
    inverse[permutation] = np.arange(len(permutation))
    return inverse
