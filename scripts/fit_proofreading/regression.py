"""Conditional logistic regression: which row of each group is positive, if any."""

from collections import defaultdict

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.proofreading.classifier import Features

_ITERATION_COUNT = 24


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
        """Return the weights found by Newton's method, with an L2 `penalty` on their distance from `prior` or zero.

        With `labelled_fraction`, a group may have no positive row, and only that share of positives is labelled.
        """
        names, features, groups, labels, row_weights = self.to_arrays()
        group_weights = np.zeros(self._group_count)
        group_weights[groups] = row_weights
        prior_means = np.array([prior.get(name, 0.0) for name in names])
        penalties = np.array([1e-3 if name == "bias" else penalty for name in names])

        is_unlabelled = (np.bincount(groups, labels) == 0)[groups]

        def compute_probabilities_and_loss(weights: Floats, targets: Floats) -> tuple[Floats, float]:
            scores = (features @ weights).clip(-200, 200)
            totals = np.bincount(groups, np.exp(scores)) + bool(labelled_fraction)
            loss = (
                group_weights @ np.log(totals)
                - row_weights @ (scores * targets)
                + penalties @ (weights - prior_means) ** 2 / 2
            )
            return np.exp(scores) / totals[groups], loss

        weights = prior_means
        targets = labels * 1.0
        for iteration in range(_ITERATION_COUNT):
            probabilities, loss = compute_probabilities_and_loss(weights, targets)
            gradient = features.T @ (row_weights * (probabilities - targets)) + penalties * (weights - prior_means)
            means = np.stack([np.bincount(groups, probabilities * column) for column in features.T], axis=1)
            hessian = (features.T * (row_weights * probabilities)) @ features - (means.T * group_weights) @ means
            step = np.linalg.solve(hessian + np.diag(penalties), gradient)
            while compute_probabilities_and_loss(weights - step, targets)[1] > loss + 1e-9:
                step /= 2
            weights = weights - step
            if labelled_fraction and iteration >= _ITERATION_COUNT // 2:
                posteriors = (
                    (1 - labelled_fraction)
                    * probabilities
                    / (1 - labelled_fraction * np.bincount(groups, probabilities)[groups])
                )
                targets = np.where(is_unlabelled, posteriors, labels)
        return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
