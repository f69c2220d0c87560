"""The context of the word at the cursor: its n-gram histories, dialect, language and letter case."""

from collections import Counter
from functools import cached_property

import numpy as np

from ngram_ls.arrays import MergedIds
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.prediction.corpus_statistics import HeldOutCorpus
from ngram_ls.prediction.cursor_language import CursorLanguage, identify_cursor_language
from ngram_ls.prediction.document_context import DocumentContext
from ngram_ls.prediction.options import SuggestOptions
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.chunks import OPEN_QUOTE
from ngram_ls.text.symbol_table import LetterCase, TokenType
from ngram_ls.text.tokens import Tokens

_RECENT_TOKEN_COUNT = 200
_TITLE_CASE_WINDOW = 5
_LANGUAGE_PRIOR_WEIGHT = 20
"""The weight of the workspace's out-of-vocabulary rate, in words of the document."""
_OTHER_LANGUAGE_OOV_RATE = 0.3


class PredictionContext:
    """Everything that is independent of the typed prefix, and so is shared by all keystrokes of one word."""

    def __init__(
        self,
        corpus: HeldOutCorpus,
        tokens: Tokens,
        token_index: int,
        document_name: str | None,
        options: SuggestOptions,
        max_ngram_length: int | None = None,
    ) -> None:
        """With `max_ngram_length`, no longer n-gram of `corpus` is used."""
        self.corpus = corpus
        self.tokens = tokens
        self.token_index = token_index
        self.document_name = document_name
        self.options = options
        self.model = corpus.statistics.model
        self.base_statistics = corpus.statistics.base_statistics
        self.vocabulary = self.model.vocabulary
        self.mixture = corpus.model.mixture
        self.document = document = DocumentContext(self.model, tokens, token_index, options.user_words)
        dialects = self.base_statistics.dialects
        document_evidence = dialects.count_dialect_evidence(document.used_word_ids, document.used_form_counts)
        self.dialect = dialects.choose_dialect(document_evidence, corpus.dialect_evidence, options.english)
        self.base_history = self.base_statistics.canonical_ids.take(document.history[-MAX_ORDER:], mode="clip").tolist()
        self.max_ngram_length = max_ngram_length
        self.corpus_history = document.history.copy()
        """The history as it is looked up in the corpus, where UNKNOWN never occurs."""
        if max_ngram_length:
            self.corpus_history[: len(document.history) - (max_ngram_length - 1)] = UNKNOWN
        self.workspace_history = self.mixture.to_workspace_ids(self.corpus_history).tolist()

    def limit_ngram_length(self, max_ngram_length: int) -> "PredictionContext":
        """Return this context with the corpus's n-grams limited to `max_ngram_length`. With 0, it has no corpus."""
        corpus = self.corpus if max_ngram_length else self.corpus.statistics.empty_corpus
        return PredictionContext(
            corpus, self.tokens, self.token_index, self.document_name, self.options, max_ngram_length
        )

    def is_valid_for(
        self, tokens: Tokens, token_index: int, document_name: str | None, options: SuggestOptions
    ) -> bool:
        """Return whether the arguments differ from this context's at most in the token at `token_index`."""
        key = self.tokens.table, self.token_index, self.document_name, self.options
        if key != (tokens.table, token_index, document_name, options) or len(tokens) != len(self.tokens):
            return False
        is_different = self.tokens.forms != tokens.forms
        return bool(np.count_nonzero(is_different) == is_different.item(token_index))

    @property
    def follows_hyphen(self) -> bool:
        return bool(self.document.history[-1] == self.base_statistics.hyphen_id)

    def get_hyphen_rate(self, word_id: int) -> float:
        """Return how often a hyphen follows `word_id`: in the document or in the corpus, whichever is higher."""
        workspace_id = self.vocabulary.to_workspace_id(word_id)
        corpus_count = self.model.full_model.word_counts.item(workspace_id)
        corpus_rate = self.corpus.statistics.hyphen_counts.item(workspace_id) / max(1, corpus_count)
        hyphen_count = self._hyphen_counts.get(word_id, 0)
        document_rate = hyphen_count and hyphen_count / max(1, self.document.word_counts.item(word_id))
        return float(max(corpus_rate, document_rate))

    @cached_property
    def _hyphen_counts(self) -> Counter[int]:
        ids = self.document.ids
        return Counter(ids[:-1][ids[1:] == self.base_statistics.hyphen_id].tolist())

    @cached_property
    def is_sentence_start(self) -> bool:
        bigram: list[int] = self.document.history[-2:].tolist()
        return bigram[1] == BOUNDARY or bigram == [BOUNDARY, self.vocabulary.base.get_id(OPEN_QUOTE)]

    @cached_property
    def is_title_cased(self) -> list[bool]:
        """For each preceding token, nearest first: whether it is a lower-case word capitalized mid-sentence."""
        document = self.document
        has_capitalized_form = self.base_statistics.has_capitalized_form
        flags = [False] * _TITLE_CASE_WINDOW
        for distance, index in zip(range(_TITLE_CASE_WINDOW), range(document.cursor_index - 1, 0, -1), strict=False):
            if BOUNDARY in document.ids[index - 1 : index + 1].tolist():
                break
            word_id = document.ids.item(index)
            flags[distance] = (
                document.types.item(index - 1) == TokenType.WORD
                and document.cases.item(index) > LetterCase.LOWER
                and word_id < len(self.vocabulary.base)
                and not has_capitalized_form[word_id]
            )
        return flags

    @cached_property
    def recent_word_ids(self) -> MergedIds:
        window = slice(max(0, self.document.cursor_index - _RECENT_TOKEN_COUNT), self.document.cursor_index)
        ids: MergedIds = self.document.ids[window][self.document.types[window] == TokenType.WORD.value]
        return ids

    @cached_property
    def dictionary_oov_rate(self) -> float:
        """The smoothed fraction of `recent_word_ids` that are not in the dictionary."""
        is_in_dictionary = self.base_statistics.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, self.recent_word_ids)
        return np.count_nonzero(~is_in_dictionary) / (len(is_in_dictionary) + 3)

    @cached_property
    def cursor_language(self) -> CursorLanguage | None:
        """The language at the cursor, if it is identified and may be another than English."""
        return identify_cursor_language(self)

    @cached_property
    def is_other_language(self) -> bool:
        """Whether the text before the cursor is not in the base model's language, with the workspace as the prior."""
        if self.cursor_language:
            return self.cursor_language.english_probability < 0.5
        word_count = len(self.recent_word_ids)
        oov_count = self.dictionary_oov_rate * word_count + self.mixture.base_oov_rate * _LANGUAGE_PRIOR_WEIGHT
        return oov_count / (word_count + _LANGUAGE_PRIOR_WEIGHT) > _OTHER_LANGUAGE_OOV_RATE
