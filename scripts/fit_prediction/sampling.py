"""Sampling of workspaces of several sizes from one writer's documents, and of words to predict in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.arrays import Ints
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.text.document import Document
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import detect_format
from ngram_ls.text.symbol_table import BOUNDARY, LetterCase, TokenType
from ngram_ls.text.tokens import Tokens

_WORKSPACE_SIZES = (0, 0, 0, 1000, 6000, 30_000, None, None, None, None)
"""In tokens. None is four fifths of the documents."""
_NEW_DOCUMENT_COUNT = 8
"""For each workspace: the most sampled documents that it has not learned."""
_SAVED_DOCUMENT_COUNT = 4
"""Sampled from the learned documents, if the workspace has more than this many."""
_MIN_DOCUMENT_TOKENS = 100
"""A shorter new document gives too little context to sample."""
_EDIT_PROBABILITY = 0.15
"""The share of samples that have text after the cursor."""


class WordSample(NamedTuple):
    """The token of `document` at `token_index`, with the text that exists while it is typed."""

    predictor: Predictor
    document: Document
    token_index: int
    right_context_start: int | None = None
    """The index of the first later token that already exists, or None when appending."""

    @property
    def form(self) -> str:
        return self.document.tokens.get_form(self.token_index)

    @property
    def word(self) -> str:
        return self.document.tokens.get_word(self.token_index)

    def create_context(self) -> PredictionContext:
        tokens = self.document.tokens
        right_context = [BOUNDARY] if self.right_context_start is None else tokens.forms[self.right_context_start :]
        form_ids = np.concatenate((tokens.forms[: self.token_index + 1], right_context), dtype=np.int32)
        typed_tokens = Tokens(tokens.table, form_ids, form_ids, form_ids)  # Prediction reads no offsets.
        return self.predictor.create_context(typed_tokens, self.token_index, self.document.name, SuggestOptions())


def read_documents(directory: Path) -> list[Document]:
    paths = [path for path in sorted(directory.rglob("*")) if path.is_file()]
    return [Document.parse(read_text(path), format, str(path)) for path in paths if (format := detect_format(path))]


def sample_workspaces(
    documents: list[Document], rng: np.random.Generator
) -> Iterator[tuple[AdaptedModel, list[Document]]]:
    """Yield models trained on consecutive `documents`, each with some of the next documents and some of its own."""
    for size in _WORKSPACE_SIZES:
        start = int(rng.integers(len(documents)))
        rotated = documents[start:] + documents[:start]
        count = len(documents) * 4 // 5
        if size is not None:
            token_totals = np.cumsum([0, *(len(document.tokens) for document in rotated)])
            count = min(count, int(np.searchsorted(token_totals, size)))
        new = [document for document in rotated[count:] if len(document.tokens) >= _MIN_DOCUMENT_TOKENS]
        saved_count = _SAVED_DOCUMENT_COUNT if count > _SAVED_DOCUMENT_COUNT else 0
        saved = [rotated[index] for index in rng.permutation(count)[:saved_count]]
        builder = CorpusBuilder()
        base = load_default_model()
        for document in rotated[:count]:
            builder.add_document(str(document.name), document.mask)
        yield AdaptedModel(base, Corpus.from_builder(builder, base)), new[:_NEW_DOCUMENT_COUNT] + saved


def sample_words(documents: list[Document], count: int, rng: np.random.Generator) -> Iterator[WordSample]:
    """Yield up to `count` words of `documents`, evenly divided among the sampled workspaces."""
    for model, typed_documents in sample_workspaces(documents, rng):
        predictor = Predictor(model)
        word_indices = [np.flatnonzero(document.tokens.types == TokenType.WORD) for document in typed_documents]
        weights = np.sqrt([len(indices) for indices in word_indices])
        counts = rng.multinomial(count // len(_WORKSPACE_SIZES), weights / weights.sum())
        for document, indices, sample_size in zip(typed_documents, word_indices, counts, strict=True):
            for index in _sample_indices(document.tokens, indices, sample_size, rng):
                # An edit replaces one word, or inserts several.
                edit_end = min(index + 1 + rng.choice([0, 0, 1, 2, 4, 12]), len(document.tokens) - 1)
                yield WordSample(predictor, document, index, edit_end if rng.random() < _EDIT_PROBABILITY else None)


def _sample_indices(tokens: Tokens, indices: Ints, count: int, rng: np.random.Generator) -> list[int]:
    """Return `count` of `indices`, oversampling those after a mid-sentence capital, since titles and names are rare."""
    follows_capital = (tokens.cases[indices - 1] > LetterCase.LOWER) & (tokens.types[indices - 2] != TokenType.BOUNDARY)
    sort_keys = rng.exponential(size=len(indices)) / np.where(follows_capital, 3, 1)
    return sorted(indices[sort_keys.argsort()[:count]].tolist())
