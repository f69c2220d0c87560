"""The network in PyTorch: a bidirectional LSTM that predicts what fills a slot from the text on both sides of it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ngram_ls.text.symbol_table import LetterCase

EMBEDDING_COUNT = 30720
EMBEDDING_SIZE = 128
STATE_SIZE = 192
SLOT_HIDDEN_SIZE = 320
SWAP_HIDDEN_SIZE = 192
INPUT_SCALE = 3.0
EMPTY_LOGIT_OFFSET = -2.0
GAP_SAMPLING_RATE = 0.2
"""The fraction of the gaps between words that training uses as slots, with nothing as the right answer."""


class ClozeNetwork(nn.Module):
    def __init__(self, tables: dict[str, np.ndarray], embedding_rows: Tensor) -> None:
        """`embedding_rows` maps each word id of `tables` to its row of the word embeddings. Rare words share row 0."""
        super().__init__()
        self.register_buffer("embedding_rows", embedding_rows)
        self.register_buffer("word_classes", torch.tensor(tables["word_classes"]).long(), persistent=False)
        self.word_embeddings = nn.Parameter(torch.zeros(EMBEDDING_COUNT, EMBEDDING_SIZE))
        self.class_embeddings = nn.Parameter(0.05 * torch.randn(int(self.word_classes.max()) + 1, EMBEDDING_SIZE))
        self.case_embeddings = nn.Parameter(0.05 * torch.randn(len(LetterCase), EMBEDDING_SIZE))
        self.lstm = nn.LSTM(EMBEDDING_SIZE, STATE_SIZE, bidirectional=True)
        self.slot_norm = nn.LayerNorm(2 * STATE_SIZE)
        self.slot_hidden = nn.Linear(2 * STATE_SIZE, SLOT_HIDDEN_SIZE)
        self.slot_output = nn.Linear(SLOT_HIDDEN_SIZE, EMBEDDING_SIZE + 1)
        self.compound_projection = nn.Linear(3 * EMBEDDING_SIZE, EMBEDDING_SIZE)
        self.compound_biases = nn.Parameter(torch.zeros(len(tables["compounds"])))
        self.swap_context = nn.Linear(2 * STATE_SIZE, SWAP_HIDDEN_SIZE)
        self.swap_first = nn.Linear(EMBEDDING_SIZE, SWAP_HIDDEN_SIZE)
        self.swap_second = nn.Linear(EMBEDDING_SIZE, SWAP_HIDDEN_SIZE)
        self.swap_output = nn.Linear(SWAP_HIDDEN_SIZE, 1)
        with torch.no_grad():
            self.slot_output.weight *= 0.3
            self.compound_projection.weight *= 0.3

    def get_word_vectors(self, ids: Tensor) -> Tensor:
        """Return the sum of each word's own embedding and that of its inflection class. Input and output share it."""
        class_vectors = functional.embedding(self.word_classes[ids], self.class_embeddings)
        return functional.embedding(self.embedding_rows[ids], self.word_embeddings) + class_vectors

    def encode_tokens(self, word_vectors: Tensor, cases: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the inputs, forward states and backward states of a batch of shape (position, sentence), flattened."""
        inputs = INPUT_SCALE * (word_vectors + functional.embedding(cases, self.case_embeddings))
        forward_states, backward_states = self.lstm(inputs)[0].flatten(0, 1).chunk(2, -1)
        return inputs.flatten(0, 1), forward_states, backward_states

    def predict_slots(self, surroundings: Tensor) -> tuple[Tensor, Tensor]:
        """Return each slot's context vector and the logit that it is empty.

        A row of `surroundings` is the forward state before a slot and the backward state after it. A word's logit is
        its log frequency plus the dot product of its vector and the context vector.
        """
        outputs = self.slot_output(self.slot_hidden(self.slot_norm(surroundings)).relu())
        return outputs[:, :-1], outputs[:, -1] + EMPTY_LOGIT_OFFSET

    def score_swaps(self, surroundings: Tensor, first_inputs: Tensor, second_inputs: Tensor) -> Tensor:
        """Return the log-likelihood ratio of each pair of tokens in the reverse order against the given order."""
        contexts = self.swap_context(surroundings)
        given = contexts + self.swap_first(first_inputs) + self.swap_second(second_inputs)
        reverse = contexts + self.swap_first(second_inputs) + self.swap_second(first_inputs)
        return (reverse.relu() - given.relu()) @ self.swap_output.weight[0]
