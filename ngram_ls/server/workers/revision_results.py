"""Occurrences and revision lists, as protocol results."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ngram_ls.engine import Engine
from ngram_ls.revision.entries import Section
from ngram_ls.revision.occurrences import Occurrence, Source
from ngram_ls.server.positions import Encoding, PositionIndex
from ngram_ls.server.workers.jobs import GetRevisionLists
from ngram_ls.text.document import Document

Json = dict[str, Any]


def build_locations(
    engine: Engine, occurrences: Iterable[Occurrence], uris: Mapping[Document | None, str], encoding: Encoding
) -> dict[Occurrence, Json]:
    """Return the LSP location of each of `occurrences`. `uris` has those of the open documents."""
    occurrences_by_source = defaultdict[Source, list[Occurrence]](list)
    for occurrence in occurrences:
        occurrences_by_source[occurrence.source].append(occurrence)
    locations = {}
    for source, members in occurrences_by_source.items():
        uri = uris.get(source.document) or engine.reviser.get_path(source.name or "").as_uri()
        ranges = PositionIndex(source.text, encoding).get_ranges([(member.start, member.end) for member in members])
        locations.update({member: {"uri": uri, "range": range} for member, range in zip(members, ranges, strict=True)})
    return locations


def add_context(location: Json, occurrence: Occurrence) -> Json:
    return {**location, "before": occurrence.before, "text": occurrence.text, "after": occurrence.after}


def build_sections(engine: Engine, document: Document, job: GetRevisionLists) -> list[Json]:
    """Return the lists that `job` asks for, without the empty ones."""
    sections: Sequence[Section] = (
        [engine.find_unlikely_phrases(document)] if job.is_unlikely else list(engine.find_repetition(document).values())
    )
    occurrences = (occurrence for section in sections for entry in section.entries for occurrence in entry.locations)
    locations = build_locations(engine, occurrences, {document: job.update.uri}, job.update.encoding)
    return [
        {
            "kind": section.kind,
            "title": section.title,
            "entries": [
                {
                    "text": entry.text,
                    "count": entry.count,
                    "detail": entry.detail,
                    "locations": [add_context(locations[occurrence], occurrence) for occurrence in entry.locations],
                }
                for entry in section.entries
            ],
        }
        for section in sections
        if section.entries
    ]
