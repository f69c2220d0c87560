"""Replaces a few documents of a corpus. The result equals that of `Corpus.from_builder` on all of them."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus, count_passage_frequencies, find_duplicate_sentences
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.corpus_metadata import CorpusMetadata
from ngram_ls.adaptation.positional_index import MAX_WORD_COUNT, build_positional_index, update_positional_index
from ngram_ls.arrays import Bools, Ints, concatenate_ranges, count_values
from ngram_ls.lm.kneser_ney_update import update_model
from ngram_ls.lm.splice import Splice
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.vocabulary import RESERVED, UNKNOWN, Vocabulary
from ngram_ls.text.symbol_table import TokenType, get_token_type

MAX_CHANGED_FRACTION = 0.1
"""If more of the tokens are removed or added, counting all of them again is faster."""


class _Merge(NamedTuple):
    """How the words or the forms of the new documents join those of the previous corpus."""

    splice: Splice
    id_of_added: Ints
    is_new: Bools


class _Splices(NamedTuple):
    """How the new documents replace the removed ones, in each unit."""

    documents: Splice
    passages: Splice
    sentences: Splice
    tokens: Splice


def update_corpus(
    previous: Corpus, kept_names: Collection[str], builder: CorpusBuilder, base: BaseModel, metadata: CorpusMetadata
) -> Corpus:
    """Return the corpus of the documents `kept_names` of `previous`, and those of `builder`, which have other names.

    Its largest arrays are lazy. Before any other use, save and load it, or call `compute_lazy_arrays`.
    """
    removed_documents = np.array([index for index, name in enumerate(previous.names) if name not in kept_names], int)
    added_count = sum(map(len, builder.forms.values()))
    removed_count = np.diff(_get_document_boundaries(previous))[removed_documents].sum()
    if (
        added_count + removed_count > MAX_CHANGED_FRACTION * len(previous.form_ids)
        or added_count + len(previous.model.vocabulary) > MAX_WORD_COUNT
        or previous.metadata["base"] != base.fingerprint
    ):
        previous.copy_documents(kept_names, builder)
        return Corpus.from_builder(builder, base, metadata)

    added = Corpus.from_builder(builder, base)
    splices = _build_splices(previous, added, removed_documents)
    removed_form_ids = previous.form_ids[np.append(0, splices.tokens.deleted_indices)]
    kept_occurrences = previous.form_occurrences - count_values(removed_form_ids[1:], len(previous.forms))
    words, forms = _merge_vocabularies(previous, added, kept_occurrences > 0)
    form_occurrences = forms.splice.apply_to(kept_occurrences)
    form_occurrences[forms.id_of_added] += count_values(added.form_ids[1:], len(added.forms))
    old_word_of_form = words.splice.index_map.take(previous.word_of_form)
    added_word_of_form = words.id_of_added.take(added.word_of_form)
    removed_index = build_positional_index(removed_form_ids, previous.word_of_form, previous.word_hashes)
    corpus = replace(
        _splice_text(previous, added, splices, forms),
        metadata={**metadata, "names": sorted([*kept_names, *added.names]), "base": base.fingerprint},
        forms=_merge_strings(previous.forms, added.forms, forms),
        word_of_form=forms.splice.apply_to(old_word_of_form, added_word_of_form[forms.is_new]),
        case_of_form=forms.splice.apply_to(previous.case_of_form, added.case_of_form[forms.is_new]),
        form_occurrences=form_occurrences,
        word_hashes=words.splice.apply_to(previous.word_hashes, added.word_hashes[words.is_new]),
        base_ids=words.splice.apply_to(previous.base_ids, added.base_ids[words.is_new]),
        positional_index=update_positional_index(
            previous.positional_index,
            splices.tokens,
            words.splice,
            removed_index,
            added.positional_index,
            words.id_of_added,
        ),
    )
    corpus = _update_duplicates(previous, corpus, splices.sentences)

    new_words = added.model.vocabulary.get_words(np.flatnonzero(words.is_new))
    vocabulary = previous.model.vocabulary.apply_splice(words.splice, new_words)
    removed_sentences, added_sentences = _find_changed_sentences(previous, corpus, splices.sentences)
    removed_counts = _count_sentences(previous, previous.model.vocabulary, removed_sentences)
    counts: dict[str, Any] = _count_sentences(corpus, vocabulary, added_sentences)
    for field in counts:
        splice = forms.splice if field.endswith("form_counts") else words.splice
        counts[field] += splice.apply_to(getattr(previous, field) - removed_counts[field])
    removed_ids = previous.get_word_ids(removed_sentences)
    added_ids = corpus.get_word_ids(added_sentences)
    model = update_model(previous.model, vocabulary, words.splice, removed_ids, added_ids)
    return replace(corpus, model=model, non_word_ids=_merge_non_word_ids(previous, added, words), **counts)


def _get_document_boundaries(corpus: Corpus) -> Ints:
    return corpus.sentence_boundaries[corpus.document_starts]


def _build_splices(previous: Corpus, added: Corpus, removed_documents: Ints) -> _Splices:
    insertion_points = np.array([bisect_left(previous.names, name) for name in added.names], int)
    documents = Splice(len(previous.names), removed_documents, insertion_points)
    old_passages = previous.passage_starts.searchsorted(previous.document_starts)
    added_passages = added.passage_starts.searchsorted(added.document_starts)
    return _Splices(
        documents,
        documents.expand_rows(old_passages, np.diff(added_passages)),
        documents.expand_rows(previous.document_starts, np.diff(added.document_starts)),
        # A document has the boundary after each of its sentences, so token 0 belongs to none.
        documents.expand_rows(_get_document_boundaries(previous) + 1, np.diff(_get_document_boundaries(added))),
    )


def _merge_vocabularies(previous: Corpus, added: Corpus, is_form_kept: Bools) -> tuple[_Merge, _Merge]:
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

    is_form_used = is_form_kept.copy()
    is_word_used = np.arange(len(vocabulary)) < len(RESERVED)
    is_form_used[form_positions[is_form_old]] = True
    is_word_used[previous.word_of_form[is_form_used]] = is_word_used[word_positions[is_word_old]] = True
    return _build_merge(is_word_used, word_positions, is_word_old), _build_merge(
        is_form_used, form_positions, is_form_old
    )


def _build_merge(is_used: Bools, positions: Ints, is_old: Bools) -> _Merge:
    splice = Splice(len(is_used), np.flatnonzero(~is_used), positions[~is_old])
    return _Merge(splice, splice.find_new_indices(positions, is_old).astype(np.int32), ~is_old)


def _merge_non_word_ids(previous: Corpus, added: Corpus, words: _Merge) -> Ints:
    kept_ids = words.splice.index_map.take(np.setdiff1d(previous.non_word_ids, words.splice.deleted_indices))
    return np.union1d(kept_ids, words.id_of_added.take(added.non_word_ids)).astype(previous.non_word_ids.dtype)


def _merge_strings(previous: StringArray, added: StringArray, merge: _Merge) -> StringArray:
    added_lengths = np.diff(added.starts)
    new_lengths = added_lengths[merge.is_new]
    byte_splice = merge.splice.expand_rows(previous.starts, new_lengths)
    utf8 = byte_splice.apply_to(previous.utf8, added.utf8[merge.is_new.repeat(added_lengths)])
    return StringArray(utf8, merge.splice.apply_to_starts(previous.starts, new_lengths))


def _splice_text(previous: Corpus, added: Corpus, splices: _Splices, forms: _Merge) -> Corpus:
    """Return `previous` with the new tokens, sentences, passages and documents."""
    documents, passages, sentences, tokens = splices
    renumber_forms = None if forms.splice.is_identity else partial(np.take, forms.splice.index_map, mode="clip")
    added_form_ids = forms.id_of_added.take(added.form_ids[1:])
    return replace(
        previous,
        form_ids=tokens.apply_lazily(previous.form_ids, tokens.inserted_indices, added_form_ids, renumber_forms),
        token_spans=tokens.apply_lazily(previous.token_spans, tokens.inserted_indices, added.token_spans[1:]),
        sentence_boundaries=sentences.apply_to_starts(previous.sentence_boundaries, np.diff(added.sentence_boundaries)),
        sentence_hashes=sentences.apply_to(previous.sentence_hashes, added.sentence_hashes),
        document_starts=documents.apply_to_starts(previous.document_starts, np.diff(added.document_starts)),
        passage_starts=passages.apply_to_starts(previous.passage_starts, np.diff(added.passage_starts)),
    )


def _update_duplicates(previous: Corpus, corpus: Corpus, splice: Splice) -> Corpus:
    """Return `corpus` with the results of `find_duplicate_sentences`, after the `splice` of its sentences.

    Sentences are bucketed by the low 16 bits of their hashes, and only the buckets that changed are searched again.
    """
    is_bucket_changed = np.zeros(1 << 16, np.bool_)
    is_bucket_changed[previous.sentence_hashes[splice.deleted_indices].astype(np.uint16)] = True
    is_bucket_changed[corpus.sentence_hashes[splice.inserted_indices].astype(np.uint16)] = True
    sentences = np.flatnonzero(is_bucket_changed.take(corpus.sentence_hashes.astype(np.uint16)))
    lengths = corpus.sentence_boundaries[sentences + 1] - corpus.sentence_boundaries[sentences]
    is_counted = splice.apply_to(previous.is_counted)
    is_counted[sentences], hashes, first_copies = find_duplicate_sentences(lengths, corpus.sentence_hashes[sentences])

    old_hashes = previous.long_sentence_hashes
    outdated = np.flatnonzero(is_bucket_changed.take(old_hashes.astype(np.uint16)))
    hash_splice = Splice(len(old_hashes), outdated, old_hashes.searchsorted(hashes))
    long_sentences = previous.long_sentences + splice.compute_shifts(previous.long_sentences)
    return replace(
        corpus,
        is_counted=is_counted,
        long_sentence_hashes=hash_splice.apply_to(old_hashes, hashes),
        long_sentences=hash_splice.apply_to(long_sentences, sentences[first_copies]),
    )


def _find_changed_sentences(previous: Corpus, corpus: Corpus, splice: Splice) -> tuple[Ints, Ints]:
    """Return the counted sentences to remove from `previous` and to add to `corpus`: all those of changed passages.

    A kept passage changes if it gains or loses the counted copy of a duplicate sentence.
    """
    is_changed = splice.apply_to(previous.is_counted) != corpus.is_counted
    is_changed[splice.inserted_indices] = True
    passages = np.unique(corpus.get_passage_indices(np.flatnonzero(is_changed)))
    starts = corpus.passage_starts[passages]
    added = concatenate_ranges(starts, corpus.passage_starts[passages + 1] - starts)
    old_indices = splice.apply_to(np.arange(splice.old_length, dtype=np.int32), -1)[added]
    removed = np.union1d(splice.deleted_indices, old_indices[old_indices >= 0])
    return removed[previous.is_counted[removed]], added[corpus.is_counted[added]]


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
