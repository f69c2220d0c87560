"""Minibatch training with autograd's Adam, and input standardization."""

from collections.abc import Callable

import numpy as np
from autograd import grad
from autograd.misc.optimizers import adam

from ngram_ls.arrays import Floats, Ints

_STEP_SIZE_SCHEDULE = (1, 1, 0.5, 0.25, 0.1, 0.02)


def minimize_loss(
    compute_loss: Callable[[list[Floats], Ints], float],
    weights: list[Floats],
    example_count: int,
    epoch_count: int,
    step_size: float,
    batch_size: int,
) -> list[Floats]:
    """Return `weights` trained on `compute_loss(weights, example_indices)`, with a decreasing `step_size`."""
    rng = np.random.default_rng(0)
    compute_gradient = grad(compute_loss)
    indices = np.concatenate([rng.permutation(example_count) for _ in range(epoch_count)])
    step_count = max(1, len(indices) // batch_size // len(_STEP_SIZE_SCHEDULE))
    batches = iter(np.array_split(indices, step_count * len(_STEP_SIZE_SCHEDULE)))
    for scale in _STEP_SIZE_SCHEDULE:
        weights = adam(
            lambda current, _: compute_gradient(current, next(batches)),
            weights,
            num_iters=step_count,
            step_size=step_size * scale,
            b2=0.99,
        )
    return weights


def get_standardization(features: Floats) -> tuple[Floats, Floats]:
    """Return the mean and standard deviation of each column of `features`, or 0 and 1 for a constant column."""
    mean = features.mean(axis=0)
    deviation = features.std(axis=0)
    return np.where(deviation > 1e-3, mean, 0), np.where(deviation > 1e-3, deviation, 1)
