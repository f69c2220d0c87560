"""The arguments that `install` and `uninstall` share."""

import argparse


def add_component_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "component", choices=("vscode", "neovim", "neural"), help="an editor's plugin, or the neural language model"
    )
    parser.add_argument(
        "--program", metavar="PATH", help="VS Code's command, such as codium or cursor (default: the first one found)"
    )
