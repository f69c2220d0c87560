"""The passages of open documents, each scored with its saved version held out."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel, HeldOutModel
from ngram_ls.arrays import Bools, Floats, Ints, MergedIds
from ngram_ls.lm.model import Scores
from ngram_ls.text.document import Document
from ngram_ls.text.passages import Sentences, split_long_sentences
from ngram_ls.text.symbol_table import BOUNDARY, SymbolTable
from ngram_ls.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Passage:
    """Consecutive sentences, without their offsets. An unchanged passage keeps its identity, so it is a cache key."""

    model: AdaptedModel
    ids: MergedIds
    """With a boundary before, between and after the sentences. The score arrays omit the first boundary."""
    sentences: Sentences
    """Their `boundaries` are indices into `ids`."""
    held_out_sentences: Ints
    table_words: list[str]
    """The words of the document's symbol table, for ids beyond the merged vocabulary."""

    @classmethod
    def from_corpus(cls, model: AdaptedModel, passage_index: int) -> "Passage":
        corpus = model.corpus
        sentences = np.arange(*corpus.passage_starts[passage_index : passage_index + 2])
        ids = model.vocabulary.workspace_to_merged.take(corpus.get_word_ids(sentences))
        held_out = corpus.add_duplicate_sentences(sentences, corpus.sentence_hashes[:0])
        return cls(
            model, ids, Sentences(np.flatnonzero(ids == BOUNDARY), corpus.sentence_hashes[sentences]), held_out, []
        )

    @property
    def held_out_model(self) -> HeldOutModel:
        return self.model.hold_out_sentences(self.held_out_sentences)

    @property
    def component_scores(self) -> tuple[Scores, Scores]:
        return self._held_out_results[0]

    @property
    def scores(self) -> Scores:
        return self._held_out_results[1]

    @property
    def is_unknown(self) -> Bools:
        return self._held_out_results[2]

    @cached_property
    def _held_out_results(self) -> tuple[tuple[Scores, Scores], Scores, Bools]:
        """Computed together, since only the last held-out model is kept."""
        mixture = self.held_out_model.mixture
        components = mixture.score_components(self.ids)
        return components, mixture.interpolate_scores(*components), ~mixture.contains_ids(self.ids[1:])

    @cached_property
    def log_probabilities(self) -> Floats:
        """In nats. That of an unknown word includes its spelling's, so random letters get a high perplexity."""
        log_probabilities = np.log(np.maximum(self.scores.probability, 1e-300))
        words = [self.get_word(word_id) for word_id in self.ids[1:][self.is_unknown].tolist()]
        log_probabilities[self.is_unknown] += self.model.base.character_model.score_words(words)
        return log_probabilities

    def get_tokens(self, document: Document, start: int) -> Tokens:
        """Return the tokens of this passage, which starts at the token index `start` of `document`."""
        tokens = document.tokens[start : start + len(self.ids)]
        # A boundary may stand for a word: see `split_long_sentences`.
        return replace(tokens, forms=np.where(self.ids == BOUNDARY, BOUNDARY, tokens.forms))

    def get_word(self, word_id: int) -> str:
        vocabulary = self.model.vocabulary
        return (
            vocabulary.get_word(word_id) if word_id < len(vocabulary) else self.table_words[word_id - len(vocabulary)]
        )


class PassageCache:
    """Keeps the passages of each open document's latest version, for one `AdaptedModel` snapshot."""

    def __init__(self, model: AdaptedModel) -> None:
        self.model = model
        self._passages: WeakKeyDictionary[SymbolTable, dict[tuple[str | None, bytes], Passage]] = WeakKeyDictionary()
        self._passages_by_document: WeakKeyDictionary[Document, list[tuple[int, Passage]]] = WeakKeyDictionary()

    def get_passages(self, document: Document) -> list[tuple[int, Passage]]:
        """Return the passages of `document`, each with the token index of its first boundary."""
        if document not in self._passages_by_document:
            self._passages_by_document[document] = self._split_document(document)
        return self._passages_by_document[document]

    def _split_document(self, document: Document) -> list[tuple[int, Passage]]:
        table = document.tokens.table
        tokens = replace(document.tokens, forms=split_long_sentences(document.tokens.forms, table))
        id_of_word = self.model.get_ids(table)
        sentences = Sentences.from_form_ids(tokens.forms, table)
        previous = self._passages.get(table, {})
        current = {}
        passages = []
        for first, last in pairwise([*sentences.find_passage_starts(), len(sentences)] if len(sentences) else []):
            start = int(sentences.boundaries[first])
            passage_tokens = tokens[start : sentences.boundaries[last] + 1]
            key = document.name, passage_tokens.forms.tobytes()
            if not (passage := previous.get(key)):
                # A view would keep the arrays of this version of the whole document.
                passage_sentences = Sentences(
                    sentences.boundaries[first : last + 1] - start, sentences.hashes[first:last].copy()
                )
                held_out = self.model.corpus.find_held_out_sentences(document.name, passage_sentences.hashes)
                passage = Passage(
                    self.model, id_of_word.take(passage_tokens.words), passage_sentences, held_out, table.words
                )
            current[key] = passage
            passages.append((start, passage))
        self._passages[table] = current
        return passages
