"""The tagger in PyTorch: a bidirectional LSTM over frozen inputs, with a skip connection and two softmax layers."""

import torch
from torch import Tensor, nn

from ngram_ls.grammar.tags import GAP_TAGS, TAGS

_INPUT_SIZE = 224
_STATE_SIZE = 128
_HIDDEN_SIZE = 224
_ENCODER_INPUT_SCALE = 0.5
_KEEP_LOGIT = 7.0
"""The initial bias of the two KEEP tags, which are right for most tokens."""


class TaggerNetwork(nn.Module):
    def __init__(self, cloze_size: int) -> None:
        super().__init__()
        self.cloze_projection = nn.Linear(cloze_size, _INPUT_SIZE)
        self.lstm = nn.LSTM(_INPUT_SIZE, _STATE_SIZE, bidirectional=True)
        self.hidden = nn.Linear(_INPUT_SIZE + 2 * _STATE_SIZE, _HIDDEN_SIZE)
        self.output = nn.Linear(_HIDDEN_SIZE, len(TAGS))
        with torch.no_grad():
            self.output.bias[[0, len(GAP_TAGS)]] = _KEEP_LOGIT

    def add_encoder_inputs(self, sample: Tensor) -> None:
        """Also read encoder states, standardized as the rows of `sample`. Their weights start at zero."""
        self.register_buffer("encoder_means", sample.mean(0))
        self.register_buffer("encoder_scales", _ENCODER_INPUT_SCALE / sample.std(0))
        self.encoder_projection = nn.Linear(sample.shape[1], _INPUT_SIZE + _HIDDEN_SIZE)
        nn.init.zeros_(self.encoder_projection.weight)
        nn.init.zeros_(self.encoder_projection.bias)

    def forward(self, cloze_inputs: Tensor, encoder_inputs: Tensor | None = None, dropout_rate: float = 0.0) -> Tensor:
        """Return the logits of TAGS for inputs of the shape (position, sentence, column)."""
        input_term = hidden_term = 0
        if encoder_inputs is not None:
            standardized = (encoder_inputs - self.encoder_means) * self.encoder_scales
            projected = self.encoder_projection(_drop_columns(standardized, dropout_rate))
            input_term, hidden_term = projected.split([_INPUT_SIZE, _HIDDEN_SIZE], dim=-1)
        inputs = (self.cloze_projection(_drop_columns(cloze_inputs, dropout_rate)) + input_term).relu()
        states = torch.cat((inputs, self.lstm(inputs)[0]), dim=-1)
        return self.output((self.hidden(_drop_columns(states, dropout_rate)) + hidden_term).relu())


def _drop_columns(values: Tensor, rate: float) -> Tensor:
    """Apply dropout with one mask for each sentence, which costs far less on a CPU than one for each token."""
    if not rate:
        return values
    return values * ((torch.rand(values.shape[1:]) > rate) / (1 - rate))
