"""The fitted weights in the JSON files of `models/`, looked up by feature name."""

import json
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from ngram_ls.arrays import Floats
from ngram_ls.bundled import get_bundled_path


@cache
def load_weights(file_stem: str) -> Any:
    """Return the sections of the bundled file `file_stem`.json."""
    return json.loads((get_bundled_path("models") / f"{file_stem}.json").read_bytes())


def select_weights(file_stem: str, section: str, *axis_names: Collection[str]) -> Floats:
    """Return `section` of `file_stem`.json as an array whose leading axes are in the order of `axis_names`.

    Raises ValueError unless the section has exactly those names.
    """

    def order_weights(weights: Any, axis: int) -> Any:
        if axis == len(axis_names):
            return weights
        if mismatched_names := weights.keys() ^ axis_names[axis]:
            missing = sorted(mismatched_names - weights.keys())
            unknown = sorted(mismatched_names & weights.keys())
            raise ValueError(
                f"{file_stem}.json, section {section}: missing weights {missing}, unknown weights {unknown}"
            )
        return [order_weights(weights[name], axis + 1) for name in axis_names[axis]]

    return np.array(order_weights(load_weights(file_stem)[section], 0))
