"""Time each path of the server and the command line beside its reference, and print a Markdown table.

Every tenth document of the directory is held out of the workspace, to be typed and checked. Times are wall-clock, so
use an idle machine. A peer that is not on the PATH is reported as not installed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed import commands, revision, server, toolkit
from benchmarks.speed.harness import DEFAULT_TIMEOUT_SECONDS, Corpus, Row, Workspace

BENCHMARKS = {
    "check-grammar": commands.measure_check_with_grammar,
    "check-spelling": commands.measure_check_without_grammar,
    "check-again": commands.measure_repeated_check,
    "many-files": commands.measure_many_files,
    "edit-after-save": server.measure_edit_after_save,
    "large-workspace": server.measure_large_workspace,
    "no-punctuation": commands.measure_unpunctuated_text,
    "refusal": commands.measure_refusal,
    "keystroke": server.measure_keystrokes,
    "train": toolkit.measure_training,
    "score": toolkit.measure_scoring,
    "startup": server.measure_startup,
    "long-document": server.measure_long_document,
    "revision": revision.measure_revision,
    "short-commands": commands.measure_short_commands,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("directory", type=Path, help="twenty or more Markdown files, with about 550,000 words")
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), metavar="NAME", help="%(choices)s"
    )
    parser.add_argument("--timeout", type=float, default=DEFAULT_TIMEOUT_SECONDS, help="seconds per command")
    args = parser.parse_args()
    corpus = Corpus(args.directory)
    has_failed = False
    print("| Path | ngram-ls | Reference | Ratio |\n|---|---|---|---|")
    for name in args.only:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as directory:
            try:
                for row in BENCHMARKS[name](corpus, Workspace(Path(directory).resolve(), args.timeout)):
                    print(row.format_markdown(), flush=True)
            except (TimeoutError, RuntimeError, subprocess.SubprocessError) as error:
                has_failed = True
                print(Row(name, f"failed: {' '.join(str(error).split())}").format_markdown(), flush=True)
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
