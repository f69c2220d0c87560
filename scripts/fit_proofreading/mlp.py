"""Fits the multilayer perceptron of `compute_mlp_log_odds`: which row of each group is positive, if any."""

from typing import Any

import numpy as np

from ngram_ls.arrays import Floats
from scripts.fit_proofreading.group_loss import GroupLoss
from scripts.fit_proofreading.regression import TrainingSet
from scripts.optimization import minimize_loss

_HIDDEN_UNIT_COUNT = 16
"""Of each network of the ensemble."""
_ENSEMBLE_SIZE = 6
"""The mean of several networks depends less on their seeds."""
_STEP_COUNT = 480
"""Stopping before convergence regularizes."""
_STEP_SIZE = 0.03
"""For standardized inputs. Twice this size ended at a higher loss."""
_INITIAL_DEVIATION = 0.06
"""Of the random initial weights: small enough that no tanh unit starts saturated."""
_LINEAR_PENALTY = 3.0
"""L2, on the linear unit's weights."""
_HIDDEN_PENALTY = 3.0
"""L2, on the input weights of the tanh units."""
_OUTPUT_PENALTY = 1.5
"""L2, on the output weights of the tanh units."""
_DEVIATION_OFFSET = 0.3
"""Keeps standardization from amplifying a rare indicator."""


def fit_mlp(training_set: TrainingSet, labelled_fraction: float) -> dict[str, Any]:
    """Return the sections of a weights file. Only `labelled_fraction` of the positive rows are taken to be labelled.

    The result is the mean of several networks, fitted from different seeds.
    """
    names, features, groups, labels, row_weights = training_set.to_arrays()
    bias_index = names.index("bias")
    shape = (len(names), 1 + _HIDDEN_UNIT_COUNT)
    means = features.mean(axis=0)
    deviations = features.std(axis=0) + _DEVIATION_OFFSET
    means[bias_index] = 0
    deviations[bias_index] = 1
    inputs = ((features - means) / deviations).astype(np.float32)
    group_loss = GroupLoss(groups, labels, row_weights, labelled_fraction)
    penalties = np.full(shape, _HIDDEN_PENALTY)
    penalties[:, 0] = _LINEAR_PENALTY
    penalties[bias_index] = 0
    penalties = np.append(penalties, np.full(_HIDDEN_UNIT_COUNT, _OUTPUT_PENALTY))

    def split_parameters(parameters: Floats) -> tuple[Floats, Floats]:
        return parameters[:-_HIDDEN_UNIT_COUNT].reshape(shape), parameters[-_HIDDEN_UNIT_COUNT:]

    def compute_gradient(parameters: Floats) -> Floats:
        hidden, output = split_parameters(parameters.astype(np.float32))
        activations = inputs @ hidden
        units = np.tanh(activations[:, 1:])
        _, residuals = group_loss.compute_loss(activations[:, 0] + units @ output)
        residuals = residuals.astype(np.float32)
        unit_residuals = np.column_stack((residuals, residuals[:, None] * output * (1 - units**2)))
        return np.append(inputs.T @ unit_residuals, residuals @ units) + 2 * penalties * parameters

    networks = []
    for seed in range(_ENSEMBLE_SIZE):
        initial = np.random.default_rng(seed).normal(0, _INITIAL_DEVIATION, len(penalties))
        networks.append(split_parameters(minimize_loss(compute_gradient, initial, _STEP_COUNT, _STEP_SIZE)))
    linear = np.mean([hidden[:, 0] for hidden, _ in networks], axis=0)
    # Fold the standardization into the hidden layer.
    hidden = np.column_stack((linear, *(hidden[:, 1:] for hidden, _ in networks))) / deviations[:, None]
    hidden[bias_index] -= means @ hidden
    output = np.concatenate([output for _, output in networks]) / _ENSEMBLE_SIZE
    return {"hidden": dict(zip(names, hidden.round(4).tolist(), strict=True)), "output": output.round(4).tolist()}
