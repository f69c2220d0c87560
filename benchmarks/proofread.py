"""Open documents that hold real, labelled typos and score the server's diagnostics and quick fixes.

A diagnostic detects the error that it overlaps most, if it is at most MAX_EXTRA_LENGTH characters longer. Any other is
a false alarm, though some are on typos that the authors never fixed. Hints are counted separately.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import SERVE, Buffer, Json, Server, utf16_to_index

HINT = 4
MAX_EXTRA_LENGTH = 20


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    start: int
    end: int
    fixed_line: str | None = None
    is_hint: bool = False


def collect_diagnostics(server: Server, path: Path, document_path: Path) -> Iterator[Diagnostic]:
    buffer = Buffer(server, document_path, path.read_text(encoding="utf-8"))

    def get_span(lsp_range: Json) -> tuple[int, int, int]:
        first = lsp_range["start"]
        last = lsp_range["end"]
        line = buffer.lines[first["line"]]
        end = utf16_to_index(line, last["character"]) if last["line"] == first["line"] else len(line)
        return first["line"], utf16_to_index(line, first["character"]), end

    for item in buffer.get_diagnostics():
        fixed_line = None
        if fixes := buffer.get_fixes(item):
            line, start, end = get_span(fixes[0]["range"])
            fixed_line = buffer.lines[line][:start] + fixes[0]["newText"] + buffer.lines[line][end:]
        yield Diagnostic(path.name, *get_span(item["range"]), fixed_line, item.get("severity") == HINT)
    buffer.close()


def score_diagnostics(directory: Path, diagnostics: Iterable[Diagnostic], show: bool = False) -> dict[str, float]:
    texts = {path.name: path.read_text(encoding="utf-8") for path in (directory / "docs").iterdir()}
    lines = {name: text.split("\n") for name, text in texts.items()}
    errors = [json.loads(row) for row in (directory / "errors.jsonl").read_text(encoding="utf-8").splitlines()]
    by_line = defaultdict(list)
    for index, error in enumerate(errors):
        by_line[error["file"], error["line"]].append((index, error))

    found: set[int] = set()
    fixed: set[int] = set()
    counts: Counter[str] = Counter()
    for diagnostic in diagnostics:
        line = lines[diagnostic.file][diagnostic.line]
        matches = [
            (index, error)
            for index, error in by_line[diagnostic.file, diagnostic.line]
            if error["start"] < diagnostic.end and diagnostic.start < error["end"]
            if diagnostic.end - diagnostic.start <= len(error["wrong"]) + MAX_EXTRA_LENGTH
        ]
        if diagnostic.is_hint:
            counts.update(hints=1, hints_on_errors=bool(matches))
            continue
        counts.update(false=not matches)
        if show and not matches:
            excerpt = format_excerpt(line, diagnostic.start, diagnostic.end)
            print(f"false  {diagnostic.file}:{diagnostic.line + 1}: {excerpt}")
        if matches:
            index, error = max(
                matches,
                key=lambda match: min(match[1]["end"], diagnostic.end) - max(match[1]["start"], diagnostic.start),
            )
            found.add(index)
            expected_line = line[: error["start"]] + error["right"] + line[error["end"] :]
            if diagnostic.fixed_line is not None and _split_words(diagnostic.fixed_line) == _split_words(expected_line):
                fixed.add(index)
    for index, error in enumerate(errors):
        if show and index not in found:
            context = format_excerpt(lines[error["file"]][error["line"]], error["start"], error["end"])
            print(f"missed {error['file']}:{error['line'] + 1}: {context} -> {error['right']}")

    thousand_words = sum(len(text.split()) for text in texts.values()) / 1000
    kinds = Counter(error["kind"] for error in errors)
    found_kinds = Counter(errors[index]["kind"] for index in found)
    return {
        "found": 100 * len(found) / len(errors),
        **{f"found_{kind}": 100 * found_kinds[kind] / count for kind, count in sorted(kinds.items())},
        "first_fix_right": 100 * len(fixed) / len(errors),
        "false_per_1000": counts["false"] / thousand_words,
        "f1": 200 * len(found) / (len(found) + counts["false"] + len(errors)),
        "hints_per_1000": counts["hints"] / thousand_words,
        "hints_on_errors": counts["hints_on_errors"],
        "words": 1000 * thousand_words,
    }


def _split_words(line: str) -> list[str]:
    return line.replace("’", "'").split()


def format_excerpt(line: str, start: int, end: int) -> str:
    return f"{line[max(0, start - 30) : start]}[[{line[start:end]}]]{line[end : end + 30]}"


def run_benchmark(command: str, directory: Path, inside: bool = False, show: bool = False) -> dict[str, float]:
    with Server(command, directory if inside else directory / "corpus") as server:
        server.wait_until_indexed()
        start = time.perf_counter()
        diagnostics = [
            diagnostic
            for path in sorted((directory / "docs").iterdir())
            for diagnostic in collect_diagnostics(server, path, path if inside else directory / "corpus" / path.name)
        ]
        seconds = time.perf_counter() - start
    metrics = score_diagnostics(directory, diagnostics, show)
    return {**metrics, "words_per_s": metrics["words"] / seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="directories that hold corpus/, docs/ and errors.jsonl")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--inside", action="store_true", help="include docs/, with its typos, in the workspace")
    parser.add_argument("--show", action="store_true", help="list the false alarms and the misses")
    args = parser.parse_args()
    for directory in args.sets:
        metrics = run_benchmark(args.server, directory.resolve(), args.inside, args.show)
        print(directory.name, json.dumps({name: round(value, 2) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
