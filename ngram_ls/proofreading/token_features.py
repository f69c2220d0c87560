"""The per-token features of a batch of passages, which all checkers share."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.held_out_batch import HeldOutBatch, MixtureScores, hold_out_groups
from ngram_ls.adaptation.passage_cache import Passage
from ngram_ls.arrays import Array, Bools, Floats, Ints, sum_by_group
from ngram_ls.lm.trie import MAX_READ_ORDER, pack_keys
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, TokenType
from ngram_ls.text.tokens import Tokens

EPSILON = 1e-12
"""Keeps the logarithm of a probability finite."""
FUNCTION_WORD_LOG_FREQUENCY = np.log(1.2e-3)
"""A more frequent word counts as a function word: the, of, is, at."""
_PSEUDO_TOKEN_COUNT = 5000
"""Added to the workspace's size, so that a word of its only sentence does not look frequent."""
_PADDING = np.full(MAX_READ_ORDER - 2, BOUNDARY, np.int32)
"""Separates passages. No n-gram or rule reaches across it."""


class TokenFeatures:
    """Arrays are indexed by token, over all passages and the boundaries that pad them. `ids` are merged ids.

    Each passage has its own held-out model. A method that takes `token_indices`, which broadcast against its `ids`,
    uses the model or the counts of those tokens' passages.
    """

    def __init__(self, model: AdaptedModel, passages: Sequence[tuple[Passage, Tokens]]) -> None:
        """The tokens of `passages` must have one symbol table."""
        self.model = model
        self.base = model.base
        self._passage_tokens = [tokens for _, tokens in passages]
        self.passages = [passage for passage, _ in passages]
        self.ids = _join_with_padding([passage.ids for passage in self.passages])
        columns = zip(*((tokens.forms, tokens.starts, tokens.ends) for tokens in self._passage_tokens), strict=True)
        self.tokens = tokens = Tokens(self._passage_tokens[0].table, *map(_join_with_padding, columns))
        lengths = [len(passage.ids) + len(_PADDING) for passage in self.passages]
        starts = zip(accumulate(lengths, initial=0), self.passages, strict=False)
        self.passage_slices = [slice(start, start + len(passage.ids)) for start, passage in starts]
        self.passage_indices = np.arange(len(passages)).repeat(lengths)[: len(self.ids)]
        self.base_ids = model.vocabulary.to_base_ids(self.ids)
        self.lengths = tokens.ends - tokens.starts
        self.is_boundary: Bools = tokens.types == TokenType.BOUNDARY.value
        self.is_word: Bools = tokens.types == TokenType.WORD.value
        self.is_in_dictionary = self.base.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, self.base_ids)
        self.is_lower_case: Bools = tokens.cases == LetterCase.LOWER.value
        self.has_capitals: Bools = tokens.cases > LetterCase.LOWER.value
        self.is_in_compound = mark_neighbors(self.match_word("-") | self.match_word("/"))

    def select_passage(self, passage_index: int) -> "TokenFeatures":
        """Return the features of one passage, with indices from its opening boundary."""
        passage = self.passages[passage_index], self._passage_tokens[passage_index]
        return self if len(self.passages) == 1 else TokenFeatures(self.model, [passage])

    def split_by_passage(self, values: Array) -> list[Array]:
        """Return each passage's part of the per-token `values`."""
        return [values[passage_slice] for passage_slice in self.passage_slices]

    def sum_by_passage(self, values: Array) -> Floats:
        """Return the sum of the per-token `values`, which must be 0 at boundaries, for each passage."""
        return sum_by_group(self.passage_indices, values)

    @cached_property
    def held_out_models(self) -> HeldOutBatch:
        return hold_out_groups(self.model, [passage.held_out_sentences for passage in self.passages])

    @cached_property
    def scores(self) -> MixtureScores:
        """Of `ids[1:]`."""
        if len(self.passages) == 1:  # After an edit, the perplexity needs them too.
            return MixtureScores(*self.passages[0].component_scores, self.passages[0].scores)
        return self.held_out_models.score_tokens(self.ids, self.passage_indices)

    @cached_property
    def log_frequencies(self) -> Floats:
        return self.get_log_frequencies(self.ids, slice(None))

    @cached_property
    def is_unknown(self) -> Bools:
        """Whether the token is out of vocabulary for both the base and the held-out workspace model."""
        is_unknown: Bools = self.base_ids == UNKNOWN
        indices = np.flatnonzero(is_unknown)
        is_unknown[indices] = (
            self.held_out_models.to_workspace_ids(self.ids[indices], self.passage_indices[indices]) == UNKNOWN
        )
        return is_unknown

    def match_word(self, word: str) -> Bools:
        """Return whether each token normalizes to `word`."""
        matches: Bools = self.tokens.words == self.tokens.table.word_ids.get(word, -1)
        return matches

    @cached_property
    def sentence_indices(self) -> Ints:
        return np.cumsum(self.is_boundary)

    @cached_property
    def is_in_title_case(self) -> Bools:
        """Whether most common words of the token's sentence are capitalized, as in a heading."""
        is_common_word = self.is_in_dictionary & (self.lengths > 3)
        is_common_word &= ~self.base.lexicon.has_capitalized_form(self.base_ids)
        votes = is_common_word * (1.0 * self.is_capitalized_mid_sentence - self.is_lower_case)
        is_in_title_case: Bools = np.bincount(self.sentence_indices, votes).take(self.sentence_indices) > 0
        return is_in_title_case

    @cached_property
    def is_capitalized_mid_sentence(self) -> Bools:
        is_opener = self.is_boundary | self.match_word("“") | self.match_word(":")
        return self.has_capitals & ~shift_right(is_opener)

    @cached_property
    def is_probable_proper_noun(self) -> Bools:
        return self.is_capitalized_mid_sentence & ~self.is_in_title_case

    @cached_property
    def is_punctuation(self) -> Bools:
        is_punctuation: Bools = self.tokens.types == TokenType.PUNCTUATION.value
        return is_punctuation

    @cached_property
    def is_in_fragment(self) -> Bools:
        """Whether the token's sentence ends without a mark, as a heading or a list item does."""
        lacks_final_mark = shift_left(self.is_boundary) & ~self.is_punctuation & ~self.is_boundary
        is_in_fragment: Bools = np.bincount(self.sentence_indices, lacks_final_mark).take(self.sentence_indices) > 0
        return is_in_fragment

    def has_vowel_onset(self, index: int) -> bool | None:
        """Return whether the token at `index` starts with a vowel sound, or None if that is uncertain."""
        dictionary_value = None
        if self.is_in_dictionary[index]:
            dictionary_value = bool(self.base.lexicon.has_any_flag(WordFlag.VOWEL_SOUND, self.base_ids[index]))
        is_upper_case = self.tokens.cases.item(index) == LetterCase.UPPER
        return self.base.language.has_vowel_onset(self.tokens.get_word(index), dictionary_value, is_upper_case)

    def count_in_passage(self, ids: Ints, token_indices: Ints) -> Ints:
        return count_occurrences(self._sorted_keys, pack_keys(self.passage_indices[token_indices], ids))

    def get_word_counts(self, ids: Ints, token_indices: Ints | slice) -> Ints:
        return self.held_out_models.get_word_counts(ids, self.passage_indices[token_indices])

    def get_passage_frequencies(self, ids: Ints, token_indices: Ints | slice) -> Ints:
        return self.held_out_models.get_passage_frequencies(ids, self.passage_indices[token_indices])

    def get_log_frequencies(self, ids: Ints, token_indices: Ints | slice) -> Floats:
        """Return the larger of the base's and the workspace's log unigram probability for each of `ids`."""
        in_base = self.base.log_frequencies.take(self.model.vocabulary.to_base_ids(ids))
        token_counts = self.held_out_models.token_counts.take(self.passage_indices[token_indices])
        in_workspace = np.log(self.get_word_counts(ids, token_indices) / (token_counts + _PSEUDO_TOKEN_COUNT) + EPSILON)
        log_frequencies: Floats = np.maximum(in_base, in_workspace)
        return log_frequencies

    def score_rows(self, rows: Ints, token_indices: Ints, context_length: int = 1) -> MixtureScores:
        """Return the scores of `rows[:, context_length:]`, given a token index for each row of ids."""
        return self.held_out_models.score_tokens(rows, self.passage_indices[token_indices, None], context_length)

    @cached_property
    def _sorted_keys(self) -> Ints:
        return np.sort(pack_keys(self.passage_indices, self.ids))


def _join_with_padding(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([part for array in arrays for part in (_PADDING, array)][1:])


def shift_right(flags: Bools) -> Bools:
    """Return, for each token, the value in `flags` of the previous token."""
    return np.concatenate(([False], flags[:-1]))


def shift_left(flags: Bools) -> Bools:
    """Return, for each token, the value in `flags` of the next token."""
    return np.concatenate((flags[1:], [False]))


def mark_neighbors(flags: Bools) -> Bools:
    """Return whether the previous or the next token is set in `flags`."""
    return shift_right(flags) | shift_left(flags)


def count_occurrences(sorted_values: Ints, values: Ints) -> Ints:
    return sorted_values.searchsorted(values, side="right") - sorted_values.searchsorted(values)
