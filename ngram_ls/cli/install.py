"""`ngram-ls install`: installs an editor's plugin or the neural language model."""

import argparse
from pathlib import Path

from ngram_ls.cli.components import add_component_arguments
from ngram_ls.cli.editors import neovim, vscode
from ngram_ls.errors import NgramError
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.installer import PINNED_RELEASE, install_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_component_arguments(parser)
    parser.add_argument(
        "--from",
        dest="source_directory",
        type=Path,
        metavar="FOLDER",
        help="read the neural model's files from FOLDER instead of downloading them",
    )


def run(args: argparse.Namespace) -> int:
    if args.component == "neural":
        is_new = install_model(model_directory := get_model_directory(), args.source_directory)
        print(f"{PINNED_RELEASE.repository} is {'now' if is_new else 'already'} installed in {model_directory}")
    elif args.source_directory:
        raise NgramError("--from applies only to `install neural`")
    else:
        print(vscode.install_extension(args.program) if args.component == "vscode" else neovim.install_plugin())
    return 0
