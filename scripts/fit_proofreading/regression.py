"""Conditional logistic regression: which row of each group is positive, if any."""

from collections import defaultdict

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.proofreading.classifier import Features
from scripts.fit_proofreading.group_loss import GroupLoss, minimize_objective

_ITERATION_COUNT = 300
"""A limit that a regression does not reach."""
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

        def compute_objective(coordinates: Floats) -> tuple[float, Floats]:
            offsets = basis @ coordinates
            loss, residuals = group_loss.compute_loss(features @ (prior_means + offsets))
            return loss + penalties @ offsets**2 / 2, (residuals @ features + penalties * offsets) @ basis

        weights = prior_means + basis @ minimize_objective(compute_objective, np.zeros(len(names)), _ITERATION_COUNT)
        return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
