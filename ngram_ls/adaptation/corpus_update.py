"""Replaces a few documents of a corpus. The result equals that of `Corpus.from_builder` on all of them."""

from bisect import bisect_left
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus, count_passage_frequencies, find_duplicate_sentences
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.corpus_metadata import CorpusMetadata
from ngram_ls.adaptation.positional_index import build_positional_index
from ngram_ls.arrays import Bools, Ints, concatenate_ranges, count_values
from ngram_ls.lm.kneser_ney_update import update_model
from ngram_ls.lm.splice import Splice
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.vocabulary import RESERVED, UNKNOWN, Vocabulary
from ngram_ls.text.passages import Sentences
from ngram_ls.text.symbol_table import BOUNDARY, TokenType, get_token_type

MAX_CHANGED_FRACTION = 0.1
"""If more of the tokens are removed or added, counting all of them again is faster."""
_BLOCK_SIZE = 1 << 15
"""In tokens. It bounds the size of temporary arrays."""


class _Run(NamedTuple):
    """Consecutive documents of the previous corpus or, if `is_added`, of the new documents."""

    is_added: bool
    first: int
    end: int


class _Merge(NamedTuple):
    """How the words or the forms of the new documents join those of the previous corpus."""

    splice: Splice
    id_of_added: Ints
    is_new: Bools


def update_corpus(
    previous: Corpus, kept_names: Collection[str], builder: CorpusBuilder, base: BaseModel, metadata: CorpusMetadata
) -> Corpus:
    """Return the corpus of the documents `kept_names` of `previous`, and those of `builder`, which have other names."""
    token_counts = previous.count_document_tokens()
    changed_count = sum(map(len, builder.forms.values())) + sum(
        map(token_counts.__getitem__, token_counts.keys() - kept_names)
    )
    if changed_count > MAX_CHANGED_FRACTION * len(previous.form_ids) or previous.metadata["base"] != base.fingerprint:
        previous.copy_documents(kept_names, builder)
        return Corpus.from_builder(builder, base, metadata)

    added = Corpus.from_builder(builder, base)
    names = sorted([*kept_names, *added.names])
    runs = _list_runs(names, previous, added)
    words, forms = _merge_vocabularies(previous, added, runs)
    corpus, previous_sentences = _concatenate_runs(previous, added, runs, forms)
    old_word_of_form = words.splice.index_map.take(previous.word_of_form)
    added_word_of_form = words.id_of_added.take(added.word_of_form)
    corpus = replace(
        corpus,
        metadata={**metadata, "names": names, "base": base.fingerprint},
        forms=_merge_strings(previous.forms, added.forms, forms),
        word_of_form=forms.splice.apply_to(old_word_of_form, added_word_of_form[forms.is_new]),
        case_of_form=forms.splice.apply_to(previous.case_of_form, added.case_of_form[forms.is_new]),
        base_ids=words.splice.apply_to(previous.base_ids, added.base_ids[words.is_new]),
    )
    with ThreadPoolExecutor(1) as executor:  # Most of the index's time is a sort, which releases the GIL.
        index = executor.submit(build_positional_index, corpus.form_ids, corpus.word_of_form)
        vocabulary = _build_vocabulary(previous.model.vocabulary, added.model.vocabulary, words)
        removed_sentences, added_sentences = _find_changed_sentences(previous, corpus, previous_sentences)
        removed_counts = _count_sentences(previous, previous.model.vocabulary, removed_sentences)
        counts: dict[str, Any] = _count_sentences(corpus, vocabulary, added_sentences)
        for field in counts:
            splice = forms.splice if field.endswith("form_counts") else words.splice
            counts[field] += splice.apply_to(getattr(previous, field) - removed_counts[field])
        removed_ids = previous.get_word_ids(removed_sentences)
        added_ids = corpus.get_word_ids(added_sentences)
        model = update_model(previous.model, vocabulary, words.splice, removed_ids, added_ids)
    non_word_ids = vocabulary.find_non_word_ids()
    return replace(corpus, model=model, positional_index=index.result(), non_word_ids=non_word_ids, **counts)


def _list_runs(names: list[str], previous: Corpus, added: Corpus) -> list[_Run]:
    sources = {
        name: (is_added, index)
        for is_added in (False, True)
        for index, name in enumerate((previous, added)[is_added].names)
    }
    runs: list[_Run] = []
    for is_added, index in map(sources.__getitem__, names):
        is_continued = runs and (runs[-1].is_added, runs[-1].end) == (is_added, index)
        runs.append(_Run(is_added, runs.pop().first if is_continued else index, index + 1))
    return runs


