"""Measure the server's diagnostics on a writer's published documents, and its recall of injected phrase errors.

`new/` is checked unchanged. Then one error is injected into each paragraph of `typed/`: two adjacent words are swapped,
or a function word is dropped. A short diagnostic of any severity that overlaps it detects it; any other is unmatched.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.client import SERVE, Server
from benchmarks.proofread import collect_diagnostics

SWAPPABLE = re.compile(r"(?<=[a-z] )(?=([a-z]+) (?!\1 )([a-z]+) [a-z])")
DROPPABLE = re.compile(r"(?<=[a-z] )(?:the|a|to|of|in|is|be|for|it|and|with|on|as) (?=[a-z])")
MAX_DIAGNOSTIC_LENGTH = 35


def inject_error(paragraph: str, error_type: str, rng: random.Random) -> tuple[str, range] | None:
    matches = list((SWAPPABLE if error_type == "swapped" else DROPPABLE).finditer(paragraph))
    if not matches:
        return None
    match = rng.choice(matches)
    start = match.start()
    if error_type == "dropped":
        return paragraph[:start] + paragraph[match.end() :], range(start - 2, start + 1)
    return f"{paragraph[:start]}{match[2]} {match[1]}{paragraph[match.end(2) :]}", range(start, match.end(2))


def measure_recall(server: Server, writer: Path, root: Path, error_type: str) -> dict[str, float]:
    rng = random.Random(0)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for path in sorted((writer / "typed").iterdir()):
            text = path.read_text(encoding="utf-8")
            lines = text.split("\n")
            spans = {}
            for index, line in enumerate(lines):
                if result := inject_error(line, error_type, rng):
                    lines[index], spans[index] = result
            copy_path = Path(temporary_directory, f"{error_type}-{path.name}")
            copy_path.write_text("\n".join(lines), encoding="utf-8")
            diagnostics = list(collect_diagnostics(server, copy_path, root / copy_path.name))
            detected_lines = [
                diagnostic.line
                for diagnostic in diagnostics
                if diagnostic.line in spans and diagnostic.end - diagnostic.start <= MAX_DIAGNOSTIC_LENGTH
                if diagnostic.start < spans[diagnostic.line].stop and spans[diagnostic.line].start < diagnostic.end
            ]
            counts.update(
                injected=len(spans), detected=len(set(detected_lines)), unmatched=len(diagnostics) - len(detected_lines)
            )
            counts.update(words=len(text.split()))
    return {
        f"{error_type}_recall": 100 * counts["detected"] / max(1, counts["injected"]),
        f"{error_type}_unmatched_per_1000": 1000 * counts["unmatched"] / counts["words"],
    }


def run_benchmark(command: str, writer: Path, cold: bool = False) -> dict[str, float]:
    paths = sorted((writer / "new").iterdir())
    thousand_words = sum(len(path.read_text(encoding="utf-8").split()) for path in paths) / 1000
    with tempfile.TemporaryDirectory() as empty_directory:
        root = Path(empty_directory) if cold else writer / "corpus"
        with Server(command, root) as server:
            server.wait_until_indexed()
            hints = Counter(
                diagnostic.is_hint
                for path in paths
                for diagnostic in collect_diagnostics(server, path, root / path.name)
            )
            return {
                "flags_per_1000": hints[False] / thousand_words,
                "hints_per_1000": hints[True] / thousand_words,
                **measure_recall(server, writer, root, "swapped"),
                **measure_recall(server, writer, root, "dropped"),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path, help="directories that hold corpus/, new/ and typed/")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--cold", action="store_true", help="start from an empty workspace")
    args = parser.parse_args()
    for writer in args.writers:
        metrics = run_benchmark(args.server, writer.resolve(), args.cold)
        print(writer.name, json.dumps({name: round(value, 2) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
