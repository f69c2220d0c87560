"""Pairs the delimiters of nested markup: HTML elements, LaTeX environments, braces and template blocks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

_OPENING_BRACKETS = {"}": "{", "]": "["}


class Container(NamedTuple):
    name: str
    """In lower case."""
    opener: re.Match[str]
    end: int | None
    """The offset after its closer, or else of the delimiter that implies its end. None if there is neither."""


def find_containers(delimiters: Iterable[re.Match[str]], sibling_ended: Collection[str] = ()) -> Iterator[Container]:
    """Yield the containers that `delimiters` enclose, inner ones first.

    A delimiter has its name in the group `open` or `close`, and one with neither is skipped. A container whose name is
    in `sibling_ended` also ends where the next one of that name opens.
    """
    stack: list[tuple[str, re.Match[str]]] = []
    open_counts = Counter[str]()
    for delimiter in delimiters:
        name = (delimiter["open"] or delimiter["close"] or "").lower()
        name = _OPENING_BRACKETS.get(name, name)
        if delimiter["open"]:
            if name in sibling_ended and stack and stack[-1][0] == name:
                yield Container(*stack.pop(), delimiter.start())
                open_counts[name] -= 1
            stack.append((name, delimiter))
            open_counts[name] += 1
        elif open_counts[name]:
            while stack[-1][0] != name:
                open_counts[stack[-1][0]] -= 1
                yield Container(*stack.pop(), delimiter.start())
            open_counts[name] -= 1
            yield Container(*stack.pop(), delimiter.end())
    yield from (Container(name, opener, None) for name, opener in reversed(stack))
