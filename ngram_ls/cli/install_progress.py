"""The progress display of `install neural`: a bar for a terminal, or JSON lines for an editor."""

import json
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ngram_ls.cli.common import show_progress
from ngram_ls.neural.installer import Phase, ProgressCallback

_MIN_UPDATE_INTERVAL_SECONDS = 0.2
_BYTES_PER_MEGABYTE = 1_000_000


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    with show_progress("Downloading", "MB") as update_bar:
        yield lambda _, done, total: update_bar(done // _BYTES_PER_MEGABYTE, total // _BYTES_PER_MEGABYTE)


@contextmanager
def print_json_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that prints JSON lines. Any data on standard input cancels the installation."""
    last_phase = None
    last_update_time = -math.inf

    def print_update(phase: Phase, done_bytes: int, total_bytes: int) -> None:
        nonlocal last_phase, last_update_time
        if phase != last_phase or time.monotonic() - last_update_time >= _MIN_UPDATE_INTERVAL_SECONDS:
            last_phase = phase
            last_update_time = time.monotonic()
            print(json.dumps({"phase": phase, "doneBytes": done_bytes, "totalBytes": total_bytes}), flush=True)

    threading.Thread(target=_interrupt_on_input, daemon=True).start()
    yield print_update


@contextmanager
def interrupt_on_sigterm() -> Iterator[None]:
    """Make SIGTERM raise KeyboardInterrupt, so that partial files are removed."""
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _interrupt_on_input() -> None:
    """Send SIGTERM to this process once standard input has data. On Windows, no other process could."""
    with suppress(OSError):
        # `sys.stdin` would hold a lock that the interpreter needs at exit.
        if not os.isatty(0) and os.read(0, 1):
            signal.raise_signal(signal.SIGTERM)
