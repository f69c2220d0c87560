"""`ngram-ls repetition`: overused words, and repeated phrases, openings and sentences."""

import argparse
from collections import defaultdict
from functools import cache, partial
from itertools import groupby
from typing import Any

from ngram_ls.cli.common import EXIT_ERROR, escape_control_characters, print_json
from ngram_ls.cli.concordance import add_format_options, describe_occurrence, get_display_name
from ngram_ls.cli.inputs import InputDocuments, add_path_arguments
from ngram_ls.engine import Engine
from ngram_ls.revision.entries import REPETITION_KINDS, format_title
from ngram_ls.text.document import Document

_MAX_PRINTED_LOCATIONS = 12
"""For each entry, in the text format."""

_Entry = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_path_arguments(parser)
    add_format_options(parser)


def run(args: argparse.Namespace) -> int:
    inputs = InputDocuments(args, "Reading")
    documents_by_engine = defaultdict[Engine, list[Document]](list)
    for _, engine, document in inputs:
        documents_by_engine[engine].append(document)
    entries: dict[str, list[_Entry]] = {kind: [] for kind in REPETITION_KINDS}
    omitted_counts = dict.fromkeys(REPETITION_KINDS, 0)
    for engine, documents in documents_by_engine.items():
        get_file = cache(partial(get_display_name, engine))
        for kind, section in engine.find_repetition(*documents).items():
            omitted_counts[kind] += section.omitted_count
            for entry in section.entries:
                locations = [describe_occurrence(get_file(location.name), location) for location in entry.locations]
                fields = {"text": entry.text, "count": entry.count, "detail": entry.detail, "locations": locations}
                entries[kind].append(fields)
    if args.format == "json":
        print_json({**entries, "omitted": omitted_counts})
    elif documents_by_engine:
        sections = [_format_section(kind, entries[kind], omitted_counts[kind]) for kind in entries if entries[kind]]
        print("\n\n".join(sections) or "Nothing stands out.")
    return EXIT_ERROR if inputs.has_failed else 0


def _format_section(kind: str, entries: list[_Entry], omitted_count: int) -> str:
    lines = [format_title(kind, len(entries), omitted_count)]
    for entry in entries:
        locations = entry["locations"][:_MAX_PRINTED_LOCATIONS]
        files = [
            f"{file}:" + ", ".join(dict.fromkeys(str(location["line"]) for location in members))
            for file, members in groupby(locations, lambda location: location["file"])
        ]
        if entry["count"] > len(locations):
            files.append(f"and {entry['count'] - len(locations):,} more")
        lines += [f"  “{entry['text']}” {entry['detail']}", f"    {'; '.join(files)}"]
    return "\n".join(map(escape_control_characters, lines))
