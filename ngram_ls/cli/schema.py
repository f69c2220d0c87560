"""`ngram-ls schema`: prints the JSON Schema of `ngram-ls.toml`."""

import argparse

from ngram_ls.cli.common import print_json
from ngram_ls.workspace.settings_schema import build_settings_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no arguments."""


def run(args: argparse.Namespace) -> int:
    print_json(build_settings_schema())
    return 0
