"""`ngram-ls status`: what was learned and skipped, the settings in force, and the storage paths."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from ngram_ls.cli.common import add_json_option, add_workspace_options, escape_control_characters, print_json
from ngram_ls.cli.inputs import create_trained_engine, select_workspace_root
from ngram_ls.neural.status import get_neural_status
from ngram_ls.workspace.excludes import get_editor_excludes_path
from ngram_ls.workspace.paths import LISTS_DIRECTORY, SETTINGS_FILE, get_personal_directory, resolve_path

_MAX_EXAMPLES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="name every file")
    add_workspace_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    engine, training_result = create_trained_engine(args, select_workspace_root(args, Path()))
    locations = {"cache": engine.cache_directory}
    if engine.root:
        locations |= {"settings": engine.root / SETTINGS_FILE, "lists": engine.root / LISTS_DIRECTORY}
    if not args.no_personal:
        locations |= {
            "personal settings": get_personal_directory() / SETTINGS_FILE,
            "personal lists": get_personal_directory(),
        }
        if get_editor_excludes_path().exists():
            locations["editor excludes"] = get_editor_excludes_path()
    neural_status = get_neural_status(engine.neural_client, engine.settings.neural, verify=True)
    if neural_status.state != "not-installed":
        locations["neural model"] = engine.neural_client.model_directory
    # Microsoft Store Python redirects AppData, and other programs see only the real paths.
    locations = {name: resolve_path(path) for name, path in locations.items()}
    if args.json:
        print_json(
            {
                "workspace": engine.root and str(engine.root),
                "documents": training_result.documents,
                "tokens": training_result.tokens,
                "skipped": training_result.skipped,
                "settings": engine.settings.to_dict(),
                "places": {name: str(path) for name, path in locations.items()},
                "neural": {"state": neural_status.state, "description": neural_status.description},
                "problems": engine.problems,
            }
        )
        return 0

    by_reason = defaultdict(list)
    for name, reason in training_result.skipped.items():
        by_reason[reason].append(name)
    lines = [f"Workspace: {engine.root or 'none, as this directory is too broad to be a workspace'}"]
    lines += [f"Models: {neural_status.description}"]
    count = len(training_result.documents)
    lines += ["", f"Learned {count:,} document{'' if count == 1 else 's'}, {training_result.tokens:,} tokens"]
    lines += _format_names(training_result.documents, args.all)
    for reason, names in sorted(by_reason.items()):
        lines += ["", f"Skipped: {reason}", *_format_names(names, args.all)]
    lines += ["", "Settings"]
    lines += [f"  {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in engine.settings.to_dict().items()]
    lines += [
        "",
        "Locations",
        *(f"  {name}: {path}{'' if path.exists() else ' (none yet)'}" for name, path in locations.items()),
    ]
    print(*map(escape_control_characters, lines), sep="\n")
    return 0


def _format_names(names: list[str], show_all: bool) -> list[str]:
    if not show_all and len(names) > _MAX_EXAMPLES + 1:
        names = [*names[:_MAX_EXAMPLES], f"and {len(names) - _MAX_EXAMPLES:,} more (--all names them)"]
    return [f"  {name}" for name in names]
