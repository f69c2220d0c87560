"""The classifiers whose weights are in `models/`: logistic regressions, and a multilayer perceptron."""

import numpy as np

from ngram_ls.adaptation.mlp import Layer, run_layers
from ngram_ls.adaptation.weights import select_weights
from ngram_ls.arrays import Array, Floats

Features = dict[str, Array]
"""One array for each feature name, with a value for each row."""


def compute_log_odds(classifier_name: str, features: Features, file_name: str = "proofreading") -> Floats:
    """Return the log-odds of each row of `features`, whose names must be exactly those of the classifier's weights."""
    log_odds: Floats = _stack_features(features) @ select_weights(file_name, classifier_name, features)
    return log_odds


def compute_mlp_log_odds(features: Features, file_name: str) -> Floats:
    """Return the log-odds of each row of `features`. The first unit of the hidden layer is linear, the others tanh."""
    hidden = _stack_features(features) @ select_weights(file_name, "hidden", features)
    output_layer = Layer(select_weights(file_name, "output"))
    log_odds: Floats = hidden[:, 0] + run_layers(hidden[:, 1:], [output_layer], np.tanh)
    return log_odds


def select_rows(features: Features, rows: Array | slice) -> Features:
    return {name: values[rows] for name, values in features.items()}


def _stack_features(features: Features) -> Floats:
    """Return a matrix with a column for each of `features`."""
    return np.array(list(features.values())).T
