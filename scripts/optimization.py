"""The optimizer of all fitting scripts, Adam, on a full batch or on minibatches. Also input standardization."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from autograd import grad
from autograd.misc.optimizers import adam

from ngram_ls.arrays import Floats, Ints

_Weights = TypeVar("_Weights", Floats, list[Floats])

_STEP_SIZE_SCHEDULE = (1, 1, 0.5, 0.25, 0.1, 0.02)
"""The factors of the step size, in stages of equal length. The small last steps remove the oscillation."""
_SECOND_MOMENT_DECAY = 0.99
"""Lower than Adam's usual 0.999, since a stage may have fewer than a thousand steps."""
_MIN_DEVIATION = 1e-3
"""A column with a lower standard deviation is treated as constant."""


def minimize_loss(
    compute_gradient: Callable[[_Weights], _Weights], weights: _Weights, step_count: int, step_size: float
) -> _Weights:
    """Return `weights` after `step_count` steps, rounded down to whole stages, with a decreasing `step_size`."""
    for scale in _STEP_SIZE_SCHEDULE:
        weights = adam(
            lambda current, _: compute_gradient(current),
            weights,
            num_iters=step_count // len(_STEP_SIZE_SCHEDULE),
            step_size=step_size * scale,
            b2=_SECOND_MOMENT_DECAY,
        )
    return weights


def minimize_minibatch_loss(
    compute_loss: Callable[[list[Floats], Ints], float],
    weights: list[Floats],
    example_count: int,
    epoch_count: int,
    step_size: float,
    batch_size: int,
) -> list[Floats]:
    """Return `weights` trained on `compute_loss(weights, example_indices)`, which autograd differentiates."""
    rng = np.random.default_rng(0)
    compute_gradient = grad(compute_loss)
    indices = np.concatenate([rng.permutation(example_count) for _ in range(epoch_count)])
    stage_count = len(_STEP_SIZE_SCHEDULE)
    step_count = stage_count * max(1, len(indices) // batch_size // stage_count)
    batches = iter(np.array_split(indices, step_count))
    return minimize_loss(lambda current: compute_gradient(current, next(batches)), weights, step_count, step_size)


def get_standardization(features: Floats) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of each column of `features`, or 0 and 1 for a constant column."""
    mean = features.mean(axis=0)
    deviation = features.std(axis=0)
    is_variable = deviation > _MIN_DEVIATION
    return np.where(is_variable, mean, 0), np.where(is_variable, deviation, 1)
