"""Lowers a first suggestion that the writer has typed past, as far as this writer is known to notice suggestions.

By Bayes' rule, typing past a suggestion multiplies its probability by the miss rate: P(typed past | it was right). That
rate is learned from the writer's own words, separately for keystrokes after a pause and for those in a burst. It starts
at 1, and stays near 1 for a writer who does not read the list, or who types on and then presses Tab.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ngram_ls.prediction.options import Suggestion
from ngram_ls.text.text_buffer import TextBuffer

MIN_PAUSE_SECONDS = 0.5
"""A keystroke that comes sooner after a list was probably begun before the list was read."""
_PRIOR_MISS_COUNT = 2
_DECAY = 0.99
"""For each observed word, so that the rate follows about the last hundred."""
_MAX_MISS_RATE = 0.5
"""At a higher rate, a stable list is worth more than the few letters that reordering saves."""
_MAX_LOWERED_PROBABILITY = 0.9
"""A likelier word keeps its rank: its first letters and Tab may be a habit."""


@dataclass
class _MissCounter:
    miss_count: float = 0.0
    word_count: float = 0.0

    def record_outcome(self, is_miss: bool) -> None:
        self.miss_count = _DECAY * self.miss_count + is_miss
        self.word_count = _DECAY * self.word_count + 1

    @property
    def miss_rate(self) -> float:
        return (self.miss_count + _PRIOR_MISS_COUNT) / (self.word_count + _PRIOR_MISS_COUNT)


class _Offer(NamedTuple):
    text: str
    time: float


@dataclass
class _TypedWord:
    uri: str
    start: int
    cursor: int
    offer: _Offer | None = None
    """The first suggestion at `cursor`."""
    passed_offers: set[tuple[str, bool]] = field(default_factory=set)
    """The text of each earlier offer, and whether the writer paused before typing past it."""


class OfferHistory:
    """One writer's, for one session. It keeps only counts and the offers for the current word."""

    def __init__(self, get_time: Callable[[], float] = time.monotonic) -> None:
        self._get_time = get_time
        self._counters_by_pause = {False: _MissCounter(), True: _MissCounter()}
        self._word: _TypedWord | None = None

    def rerank_suggestions(self, uri: str, offset: int, suggestions: list[Suggestion]) -> list[Suggestion]:
        """Return the list to show at `offset` of the document `uri`, and remember its first item."""
        if not suggestions:
            return suggestions
        word = self._word
        start = suggestions[0].start
        if not word or (word.uri, word.start, word.cursor) != (uri, start, offset):
            word = self._word = _TypedWord(uri, start, offset)
        miss_rates: dict[str, float] = {}
        for text, has_paused in word.passed_offers:
            if (miss_rate := self._counters_by_pause[has_paused].miss_rate) <= _MAX_MISS_RATE:
                miss_rates[text] = min(miss_rate, miss_rates.get(text, 1))
        if miss_rates:
            suggestions = _lower_suggestions(suggestions, miss_rates)
        # Accepting one letter saves no keystroke, so typing it instead says nothing.
        if not word.offer and len(suggestions[0].text) > offset - start + 1:
            word.offer = _Offer(suggestions[0].text, self._get_time())
        return suggestions

    def record_edit(self, uri: str, source: TextBuffer, cursor: int) -> None:
        """Learn from an edit that ends at `cursor`, and leaves the document `uri` with the text `source`."""
        word = self._word
        if not word or word.uri != uri:
            return
        offers = {(word.offer.text, self._get_time() - word.offer.time >= MIN_PAUSE_SECONDS)} if word.offer else set()
        if cursor == word.cursor + 1 and _is_word_character(source.get_slice(word.cursor, cursor)):
            word.passed_offers |= offers
            word.offer = None
            word.cursor = cursor
            return
        self._word = None
        missed_offers = [offer for offer in word.passed_offers if _has_word(source, word.start, offer[0])]
        for text, has_paused in missed_offers or offers:
            if _has_word(source, word.start, text):
                self._counters_by_pause[has_paused].record_outcome(is_miss=bool(missed_offers))


def _is_word_character(character: str) -> bool:
    return character.isalpha() or character in ("'", "’")


def _has_word(source: TextBuffer, start: int, text: str) -> bool:
    end = start + len(text)
    return source.get_slice(start, end) == text and not source.get_slice(end, end + 1).isalpha()


def _lower_suggestions(suggestions: list[Suggestion], miss_rates: dict[str, float]) -> list[Suggestion]:
    """Return `suggestions` with the probability of each text in `miss_rates` multiplied by that rate, renormalized."""
    factors = [
        miss_rates.get(suggestion.text, 1) if suggestion.probability < _MAX_LOWERED_PROBABILITY else 1
        for suggestion in suggestions
    ]
    pairs = list(zip(suggestions, factors, strict=True))
    total = 1 - sum(suggestion.probability * (1 - factor) for suggestion, factor in pairs)
    ranked: list[Suggestion] = []
    # The others keep their order, which is not by probability alone.
    for suggestion, factor in reversed(pairs):
        probability = suggestion.probability * factor / total
        rank = 0
        while factor < 1 and rank < len(ranked) and ranked[rank].probability > probability:
            rank += 1
        ranked.insert(rank, replace(suggestion, probability=probability))
    return ranked
