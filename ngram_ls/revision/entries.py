"""The entries of the revision lists, and the titles under which they are shown."""

from dataclasses import dataclass

from ngram_ls.revision.occurrences import Occurrence

MAX_ENTRIES = 30
"""In one list. Later entries are seldom worth a look."""
MAX_LOCATIONS = 200
REPETITION_KINDS = ("words", "phrases", "echoes", "openings", "duplicates")
TITLES = {
    "words": "Overused words",
    "phrases": "Repeated phrases",
    "echoes": "Words repeated close together",
    "openings": "Sentences with the same opening",
    "duplicates": "Sentences that are also in another file",
    "unlikely": "Unlikely phrases",
}


@dataclass(frozen=True)
class Entry:
    text: str
    count: int
    locations: list[Occurrence]
    """Up to MAX_LOCATIONS of the `count`."""
    detail: str
    """Why it is listed, in the writer's words."""
    expected: str | None = None
    """For an unlikely phrase, the same with the word that the model expected."""


@dataclass(frozen=True)
class Section:
    kind: str
    """A key of TITLES."""
    entries: list[Entry]
    """Best first."""
    omitted_count: int = 0
    """The number of entries past MAX_ENTRIES."""

    @property
    def title(self) -> str:
        return format_title(self.kind, len(self.entries), self.omitted_count)


def format_title(kind: str, entry_count: int, omitted_count: int) -> str:
    return TITLES[kind] + (f" (first {entry_count} of {entry_count + omitted_count:,})" if omitted_count else "")
