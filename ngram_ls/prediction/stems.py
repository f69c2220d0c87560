"""A cache of word stems: "sailing" is likelier near "sailed"."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.arrays import Floats, GrowableArray, Ints, TableWordIds, sum_by_group
from ngram_ls.languages.language import Language
from ngram_ls.prediction.document_context import DocumentContext
from ngram_ls.text.symbol_table import SymbolTable

_WINDOW_RADIUS = 600
_DECAY = 1 / (1 + abs(np.arange(-_WINDOW_RADIUS, _WINDOW_RADIUS)) / 100)
_UNASSIGNED = -1
_MAX_CACHED_STEMS = 4096


class StemIndex:
    """Assigns stem ids to the words of open documents, lazily."""

    def __init__(self, language: Language) -> None:
        self.get_stem = lru_cache(_MAX_CACHED_STEMS)(language.get_stem)
        self._indexes: WeakKeyDictionary[SymbolTable, tuple[dict[str, int], GrowableArray]] = WeakKeyDictionary()

    def intern_stems(self, table: SymbolTable, word_ids: TableWordIds) -> tuple[dict[str, int], Ints]:
        """Return the stem ids of `table` by stem, and the stem id of each of `word_ids`."""
        stem_ids, stem_of_word = self._indexes.setdefault(table, ({}, GrowableArray(np.int32)))
        stem_of_word.extend([_UNASSIGNED] * (len(table.words) - len(stem_of_word)))
        for word_id in set(word_ids[stem_of_word.values.take(word_ids) == _UNASSIGNED].tolist()):
            stem_of_word.values[word_id] = stem_ids.setdefault(self.get_stem(table.words[word_id]), len(stem_ids))
        return stem_ids, stem_of_word.values.take(word_ids)


class StemCounts:
    """The counts of the words and stems around the cursor, weighted by distance."""

    def __init__(self, document: DocumentContext, index: StemIndex) -> None:
        table = document.table
        cursor_index = document.cursor_index
        start = max(0, document.cursor_index - _WINDOW_RADIUS)
        word_ids = table.word_of_form.values.take(document.sequence.form_ids[start : cursor_index + _WINDOW_RADIUS])
        weights = _DECAY[start - cursor_index + _WINDOW_RADIUS :][: len(word_ids)]
        self._stem_ids, stem_ids = index.intern_stems(table, word_ids)
        self._word_ids = table.word_ids
        self._get_stem = index.get_stem
        # The extra last entry is 0, for words and stems that have no id yet.
        self._stem_counts = sum_by_group(stem_ids, weights, len(self._stem_ids) + 1)
        self._word_counts = sum_by_group(word_ids, weights, len(table.words) + 1)

    def count_other_inflections(self, words: list[str]) -> Floats:
        """Return, for each of `words`, the count of the other words with its stem."""
        stem_ids = [self._stem_ids.get(self._get_stem(word), len(self._stem_counts)) for word in words]
        word_ids = [self._word_ids.get(word, len(self._word_counts)) for word in words]
        return self._stem_counts.take(stem_ids, mode="clip") - self._word_counts.take(word_ids, mode="clip")
