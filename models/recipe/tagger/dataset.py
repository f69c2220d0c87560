"""Tagged sentences with the inputs that the frozen models give them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from models.recipe.tagger.alignment import Example
from ngram_ls.arrays import split_by_size
from ngram_ls.grammar.channel import score_edits
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.model import GrammarModel
from ngram_ls.grammar.tagger_inputs import build_tagger_inputs
from ngram_ls.neural.encoder import Encoder

_SENTENCE_LENGTHS = range(2, 101)
_CLOZE_BATCH_TOKENS = 1500
_BATCH_TOKENS = 2000
_SAMPLE_TOKENS = 8000


@dataclass
class Dataset:
    sentences: list[list[str]]
    tag_ids: np.ndarray
    """By token: the ids of its gap tag and its word tag."""
    cloze_inputs: np.ndarray
    encoder_inputs: np.ndarray | None = None

    @classmethod
    def from_examples(cls, examples: Iterable[Example], model: GrammarModel) -> "Dataset":
        selected = [example for example in examples if len(example.forms) in _SENTENCE_LENGTHS]
        sentences = [example.forms for example in selected]
        tag_ids = [pair for example in selected for pair in zip(*example[1:], strict=True)]
        inputs = [_run_cloze_model(batch, model) for batch in split_by_size(sentences, len, _CLOZE_BATCH_TOKENS)]
        return cls(sentences, np.array(tag_ids, np.uint8), np.concatenate(inputs))

    def add_encoder_inputs(self, encoder: Encoder) -> None:
        self.encoder_inputs = np.concatenate(
            [encoder.encode_sentence(forms).astype(np.float16) for forms in self.sentences]
        )

    def get_input_sample(self) -> dict[str, np.ndarray]:
        """Return evenly spaced rows of each input of the graph."""
        step = 1 + len(self.cloze_inputs) // _SAMPLE_TOKENS
        inputs = {"cloze_inputs": self.cloze_inputs, "encoder_inputs": self.encoder_inputs}
        return {name: rows[::step].astype(np.float32) for name, rows in inputs.items() if rows is not None}

    def list_sentence_starts(self) -> Iterator[tuple[int, int]]:
        """Yield the first row and the length of each sentence."""
        start = 0
        for sentence in self.sentences:
            yield start, len(sentence)
            start += len(sentence)


def _run_cloze_model(sentences: Sequence[list[str]], model: GrammarModel) -> np.ndarray:
    ids, cases = model.encode_forms(sentences)
    predictions = model.predict_slots(ids, cases)
    edits = score_edits(model.tables, ids, predictions)
    return build_tagger_inputs(model.tables, ids, cases, predictions, edits)[ids != BOUNDARY_ID].astype(np.float16)


Batch = list[tuple[Dataset, int, int]]
"""The dataset, first row and length of sentences that are equally long."""


def list_batches(datasets: Sequence[Dataset], rng: random.Random) -> list[Batch]:
    """Return one epoch of `datasets`, shuffled. A dataset that is listed twice is used twice."""
    by_length = defaultdict(list)
    for dataset in datasets:
        for start, length in dataset.list_sentence_starts():
            by_length[length].append((dataset, start, length))
    batches = []
    for sentences in by_length.values():
        rng.shuffle(sentences)
        batches += split_by_size(sentences, lambda sentence: sentence[2], _BATCH_TOKENS)
    rng.shuffle(batches)
    return batches


def stack_batch(batch: Batch, array_name: str) -> np.ndarray:
    """Return the rows of the datasets' array `array_name`, in the shape (position, sentence, column)."""
    return np.stack([getattr(dataset, array_name)[start : start + length] for dataset, start, length in batch], axis=1)
