"""`ngram-ls uninstall`: removes what `install` wrote."""

import argparse

from ngram_ls.cli.components import add_component_arguments as add_arguments
from ngram_ls.cli.editors import neovim, vscode
from ngram_ls.neural.installer import uninstall_model
from ngram_ls.neural.releases import list_releases

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    if args.component == "neural":
        messages = [f"Removed {directory}" for directory in list_releases() if uninstall_model(directory)]
        print("\n".join(messages) or "The neural model is not installed.")
    else:
        print(vscode.uninstall_extension(args.program) if args.component == "vscode" else neovim.uninstall_plugin())
    return 0
