"""The fitted regression against SciPy's L-BFGS as a reference."""

import numpy as np
import pytest
from scipy.optimize import minimize

from scripts.fit_proofreading.group_loss import GroupLoss
from scripts.fit_proofreading.regression import TrainingSet

PENALTY = 0.3
LABELLED_FRACTION = 0.7


@pytest.mark.parametrize("row_weight", [0.01, 1, 1000])
def test_regression_reaches_the_reference_loss(row_weight):
    rng = np.random.default_rng(0)
    row_count = 2000
    common = rng.normal(size=row_count)
    features = {
        "constant": np.ones(row_count),
        "common": common,
        "correlated": 10 * common + rng.normal(size=row_count),
        "rare": rng.random(row_count) < 0.02,
    }
    labels = 2 * common + 3 * features["rare"] + rng.logistic(size=row_count) > 4
    training_set = TrainingSet()
    training_set.add_rows(features, np.arange(row_count), labels, np.full(row_count, row_weight))
    _, matrix, groups, _, row_weights = training_set.to_arrays()
    group_loss = GroupLoss(groups, labels, row_weights, LABELLED_FRACTION)

    def compute_objective(weights):
        return group_loss.compute_loss(matrix @ weights)[0] + PENALTY * weights @ weights / 2

    expected_loss = minimize(compute_objective, np.zeros(len(features)), method="L-BFGS-B").fun
    weights = training_set.fit_weights({}, PENALTY, LABELLED_FRACTION)
    assert compute_objective(np.array(list(weights.values()))) == pytest.approx(expected_loss, rel=1e-3)
