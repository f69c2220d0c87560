"""`ngram-ls completions`: prints a shell's completion script."""

import argparse
from pathlib import Path

import shtab

from ngram_ls.cli import COMMANDS, build_parser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: argparse.Namespace) -> int:
    parser, command_parsers = build_parser(COMMANDS)
    for action in (action for command_parser in command_parsers for action in command_parser._actions):
        if action.type is Path or action.metavar in ("PATH", "FILE"):
            vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "DIRECTORY" else shtab.FILE
    print(shtab.complete(parser, args.shell))
    return 0
