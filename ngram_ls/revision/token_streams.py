"""The tokens that a search runs over: the corpus, and parsed documents in place of their saved versions."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.token_spans import unpack_spans
from ngram_ls.adaptation.word_positions import find_word_positions
from ngram_ls.arrays import Bools, Ints
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.revision.occurrences import Occurrence, Source
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType

ABSENT = -1
"""The id of a word that a stream does not contain."""


class TokenStream(Protocol):
    """Tokens that start and end with a boundary. A position outside them reads as the nearest end."""

    def get_word_id(self, word: str) -> int:
        """Return the id of the normalized `word` in this stream, or ABSENT."""

    def get_word_ids(self, positions: Ints) -> Ints: ...

    def is_word(self, positions: Ints) -> Bools: ...

    def get_form_ids(self, positions: Ints) -> Ints: ...

    def get_form(self, form_id: int) -> str: ...

    def find_positions(self, word_ids: Sequence[int]) -> tuple[int, Ints]:
        """Return the index of the rarest of `word_ids`, and its sorted positions."""

    def find_document_indices(self, positions: Ints) -> Ints: ...

    def locate_spans(self, positions: Ints, length: int) -> Iterator[Occurrence]:
        """Yield the span of the `length` tokens from each of `positions`."""


@dataclass(frozen=True, eq=False)
class DocumentStream(TokenStream):
    document: Document

    @cached_property
    def source(self) -> Source:
        return Source(self.document.name, self.document.source, self.document)

    def get_word_id(self, word: str) -> int:
        return self.document.tokens.table.word_ids.get(word, ABSENT)

    def get_word_ids(self, positions: Ints) -> Ints:
        return self.document.tokens.words.take(positions, mode="clip")

    def is_word(self, positions: Ints) -> Bools:
        is_word: Bools = self.document.tokens.types.take(positions, mode="clip") == TokenType.WORD
        return is_word

    def get_form_ids(self, positions: Ints) -> Ints:
        return self.document.tokens.forms.take(positions)

    def get_form(self, form_id: int) -> str:
        return self.document.tokens.table.forms[form_id]

    def find_positions(self, word_ids: Sequence[int]) -> tuple[int, Ints]:
        index = int(self._word_counts.take(word_ids, mode="clip").argmin())
        return index, np.flatnonzero(self.document.tokens.words == word_ids[index])

    def find_document_indices(self, positions: Ints) -> Ints:
        return np.zeros_like(positions)

    def locate_spans(self, positions: Ints, length: int) -> Iterator[Occurrence]:
        tokens = self.document.tokens
        for start, end in zip(
            tokens.starts[positions].tolist(), tokens.ends[positions + length - 1].tolist(), strict=True
        ):
            yield Occurrence(self.source, start, end)

    @cached_property
    def _word_counts(self) -> Ints:
        return np.bincount(self.document.tokens.words)


class CorpusStream(TokenStream):
    def __init__(
        self, corpus: Corpus, skipped_names: Collection[str | None], read_source: Callable[[str], str]
    ) -> None:
        """The documents `skipped_names` are not searched. `read_source` returns the text of any other, by name."""
        self._corpus = corpus
        self._read_source = read_source
        self._sources: dict[int, Source] = {}
        self._document_starts = corpus.sentence_boundaries[corpus.document_starts]
        self._is_word = np.ones(len(corpus.word_counts), np.bool_)
        self._is_word[corpus.non_word_ids] = False
        sentence_ranges = filter(None, map(corpus.get_sentence_range, skipped_names))
        edges = sorted(edge for sentences in sentence_ranges for edge in (sentences.start, sentences.stop))
        self._skipped_edges = corpus.sentence_boundaries[np.array(edges, np.intp)]

    def get_word_id(self, word: str) -> int:
        word_id = self._corpus.model.vocabulary.get_id(word)
        return ABSENT if word_id == UNKNOWN else word_id

    def get_word_ids(self, positions: Ints) -> Ints:
        return self._corpus.word_of_form.take(self._corpus.form_ids.take(positions, mode="clip"))

    def is_word(self, positions: Ints) -> Bools:
        return self._is_word.take(self.get_word_ids(positions))

    def get_form_ids(self, positions: Ints) -> Ints:
        return self._corpus.form_ids.take(positions)

    def get_form(self, form_id: int) -> str:
        return self._corpus.forms[form_id]

    def find_positions(self, word_ids: Sequence[int]) -> tuple[int, Ints]:
        corpus = self._corpus
        index = int(corpus.word_counts.take(word_ids).argmin())
        positions = find_word_positions(corpus, word_ids[index])
        # A position after an odd number of edges is inside a skipped document.
        return index, positions[self._skipped_edges.searchsorted(positions) % 2 == 0]

    def find_document_indices(self, positions: Ints) -> Ints:
        return self._document_starts.searchsorted(positions) - 1

    def locate_spans(self, positions: Ints, length: int) -> Iterator[Occurrence]:
        starts = unpack_spans(self._corpus.token_spans[positions])[0]
        ends = unpack_spans(self._corpus.token_spans[positions + length - 1])[1]
        document_indices = self.find_document_indices(positions)
        for index, start, end in zip(document_indices.tolist(), starts.tolist(), ends.tolist(), strict=True):
            if index not in self._sources:
                name = self._corpus.names[index]
                self._sources[index] = Source(name, self._read_source(name))
            yield Occurrence(self._sources[index], start, end)
