"""Words and their ids. Ids are alphabetical, so the words with a prefix are one range."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice, repeat

import marisa_trie
import numpy as np

from ngram_ls.arrays import Array, Ints
from ngram_ls.lm.arrayfile import Arrays
from ngram_ls.lm.splice import Splice

BOUNDARY = 0
"""Separates sentences: <s> as a context, </s> as a prediction. It never occurs inside an n-gram."""
UNKNOWN = 1
RESERVED = ("</s>", "<unk>")
START = "<s>"
_LAST_CHARACTER = chr(0x10FFFF)
MAX_EXTRA_WORDS = 2000
"""The number of words that may be added to a vocabulary before its trie is rebuilt."""


class _ExtendedTrie:
    """A marisa trie, which is immutable, and `extra_words`, whose key ids follow those of the trie."""

    def __init__(self, trie: marisa_trie.Trie, extra_words: list[str]) -> None:
        self._trie = trie
        self._size = len(trie)
        self._extra_words = extra_words
        self._extra_keys = {word: key for key, word in enumerate(extra_words, self._size)}

    def get(self, word: str, default: int) -> int:
        key: int = self._trie.get(word, self._extra_keys.get(word, default))
        return key

    def restore_key(self, key: int) -> str:
        return self._trie.restore_key(key) if key < self._size else self._extra_words[key - self._size]


class Vocabulary:
    """The marisa trie is built on first use, since training and saving a model need only `words`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._extra_words: list[str] = []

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
        vocabulary._marisa_trie = marisa_trie.Trie().frombytes(arrays["trie"].tobytes())
        if "extra_words" in arrays:
            vocabulary._extra_words = arrays["extra_words"].tobytes().decode().split("\n")
        vocabulary._id_of_key = arrays["id_of_key"]
        vocabulary._key_of_id = _invert_permutation(arrays["id_of_key"][:-1])
        return vocabulary

    def apply_splice(self, splice: Splice, new_words: list[str]) -> "Vocabulary":
        """Return the vocabulary after `splice`, which inserts `new_words`. None of them has a line feed."""
        trie_size = len(self._marisa_trie)
        extra_words = [*self._extra_words, *new_words]
        # A deleted word must not stay in the trie, since it would stay in the cache.
        if len(extra_words) > MAX_EXTRA_WORDS or np.any(self._key_of_id[splice.deleted_indices] < trie_size):
            words = splice.apply_to(np.array(self.words, object), np.array(new_words, object))
            return Vocabulary.from_sorted_words(words.tolist())
        key_of_id = splice.apply_to(self._key_of_id, len(self) + np.arange(len(new_words)))
        extra_ids = np.flatnonzero(key_of_id >= trie_size)
        vocabulary = Vocabulary(len(key_of_id))
        vocabulary._marisa_trie = self._marisa_trie
        vocabulary._extra_words = [extra_words[key - trie_size] for key in key_of_id[extra_ids].tolist()]
        key_of_id[extra_ids] = trie_size + np.arange(len(extra_ids))
        vocabulary._key_of_id = key_of_id
        return vocabulary

    @cached_property
    def _marisa_trie(self) -> marisa_trie.Trie:
        return marisa_trie.Trie(self.words, num_tries=1)

    @cached_property
    def _trie(self) -> "marisa_trie.Trie | _ExtendedTrie":
        return _ExtendedTrie(self._marisa_trie, self._extra_words) if self._extra_words else self._marisa_trie

    @cached_property
    def _key_of_id(self) -> Ints:
        """marisa assigns its own key ids."""
        return np.fromiter(map(self._marisa_trie.key_id, self.words), np.int32, self._size)

    @cached_property
    def _id_of_key(self) -> Ints:
        """The last element maps key -1, a miss, to UNKNOWN."""
        return np.append(_invert_permutation(self._key_of_id), np.int32(UNKNOWN))

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"trie": np.frombuffer(self._marisa_trie.tobytes(), np.uint8), "id_of_key": self._id_of_key}
        if self._extra_words:
            arrays["extra_words"] = np.frombuffer("\n".join(self._extra_words).encode(), np.uint8)
        return arrays

    def __len__(self) -> int:
        return self._size

    def __contains__(self, word: str) -> bool:
        return bool(self._trie.get(word, -1) >= 0)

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

    def find_prefix_range(self, prefix: str, within: range | None = None) -> range:
        """Return the ids of the words that start with `prefix`. `within` is the result for a shorter prefix."""
        keys = self._key_of_id.data
        restore_key = self._trie.restore_key
        start, stop = (len(RESERVED), len(keys)) if within is None else (within.start, within.stop)
        first = bisect_left(keys, prefix, start, stop, key=restore_key)
        return range(first, bisect_left(keys, prefix + _LAST_CHARACTER, first, stop, key=restore_key))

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
