"""Maps a function over forked processes, which share the models that are already loaded."""

import heapq
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec

_MIN_PROCESS_COST = 20_000
"""In characters. Less work than this does not repay a fork."""
_Result = TypeVar("_Result")


def map_in_processes(
    function: Callable[[int], _Result],
    costs: Sequence[int],
    result_type: type[_Result],
    max_process_count: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[_Result]:
    """Return `function(index)` for each index of `costs`, which estimate the work in characters of text.

    Side effects of `function` may be lost. The share of a process that fails is computed again in this one.
    """
    own_share, *other_shares = partition_indices(costs, count_processes(costs, max_process_count))
    results: dict[int, _Result] = {}
    with ExitStack() as stack:
        pipes = [_start_process(function, share, stack) for share in other_shares]
        for done_count, index in enumerate(own_share):
            if progress:
                progress(done_count * len(costs) // len(own_share), len(costs))
            results[index] = function(index)
        for pipe in filter(None, pipes):
            with suppress(msgspec.DecodeError):
                results |= msgspec.msgpack.decode(pipe.read(), type=dict[int, result_type])  # type: ignore[valid-type]
    return [results[index] if index in results else function(index) for index in range(len(costs))]


def count_processes(costs: Sequence[int], max_process_count: int) -> int:
    """Return the number of processes, including this one, that `map_in_processes` uses for these arguments."""
    process_count = min(max_process_count, len(costs), sum(costs) // _MIN_PROCESS_COST)
    return process_count if process_count > 1 and _can_fork() else 1


def _can_fork() -> bool:
    """Return whether a fork is safe: on Linux, with one thread. On macOS, system libraries do not survive one."""
    try:
        return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1
    except OSError:
        return False


def partition_indices(costs: Sequence[int], count: int) -> list[list[int]]:
    """Return `count` lists of indices into `costs`, with about equal total costs."""
    shares = [list[int]() for _ in range(count)]
    totals = [(0, share_index) for share_index in range(count)]
    for index in sorted(range(len(costs)), key=lambda index: -costs[index]):
        total, share_index = totals[0]
        heapq.heapreplace(totals, (total + costs[index], share_index))
        shares[share_index].append(index)
    return shares


def _start_process(function: Callable[[int], object], indices: list[int], stack: ExitStack) -> IO[bytes] | None:
    """Return a pipe from a process that computes `indices`, or None if the fork fails. `stack` ends the process."""
    read_descriptor, write_descriptor = os.pipe()
    parent_id = os.getpid()
    pipe = stack.enter_context(os.fdopen(read_descriptor, "rb"))
    with os.fdopen(write_descriptor, "wb") as output:
        try:
            process_id = os.fork()
        except OSError:
            return None
        if not process_id:
            try:
                pipe.close()
                results = {index: function(index) for index in indices if os.getppid() == parent_id}
                output.write(msgspec.msgpack.encode(results))
                output.flush()
            finally:
                os._exit(0)
    stack.callback(_end_process, process_id)
    return pipe


def _end_process(process_id: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(process_id, signal.SIGKILL)
        os.waitpid(process_id, 0)