def _get_token_slice(corpus: Corpus, run: _Run) -> slice:
    """Return the token indices of `run`, without the boundary before it."""
    start, end = corpus.sentence_boundaries[corpus.document_starts[[run.first, run.end]]].tolist()
    return slice(start + 1, end + 1)


def _get_tokens(corpus: Corpus, run: _Run) -> Ints:
    return corpus.form_ids[_get_token_slice(corpus, run)]


def _merge_vocabularies(previous: Corpus, added: Corpus, runs: list[_Run]) -> tuple[_Merge, _Merge]:
    """Return the merges of the words and of the forms. Those that no document has any longer are deleted."""
    vocabulary = previous.model.vocabulary
    added_words = added.model.vocabulary.words
    word_positions = vocabulary.get_ids(added_words)
    is_word_old = (word_positions != UNKNOWN) | (np.arange(len(added_words)) == UNKNOWN)
    for index in np.flatnonzero(~is_word_old).tolist():
        word_positions[index] = vocabulary.find_prefix_range(added_words[index]).start

    form_words = word_positions.take(added.word_of_form)
    starts = previous.word_of_form.searchsorted(form_words).tolist()
    ends = previous.word_of_form.searchsorted(form_words + is_word_old.take(added.word_of_form)).tolist()
    form_positions = np.empty(len(starts), np.int32)
    is_form_old = np.empty(len(starts), np.bool_)
    for index, (form, start, end) in enumerate(zip(added.forms.to_list(), starts, ends, strict=True)):
        form_positions[index] = position = bisect_left(previous.forms, form, start, end)
        is_form_old[index] = position < end and previous.forms[position] == form

    is_form_used = np.zeros(len(previous.forms), np.bool_)
    is_word_used = np.arange(len(vocabulary)) < len(RESERVED)
    is_form_used[form_positions[is_form_old]] = True
    for run in runs:
        if not run.is_added:
            is_form_used[_get_tokens(previous, run)] = True
    is_word_used[previous.word_of_form[is_form_used]] = is_word_used[word_positions[is_word_old]] = True
    return _build_merge(is_word_used, word_positions, is_word_old), _build_merge(
        is_form_used, form_positions, is_form_old
    )


def _build_merge(is_used: Bools, positions: Ints, is_old: Bools) -> _Merge:
    splice = Splice(len(is_used), np.flatnonzero(~is_used), positions[~is_old])
    return _Merge(splice, splice.find_new_indices(positions, is_old).astype(np.int32), ~is_old)


def _build_vocabulary(previous: Vocabulary, added: Vocabulary, merge: _Merge) -> Vocabulary:
    if merge.splice.is_identity:
        return previous
    words = merge.splice.apply_to(np.array(previous.words, object), np.array(added.words, object)[merge.is_new])
    return Vocabulary.from_sorted_words(words.tolist())


def _merge_strings(previous: StringArray, added: StringArray, merge: _Merge) -> StringArray:
    old_lengths = np.diff(previous.starts)
    added_lengths = np.diff(added.starts)
    deleted = merge.splice.deleted_indices
    new_lengths = added_lengths[merge.is_new]
    byte_splice = Splice(
        len(previous.utf8),
        concatenate_ranges(previous.starts[deleted], old_lengths[deleted]),
        previous.starts[merge.splice.insertion_points].repeat(new_lengths),
    )
    utf8 = byte_splice.apply_to(previous.utf8, added.utf8[merge.is_new.repeat(added_lengths)])
    return StringArray(utf8, np.append(0, merge.splice.apply_to(old_lengths, new_lengths).cumsum()).astype(np.int32))


