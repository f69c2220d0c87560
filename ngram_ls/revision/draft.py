"""The documents under revision as one token sequence, with the statistics of its words."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.languages.english import style_words
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.revision.entries import MAX_LOCATIONS
from ngram_ls.revision.occurrences import Occurrence
from ngram_ls.revision.patterns import Pattern
from ngram_ls.revision.token_streams import DocumentStream
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, SymbolTable, TokenType

COMMON_FREQUENCY = 4e-4
"""In the base model. Words above it, such as "said" and "make", can recur without a reader noticing."""
_MAX_UNKNOWN_SHARE = 0.25
"""Of the words of an English sentence. In German or French, about half are unknown."""
MIN_COUNT = 3
"""Two uses of a word are no habit."""
MIN_KEYNESS = 10.83
"""The log-likelihood ratio at p = 0.001, by the chi-squared distribution with one degree of freedom."""


def compute_keyness(counts: Ints | Floats, expected_counts: Floats) -> Floats:
    """Return the log-likelihood ratio G² of Poisson `counts` (Dunning 1993), or 0 where they are not above expected."""
    excess_counts = np.maximum(counts, expected_counts)
    keyness: Floats = 2 * (excess_counts * np.log(excess_counts / expected_counts) - excess_counts + expected_counts)
    return keyness


class Draft:
    """Arrays are indexed by token position or, where their docstrings say so, by the word ids of `table`."""

    def __init__(self, base: BaseModel, documents: Sequence[Document]) -> None:
        self.base = base
        self.streams = list(map(DocumentStream, documents))
        self.table = table = SymbolTable()
        parts = [document.tokens for document in documents]
        form_maps = {part.table: np.array(table.intern_forms(part.table.forms)) for part in parts}
        self.document_starts = np.cumsum([0, *map(len, parts)])
        self.forms: Ints = np.concatenate([*(form_maps[part.table].take(part.forms) for part in parts), [BOUNDARY]])
        self.words: Ints = table.word_of_form.values.take(self.forms)
        self.types: Ints = table.type_of_word.values.take(self.words)
        self.is_word: Bools = self.types == TokenType.WORD
        self.has_capital: Bools = table.case_of_form.values.take(self.forms) > LetterCase.LOWER
        self.boundaries = np.flatnonzero(self.forms == BOUNDARY)
        self.word_count = max(1, int(self.is_word.sum()))
        self.base_ids = base.get_ids(table)
        """By word."""

    def count_words(self, is_selected: Bools) -> Ints:
        """Return, by word, the number of its tokens that are selected."""
        return np.bincount(self.words[is_selected], minlength=len(self.table.words))

    def is_listed(self, words: Collection[str]) -> Bools:
        """Return, by word, whether it is one of `words`."""
        return np.fromiter(map(words.__contains__, self.table.words), np.bool_, len(self.table.words))

    def has_suffix(self, suffixes: tuple[str, ...]) -> Bools:
        """Return, by word, whether it ends in one of `suffixes`."""
        return np.array([word.endswith(suffixes) for word in self.table.words])

    def compute_lift(self, context: Sequence[str]) -> Floats:
        """Return, by word, how many times likelier it is after the words `context` than in general."""
        model = self.base.model
        distribution = model.get_distribution(model.vocabulary.get_ids(context).tolist())
        lifts: Floats = np.where(self.base_ids == UNKNOWN, 0, distribution.take(self.base_ids)) / self.frequencies
        return lifts

    def has_class_of(self, example_words: Collection[str]) -> Bools:
        """Return, by word, whether the base model puts it in the class of one of `example_words`."""
        classes = self.base.lexicon.class_model.word_classes
        example_classes = classes.take(self.base.model.vocabulary.get_ids(list(example_words)))
        has_class: Bools = np.isin(classes.take(self.base_ids), example_classes) & (self.base_ids != UNKNOWN)
        return has_class

    @cached_property
    def counts(self) -> Ints:
        """By word. Punctuation, numbers and code have 0."""
        return self.count_words(self.is_word)

    @cached_property
    def frequencies(self) -> Floats:
        """By word, in the base model. An unknown word gets that of the rarest known one."""
        log_frequencies = self.base.log_frequencies
        rarest = log_frequencies.min()
        return np.exp(np.where(self.base_ids == UNKNOWN, rarest, log_frequencies.take(self.base_ids)), dtype=np.float64)

    @cached_property
    def expected_counts(self) -> Floats:
        """By word, in general English of the same length."""
        return self.frequencies * self.word_count

    @cached_property
    def is_crutch(self) -> Bools:
        """By word."""
        return self.is_listed(style_words.CRUTCH_WORDS)

    @cached_property
    def is_noun(self) -> Bools:
        """By word."""
        return self.has_class_of(style_words.NOUN_EXAMPLES)

    @cached_property
    def is_key(self) -> Bools:
        """By word: whether it is far more frequent here than in general English."""
        return (compute_keyness(self.counts, self.expected_counts) >= MIN_KEYNESS) & (self.counts >= MIN_COUNT)

    @cached_property
    def is_in_prose(self) -> Bools:
        """Whether the token is in a sentence that ends with punctuation, unlike a heading, label or table cell."""
        ends_with_punctuation = self.types[self.boundaries[1:] - 1] == TokenType.PUNCTUATION
        return np.append(False, ends_with_punctuation.repeat(np.diff(self.boundaries)))

    @cached_property
    def is_in_compound(self) -> Bools:
        """Whether a hyphen or a slash is next to the token."""
        is_joiner = self.is_listed({"-", "/"})[self.words]
        return np.roll(is_joiner, 1) | np.roll(is_joiner, -1)

    @cached_property
    def is_in_english(self) -> Bools:
        """Whether the dictionary has most of the words of the token's sentence."""
        is_unknown = self.is_jargon[self.words]
        unknown_counts, word_counts = (np.diff(flags.cumsum()[self.boundaries]) for flags in (is_unknown, self.is_word))
        return np.append(False, (unknown_counts <= _MAX_UNKNOWN_SHARE * word_counts).repeat(np.diff(self.boundaries)))

    @cached_property
    def is_name(self) -> Bools:
        """By word: whether it is a proper noun, or mostly has a capital in the middle of a sentence."""
        follows_word = self.is_word & np.roll(self.is_word, 1)
        is_capitalized = 2 * self.count_words(follows_word & self.has_capital) > self.count_words(follows_word)
        is_name: Bools = is_capitalized | self.base.lexicon.has_any_flag(WordFlag.PROPER_NOUN, self.base_ids)
        return is_name & (self.frequencies < COMMON_FREQUENCY)

    @cached_property
    def is_jargon(self) -> Bools:
        """By word: whether it is a word that the dictionary lacks."""
        flags = WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY
        return ~self.base.lexicon.has_any_flag(flags, self.base_ids) & (self.counts > 0)

    def find_document(self, position: int) -> tuple[DocumentStream, int]:
        """Return the document that has the token at `position`, and the token's index in it."""
        index = int(self.document_starts.searchsorted(position, side="right")) - 1
        return self.streams[index], position - int(self.document_starts[index])

    def locate_span(self, position: int, length: int) -> Occurrence:
        stream, index = self.find_document(position)
        return next(stream.locate_spans(np.array([index]), length))

    def locate_spans(self, positions: Ints, length: int) -> list[Occurrence]:
        """Return the spans of the `length` tokens at the first MAX_LOCATIONS of `positions`."""
        return [self.locate_span(position, length) for position in positions[:MAX_LOCATIONS].tolist()]

    def get_pattern(self, position: int, length: int) -> Pattern:
        stream, index = self.find_document(position)
        return Pattern.from_tokens(stream.document, index, index + length)

    def get_text(self, positions: Ints, length: int) -> str:
        """Return the text of the `length` tokens at each of `positions`, capitalized as in the middle of a sentence."""
        position = positions[self.is_word[positions - 1].argmax()]
        return self.get_pattern(int(position), length).format_text()
