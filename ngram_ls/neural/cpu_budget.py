"""A token bucket of CPU time, which typing fills and the prediction passes drain."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_PER_CHARACTER = 0.04
"""At 60 words a minute, a character takes 0.2 s, so this is a fifth of a core."""
CAPACITY_SECONDS = 0.6
MIN_PASS_PROBABILITY = 0.2
"""With a full bucket, an optional pass runs if its likeliest path has this probability."""


class CpuBudget:
    """The slower the machine, the emptier the bucket stays, and the likelier a path must be to get a pass."""

    def __init__(self) -> None:
        self._balance_seconds = CAPACITY_SECONDS
        self._text_length = 0

    def record_text_length(self, text_length: int) -> None:
        """Add the allowance for the characters that were typed or deleted since the last call."""
        self._add_seconds(abs(text_length - self._text_length) * SECONDS_PER_CHARACTER)
        self._text_length = text_length

    @contextmanager
    def charge_cpu_time(self) -> Iterator[None]:
        start = time.thread_time()
        try:
            yield
        finally:
            self._add_seconds(start - time.thread_time())

    def get_min_probability(self) -> float:
        """Return the probability that justifies an optional pass. It is over 1 while the bucket is overdrawn."""
        return 1 - (1 - MIN_PASS_PROBABILITY) * min(1, 2 * self._balance_seconds / CAPACITY_SECONDS)

    def _add_seconds(self, seconds: float) -> None:
        self._balance_seconds = max(-CAPACITY_SECONDS, min(self._balance_seconds + seconds, CAPACITY_SECONDS))
