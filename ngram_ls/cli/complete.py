"""`ngram-ls complete`: the next word, or the rest of the last one."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import (
    add_json_option,
    add_model_option,
    add_workspace_options,
    escape_control_characters,
    print_json,
    print_warning,
)
from ngram_ls.cli.inputs import STDIN, create_trained_engine, read_stdin, select_workspace_root
from ngram_ls.errors import NgramError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="end it with a space for the next word; - reads standard input")
    parser.add_argument("-n", "--limit", type=int, default=10, metavar="N", help="at most N suggestions (default: 10)")
    add_workspace_options(parser)
    add_model_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.limit < 1:
        raise NgramError("--limit must be at least 1")
    text = read_stdin().rstrip("\r\n") if args.text == STDIN else args.text
    engine, _ = create_trained_engine(args, select_workspace_root(args, Path()))
    suggestions = engine.complete(engine.open(text), limit=args.limit)
    if reason := engine.neural_client.failure_reason:
        print_warning(reason)
    if args.json:
        print_json(
            [
                {
                    "text": suggestion.text,
                    "probability": suggestion.probability,
                    "start": suggestion.start,
                    "isCorrection": suggestion.is_correction,
                }
                for suggestion in suggestions
            ]
        )
    else:
        for suggestion in suggestions:
            print(f"{suggestion.probability:6.1%}  {escape_control_characters(suggestion.text)}")
    return 0
