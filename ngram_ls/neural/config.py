"""The hyperparameters of a Llama-architecture model with tied embeddings."""

from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray


class ModelConfig(msgspec.Struct, frozen=True):
    """The fields have the names that Hugging Face's `config.json` gives them."""

    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    max_position_embeddings: int
    rms_norm_eps: float
    rope_theta: float
    bos_token_id: int

    @classmethod
    def from_file(cls, path: Path) -> "ModelConfig":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def rotary_frequencies(self) -> NDArray[np.float64]:
        """Radians a position, for each pair of dimensions of a head (Su et al. 2021, section 3.2.2)."""
        return np.power(float(self.rope_theta), -np.arange(0, self.head_size, 2) / self.head_size)
