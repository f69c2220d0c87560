"""The loss of all proofreading classifiers: which row of each group is positive, if any."""

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints

_MAX_LOG_ODDS = 60
"""Keeps `exp` finite."""


class GroupLoss:
    """The negative log-likelihood of `labels`, given the log-odds of each row."""

    def __init__(self, groups: Ints, labels: Bools, row_weights: Floats, labelled_fraction: float | None) -> None:
        """With `labelled_fraction`, a group may have no positive row, and only that share of positives is labelled."""
        self._groups = groups
        self._row_weights = row_weights
        self._group_weights = np.bincount(groups, row_weights) / np.bincount(groups)
        self._null_odds = 0.0 if labelled_fraction is None else 1.0
        self._is_unlabelled = np.bincount(groups, labels) == 0
        self._label_rates = np.where(self._is_unlabelled[groups], 1 - (labelled_fraction or 0), labels)

    def compute_loss(self, log_odds: Floats) -> tuple[float, Floats]:
        """Return the loss, and its derivative by each of `log_odds`."""
        groups = self._groups
        odds = np.exp(log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS), dtype=np.float64)
        totals = self._null_odds + np.bincount(groups, odds)
        observed = self._null_odds * self._is_unlabelled + np.bincount(groups, odds * self._label_rates)
        residuals = self._row_weights * odds * (1 / totals[groups] - self._label_rates / observed[groups])
        return self._group_weights @ np.log(totals / observed), residuals
