"""Tokenization of a corpus in independent parts, which can run in parallel and are then merged."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import GrowableArray, Ints, sum_by_group
from ngram_ls.lm.vocabulary import BOUNDARY
from ngram_ls.text.formats import Format
from ngram_ls.text.symbol_table import LetterCase, SymbolTable
from ngram_ls.text.tokens import tokenize_to_form_ids
from ngram_ls.toolkit.reading import Progress

_MIN_PART_LENGTH = 500_000
"""In characters. A shorter part does not repay a fork and a merge."""
_MAX_PROCESS_COUNT = 4
_PART_COST = 1_000_000
"""The same for every part, and high enough that `map_in_processes` gives each part a process."""


class TokenizedPart(NamedTuple):
    """Strings are joined by line feeds, and bytes are int32 arrays.

    This is quick to send between processes. It also has no reference to the symbol table, whose heap can be freed.
    """

    words: str
    tokens: bytes
    """Indices into `words`, with a BOUNDARY after each sentence."""
    word_counts: bytes
    """How often each word occurs in its normalized form."""
    variants: str
    """The other surface forms."""
    variant_words: bytes
    variant_counts: bytes
    """Excludes sentence-initial capitalization."""


def tokenize_masks(masks: Iterable[str]) -> TokenizedPart:
    table = SymbolTable()
    blocks = [tokenize_to_form_ids(mask, table) for mask in masks]
    word_of_form = table.word_of_form.values
    form_counts = np.zeros(len(table.forms), np.int32)
    initial_counts = np.zeros(len(table.forms), np.int32)
    for forms in blocks:
        np.add.at(form_counts, forms[1:], np.int32(1))
        np.add.at(initial_counts, forms[1:][forms[:-1] == BOUNDARY], np.int32(1))
    form_counts -= initial_counts * (table.case_of_form.values == LetterCase.CAPITAL)
    all_forms = np.array(table.forms, object)
    is_normalized = all_forms == np.array(table.words, object)[word_of_form]
    is_variant = ~is_normalized & (form_counts > 0)
    return TokenizedPart(
        "\n".join(table.words),
        b"".join(word_of_form.take(forms[1:]).data for forms in blocks),
        sum_by_group(word_of_form, form_counts * is_normalized, len(table.words)).astype(np.int32).tobytes(),
        "\n".join(all_forms[is_variant]),
        word_of_form[is_variant].tobytes(),
        form_counts[is_variant].tobytes(),
    )


def tokenize_sources(sources: Sequence[tuple[Format, str]], progress: Progress | None) -> list[TokenizedPart]:
    """Return `sources` masked and tokenized, in consecutive parts. A long text is divided among processes."""
    offsets = np.cumsum([0, *(len(source) for _, source in sources)])
    part_count = max(1, min(os.cpu_count() or 1, _MAX_PROCESS_COUNT, int(offsets[-1]) // _MIN_PART_LENGTH))
    limits = [0, *offsets.searchsorted(offsets[-1] * np.arange(1, part_count) // part_count).tolist(), len(sources)]

    def iterate_masks(part_index: int) -> Iterator[str]:
        start, end = limits[part_index : part_index + 2]
        for completed_count, (format, source) in enumerate(sources[start:end], 1):
            yield format.mask_source(source)
            if progress and os.getpid() == parent_id:
                progress(start + completed_count, end)

    parent_id = os.getpid()
    if part_count == 1:
        return [tokenize_masks(iterate_masks(0))]
    from ngram_ls.workspace.parallel import map_in_processes

    costs = [_PART_COST] * part_count
    return map_in_processes(lambda index: tokenize_masks(iterate_masks(index)), costs, TokenizedPart, part_count)


def merge_parts(parts: Sequence[TokenizedPart]) -> tuple[list[str], Ints, list[str]]:
    """Return the `words`, `tokens` and `preferred_forms` of the Text that is the concatenation of `parts`."""
    word_ids: dict[str, int] = defaultdict(count().__next__)
    id_maps = [np.fromiter(map(word_ids.__getitem__, part.words.split("\n")), np.int32) for part in parts]
    words = list(word_ids)
    word_counts = np.zeros(len(word_ids), np.int32)
    variant_counts = Counter[tuple[str, int]]()
    blocks = [np.array([BOUNDARY], np.int32)]
    for part, id_map in zip(parts, id_maps, strict=True):
        blocks.append(id_map[np.frombuffer(part.tokens, np.int32)])
        word_counts[id_map] += np.frombuffer(part.word_counts, np.int32)
        keys = zip(
            part.variants.split("\n"), id_map[np.frombuffer(part.variant_words, np.int32)].tolist(), strict=False
        )
        variant_counts.update(dict(zip(keys, np.frombuffer(part.variant_counts, np.int32).tolist(), strict=True)))
    preferred_forms = [""] * len(words)
    max_counts = word_counts.tolist()
    for (form, word_id), form_count in variant_counts.items():
        # In a tie, the greater string wins, which is the one in lower case.
        if (form_count, form) > (max_counts[word_id], preferred_forms[word_id] or words[word_id]):
            max_counts[word_id] = form_count
            preferred_forms[word_id] = form
    return words, np.concatenate(blocks), preferred_forms


def concatenate_blocks(blocks: Iterable[Ints]) -> Ints:
    """Return a BOUNDARY followed by `blocks`."""
    tokens = GrowableArray(np.int32)
    tokens.append(BOUNDARY)
    for block in blocks:
        tokens.extend_array(block)
    return tokens.values
