"""The `ignore-patterns` setting. A settings file may be untrusted, so the cost of a pattern is bounded."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ngram_ls.errors import NgramError
from ngram_ls.text.line_index import LINE_END

if TYPE_CHECKING:
    import regex

TIMEOUT_SECONDS = 1.0
"""For one pattern, and as much again per million characters of the document."""
_MAX_TIMEOUT_COUNT = 3
"""Bounds the time that slow patterns can cost."""
_MAX_PATTERN_COUNT = 200
_MAX_EXPANDED_LENGTH = 100_000
"""Compiling unrolls counted repeats, and has no timeout."""
_MIN_REPEAT_COUNT = re.compile(r"(\)?)\{(\d{1,9})")


def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    """Return `pattern` compiled, with `^` and `$` matching at each line."""
    import regex

    # The compiler unrolls counted repetitions, and has no timeout.
    repeats = _MIN_REPEAT_COUNT.findall("".join(pattern.split()))
    group_factor = math.prod(max(1, int(count)) for closer, count in repeats if closer)
    if group_factor * (len(pattern) + sum(int(count) for _, count in repeats)) > _MAX_EXPANDED_LENGTH:
        raise NgramError(f"`ignore-patterns` has a pattern with too many repetitions: {pattern[:80]}")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        raise NgramError(f"`ignore-patterns` has an invalid regular expression, {pattern[:80]}: {error}") from error


class IgnorePatterns:
    """A pattern that times out is disabled and reported in `problems`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = patterns
        self.problems = list[str]()
        self._enabled = list(map(compile_pattern, patterns[:_MAX_PATTERN_COUNT]))
        if len(patterns) > _MAX_PATTERN_COUNT:
            self.problems.append(
                f"`ignore-patterns` has more than {_MAX_PATTERN_COUNT} patterns; the rest are not used"
            )

    def find_spans(self, source: str) -> list[tuple[int, int]]:
        """Return the start and end offsets of each match in `source`."""
        if not self._enabled:
            return []
        spans = []
        timeout = TIMEOUT_SECONDS * (1 + len(source) / 1e6)
        # With LF line ends, a pattern matches the same text on every platform.
        crlf_offsets = [match.start() - index for index, match in enumerate(re.finditer("\r\n", source))]
        source = LINE_END.sub("\n", source) if "\r" in source else source
        for pattern in list(self._enabled):
            try:
                spans += [match.span() for match in pattern.finditer(source, timeout=timeout) if match[0]]
            except (TimeoutError, MemoryError):
                self._enabled.remove(pattern)
                self.problems.append(
                    f"`ignore-patterns` has a pattern that timed out and is disabled: {pattern.pattern[:80]}"
                )
                if len(self.problems) >= _MAX_TIMEOUT_COUNT:
                    self._enabled = []
                    self.problems.append("`ignore-patterns` is disabled, as several patterns timed out")
                    break
        return [
            (start + bisect_left(crlf_offsets, start), end + bisect_left(crlf_offsets, end)) for start, end in spans
        ]
