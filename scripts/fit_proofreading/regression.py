"""Conditional logistic regression: which row of each group is positive, if any."""

from collections import defaultdict

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.proofreading.classifier import Features
from scripts.fit_proofreading.group_loss import GroupLoss
from scripts.optimization import minimize_loss

_STEP_COUNT = 300
"""Enough for a regression to converge."""
_MIN_STEP_SIZE = 1.0
"""In the whitened basis, where the curvature is about 1."""
_STEP_SIZE_PER_ROOT_LOSS = 0.1
"""In that basis, the distance to the minimum grows as the square root of the initial loss."""
_BIAS_PENALTY = 1e-3
"""Only keeps the bias finite if no row is positive."""


class TrainingSet:
    def __init__(self) -> None:
        self._columns: dict[str, list[Floats]] = defaultdict(list)
        self._rows: list[tuple[Ints, Bools, Floats]] = []
        self._group_count = 0

    def add_rows(self, features: Features, groups: Ints, labels: Bools, weights: Floats) -> None:
        """Add the rows of `features`. Those with the same value in `groups` must have equal `weights`."""
        for name, values in features.items():
            self._columns[name].append(np.asarray(values, np.float32))
        distinct_groups, group_indices = np.unique(groups, return_inverse=True)
        self._rows.append((group_indices + self._group_count, labels, weights))
        self._group_count += len(distinct_groups)

    def to_arrays(self) -> tuple[list[str], Floats, Ints, Bools, Floats]:
        """Return the feature names, a row of features for each example, and each row's group, label and weight."""
        features = np.array([np.concatenate(columns) for columns in self._columns.values()], np.float64).T
        return list(self._columns), features, *map(np.concatenate, zip(*self._rows, strict=True))

    def fit_weights(
        self, prior: dict[str, float], penalty: float, labelled_fraction: float | None = None
    ) -> dict[str, float]:
        """Return the weights with the least `GroupLoss` and L2 `penalty` on their distance from `prior` or zero."""
        names, features, groups, labels, row_weights = self.to_arrays()
        group_loss = GroupLoss(groups, labels, row_weights, labelled_fraction)
        prior_means = np.array([prior.get(name, 0.0) for name in names])
        penalties = np.array([_BIAS_PENALTY if name == "bias" else penalty for name in names])
        # The optimizer works in a basis in which the features are uncorrelated, where it needs far fewer steps.
        curvature = labels.mean() * (features.T * row_weights) @ features + np.diag(penalties)
        basis = np.linalg.inv(np.linalg.cholesky(curvature)).T

        def compute_gradient(coordinates: Floats) -> Floats:
            offsets = basis @ coordinates
            _, residuals = group_loss.compute_loss(features @ (prior_means + offsets))
            return (residuals @ features + penalties * offsets) @ basis

        initial_loss, _ = group_loss.compute_loss(features @ prior_means)
        step_size = _MIN_STEP_SIZE + _STEP_SIZE_PER_ROOT_LOSS * np.sqrt(initial_loss)
        weights = prior_means + basis @ minimize_loss(compute_gradient, np.zeros(len(names)), _STEP_COUNT, step_size)
        return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
