"""A class-based trigram model (Brown et al. 1992): P(word | history) = P(class | two classes) P(word | class)."""

from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Floats, Ints

CLASS_COST_UNIT = 1 / 12
"""The quantization step of `ClassModel.trigram_costs`, in nats."""


@dataclass(frozen=True, eq=False)
class ClassModel:
    word_classes: Ints
    """uint8: the class of each word id. The class of UNKNOWN serves all out-of-vocabulary words."""
    trigram_costs: Ints
    """uint8: -ln P(c | a, b) at [a, b, c], in CLASS_COST_UNIT."""

    def score_trigrams(self, first: Ints, second: Ints, third: Ints) -> Floats:
        """Return ln P(`third` | `first`, `second`), all three being classes."""
        size = np.intp(len(self.trigram_costs))
        return self.trigram_costs.take((first * size + second) * size + third) * np.float32(-CLASS_COST_UNIT)

    def score_emissions(self, log_frequencies: Floats) -> Floats:
        """Return ln P(word | its class) for each word id, given the words' unigram `log_frequencies`."""
        class_totals = np.log(np.bincount(self.word_classes, np.exp(log_frequencies)) + 1e-12)
        emissions: Floats = log_frequencies - class_totals.take(self.word_classes).astype(np.float32)
        return emissions
