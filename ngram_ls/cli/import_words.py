"""`ngram-ls import-words`: adds other checkers' word lists to the word list and to `[terms]`."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import (
    EXIT_ERROR,
    add_workspace_options,
    escape_control_characters,
    format_count,
    print_warning,
)
from ngram_ls.cli.inputs import select_workspace_root
from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="FILE",
        help="a list or configuration of cspell, Vale, Hunspell, Aspell, Vim, Harper or LTeX",
    )
    parser.add_argument("--personal", action="store_true", help="add to your personal files, not the workspace's")
    add_workspace_options(parser)


def run(args: argparse.Namespace) -> int:
    engine = Engine(select_workspace_root(args, Path()), personal=not args.no_personal)
    exit_status = 0
    for name in args.paths:
        try:
            imported = engine.import_words(name, args.personal)
        except NgramError as error:
            print_warning(str(error))
            exit_status = EXIT_ERROR
            continue
        word_count = len({word.lower() for word in imported.words})
        counts = f"{format_count(word_count, 'word')} and {format_count(len(imported.terms), 'term')}"
        lines = [f"{name} ({imported.format_name}): imported {counts}"]
        lines += [f"  not imported: {entry[:100]}: {reason}" for entry, reason in imported.rejected]
        print(*map(escape_control_characters, lines), sep="\n")
    return exit_status
