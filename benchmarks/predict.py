"""Retype a writer's later documents and measure how much typing the suggestions save.

Every STRIDE-th word is typed letter by letter; the text between is pasted. Accepting a suggestion
costs one key and adds no space. It must match the word exactly, letter case and apostrophe included.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from benchmarks.client import SERVE, Buffer, Server

WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][^\W\d_]{3,}(?!['’\w])")
MIN_NAME_COUNT = 10
"""In the writer's earlier documents, for a name to be frequent."""


class Predictor(Protocol):
    def open(self, name: str) -> None: ...

    def type(self, text: str) -> None: ...

    def suggest(self, prefix: str) -> list[str]:
        """Whole words for the one being typed, best first."""


class LspPredictor:
    def __init__(self, server: Server, directory: Path) -> None:
        self.server = server
        self.directory = directory
        self.buffer: Buffer | None = None

    def open(self, name: str) -> None:
        if self.buffer:
            self.buffer.close()
        self.buffer = Buffer(self.server, self.directory / name)

    def type(self, text: str) -> None:
        assert self.buffer
        self.buffer.type_text(text)

    def suggest(self, prefix: str) -> list[str]:
        assert self.buffer
        word_start = len(self.buffer.lines[-1]) - len(prefix)
        return [line[word_start:] for line in self.buffer.get_completions()]


def find_frequent_names(writer: Path) -> set[str]:
    name_counts = Counter(NAME.findall((writer / "corpus.txt").read_text(encoding="utf-8")))
    return {name for name, count in name_counts.items() if count >= MIN_NAME_COUNT}


def sample_words(writer: Path, stride: int, names_only: bool) -> Iterator[tuple[str, str, list[re.Match[str]]]]:
    names = find_frequent_names(writer) if names_only else set()
    for path in sorted((writer / "typed").iterdir()):
        text = path.read_text(encoding="utf-8")
        words = [match for match in NAME.finditer(text) if match[0] in names] if names_only else WORD.finditer(text)
        yield path.name, text, list(words)[stride - 1 :: stride]


def measure_words(
    predictor: Predictor,
    writer: Path,
    stride: int,
    pause_seconds: float = 0,
    names_only: bool = False,
    miss_rate: float = 0,
) -> dict[str, float]:
    """`miss_rate` is the probability that the typist overlooks a right first suggestion."""
    rng = random.Random(0)
    counts: Counter[str] = Counter()
    seconds: list[float] = []
    for name, text, words in sample_words(writer, stride, names_only):
        predictor.open(name)
        cursor = 0
        for match in words:
            word = match.group()
            keys = {1: len(word), 5: len(word)}
            if pause_seconds:
                predictor.type(text[cursor : match.start()])
                cursor = match.start()
                time.sleep(pause_seconds)
            for typed in range(max(1, len(word) - 1)):
                start = time.perf_counter()
                predictor.type(text[cursor : match.start() + typed])
                suggestions = predictor.suggest(word[:typed])
                seconds.append(time.perf_counter() - start)
                cursor = match.start() + typed
                if typed == 0:
                    counts.update(top1=word in suggestions[:1], top3=word in suggestions[:3])
                if word in suggestions[:5]:
                    keys[5] = min(keys[5], typed + 1)
                if word in suggestions[:1] and rng.random() >= miss_rate:
                    keys[1] = typed + 1
                    break
            counts.update(words=1, letters=len(word), keys1=keys[1], keys5=keys[5])
    return {
        "words": counts["words"],
        "saved_at_1": 100 * (1 - counts["keys1"] / counts["letters"]),
        "saved_at_5": 100 * (1 - counts["keys5"] / counts["letters"]),
        "next_word_top1": 100 * counts["top1"] / counts["words"],
        "next_word_top3": 100 * counts["top3"] / counts["words"],
        "p50_ms": 1000 * statistics.median(seconds),
        "p99_ms": 1000 * statistics.quantiles(seconds, n=100)[-1],
    }


def measure_ghost_text(
    server: Server, writer: Path, stride: int, pause_seconds: float = 0, names_only: bool = False
) -> dict[str, float]:
    """Ask for ghost text before each letter of a word; accept the first that is wholly right."""
    counts: Counter[str] = Counter()
    for name, text, words in sample_words(writer, stride, names_only):
        buffer = Buffer(server, writer / "corpus" / name)
        cursor = 0
        for match in words:
            counts.update(letters=len(match.group()))
            for position in range(match.start(), match.end()):
                buffer.type_text(text[cursor:position])
                cursor = position
                if position == match.start():
                    time.sleep(pause_seconds)
                if ghost := buffer.get_ghost_text():
                    end = position + len(ghost)
                    right = text[position:end] == ghost and not (ghost[-1] + text[end : end + 1]).isalpha()
                    counts.update(shown=1, right=right)
                    if right:
                        counts.update(saved=min(end, match.end()) - position - 1, phrases=" " in ghost.strip())
                        break
        buffer.close()
    return {
        "ghost_right": 100 * counts["right"] / max(1, counts["shown"]),
        "ghost_saved": 100 * counts["saved"] / counts["letters"],
        "ghost_phrases": 100 * counts["phrases"] / max(1, counts["right"]),
    }


def run(
    command: str,
    writer: Path,
    stride: int,
    cold: bool = False,
    ghost: bool = False,
    home: Path | None = None,
    pause_seconds: float = 0,
    names_only: bool = False,
    miss_rate: float = 0,
) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as empty:
        root = Path(empty) if cold else writer / "corpus"
        with Server(command, root, home) as server:
            server.wait_until_indexed()
            indexed = time.perf_counter() - server.start_time
            if ghost:
                return measure_ghost_text(server, writer, stride, pause_seconds, names_only)
            figures = measure_words(LspPredictor(server, root), writer, stride, pause_seconds, names_only, miss_rate)
            return {**figures, "indexed_s": indexed, "resident_mb": server.get_resident_mb()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path, help="directories that hold corpus/ and typed/")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--stride", type=int, default=10)
    parser.add_argument("--home", type=Path, help="the server's home directory (default: an empty one)")
    parser.add_argument("--pause", type=float, default=0, help="seconds to wait before each sampled word")
    parser.add_argument("--names", action="store_true", help="sample only the writer's frequent names")
    parser.add_argument("--miss-rate", type=float, default=0, help="the share of right first items that go unnoticed")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--cold", action="store_true", help="start from an empty workspace")
    mode.add_argument("--ghost", action="store_true", help="measure inline completions")
    args = parser.parse_args()
    for writer in args.writers:
        options = args.stride, args.cold, args.ghost, args.home, args.pause, args.names, args.miss_rate
        figures = run(args.server, writer.resolve(), *options)
        print(writer.name, json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
