"""The layout in which a graph's LSTM reads several sentences in one run: a grid with a column for each."""

from collections.abc import Iterator

import numpy as np

from ngram_ls.arrays import Ints

_MAX_RUN_TOKENS = 320
"""The tensors of a longer run would leave the CPU cache."""
_MAX_LENGTH_RATIO = 1.3
"""Of the sentences of a run, which are all padded to the longest."""


def split_into_runs(boundaries: Ints) -> Iterator[Ints]:
    """Yield the `boundaries` of each run of consecutive sentences. Sentences in order of length need the fewest."""
    lengths = np.diff(boundaries).tolist()
    first = 0
    for last in range(1, len(lengths) + 1):
        extended = lengths[first : last + 1]
        if last == len(lengths) or sum(extended) > _MAX_RUN_TOKENS or max(extended) > _MAX_LENGTH_RATIO * min(extended):
            yield boundaries[first : last + 1]
            first = last


def build_grid_inputs(boundaries: Ints, reads_boundaries: bool) -> dict[str, Ints]:
    """Return the layout inputs of a graph whose rows are the tokens from the first of `boundaries` to the last.

    `grid` has the row of each step and sentence, and `cells` the indices of each row's forward and backward states. A
    boundary has the forward state of the next sentence and the backward state of the previous one, if they read it.
    """
    margin = 0 if reads_boundaries else 1
    firsts = boundaries[:-1] - boundaries[0] + margin
    lasts = boundaries[1:] - boundaries[0] - margin
    lengths = lasts - firsts + 1
    steps = np.arange(lengths.max())
    rows = np.arange(boundaries[-1] - boundaries[0] + 1)
    # The first sentence also takes the rows before it, and the last those after it.
    columns = np.stack((firsts[1:].searchsorted(rows, "right"), lasts[:-1].searchsorted(rows)), axis=1)
    row_steps = steps.take(rows[:, None] - firsts.take(columns), mode="clip")
    return {
        "grid": np.minimum(firsts + steps[:, None], lasts, dtype=np.int64),
        "lengths": lengths.astype(np.int32),
        "cells": np.ravel_multi_index((row_steps, (0, 1), columns), (len(steps), 2, len(lengths))),
    }
