"""Sentences and passages: the units that are held out of the corpus when a text is scored."""

from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.byte_split import HASH_MULTIPLIER
from ngram_ls.text.symbol_table import BOUNDARY, SymbolTable

MIN_PASSAGE_TOKENS = 1750
"""Passages average twice this: about 3,000 words."""

_MAX_SENTENCE_TOKENS = 3 * MIN_PASSAGE_TOKENS
"""A longer sentence is split, and its parts still make passages of the minimum length."""
_BATCH_SIZE = 1 << 16
"""In sentences. It bounds the memory of the intermediate arrays."""


@dataclass(frozen=True)
class Sentences:
    boundaries: Ints
    """The index of each boundary token. Sentence `n` lies between `boundaries[n]` and `boundaries[n + 1]`."""
    hashes: Ints
    """The hash of the words of each sentence. It is independent of letter case and of the symbol table."""

    @classmethod
    def from_form_ids(cls, forms: Ints, table: SymbolTable) -> "Sentences":
        boundaries = np.flatnonzero(forms == BOUNDARY)
        form_hashes = table.hash_of_word.values.take(table.word_of_form.values) * HASH_MULTIPLIER
        hashes = np.empty(len(boundaries) - 1, np.uint64)
        for first in range(0, len(hashes), _BATCH_SIZE):
            batch = boundaries[first : first + _BATCH_SIZE + 1]
            token_hashes = form_hashes.take(forms[batch[0] : batch[-1] + 1])
            bigram_hashes = (token_hashes[:-1] ^ (token_hashes[1:] >> np.uint64(23))) * HASH_MULTIPLIER
            hashes[first : first + _BATCH_SIZE] = np.add.reduceat(
                bigram_hashes ^ (bigram_hashes >> np.uint64(31)), batch[:-1] - batch[0]
            )
        return cls(boundaries, hashes)

    def __len__(self) -> int:
        return len(self.hashes)

    def get_slice(self, first: int, last: int) -> "Sentences":
        return Sentences(self.boundaries[first : last + 1], self.hashes[first:last])

    def find_passage_starts(self) -> list[int]:
        """Return the index of the first sentence of each passage.

        This is content-defined chunking, so an edit moves only the starts near it.
        """
        starts = [0]
        boundaries = self.boundaries
        if boundaries[-1] - boundaries[0] >= 2 * MIN_PASSAGE_TOKENS:
            remainders = (self.hashes % np.uint64(MIN_PASSAGE_TOKENS)).astype(np.int64)
            for sentence_index in np.flatnonzero(remainders < np.diff(boundaries)).tolist():
                if (
                    min(
                        boundaries[sentence_index] - boundaries[starts[-1]], boundaries[-1] - boundaries[sentence_index]
                    )
                    >= MIN_PASSAGE_TOKENS
                ):
                    starts.append(sentence_index)
        return starts


def split_long_sentences(forms: Ints, table: SymbolTable) -> Ints:
    """Return `forms` with boundaries in place of a few tokens of each sentence that is too long for a passage.

    That bounds the cost of a passage in text without punctuation. Each replaced token is the most frequent word in its
    window, so it is unlikely to be an error. Its neighbors select the occurrence, so an edit moves few of them.
    """
    if len(forms) <= _MAX_SENTENCE_TOKENS:
        return forms
    boundaries = np.flatnonzero(forms == BOUNDARY)
    long_sentences = np.flatnonzero(np.diff(boundaries) > _MAX_SENTENCE_TOKENS)
    forms = forms.copy() if len(long_sentences) else forms
    for start, end in zip(boundaries[long_sentences].tolist(), boundaries[long_sentences + 1].tolist(), strict=True):
        while end - start > _MAX_SENTENCE_TOKENS:
            first = start + MIN_PASSAGE_TOKENS
            words = table.word_of_form.values.take(
                forms[first - 1 : end - MIN_PASSAGE_TOKENS][: 2 * MIN_PASSAGE_TOKENS]
            )
            hashes = table.hash_of_word.values.take(words)
            distinct_hashes, counts = np.unique(hashes[1:-1], return_counts=True)
            offsets = np.flatnonzero(hashes[1:-1] == distinct_hashes[counts.argmax()])
            context_hashes = (hashes[offsets] * HASH_MULTIPLIER + hashes[offsets + 2]) * HASH_MULTIPLIER
            start = first + int(offsets[context_hashes.argmin()])
            forms[start] = BOUNDARY
    return forms
