"""Tokenized documents, the input of `Corpus.from_builder`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ngram_ls.adaptation.token_spans import pack_spans
from ngram_ls.arrays import FormIds, Ints, WorkspaceIds
from ngram_ls.lm.vocabulary import Vocabulary
from ngram_ls.text.passages import split_long_sentences
from ngram_ls.text.symbol_table import BOUNDARY, SymbolTable
from ngram_ls.text.tokens import tokenize_masks


@dataclass(frozen=True, eq=False)
class CorpusBuilder:
    table: SymbolTable = field(default_factory=SymbolTable)
    forms: dict[str, FormIds] = field(default_factory=dict)
    """The tokens of each document, by name."""
    spans: dict[str, Ints] = field(default_factory=dict)
    """The packed source span of each of those tokens."""

    def add_document(self, name: str, mask: str) -> None:
        self.add_documents({name: mask})

    def add_documents(self, masks: Mapping[str, str]) -> None:
        """Add `masks` by name. Several short ones are tokenized much faster together."""
        for name, tokens in zip(masks, tokenize_masks(list(masks.values()), self.table), strict=True):
            self.forms[name] = split_long_sentences(tokens.forms.copy(), self.table)
            self.spans[name] = pack_spans(tokens)

    def concatenate_documents(self) -> FormIds:
        """Return the tokens of all documents, in the order of their names."""
        return np.concatenate([[BOUNDARY], *(self.forms[name][1:] for name in sorted(self.forms))], dtype=np.int32)

    def concatenate_spans(self) -> Ints:
        """Return the span of each token of `concatenate_documents`."""
        return np.concatenate([np.zeros(1, np.uint32), *(self.spans[name][1:] for name in sorted(self.spans))])

    def build_vocabulary(self, form_ids: FormIds) -> tuple[Vocabulary, WorkspaceIds]:
        """Return the vocabulary of `form_ids`, and the id in it of each form of `table`."""
        is_used = np.zeros(len(self.table.forms), np.bool_)
        is_used[form_ids] = True
        word_of_form = self.table.word_of_form.values
        words = self.table.words
        vocabulary = Vocabulary.from_words(map(words.__getitem__, word_of_form[is_used].tolist()))
        return vocabulary, vocabulary.get_ids(words).take(word_of_form)
