"""Measure the server on single sentences, each opened as its own document in an empty workspace.

An input line is `KIND<TAB>sentence`. A sentence is correct or has one error, marked `{wrong|right}`. Hints count
neither as detections nor as false alarms.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from benchmarks.client import SERVE
from benchmarks.proofread import run_benchmark

TEST_SENTENCES = Path(__file__).with_name("everyday_test.tsv")
ERROR_MARKER = re.compile(r"\{(.*?)\|(.*?)\}")


def write_typo_set(sentences_path: Path, output_directory: Path) -> None:
    """Write the sentences in `sentences_path` to `output_directory`, in the layout that proofread.py reads."""
    (output_directory / "corpus").mkdir()
    (output_directory / "docs").mkdir()
    labels = []
    for index, row in enumerate(sentences_path.read_text("utf-8").splitlines()):
        kind, sentence = row.split("\t")
        name = f"{index:03}.md"
        (output_directory / "docs" / name).write_text(ERROR_MARKER.sub(r"\1", sentence) + "\n", "utf-8")
        if match := ERROR_MARKER.search(sentence):
            span = {"start": match.start(), "end": match.start() + len(match[1])}
            labels.append({"file": name, "line": 0, **span, "wrong": match[1], "right": match[2], "kind": kind})
    (output_directory / "errors.jsonl").write_text("".join(json.dumps(label) + "\n" for label in labels), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="?", type=Path, default=TEST_SENTENCES)
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--show", action="store_true", help="list the false alarms and the misses")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        write_typo_set(args.sentences, Path(directory))
        metrics = run_benchmark(args.server, Path(directory), show=args.show)
    print(json.dumps({name: round(value, 2) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
