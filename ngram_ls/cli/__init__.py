"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`, imported only to be run."""

import argparse
import atexit
import errno
import gc
import os
import sys
import warnings
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Any, NoReturn

from ngram_ls.cli.common import EXIT_ERROR, configure_output_encoding, expand_globs, freeze_new_objects, print_warning
from ngram_ls.errors import NgramError, describe_internal_error

_COMMAND_GROUPS = {
    "for writing": {
        "check": "find errors of spelling, grammar and punctuation",
        "search": "show where you have written a phrase; _ stands for any one word",
        "repetition": "list overused words, and repeated phrases and sentences",
        "report": "write an HTML page on documents: findings, repetition and a heat map",
        "complete": "suggest the next word, or the rest of the last one",
        "perplexity": "measure how predictable documents are",
    },
    "for setting up": {
        "install": "set up an editor, or download the optional neural model",
        "uninstall": "undo `install`",
        "status": "show what was learned and skipped, the settings, and the storage paths",
        "import-words": "add the word lists of cspell, Vale, Hunspell, Aspell, Vim, Harper or LTeX",
        "forget": "erase what was learned; word lists are kept",
        "serve": "run the language server, for an editor",
        "completions": "print a completion script for a shell",
        "schema": "print the JSON Schema of ngram-ls.toml",
    },
    "for n-gram modelling": {
        "train": "make a model file from documents, with any classical smoothing method",
        "evaluate": "compare smoothing methods, orders and the editor's predictor on unseen text",
        "generate": "sample sentences from a model",
        "convert": "turn a model file into ARPA, or ARPA into a model file",
    },
}
COMMANDS = {name: summary for group in _COMMAND_GROUPS.values() for name, summary in group.items()}
# As a shell reports death by SIGINT and by SIGPIPE.
_EXIT_INTERRUPTED = 130
_EXIT_BROKEN_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise NgramError(f"{message} (see `{self.prog} --help`)")


class _MainParser(_Parser):
    def format_help(self) -> str:
        """Return the help with the commands in groups, which argparse cannot do."""
        width = max(map(len, COMMANDS))
        sections = [f"{self.format_usage()}\n{self.description}"]
        for title, group in _COMMAND_GROUPS.items():
            rows = (f"  {name:{width}}  {summary}" for name, summary in group.items())
            sections.append("\n".join([f"commands {title}:", *rows]))
        return "\n\n".join([*sections, f"`{self.prog} COMMAND --help` lists a command's options.\n"])


class _VersionAction(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("ngram-ls", version("ngram-ls"))
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    # OpenBLAS would start one thread per core, which only slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Otherwise the exit spends 50 ms on collecting the objects of all modules.
    atexit.register(gc.freeze)
    if not sys.warnoptions:  # A library's notice of a future change is for developers.
        warnings.simplefilter("ignore", FutureWarning)
    configure_output_encoding()
    try:
        exit_status = _run_command(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except NgramError as error:
        print_warning(str(error))
    except OSError as error:
        if _is_broken_pipe(error):
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _EXIT_BROKEN_PIPE
        print_warning(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    except MemoryError:
        print_warning("out of memory")
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED
    except Exception as error:  # Python would exit with status 1, which means that there are findings.
        print_warning(describe_internal_error(error))
    else:
        return exit_status
    return EXIT_ERROR


def _is_broken_pipe(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as EINVAL."""
    is_windows_variant = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_variant


def build_parser(command_names: Collection[str]) -> tuple[argparse.ArgumentParser, list[argparse.ArgumentParser]]:
    """Return the main parser and the commands' parsers. Only `command_names` are imported and get their arguments."""
    description = "Word completion and proofreading, learned from your own writing."
    parser = _MainParser(prog="ngram-ls", description=description)
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, parser_class=_Parser)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in command_names:
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser, list(commands.choices.values())


def _run_command(arguments: Sequence[str]) -> int:
    with freeze_new_objects():
        parser, _ = build_parser(arguments[:1])
    if not arguments:
        parser.print_help()
        return EXIT_ERROR
    args = parser.parse_args(arguments)
    for name in ("paths", "dev", "test"):
        if paths := getattr(args, name, None):
            setattr(args, name, expand_globs(paths))
    exit_status: int = args.run(args)
    return exit_status
