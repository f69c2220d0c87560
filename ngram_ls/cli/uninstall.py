"""`ngram-ls uninstall`: removes what `install` wrote."""

import argparse

from ngram_ls.cli.components import add_component_arguments as add_arguments
from ngram_ls.cli.editors import neovim, vscode
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.installer import uninstall_model

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    if args.component == "neural":
        was_installed = uninstall_model(model_directory := get_model_directory())
        print(f"Removed {model_directory}" if was_installed else "The neural model is not installed.")
    else:
        print(vscode.uninstall_extension(args.program) if args.component == "vscode" else neovim.uninstall_plugin())
    return 0
