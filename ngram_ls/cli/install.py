"""`ngram-ls install`: installs an editor's plugin or the neural language model."""

import argparse
from pathlib import Path

from ngram_ls.cli.components import add_component_arguments
from ngram_ls.cli.editors import neovim, vscode
from ngram_ls.cli.install_progress import interrupt_on_sigterm, print_json_progress, show_progress_bar
from ngram_ls.errors import NgramError
from ngram_ls.neural.installer import install_releases


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_component_arguments(parser)
    parser.add_argument(
        "--from",
        dest="source_directory",
        type=Path,
        metavar="DIRECTORY",
        help="read the neural model's files from DIRECTORY instead of downloading them",
    )
    parser.add_argument(
        "--progress", choices=["json"], help="print the neural model's progress as JSON lines, for an editor"
    )


def run(args: argparse.Namespace) -> int:
    if args.component == "neural":
        _install_neural_model(args.source_directory, args.progress == "json")
    elif args.source_directory or args.progress:
        raise NgramError("--from and --progress apply only to `install neural`")
    elif args.component == "vscode":
        print(vscode.install_extension(args.program))
    else:
        print(neovim.install_plugin())
    return 0


def _install_neural_model(source_directory: Path | None, is_json: bool) -> None:
    progress_display = print_json_progress() if is_json else show_progress_bar()
    with interrupt_on_sigterm(), progress_display as report_progress:
        messages = install_releases(source_directory, report_progress)
    if not is_json:
        print(*messages, sep="\n")
