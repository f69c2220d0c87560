"""Runs of sentences with the same opening, and sentences that are also in another file."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ngram_ls.adaptation.corpus import MIN_DUPLICATE_SENTENCE_TOKENS, Corpus
from ngram_ls.analysis.explanations import format_count
from ngram_ls.arrays import Bools, Ints, concatenate_ranges
from ngram_ls.languages.english import style_words
from ngram_ls.revision.draft import Draft
from ngram_ls.revision.entries import MAX_ENTRIES, MAX_LOCATIONS, Entry, Section
from ngram_ls.revision.occurrences import Occurrence
from ngram_ls.revision.search import search_streams
from ngram_ls.revision.token_streams import TokenStream
from ngram_ls.text.passages import Sentences

_MIN_RUN_LENGTH = 3
_MIN_DETERMINER_RUN_LENGTH = 4
"""For sentences that share only "The" or the like, which a reader hardly notices."""
_MAX_OPENING_LENGTH = 5
_ITEM_MARKER = re.compile(r"(?:(?:^|[\r\n\"])[ \t>]*(?:[-*+•.#]+|\d+[.)])[ \t]|\||\\item\b|<li>|<td>)[^\w\r\n]*\Z")
"""List items, headings and table cells are parallel on purpose. A mask does not mark them, so this reads the source."""
_MAX_MARKER_LENGTH = 24
_MIN_DUPLICATE_WORD_COUNT = 7
_MIN_BOILERPLATE_COUNT = 4
"""A sentence with so many copies is probably from a template, so it is listed last."""


class _Run(NamedTuple):
    positions: Ints
    """Of the first word of each sentence."""
    opening_length: int


def find_repeated_openings(draft: Draft) -> Section:
    starts = draft.boundaries[:-1] + 1
    # An opening quotation mark or bracket is skipped.
    starts += ~draft.is_word[starts] & draft.is_word.take(starts + 1, mode="clip") & (np.diff(draft.boundaries) > 2)
    keys = np.where(draft.is_word[starts] & draft.is_in_prose[starts], draft.words[starts], -1 - np.arange(len(starts)))
    edges = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1, append=keys[-1:] - 1))
    runs = []
    for index in np.flatnonzero(np.diff(edges) >= _MIN_RUN_LENGTH).tolist():
        positions = starts[edges[index] : edges[index + 1]].tolist()
        for is_item, members in groupby(positions, lambda position: _starts_item(draft.locate_span(position, 1))):
            if not is_item and (run := _measure_run(draft, np.array(list(members)))):
                runs.append(run)
    runs.sort(key=lambda run: (-len(run.positions) - run.opening_length, run.positions[0]))
    entries = [
        Entry(
            draft.get_text(positions, length),
            len(positions),
            draft.locate_spans(positions, length),
            f"starts {len(positions):,} sentences in a row",
        )
        for positions, length in runs[:MAX_ENTRIES]
    ]
    return Section("openings", entries, len(runs) - len(entries))


def _starts_item(occurrence: Occurrence) -> bool:
    start = occurrence.start
    return bool(_ITEM_MARKER.search(occurrence.source.text, max(0, start - _MAX_MARKER_LENGTH), start))


def _measure_run(draft: Draft, positions: Ints) -> _Run | None:
    """Return the run of the sentences whose equal first words are at `positions`, or None if it is too short."""
    tokens = np.minimum(positions[:, None] + np.arange(_MAX_OPENING_LENGTH), len(draft.words) - 1)
    is_shared = (draft.words[tokens] == draft.words[tokens[0]]).all(axis=0) & draft.is_word[tokens[0]]
    length = int(is_shared.cumprod().sum())
    is_determiner = length == 1 and draft.table.words[draft.words[positions[0]]] in style_words.DETERMINERS
    min_length = _MIN_DETERMINER_RUN_LENGTH if is_determiner else _MIN_RUN_LENGTH
    return _Run(positions, length) if len(positions) >= min_length else None


def find_duplicate_tokens(draft: Draft, corpus: Corpus) -> tuple[Ints, Bools]:
    """Return the first of each set of equal long sentences that another file may have, and the tokens of all of them.

    The hash ignores the text of numbers and code, so `list_duplicates` compares the sentences.
    """
    hashes = Sentences.from_form_ids(draft.forms, draft.table).hashes
    lengths = np.diff(draft.boundaries)
    word_counts = np.add.reduceat(draft.is_word, draft.boundaries[:-1]) if len(lengths) else lengths
    is_long = (lengths >= MIN_DUPLICATE_SENTENCE_TOKENS) & (word_counts >= _MIN_DUPLICATE_WORD_COUNT)
    sentences = np.flatnonzero(is_long & draft.is_in_prose[draft.boundaries[1:]])
    is_other = np.ones(len(corpus.sentence_hashes), np.bool_)
    for stream in draft.streams:
        saved_sentences = corpus.get_sentence_range(stream.document.name)
        is_other[saved_sentences.start : saved_sentences.stop] = False
    distinct_hashes, firsts, inverse = np.unique(hashes[sentences], return_index=True, return_inverse=True)
    documents = draft.document_starts.searchsorted(draft.boundaries[sentences], side="right")
    is_shared = np.isin(distinct_hashes, corpus.sentence_hashes[is_other])
    is_shared[inverse[documents != documents[firsts[inverse]]]] = True
    copies = sentences[is_shared[inverse]]
    is_duplicate = np.zeros(len(draft.forms), np.bool_)
    is_duplicate[concatenate_ranges(draft.boundaries[copies] + 1, lengths[copies])] = True
    return np.sort(sentences[firsts[is_shared]]), is_duplicate


def list_duplicates(draft: Draft, sentences: Ints, streams: Sequence[TokenStream]) -> Section:
    """Return those of the draft's `sentences` that `streams` have in two files or more, the longest first."""
    lengths = np.diff(draft.boundaries)[sentences] - 1
    order = (-lengths).argsort(kind="stable").tolist()
    entries: list[Entry] = []
    while order and len(entries) < MAX_ENTRIES:
        index = order.pop(0)
        pattern = draft.get_pattern(int(draft.boundaries[sentences[index]]) + 1, int(lengths[index]))
        result = search_streams(pattern, streams, MAX_LOCATIONS)
        if len({match.source for match in result.matches}) > 1:
            detail = f"{format_count(result.match_count)}, in different files"
            entries.append(Entry(pattern.format_text(), result.match_count, result.matches, detail))
    entries.sort(key=lambda entry: entry.count >= _MIN_BOILERPLATE_COUNT)
    return Section("duplicates", entries, len(order))
