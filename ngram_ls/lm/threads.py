"""Maps a NumPy computation over blocks in threads, which run in parallel since NumPy releases the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

_THREAD_COUNT = 2
_MAX_PENDING_COUNT = 8
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Yield `map(function, items)`. Unlike `Executor.map`, it reads only a few `items` ahead, which bounds memory."""
    items = iter(items)
    first_items = list(islice(items, 2))
    if len(first_items) < 2:
        yield from map(function, first_items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # A slow import, which small inputs do not need.

    pending = deque[Future[_Result]]()
    with ThreadPoolExecutor(_THREAD_COUNT) as executor:
        for item in chain(first_items, items):
            pending.append(executor.submit(function, item))
            if len(pending) > _MAX_PENDING_COUNT:
                yield pending.popleft().result()
        yield from map(Future.result, pending)


def run_in_threads(function: Callable[[_Item], None], items: Iterable[_Item]) -> None:
    """Call `function` on each of `items`, in any order."""
    deque(map_in_threads(function, items), maxlen=0)
