"""The base model interpolated with the workspace model, and the same with some corpus sentences held out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.prefix_index import PrefixIndex
from ngram_ls.adaptation.weights import load_weights
from ngram_ls.arrays import Floats, GrowableArray, Ints, MergedIds, WorkspaceIds, raise_mmap_threshold
from ngram_ls.lm.kneser_ney import OverlayArray
from ngram_ls.lm.mixture import InterpolatedModel, InterpolationParameters, MergedVocabulary
from ngram_ls.lm.model import NgramModel
from ngram_ls.lm.trie import pack_keys, unpack_keys
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.text.symbol_table import SymbolTable

_ASSUMED_WORD_COUNT = 3
"""The count of each word of a backoff model, which stores only probabilities."""


@dataclass(frozen=True, eq=False)
class HeldOutModel:
    """The interpolated model and the corpus counts, by workspace id, with some sentences subtracted."""

    mixture: InterpolatedModel
    word_counts: Ints
    passage_frequencies: Ints

    def get_word_counts(self, ids: MergedIds) -> Ints:
        return self.word_counts.take(self.mixture.vocabulary.to_workspace_ids(ids))

    def get_passage_frequencies(self, ids: MergedIds) -> Ints:
        return self.passage_frequencies.take(self.mixture.vocabulary.to_workspace_ids(ids))


class HeldOutWords(NamedTuple):
    """Held-out sentences in groups, and the corpus counts without each group's sentences."""

    ids: WorkspaceIds
    groups: Ints
    """The group of each of `ids[1:]`."""
    word_counts: OverlayArray
    passage_frequencies: OverlayArray


class AdaptedModel:
    """A snapshot of the base model, the corpus and their interpolation."""

    def __init__(self, base: BaseModel, corpus: Corpus | None = None, model: NgramModel | None = None) -> None:
        """If `model` is given, it is the workspace model instead of `corpus`, and nothing is held out of it."""
        raise_mmap_threshold()
        self.base = base
        self.corpus = corpus if corpus and not model else Corpus.from_builder(CorpusBuilder(), base)
        workspace = model or self.corpus.model
        base_ids = self.corpus.base_ids if not model and self.corpus.metadata["base"] == base.fingerprint else None
        self.vocabulary = MergedVocabulary(base.model.vocabulary, workspace.vocabulary, base_ids)
        parameters = InterpolationParameters(**load_weights("mixture"))
        self.mixture = InterpolatedModel(base.model, workspace, self.vocabulary, parameters)
        self.workspace_non_word_ids = model.vocabulary.find_non_word_ids() if model else self.corpus.non_word_ids
        if model:
            counts = np.where(np.arange(len(model.vocabulary)) == UNKNOWN, 0, _ASSUMED_WORD_COUNT)
            self.full_model = HeldOutModel(self.mixture, counts, counts)
        else:
            self.full_model = HeldOutModel(self.mixture, self.corpus.word_counts, self.corpus.passage_frequencies)
        self.prefix_index = PrefixIndex(self.vocabulary)
        self._ids_by_table: WeakKeyDictionary[SymbolTable, GrowableArray] = WeakKeyDictionary()
        self._last_held_out: tuple[Ints, HeldOutModel] | None = None

    @cached_property
    def dialect_evidence(self) -> Floats:
        """Of the whole workspace."""
        return self.base.dialects.count_dialect_evidence(
            self.vocabulary.workspace_to_merged, self.full_model.word_counts
        )

    def get_ids(self, table: SymbolTable) -> MergedIds:
        """Return the merged id of each word of `table`, or `len(vocabulary)` plus its table id if it has none."""
        ids = self._ids_by_table.setdefault(table, GrowableArray(np.int32))
        if (start := len(ids)) < len(table.words):
            new_ids = self.vocabulary.get_ids(table.words[start:], self.base.get_ids(table)[start:])
            oov_ids = len(self.vocabulary) + np.arange(start, len(table.words))
            ids.extend_array(np.where(new_ids == UNKNOWN, oov_ids, new_ids))
        return ids.values

    def hold_out_sentences(self, sentences: Ints) -> HeldOutModel:
        """Return the model without the corpus `sentences`. Only the last result is cached: it is vocabulary-sized."""
        if not len(sentences):
            return self.full_model
        if not self._last_held_out or self._last_held_out[0] is not sentences:
            ids, _, word_counts, frequencies = self.subtract_word_counts(sentences, np.zeros(len(sentences), np.intp))
            mixture = replace(self.mixture, workspace=self.corpus.model.subtract_sentences(ids))
            self._last_held_out = sentences, HeldOutModel(mixture, word_counts.to_array(), frequencies.to_array())
        return self._last_held_out[1]

    def subtract_word_counts(self, sentences: Ints, sentence_groups: Ints) -> HeldOutWords:
        """Return the counts without the corpus `sentences`, which are sorted within each of `sentence_groups`."""
        corpus = self.corpus
        full_model = self.full_model
        lengths = corpus.sentence_boundaries[sentences + 1] - corpus.sentence_boundaries[sentences]
        ids = corpus.get_word_ids(sentences)
        groups = sentence_groups.repeat(lengths)
        word_counts = OverlayArray.from_decrements(full_model.word_counts, groups, ids[1:])
        # A part is one group's sentences from one corpus passage. It counts once for each word that it contains.
        is_part_start = np.diff(pack_keys(sentence_groups, corpus.get_passage_indices(sentences)), prepend=-1) != 0
        pairs = np.sort(pack_keys((is_part_start.cumsum() - 1).repeat(lengths), ids[1:]))
        parts, words = unpack_keys(pairs[np.diff(pairs, prepend=-1) != 0])
        part_groups = sentence_groups[is_part_start]
        frequencies = OverlayArray.from_decrements(full_model.passage_frequencies, part_groups[parts], words)
        # A passage that lost only a duplicated sentence may still contain the word.
        frequencies = replace(
            frequencies, replacements=np.maximum(frequencies.replacements, word_counts.replacements > 0)
        )
        return HeldOutWords(ids, groups, word_counts, frequencies)