def _concatenate_runs(previous: Corpus, added: Corpus, runs: list[_Run], forms: _Merge) -> tuple[Corpus, Ints]:
    """Return `previous` with the tokens and sentences of `runs`, and the previous index of each sentence, or -1."""
    empty = np.empty(0, np.int64)
    tokens_by_run = [_get_tokens(added if run.is_added else previous, run) for run in runs]
    form_ids = np.full(1 + sum(map(len, tokens_by_run)), BOUNDARY, np.int32)
    token_spans = [previous.token_spans[:1]]
    boundaries = [np.array([0])]
    hashes = [added.sentence_hashes[:0]]
    document_starts = [empty]
    passage_starts = [empty]
    previous_sentences = [empty]
    sentence_count = 0
    for run, tokens in zip(runs, tokens_by_run, strict=True):
        source, id_map = (added, forms.id_of_added) if run.is_added else (previous, forms.splice.index_map)
        first, end = source.document_starts[[run.first, run.end]].tolist()
        for start in range(0, len(tokens), _BLOCK_SIZE):  # `take` would copy all the indices to 64 bits.
            block = tokens[start : start + _BLOCK_SIZE]
            offset = boundaries[-1][-1] + 1 + start
            form_ids[offset : offset + len(block)] = id_map.take(block)
        token_spans.append(source.token_spans[_get_token_slice(source, run)])
        # Each part keeps its first boundary, so that none is empty. The duplicates are dropped below.
        boundaries.append(
            source.sentence_boundaries[first : end + 1] + (boundaries[-1][-1] - source.sentence_boundaries[first])
        )
        hashes.append(source.sentence_hashes[first:end])
        document_starts.append(source.document_starts[run.first : run.end] + (sentence_count - first))
        passages = slice(*source.passage_starts.searchsorted([first, end]))
        passage_starts.append(source.passage_starts[passages] + (sentence_count - first))
        previous_sentences.append(np.full(end - first, -1) if run.is_added else np.arange(first, end))
        sentence_count += end - first
    sentences = Sentences(np.concatenate([[0], *(part[1:] for part in boundaries)]), np.concatenate(hashes))
    is_counted, long_hashes, long_sentences = find_duplicate_sentences(sentences)
    corpus = replace(
        previous,
        form_ids=form_ids,
        token_spans=np.concatenate(token_spans),
        sentence_boundaries=sentences.boundaries,
        sentence_hashes=sentences.hashes,
        is_counted=is_counted,
        long_sentence_hashes=long_hashes,
        long_sentences=long_sentences,
        document_starts=np.concatenate([*document_starts, [sentence_count]]),
        passage_starts=np.concatenate([*passage_starts, [sentence_count]]),
    )
    return corpus, np.concatenate(previous_sentences)


def _find_changed_sentences(previous: Corpus, corpus: Corpus, previous_sentences: Ints) -> tuple[Ints, Ints]:
    """Return the counted sentences to remove from `previous` and to add to `corpus`: all those of changed passages.

    A kept passage changes if it gains or loses the counted copy of a duplicate sentence.
    """
    kept = np.flatnonzero(previous_sentences >= 0)
    is_changed = np.ones(len(previous_sentences), np.bool_)
    is_changed[kept] = corpus.is_counted[kept] != previous.is_counted[previous_sentences[kept]]
    passages = np.unique(corpus.get_passage_indices(np.flatnonzero(is_changed)))
    starts = corpus.passage_starts[passages]
    is_changed[concatenate_ranges(starts, corpus.passage_starts[passages + 1] - starts)] = True
    is_removed = previous.is_counted.copy()
    is_removed[previous_sentences[~is_changed]] = False
    return np.flatnonzero(is_removed), np.flatnonzero(is_changed & corpus.is_counted)


def _count_sentences(corpus: Corpus, vocabulary: Vocabulary, sentences: Ints) -> dict[str, Ints]:
    """Return the share of `sentences` in each of the count arrays of `corpus`, by field name."""
    starts = corpus.sentence_boundaries[sentences]
    lengths = corpus.sentence_boundaries[sentences + 1] - starts
    form_ids = corpus.form_ids[concatenate_ranges(starts + 1, lengths)]
    ids = corpus.word_of_form.take(form_ids)
    distinct_ids, inverse = np.unique(ids, return_inverse=True)
    is_word = np.array(
        [get_token_type(word) == TokenType.WORD for word in vocabulary.get_words(distinct_ids)], np.bool_
    )
    passages = corpus.get_passage_indices(sentences).repeat(lengths)
    return {
        "form_counts": count_values(form_ids, len(corpus.forms)),
        "mid_sentence_form_counts": count_values(form_ids[1:][is_word.take(inverse[:-1])], len(corpus.forms)),
        "word_counts": count_values(ids, len(vocabulary)),
        "passage_frequencies": count_passage_frequencies(ids, passages, len(vocabulary)),
    }
