"""The word counts of the open document, and its tokens around the cursor."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.arrays import FormIds, Ints, MergedIds
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.prediction.token_sequence import MAX_MATCH_LENGTH, TokenSequence
from ngram_ls.text.symbol_table import TokenType
from ngram_ls.text.tokens import Tokens

WINDOW_RADIUS = 8000
"""In tokens. Words are counted in the whole document, but n-grams are matched only within this window."""
_MAX_CHARACTER = chr(0x10FFFF)


class DocumentContext:
    """The document without the token at `token_index`. `ids`, `types`, `cases` and `cursor_index` refer to the window.

    Out-of-vocabulary words get the ids after the merged vocabulary's, in alphabetical order, so that ids do not depend
    on the edit history.
    """

    def __init__(self, model: AdaptedModel, tokens: Tokens, token_index: int, user_words: Iterable[str]) -> None:
        self.table = table = tokens.table
        self.vocabulary = vocabulary = model.vocabulary
        self._prefix_index = model.prefix_index
        self.user_form_ids: FormIds = np.array(table.intern_forms(list(user_words)), np.intp)
        form_counts = np.bincount(tokens.forms, minlength=len(table.forms))
        form_counts[tokens.forms[token_index]] -= 1
        is_used = form_counts > 0
        is_used[self.user_form_ids] = True
        self.used_form_ids: FormIds = np.flatnonzero(is_used)
        self.used_form_counts = form_counts[self.used_form_ids]

        id_of_word = model.get_ids(table).astype(np.intp)
        word_of_form = table.word_of_form.values
        used_words = word_of_form.take(self.used_form_ids)
        oov_table_ids = sorted(
            set(used_words[id_of_word.take(used_words) >= len(vocabulary)].tolist()), key=table.words.__getitem__
        )
        self._oov_words: list[str] = [table.words[table_id] for table_id in oov_table_ids]
        self.vocabulary_size = len(vocabulary) + len(oov_table_ids)
        id_of_word[oov_table_ids] = np.arange(len(vocabulary), self.vocabulary_size)
        oov_types = table.type_of_word.values.take(oov_table_ids)
        self.oov_non_word_ids: MergedIds = len(vocabulary) + np.flatnonzero(oov_types != TokenType.WORD.value)
        self.used_word_ids: MergedIds = id_of_word.take(used_words)
        """The word of each of `used_form_ids`."""

        start = max(0, token_index - WINDOW_RADIUS)
        form_ids = tokens.forms[start : token_index + WINDOW_RADIUS].astype(np.intp)
        self.cursor_index = token_index - start
        form_ids[self.cursor_index] = BOUNDARY
        self.sequence = TokenSequence(form_ids, id_of_word.take(word_of_form), table.case_of_form.values)
        self.ids: MergedIds = self.sequence.id_of_form.take(form_ids)
        self.types = table.type_of_word.values.take(word_of_form).take(form_ids)
        self.cases = self.sequence.case_of_form.take(form_ids)
        self.history = self.sequence.get_ids(np.arange(self.cursor_index - MAX_MATCH_LENGTH, self.cursor_index))
        self.user_word_ids: MergedIds = self.sequence.id_of_form.take(self.user_form_ids)

    @cached_property
    def word_counts(self) -> Ints:
        """By merged id, in the whole document."""
        counts = np.zeros(self.vocabulary_size, np.int32)
        np.add.at(counts, self.used_word_ids, self.used_form_counts.astype(np.int32))
        return counts

    def get_words(self, ids: MergedIds) -> list[str]:
        base_size = len(self.vocabulary.base)
        merged_size = len(self.vocabulary)
        words = self.vocabulary.base.get_words(np.minimum(ids, base_size - 1))
        for index in (ids >= base_size).nonzero()[0].tolist():
            word_id = ids.item(index)
            is_oov = word_id >= merged_size
            words[index] = self._oov_words[word_id - merged_size] if is_oov else self.vocabulary.get_word(word_id)
        return words

    def find_word_id(self, word: str) -> int | None:
        """Return the id of `word`, or None if it occurs in neither model nor the document."""
        if (word_id := self.vocabulary.base.get_id(word)) != UNKNOWN:
            return word_id
        word_id = self.vocabulary.workspace_to_merged.item(self.vocabulary.workspace.get_id(word))
        index = bisect_left(self._oov_words, word)
        if self._oov_words[index : index + 1] == [word]:
            return len(self.vocabulary) + index
        return None if word_id == UNKNOWN else word_id

    def find_ids_with_prefix(self, prefix: str) -> MergedIds:
        oov_bounds = (bisect_left(self._oov_words, key) for key in (prefix, prefix + _MAX_CHARACTER))
        oov_ids = range(*(len(self.vocabulary) + index for index in oov_bounds))
        id_ranges = *self._prefix_index.find_id_ranges(prefix), oov_ids
        return np.concatenate([np.arange(ids.start, ids.stop) for ids in id_ranges])

    def find_matches(self, history: MergedIds) -> tuple[Ints, Ints]:
        """Return the positions, other than the cursor's, where a suffix of `history` ends, and each match's length."""
        positions = (self.ids[:-1] == history[-1]).nonzero()[0]
        positions = positions[positions != self.cursor_index - 1]
        return positions, self.sequence.get_match_lengths(positions, history)
