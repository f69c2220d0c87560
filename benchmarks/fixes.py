"""Measure the precision and coverage of `check --fix` on sets of labelled typos.

A fix is right if it produces the labelled correction. A fix where there is no label is counted apart, and listed by
--show: the labels come from git history, so they miss the typos that were never corrected.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from ngram_ls import Engine
from ngram_ls.proofreading.autofix import select_certain_fixes
from ngram_ls.text.line_index import LineIndex


def measure_fixes(directory: Path, is_inside: bool, show: bool) -> Counter[str]:
    """Return the counts of right, wrong and unlabelled fixes in the set at `directory`, and of its typos."""
    labels = [json.loads(row) for row in (directory / "errors.jsonl").read_text("utf-8").splitlines()]
    workspace = directory if is_inside else directory / "corpus"
    engine = Engine(workspace, personal=False, create_cache=False)
    engine.learn()
    counts = Counter(typos=len(labels), nonwords=sum(label["kind"] == "nonword" for label in labels))
    for path in sorted((directory / "docs").iterdir()):
        document = engine.open(path.read_text("utf-8"), path if is_inside else workspace / path.name)
        line_index = LineIndex(document.source)
        lines = document.source.split("\n")
        for fix in select_certain_fixes(document, engine.check(document)):
            row, start = line_index.find_position(fix.start)
            line = lines[row]
            end = start + fix.end - fix.start
            expected_lines = [
                line[: label["start"]] + label["right"] + line[label["end"] :]
                for label in labels
                if (label["file"], label["line"]) == (path.name, row) and label["start"] < end and start < label["end"]
            ]
            is_right = line[:start] + fix.text + line[end:] in expected_lines
            outcome = "right" if is_right else "wrong" if expected_lines else "unlabelled"
            counts[outcome] += 1
            if show and not is_right:
                print(f"{outcome}: {line[:start][-30:]}[{line[start:end]} -> {fix.text}]{line[end:][:30]}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="directories that hold corpus/, docs/ and errors.jsonl")
    parser.add_argument("--inside", action="store_true", help="docs/ is in the workspace too, with its typos")
    parser.add_argument("--show", action="store_true", help="list the wrong and the unlabelled fixes")
    args = parser.parse_args()
    for directory in args.sets:
        print(directory.name, json.dumps(measure_fixes(directory.resolve(), args.inside, args.show)))


if __name__ == "__main__":
    main()
