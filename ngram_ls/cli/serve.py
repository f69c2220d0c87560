"""`ngram-ls serve`: the language server."""

import argparse

from ngram_ls.cli.common import freeze_new_objects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="speak on standard input and output, as is the default")
    # The LSP specification recommends accepting it. The server needs no process monitor: it exits when stdin closes.
    parser.add_argument("--clientProcessId", type=int, metavar="PID", help="accepted and ignored")


def run(args: argparse.Namespace) -> int:
    with freeze_new_objects():
        from ngram_ls.server.app import run_server
    return run_server()
