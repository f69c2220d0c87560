"""Documents with labelled errors, each with the model that checks it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import detect_format

_UNSAVED_WEIGHT = 0.4
"""Of a document that its workspace has not learned."""
_SAVED_WEIGHT = 0.4
"""Of a document that its workspace has learned, typos included."""
_EMPTY_WORKSPACE_WEIGHT = 0.2
"""The three weights sum to 1, so that each real typo counts once."""


@dataclass(frozen=True)
class LabelledError:
    start: int
    end: int
    correction: str


@dataclass(frozen=True)
class Sample:
    model: AdaptedModel
    document: Document
    errors: list[LabelledError]
    weight: float = 1.0
    error_weight: float = 1.0
    """Below 1 for injected errors, which are far more frequent than real ones."""

    def get_corrections(self) -> dict[int, tuple[int, tuple[str, ...]]]:
        """Return, by the first token index of each error, the count of tokens to remove and the words to insert."""
        tokens = self.document.tokens
        return {
            index: (tokens.find_first_token(error.end) - index, tuple(normalize_word(error.correction).split()))
            for error in self.errors
            if (index := tokens.find_first_token(error.start)) < len(tokens) and tokens.starts[index] == error.start
        }

    def extract_passages(self) -> Iterator[tuple[int, TokenFeatures]]:
        """Yield the first token index and the features of each passage."""
        for start, passage in PassageCache(self.model).get_passages(self.document):
            yield start, TokenFeatures(self.model, [(passage, passage.get_tokens(self.document, start))])


def read_documents(directory: Path) -> Iterator[Document]:
    for path in sorted(directory.rglob("*")):
        if path.is_file() and (format := detect_format(path)):
            yield Document.parse(read_text(path), format, str(path))


@cache
def train_model(*directories: Path) -> AdaptedModel:
    builder = CorpusBuilder()
    for directory in directories:
        for document in read_documents(directory):
            builder.add_document(str(document.name), document.mask)
    return AdaptedModel(load_default_model(), Corpus.from_builder(builder, load_default_model()))


def read_typo_set(directory: Path) -> Iterator[Sample]:
    """Yield each document of `directory` three times: new to its workspace, saved in it, and in an empty one."""
    rows_by_file = defaultdict(list)
    for row in map(json.loads, (directory / "errors.jsonl").read_text(encoding="utf-8").splitlines()):
        rows_by_file[row["file"]].append(row)
    corpus = directory / "corpus"
    documents = directory / "docs"
    for document in read_documents(documents):
        lines = document.source.split("\n")
        errors = []
        for row in rows_by_file[Path(str(document.name)).name]:
            line_start = sum(map(len, lines[: row["line"]])) + row["line"]
            errors.append(LabelledError(line_start + row["start"], line_start + row["end"], row["right"]))
        weighted_models = (
            (train_model(corpus), _UNSAVED_WEIGHT),
            (train_model(corpus, documents), _SAVED_WEIGHT),
            (train_model(), _EMPTY_WORKSPACE_WEIGHT),
        )
        for model, weight in weighted_models:
            yield Sample(model, document, errors, weight)
