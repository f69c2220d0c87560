"""The checker's copy of the neural model's log-likelihood ratios for one buffer. The server computes them."""

from collections.abc import Sequence

from ngram_ls.neural.ratios import PENDING, TextPair

_MAX_CURSOR_DISTANCE = 30_000
"""In characters. Verification takes 1 to 3 s of CPU time for every 1,000 words, so it stays near the cursor."""
_MAX_STORED_RATIOS = 20_000


class RatioStore:
    def __init__(self) -> None:
        self._ratios: dict[TextPair, float] = {}
        self._cursor = 0
        self._pending_distances: dict[TextPair, int] = {}

    def start_check(self, cursor: int, new_ratios: Sequence[tuple[TextPair, float]]) -> None:
        if len(self._ratios) > _MAX_STORED_RATIOS:
            self._ratios.clear()
        self._ratios.update(new_ratios)
        self._cursor = cursor
        self._pending_distances = {}

    def get_ratio(self, pair: TextPair, offset: int) -> float | None:
        """A `RatioLookup` that records the missing pairs near the cursor."""
        if pair not in self._ratios and (distance := abs(offset - self._cursor)) <= _MAX_CURSOR_DISTANCE:
            self._pending_distances[pair] = distance
            return PENDING
        return self._ratios.get(pair)

    def list_pending_pairs(self) -> list[TextPair]:
        """Return the pairs that the check lacked, nearest to the cursor first."""
        return sorted(self._pending_distances, key=self._pending_distances.__getitem__)
