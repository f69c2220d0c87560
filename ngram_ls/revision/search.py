"""The concordance of a phrase, and the longest phrase around a word that is used elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.revision.fillers import PredictedPhrase
from ngram_ls.revision.occurrences import Occurrence
from ngram_ls.revision.patterns import MAX_QUERY_TOKENS, Pattern
from ngram_ls.revision.token_streams import ABSENT, DocumentStream, TokenStream
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType

MAX_MATCHES = 1000
"""The default limit. Each match costs a read of its file, and nobody reads more."""
MAX_PHRASES = 100


@dataclass(frozen=True)
class PhraseCount:
    text: str
    count: int


@dataclass(frozen=True)
class SearchResult:
    matches: list[Occurrence]
    match_count: int
    """Including those past the limit."""
    phrases: list[PhraseCount]
    """The distinct matched phrases, most frequent first, up to MAX_PHRASES."""
    phrase_count: int
    predictions: list[PredictedPhrase] = field(default_factory=list)
    """The base model's likeliest phrases, if a query with a wildcard has no match."""


def search_streams(pattern: Pattern, streams: Sequence[TokenStream], limit: int) -> SearchResult:
    """Return the first `limit` matches of `pattern`, in the order of `streams`, and the counts of all."""
    matches: list[Occurrence] = []
    filler_counts: Counter[tuple[str, ...]] = Counter()
    for stream in streams:
        positions = pattern.find_matches(stream)
        matches += stream.locate_spans(positions[: limit - len(matches)], len(pattern))
        filler_counts.update(_count_fillers(stream, positions, pattern.wildcard_indices))
    spellings_by_words = defaultdict[tuple[str, ...], list[tuple[str, ...]]](list)
    for fillers, _ in filler_counts.most_common():
        spellings_by_words[tuple(map(normalize_word, fillers))].append(fillers)
    counts = Counter(
        {spellings[0]: sum(map(filler_counts.__getitem__, spellings)) for spellings in spellings_by_words.values()}
    )
    phrases = [PhraseCount(pattern.format_text(fillers), count) for fillers, count in counts.most_common(MAX_PHRASES)]
    return SearchResult(matches, counts.total(), phrases, len(counts))


def _count_fillers(stream: TokenStream, positions: Ints, wildcard_indices: list[int]) -> dict[tuple[str, ...], int]:
    """Return the number of the matches at `positions` for each sequence of surface forms at the wildcards."""
    if not wildcard_indices:
        return {(): len(positions)} if len(positions) else {}
    columns = (stream.get_form_ids(positions + index).tolist() for index in wildcard_indices)
    counts = Counter(zip(*columns, strict=True))
    return {tuple(map(stream.get_form, form_ids)): count for form_ids, count in counts.items()}


def find_longest_phrase(origin: Document, index: int, streams: Sequence[TokenStream]) -> Pattern:
    """Return the longest phrase around the word at the token `index` of `origin` that `streams` have elsewhere.

    A phrase lies in one sentence, starts and ends with a word, and has no code or number. Of equally long ones, the
    most frequent is chosen. If there is none, the result is the word alone.
    """
    tokens = origin.tokens
    extent_counts: Counter[tuple[int, int]] = Counter()
    for stream in streams:
        if (word_id := stream.get_word_id(tokens.get_word(index))) != ABSENT:
            positions = stream.find_positions([word_id])[1]
            if isinstance(stream, DocumentStream) and stream.document is origin:
                positions = positions[positions != index]
            left, right = (_measure_extents(origin, index, stream, positions, step) for step in (-1, 1))
            keys, counts = np.unique(left * MAX_QUERY_TOKENS + right, return_counts=True)
            extent_counts.update(
                {
                    divmod(key, MAX_QUERY_TOKENS): count
                    for key, count in zip(keys.tolist(), counts.tolist(), strict=True)
                }
            )

    def rank_extent(extent: tuple[int, int]) -> tuple[int, int]:
        types = tokens.types[index - extent[0] : index + extent[1] + 1]
        return int(np.count_nonzero(types == TokenType.WORD)), extent_counts[extent]

    left_extent, right_extent = max(extent_counts, key=rank_extent, default=(0, 0))
    return Pattern.from_tokens(origin, index - left_extent, index + right_extent + 1)


def _measure_extents(origin: Document, index: int, stream: TokenStream, positions: Ints, step: int) -> Ints:
    """Return the distance from each of `positions`, in the direction `step`, of the last word that matches `origin`."""
    tokens = origin.tokens
    extents = np.zeros(len(positions), np.int32)
    active = np.arange(len(positions))
    for distance in range(1, MAX_QUERY_TOKENS):
        token_type = tokens.types[index + step * distance]
        if token_type not in (TokenType.WORD, TokenType.PUNCTUATION) or not len(active):
            break
        word_id = stream.get_word_id(tokens.get_word(index + step * distance))
        active = active[stream.get_word_ids(positions[active] + step * distance) == word_id]
        if token_type == TokenType.WORD:
            extents[active] = distance
    return extents
