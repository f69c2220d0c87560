"""The forward pass of the multilayer perceptrons of prediction and proofreading."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ngram_ls.arrays import Floats


class Layer(NamedTuple):
    weights: Floats
    """With a row for each input."""
    bias: Floats | float = 0.0


def apply_relu(values: Floats) -> Floats:
    return values * (values > 0)


def run_layers(values: Floats, layers: Sequence[Layer], activate: Callable[[Floats], Floats] = apply_relu) -> Floats:
    """Return the output of `layers` for each row of `values`: the first hidden layer, before its activation.

    Only array operators are used, so that fitting can differentiate this.
    """
    for layer in layers:
        values = activate(values) @ layer.weights + layer.bias
    return values
