"""A tokenized text, from the product's tokenizer or, if pretokenized, split at whitespace and line ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from ngram_ls.arrays import Bools, Ints, count_values
from ngram_ls.byte_split import ByteFields, FieldInterner
from ngram_ls.errors import NgramError
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED, UNKNOWN, Vocabulary
from ngram_ls.text.formats import PLAIN
from ngram_ls.toolkit.reading import CorpusFiles, Paths, Progress, read_pretokenized_lines
from ngram_ls.toolkit.tokenization import concatenate_blocks, merge_parts, tokenize_masks, tokenize_sources

_BLOCK_LENGTH = 1 << 19


@dataclass(frozen=True, eq=False)
class Text:
    words: list[str]
    tokens: Ints
    """Indexes into `words`, with one BOUNDARY before, between and after the sentences."""
    preferred_forms: list[str] | None = None
    """Each word's most frequent surface form, or "" if that is the word itself. None for pretokenized text."""

    @classmethod
    def read(cls, paths: Paths, pretokenized: bool = False, progress: Progress | None = None) -> "Text":
        """Return the text of the files at `paths`, and of the documents in any directories among them."""
        files = CorpusFiles.from_paths(paths)
        if pretokenized:
            return cls.from_documents(chain.from_iterable(files.read_chunks(True, progress)), True)
        return cls(*merge_parts(tokenize_sources(files.read_sources(), progress)))

    @classmethod
    def of(cls, text: str, pretokenized: bool = False) -> "Text":
        return cls.from_documents(
            read_pretokenized_lines(text, "line ") if pretokenized else [PLAIN.mask_source(text)], pretokenized
        )

    @classmethod
    def from_documents(cls, documents: Iterable[str], pretokenized: bool) -> "Text":
        """Return the text of `documents`: masks or, if `pretokenized`, LF-terminated lines."""
        if pretokenized:
            interner = FieldInterner()
            interner.intern_fields(ByteFields.from_bytes(RESERVED[BOUNDARY].encode()))
            tokens = concatenate_blocks(interner.intern_fields(fields) for fields in _split_fields(documents))
            return cls(interner.get_fields_from(0), tokens)
        return cls(*merge_parts([tokenize_masks(documents)]))

    @property
    def is_pretokenized(self) -> bool:
        return self.preferred_forms is None

    @property
    def sentence_boundaries(self) -> Ints:
        """The indices of the BOUNDARY tokens. Sentence `n` lies between elements `n` and `n + 1`."""
        return np.flatnonzero(self.tokens == BOUNDARY)

    def select_sentences(self, is_selected: Bools) -> "Text":
        return replace(
            self, tokens=self.tokens[np.append(True, np.repeat(is_selected, np.diff(self.sentence_boundaries)))]
        )

    def iterate_sentences(self) -> Iterator[list[str]]:
        for start, end in pairwise(self.sentence_boundaries.tolist()):
            yield [self.words[word] for word in self.tokens[start + 1 : end].tolist()]

    def build_vocabulary(self, min_count: int = 1) -> tuple[Vocabulary, Ints]:
        """Return the vocabulary of the words with `min_count` occurrences, and the id in it of each of `words`."""
        if min_count < 1:
            raise NgramError(f"the minimum count must be 1 or more, not {min_count}")
        words = self.words
        frequent = np.flatnonzero(count_values(self.tokens, len(words)) >= min_count).tolist()
        indices = sorted((index for index in frequent if words[index] not in RESERVED), key=words.__getitem__)
        ids = np.full(len(words), UNKNOWN, np.int32)
        ids[BOUNDARY] = BOUNDARY
        ids[indices] = np.arange(len(indices)) + len(RESERVED)
        return Vocabulary.from_sorted_words([*RESERVED, *map(words.__getitem__, indices)]), ids

    def get_ids(self, vocabulary: Vocabulary) -> Ints:
        return vocabulary.get_ids(self.words)[self.tokens]


def _split_fields(documents: Iterable[str]) -> Iterator[ByteFields]:
    for lines in documents:
        start = 0
        while start < len(lines):
            end = lines.find("\n", start + _BLOCK_LENGTH) + 1 or len(lines)
            yield ByteFields.from_bytes(lines[start:end].encode(errors="replace").replace(b"\n", b" </s> "))
            start = end
