"""Reuse of the key-value cache across keystrokes, edits and cursor jumps.

There are two caches. After a jump, one answers at once from a short context while the other reads a long one.
"""

from dataclasses import dataclass, replace

from rapidfuzz.distance import Prefix

from ngram_ls.neural.transformer import KeyValueCache, LogProbabilities, Transformer


@dataclass(frozen=True)
class ContextLimits:
    """All are token counts."""

    max_context: int = 1280
    eviction: int = 128
    """Dropped at once from a context that exceeds `max_context`."""
    short_context: int = 48
    """Read before the first answer after a jump."""
    long_context: int = 768
    """Read in the background after a jump."""
    min_context: int = 512
    """A cached context of this length is not replaced by a longer one."""
    max_pending: int = 96
    """A cache that is further than this behind the cursor is too slow for the next answer."""
    chunk: int = 16
    """Read in one background pass."""
    tree_slots: int = 128

    def scale_to_speed(self, seconds_per_token: float) -> "ContextLimits":
        """Return these limits, lowered so that each kind of reading ends in time at `seconds_per_token`."""

        def limit_count(token_count: int, seconds: float) -> int:
            return max(token_count // _MAX_REDUCTION, min(token_count, int(seconds / seconds_per_token)))

        long_context = limit_count(self.long_context, _LONG_CONTEXT_SECONDS)
        return replace(
            self,
            short_context=limit_count(self.short_context, _SHORT_CONTEXT_SECONDS),
            long_context=long_context,
            min_context=self.min_context * long_context // self.long_context,
            max_pending=limit_count(self.max_pending, _PENDING_SECONDS),
        )


_SHORT_CONTEXT_SECONDS = 0.2
_PENDING_SECONDS = 0.3
_LONG_CONTEXT_SECONDS = 5
_MAX_REDUCTION = 4
"""With still less context, the model adds little to the n-gram model."""
_ANCHOR_LENGTH = 16


@dataclass(frozen=True)
class _Match:
    """The first `end - start` tokens of `cache` are `token_ids[start:end]` of a context."""

    cache: KeyValueCache
    start: int
    end: int


class ContextCache:
    def __init__(self, transformer: Transformer, limits: ContextLimits) -> None:
        self._transformer = transformer
        self.limits = limits
        capacity = 1 + limits.max_context + limits.tree_slots
        self._caches = [KeyValueCache(transformer.config, capacity) for _ in range(2)]

    def read_context(self, token_ids: list[int], allow_short: bool) -> tuple[KeyValueCache, LogProbabilities]:
        """Return a cache that ends as `token_ids` does, and the distribution of the next token.

        With `allow_short`, the work is bounded by `max_pending` tokens, and the cache may hold few of `token_ids`.
        """
        limits = self.limits
        length = len(token_ids)
        matches = [match for cache in self._caches if (match := _select_longest(_find_matches(cache, token_ids)))]
        if allow_short:
            usable = [match for match in matches if length - match.end <= limits.max_pending]
        else:
            usable = [match for match in matches if self._is_worth_extending(match, length)]
        if usable:
            match = min(usable, key=lambda match: (max(length - match.end, limits.chunk), match.start))
        else:
            matched_caches = [match.cache for match in matches]
            cache = min(self._caches, key=lambda cache: (cache in matched_caches, len(cache.token_ids)))
            start = max(0, length - (limits.short_context if allow_short else limits.long_context))
            match = _Match(cache, start, start)
        # The last token is always read again, since its distribution is not kept.
        end = max(match.start, min(match.end, length - 1))
        return match.cache, self._append_tokens(_Match(match.cache, match.start, end), token_ids[end:], 1)[0]

    def has_room(self, cache: KeyValueCache, token_count: int) -> bool:
        """Return whether `cache` can take `token_count` more tokens without an eviction."""
        return len(cache.token_ids) + token_count <= self.limits.max_context

    def is_short(self, cache: KeyValueCache, token_ids: list[int]) -> bool:
        """Return whether `cache`, which ends as `token_ids` does, lacks context that is worth reading."""
        return len(cache.token_ids) < min(len(token_ids), self.limits.min_context)

    def extend_spare_cache(self, active_cache: KeyValueCache, token_ids: list[int]) -> bool:
        """Read one chunk of a long context of `token_ids` into the other cache. Return whether it has caught up."""
        cache = next(cache for cache in self._caches if cache is not active_cache)
        matches = [
            match for match in _find_matches(cache, token_ids) if self._is_worth_extending(match, len(token_ids))
        ]
        if not (match := _select_longest(matches)):
            start = max(0, len(token_ids) - self.limits.long_context)
            match = _Match(cache, start, start)
        if chunk := token_ids[match.end : match.end + self.limits.chunk]:
            self._append_tokens(match, chunk, 0)
        return match.end + len(chunk) == len(token_ids)

    def _is_worth_extending(self, match: _Match, length: int) -> bool:
        is_long = match.start == 0 or length - match.start >= self.limits.min_context
        return is_long and length - match.end <= self.limits.long_context

    def _append_tokens(self, match: _Match, new_ids: list[int], row_count: int) -> LogProbabilities:
        cache = match.cache
        limits = self.limits
        cache.truncate_tokens(match.end - match.start)
        if (excess := len(cache.token_ids) + len(new_ids) - limits.max_context) > 0:
            cache.evict_oldest(excess + limits.eviction)
        # Attention takes memory in proportion to the tokens of a pass.
        while len(new_ids) > limits.max_pending:
            self._transformer.append_tokens(cache, new_ids[: limits.max_pending], 0)
            new_ids = new_ids[limits.max_pending :]
        return self._transformer.append_tokens(cache, new_ids, row_count)


def _find_matches(cache: KeyValueCache, token_ids: list[int]) -> list[_Match]:
    """Return the runs in `token_ids` that the tokens of `cache` start with, and that are long enough to trust."""
    if not (anchor := cache.token_ids[:_ANCHOR_LENGTH]):
        return []
    starts = [
        start
        for start, token_id in enumerate(token_ids)
        if token_id == anchor[0] and (start == 0 or token_ids[start : start + len(anchor)] == anchor)
    ]
    return [_Match(cache, start, start + Prefix.similarity(cache.token_ids, token_ids[start:])) for start in starts]


def _select_longest(matches: list[_Match]) -> _Match | None:
    return max(matches, key=lambda match: (match.end - match.start, match.end), default=None)
