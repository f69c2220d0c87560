"""The classifiers whose weights are in `models/`: logistic regressions, and a multilayer perceptron."""

import numpy as np

from ngram_ls.adaptation.base_model import load_weights
from ngram_ls.arrays import Array, Floats

Features = dict[str, Array]
"""One array for each feature name, with a value for each row."""


def compute_log_odds(classifier_name: str, features: Features, file_name: str = "proofreading") -> Floats:
    """Return the log-odds of each row of `features`, whose names must be exactly those of the classifier's weights."""
    log_odds: Floats = _stack_weights(file_name, classifier_name, features) @ np.array(list(features.values()))
    return log_odds


def compute_mlp_log_odds(features: Features, file_name: str) -> Floats:
    """Return the log-odds of each row of `features`. The first unit of the hidden layer is linear, the others tanh."""
    activations = _stack_weights(file_name, "hidden", features).T @ np.array(list(features.values()))
    log_odds: Floats = activations[0] + load_weights(file_name)["output"] @ np.tanh(activations[1:])
    return log_odds


def select_rows(features: Features, rows: Array | slice) -> Features:
    return {name: values[rows] for name, values in features.items()}


def _stack_weights(file_name: str, section: str, features: Features) -> Floats:
    weights = load_weights(file_name)[section]
    if mismatched_names := weights.keys() ^ features.keys():
        raise KeyError(f"classifier {section!r} lacks a weight or a value for {sorted(mismatched_names)}")
    return np.array([weights[name] for name in features])
