"""`ngram-ls search`: a concordance of a phrase in the workspace."""

import argparse
from functools import cache, partial
from pathlib import Path
from typing import Any

from ngram_ls.cli.common import add_workspace_options, escape_control_characters, format_count, print_json
from ngram_ls.cli.concordance import add_format_options, describe_occurrence, get_display_name
from ngram_ls.cli.finding_formats import get_display_width
from ngram_ls.cli.inputs import create_trained_engine, select_workspace_root
from ngram_ls.revision.search import MAX_MATCHES, SearchResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="PHRASE", help="the words to find; _ stands for any one word")
    parser.add_argument(
        "-n", "--limit", type=int, default=MAX_MATCHES, metavar="N", help="at most N matches (default: %(default)s)"
    )
    add_workspace_options(parser)
    add_format_options(parser)


def run(args: argparse.Namespace) -> int:
    engine, _ = create_trained_engine(args, select_workspace_root(args, Path()))
    query = " ".join(args.words)
    result = engine.search_phrase(query, limit=args.limit)
    get_file = cache(partial(get_display_name, engine))
    matches = [describe_occurrence(get_file(match.name), match) for match in result.matches]
    if args.format == "json":
        print_json(
            {
                "matches": matches,
                "matchCount": result.match_count,
                "phrases": list(map(vars, result.phrases)),
                "phraseCount": result.phrase_count,
                "predictions": list(map(vars, result.predictions)),
            }
        )
    else:
        for line in [*_format_concordance(matches), *_format_summary(result, has_wildcard="_" in query)]:
            print(escape_control_characters(line))
    return 0


def _format_concordance(matches: list[dict[str, Any]]) -> list[str]:
    """Return a line for each of `matches`, with all their first characters in one column."""
    labels = [f"{match['file']}:{match['line']}:" for match in matches]
    widths = [get_display_width(label + match["before"]) for label, match in zip(labels, matches, strict=True)]
    column = max(widths, default=0) + 1
    return [
        f"{label}{' ' * (column - width)}{match['before']}{match['text']}{match['after']}"
        for label, width, match in zip(labels, widths, matches, strict=True)
    ]


def _format_summary(result: SearchResult, has_wildcard: bool) -> list[str]:
    lines = []
    if not result.match_count:
        lines.append("Not in your writing." + (" Likeliest in general English:" if result.predictions else ""))
    elif result.match_count > len(result.matches):
        lines.append(f"Showing {len(result.matches):,} of {format_count(result.match_count, 'use')}.")
    lines += [f"{prediction.probability:7.0%}  {prediction.text}" for prediction in result.predictions]
    if has_wildcard and result.phrases:
        lines += ["", *(f"{phrase.count:7,}  {phrase.text}" for phrase in result.phrases)]
    if omitted_count := result.phrase_count - len(result.phrases):
        lines.append(f"and {format_count(omitted_count, 'rarer phrase')}")
    return lines
