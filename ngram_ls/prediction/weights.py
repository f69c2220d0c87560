"""The fitted weights in models/prediction.json and models/neural.json, looked up by feature name."""

from functools import cache

import numpy as np

from ngram_ls.adaptation.weights import select_weights
from ngram_ls.arrays import Floats


@cache
def load_weight_array(section: str, *axis_names: tuple[str, ...], file_stem: str = "prediction") -> Floats:
    """Return `select_weights` for `section`, cached and in single precision."""
    return select_weights(file_stem, section, *axis_names).astype(np.float32)
