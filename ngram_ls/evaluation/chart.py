"""An SVG bar chart of perplexity by paragraph: a linear paragraph axis and a logarithmic perplexity axis."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from ngram_ls.analysis.explanations import format_perplexity
from ngram_ls.arrays import Floats, Ints, sum_by_group
from ngram_ls.evaluation.markup import Markup, render_element

_MAX_BAR_COUNT = 120
_MIN_SLOT_COUNT = 12
"""With fewer paragraphs the plot is narrower, so that no bar is wide."""
_MAX_TICK_COUNT = 6
_MAX_EXPONENT = 6
"""Bars are clipped here, so that one paragraph in another language does not flatten the rest."""
_PLOT_TOP = 30
_PLOT_BOTTOM = 180
_HEIGHT = 220


def render_chart(paragraph_numbers: Ints, bits: Floats, token_counts: Ints, perplexity: float, anchor: str) -> Markup:
    """Return a chart of the paragraphs with ascending `paragraph_numbers`, total `bits` and `token_counts`.

    A dashed line marks the document's `perplexity`. In a long document, each bar covers equally many paragraphs.
    """
    last_number = int(paragraph_numbers[-1])
    bin_size = math.ceil(last_number / _MAX_BAR_COUNT)
    slot_count = max(last_number, _MIN_SLOT_COUNT)
    bins, first_indices, groups = np.unique((paragraph_numbers - 1) // bin_size, return_index=True, return_inverse=True)
    exponents = sum_by_group(groups, bits) / sum_by_group(groups, token_counts) * math.log10(2)
    min_exponent = max(0, math.floor(min(exponents.min(), math.log10(perplexity), _MAX_EXPONENT) - 0.05))
    max_exponent = min(math.ceil(max(exponents.max(), math.log10(perplexity), min_exponent + 1)), _MAX_EXPONENT)

    def get_y(exponent: float) -> float:
        fraction = (min(exponent, max_exponent) - min_exponent) / (max_exponent - min_exponent)
        return round(_PLOT_BOTTOM - fraction * (_PLOT_BOTTOM - _PLOT_TOP), 1)

    def format_x(paragraph_count: float) -> str:
        return f"{100 * paragraph_count / slot_count:.2f}%"

    def render_line(exponent: float, css_class: str) -> Markup:
        return render_element(
            "line", x1=0, x2=format_x(last_number), y1=get_y(exponent), y2=get_y(exponent), class_=css_class
        )

    children = [
        render_element("text", "Perplexity (logarithmic scale)", x=0, y=14, class_="y-title"),
        render_element("text", "Paragraph", x=format_x(last_number / 2), y=_HEIGHT - 4),
    ]
    for exponent in range(min_exponent, max_exponent + 1):
        label = f"{10**exponent:,}+" if exponent == _MAX_EXPONENT else f"{10**exponent:,}"
        children.append(render_line(exponent, "grid"))
        children.append(render_element("text", label, x=-6, y=get_y(exponent) + 4, class_="y-tick"))
    tick_step = _choose_tick_step(last_number)
    for number in range(tick_step, last_number + 1, tick_step):
        children.append(render_element("text", f"{number:,}", x=format_x(number - 0.5), y=_PLOT_BOTTOM + 16))
    for start, target, exponent in zip(
        (bins * bin_size).tolist(), paragraph_numbers[first_indices].tolist(), exponents.tolist(), strict=True
    ):
        end = min(start + bin_size, last_number)
        name = f"Paragraph {end}" if end == start + 1 else f"Paragraphs {start + 1} to {end}"
        bar = render_element(
            "rect",
            render_element("title", f"{name}: {format_perplexity(10**exponent)}"),
            x=format_x(start + 0.1 * (end - start)),
            width=format_x(0.8 * (end - start)),
            y=get_y(exponent),
            height=round(_PLOT_BOTTOM - get_y(exponent), 1),
        )
        children.append(render_element("a", bar, href=f"#{anchor}-{target}", tabindex=-1))
    children.append(render_line(math.log10(perplexity), "overall"))
    return render_element("svg", *children, height=_HEIGHT, role="img", aria_label="Perplexity by paragraph")


def _choose_tick_step(axis_length: int) -> int:
    """Return the least of 1, 2, 5, 10, 20... that gives at most `_MAX_TICK_COUNT` ticks up to `axis_length`."""
    steps: Iterator[int] = (factor * 10**exponent for exponent in count() for factor in (1, 2, 5))
    return next(step for step in steps if axis_length // step <= _MAX_TICK_COUNT)
