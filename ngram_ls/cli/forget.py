"""`ngram-ls forget`: erases what was learned."""

import argparse
from pathlib import Path

from ngram_ls.cli.common import escape_control_characters, format_count
from ngram_ls.workspace.cache import Cache, delete_all_caches, list_overlapping_roots
from ngram_ls.workspace.paths import find_workspace_root, resolve_path, resolve_workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scope_options = parser.add_mutually_exclusive_group()
    scope_options.add_argument(
        "--workspace", type=Path, metavar="DIRECTORY", help="default: the one that contains the current directory"
    )
    scope_options.add_argument("--all", action="store_true", help="in every workspace")


def run(args: argparse.Namespace) -> int:
    if args.all:
        count = delete_all_caches()
        print(f"Erased what was learned in {format_count(count, 'workspace')}. Word lists are kept.")
        return 0
    root = resolve_workspace(args.workspace) if args.workspace else find_workspace_root(Path())
    location = f"in {escape_control_characters(str(root))}" if root else "outside workspaces"
    other_roots = [
        path for path in list_overlapping_roots(root or resolve_path(args.workspace or Path())) if path != root
    ]
    for other_root in other_roots:
        Cache(other_root).delete_cache()
        print(f"Erased what was learned in {escape_control_characters(str(other_root))}.")
    if Cache(root).delete_cache():
        print(f"Erased what was learned {location}. Word lists are kept.")
    elif not other_roots:
        print(f"Nothing has been learned {location}.")
    return 0
