"""The fitted weights in models/prediction.json and models/neural.json, looked up by feature name."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from ngram_ls.adaptation.base_model import load_weights
from ngram_ls.arrays import Floats


@cache
def load_weight_array(section: str, *axis_names: tuple[str, ...], file_stem: str = "prediction") -> Floats:
    """Return `section` of `file_stem`.json as an array whose leading axes are in the order of `axis_names`.

    Raises ValueError unless the section has exactly those names.
    """

    def select_weights(weights: Mapping[str, Any], axis: int) -> Any:
        if axis == len(axis_names):
            return weights
        missing = sorted(set(axis_names[axis]) - set(weights))
        unknown = sorted(set(weights) - set(axis_names[axis]))
        if missing or unknown:
            raise ValueError(
                f"{file_stem}.json, section {section}: missing weights {missing}, unknown weights {unknown}"
            )
        return [select_weights(weights[name], axis + 1) for name in axis_names[axis]]

    return np.array(select_weights(load_weights(file_stem)[section], 0), np.float32)
