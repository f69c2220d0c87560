"""Arrays that prediction derives from the workspace corpus, with and without the passages around the cursor."""

from functools import cached_property, lru_cache

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.positional_index import sample_word_positions
from ngram_ls.adaptation.word_positions import sample_ngram_positions
from ngram_ls.arrays import Bools, Floats, Ints, MergedIds, concatenate_ranges
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.base_statistics import get_base_statistics
from ngram_ls.prediction.stems import StemIndex
from ngram_ls.prediction.token_sequence import TokenSequence
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.text.symbol_table import LetterCase

_HELD_OUT_RADIUS = 3000
"""In tokens."""
_MAX_MATCH_COUNT = 300
_FREQUENT_WORD_COUNT = 40


class CorpusStatistics:
    """Computed once for each snapshot."""

    def __init__(self, model: AdaptedModel) -> None:
        self.model = model
        self.base_statistics = get_base_statistics(model.base)
        self.stem_index = StemIndex(model.base.language)
        self.get_catalog = lru_cache(1)(DictionaryCatalog)
        """So that directories are listed again, and a new dictionary is found, only for the next snapshot."""
        corpus = model.corpus
        to_merged = model.vocabulary.workspace_to_merged
        self.sequence = TokenSequence(corpus.form_ids, to_merged.take(corpus.word_of_form), corpus.case_of_form)
        self.non_word_ids: MergedIds = np.union1d(
            self.base_statistics.non_word_ids, to_merged.take(model.workspace_non_word_ids)
        )
        self._document_starts = corpus.sentence_boundaries[corpus.document_starts]

    @cached_property
    def empty_corpus(self) -> "HeldOutCorpus":
        """The corpus of a workspace without documents, for the same base model."""
        return HeldOutCorpus(CorpusStatistics(AdaptedModel(self.model.base)), range(0))

    @cached_property
    def hyphen_counts(self) -> Ints:
        """By workspace id, the occurrences that a hyphen follows."""
        corpus = self.model.corpus
        hyphen_id = self.model.vocabulary.to_workspace_id(self.base_statistics.hyphen_id)
        positions = sample_word_positions(corpus.positional_index, hyphen_id, len(corpus.form_ids))
        word_ids = corpus.word_of_form.take(corpus.form_ids.take(positions - 1))
        return np.bincount(word_ids, minlength=len(self.model.vocabulary.workspace))

    @cached_property
    def most_frequent_words(self) -> list[str]:
        counts = self.model.full_model.word_counts
        min_count = np.sort(counts)[-_FREQUENT_WORD_COUNT:][0]  # A stable sort of all takes ten times as long.
        ids = np.flatnonzero(counts >= min_count)
        ids = ids[counts[ids].argsort(kind="stable")[-_FREQUENT_WORD_COUNT:]]
        return self.model.vocabulary.workspace.get_words(ids)

    def get_document_indices(self, positions: Ints) -> Ints:
        return self._document_starts.searchsorted(positions, side="right") - 1

    def find_document_index(self, document_name: str | None) -> int | None:
        corpus = self.model.corpus
        sentences = corpus.get_sentence_range(document_name)
        return int(self.get_document_indices(corpus.sentence_boundaries[sentences.start])) if sentences else None

    def find_held_out_sentences(self, document_name: str | None, token_index: int) -> range:
        """Return the sentences of the saved passages of `document_name` within _HELD_OUT_RADIUS of `token_index`.

        `token_index` refers to the open document, which approximates the saved version.
        """
        corpus = self.model.corpus
        boundaries = self.model.corpus.sentence_boundaries
        if not (sentences := corpus.get_sentence_range(document_name)):
            return sentences
        start, end = boundaries[[sentences.start, sentences.stop]].tolist()
        window = np.array([-_HELD_OUT_RADIUS, _HELD_OUT_RADIUS], boundaries.dtype) + min(start + token_index, end)
        first, last = corpus.get_passage_indices(boundaries.searchsorted(window).clip(sentences[0], sentences[-1]))
        return range(corpus.passage_starts[first], corpus.passage_starts[last + 1])


class HeldOutCorpus:
    """The corpus without `sentences`, the saved text that the open document supersedes."""

    def __init__(self, statistics: CorpusStatistics, sentences: range) -> None:
        self.statistics = statistics
        self.sequence = statistics.sequence
        self._corpus = corpus = statistics.model.corpus
        self._vocabulary = statistics.model.vocabulary
        boundaries = corpus.sentence_boundaries
        form_count = len(corpus.forms)
        self.held_out_positions = range(boundaries[sentences.start], boundaries[sentences.stop])
        counted = sentences.start + np.flatnonzero(corpus.is_counted[sentences.start : sentences.stop])
        self.model = statistics.model.hold_out_sentences(counted)
        positions = concatenate_ranges(boundaries[counted], boundaries[counted + 1] - boundaries[counted])
        form_ids = corpus.form_ids[positions + 1]
        follows_word = ~np.isin(self.sequence.get_ids(positions), statistics.non_word_ids, kind="table")
        self.form_counts = corpus.form_counts - np.bincount(form_ids, minlength=form_count)
        self._mid_sentence_counts = corpus.mid_sentence_form_counts - np.bincount(
            form_ids[follows_word], None, form_count
        )

    @cached_property
    def unigrams(self) -> Floats:
        return self.model.mixture.workspace.get_distribution(())

    @cached_property
    def word_and_passage_counts(self) -> Floats:
        """Two rows by workspace id: the word's count, and the number of passages that contain it."""
        counts = np.array([self.model.word_counts, self.model.passage_frequencies], np.float32)
        counts[:, UNKNOWN] = 0
        return counts

    @cached_property
    def case_counts(self) -> Floats:
        """Three rows by workspace id: the counts in lower case, capitalized, and capitalized directly after a word."""
        is_capitalized = self._corpus.case_of_form > LetterCase.LOWER
        counts = self.form_counts
        mid_sentence_counts = self._mid_sentence_counts
        rows = counts * ~is_capitalized, counts * is_capitalized, mid_sentence_counts * is_capitalized
        word_count = len(self._vocabulary.workspace)
        return np.array([np.bincount(self._corpus.word_of_form, row, word_count) for row in rows], np.float32)

    @cached_property
    def dialect_evidence(self) -> Floats:
        dialects = self.statistics.base_statistics.dialects
        return dialects.count_dialect_evidence(self._vocabulary.workspace_to_merged, self.model.word_counts)

    def contains_positions(self, positions: Ints) -> Bools:
        return (positions < self.held_out_positions.start) | (positions >= self.held_out_positions.stop)

    def find_matches(self, history: MergedIds) -> tuple[Ints, Ints]:
        """Return a sample of the positions where a suffix of `history` ends, and each match's length."""
        workspace_history = self._vocabulary.to_workspace_ids(history).tolist()
        positions = sample_ngram_positions(self._corpus, workspace_history, _MAX_MATCH_COUNT)
        positions = positions[self.contains_positions(positions)]
        return positions, self.sequence.get_match_lengths(positions, history)
