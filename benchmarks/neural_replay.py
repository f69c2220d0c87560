"""Type a writer's text continuously, and measure the share of completion requests that had neural scores.

Each keystroke is followed at once by requests for the list and for ghost text. A word is five characters, and the
intervals between keystrokes are log-normal. Typing starts at the end of a document that already has START_CHARACTERS of
text. Each speed is measured without the model and with it.
"""

import argparse
import json
import random
import statistics
import time
from collections import Counter
from itertools import product
from pathlib import Path

from benchmarks.client import SERVE, Buffer, Server
from benchmarks.predict import WORD

START_CHARACTERS = 5000
_INTERVAL_SIGMA = 0.4
_IDLE_SECONDS = 3
_CONTINUATION_COUNT = 10
_CONTINUATION_INTERVAL_SECONDS = 0.5


def time_continuations(buffer: Buffer, words: list[str]) -> dict[str, float]:
    """Request a continuation before each of `words`, and return figures for the first replies."""
    latencies = []
    word_counts = []
    for word in words:
        buffer.type_text(" ")
        start_time = time.perf_counter()
        texts = buffer.get_continuations()
        latencies.append(time.perf_counter() - start_time)
        word_counts.append(len(texts[0].split()) if texts else 0)
        buffer.type_text(word)
        time.sleep(_CONTINUATION_INTERVAL_SECONDS)
    return {"continuation_max_ms": 1000 * max(latencies), "continuation_min_words": min(word_counts)}


def replay_typing(server: Server, writer: Path, words_per_minute: int, seconds: float) -> dict[str, float]:
    path = max((writer / "typed").iterdir(), key=lambda path: path.stat().st_size)
    text = path.read_text(encoding="utf-8")
    rng = random.Random(0)
    start = text.index(" ", START_CHARACTERS)
    interval = 60 / (5 * words_per_minute)
    prefix_lengths = {word.start() + length: length for word in WORD.finditer(text) for length in range(len(word[0]))}
    buffer = Buffer(server, writer / "corpus" / path.name, text[:start])
    server.wait_for_neural_model("running", "disabled")
    counts = Counter[str]()
    latencies = []
    start_cpu_seconds = server.get_cpu_seconds()
    start_time = time.perf_counter()
    due_time = start_time
    end = text.rindex(" ", start, start + int(seconds / interval))
    for offset in range(start, end):
        due_time += interval * rng.lognormvariate(-(_INTERVAL_SIGMA**2) / 2, _INTERVAL_SIGMA)
        time.sleep(max(0, due_time - time.perf_counter()))
        request_time = time.perf_counter()
        buffer.type_text(text[offset])
        if (prefix_length := prefix_lengths.get(offset + 1)) is not None:
            buffer.get_completions()
            latencies.append(time.perf_counter() - request_time)
            kind = "after_letter" if prefix_length else "before_letter"
            counts.update({kind: 1, f"scored_{kind}": server.request("ngram/neuralModel", {})["usedLastTime"]})
            buffer.get_ghost_text()
    cpu_share = (server.get_cpu_seconds() - start_cpu_seconds) / (time.perf_counter() - start_time)
    time.sleep(_IDLE_SECONDS)
    idle_start_cpu_seconds = server.get_cpu_seconds()
    time.sleep(_IDLE_SECONDS)
    return {
        "requests": len(latencies),
        **{
            f"scored_{kind}": 100 * counts[f"scored_{kind}"] / counts[kind]
            for kind in ("before_letter", "after_letter")
        },
        "p50_ms": 1000 * statistics.median(latencies),
        "p99_ms": 1000 * statistics.quantiles(latencies, n=100)[-1],
        "cpu_percent": 100 * cpu_share,
        "idle_cpu_percent": 100 * (server.get_cpu_seconds() - idle_start_cpu_seconds) / _IDLE_SECONDS,
        "resident_mb": server.get_resident_mb(),
        **time_continuations(buffer, text[end:].split()[:_CONTINUATION_COUNT]),
    }


def build_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser with the arguments of every benchmark of the neural model."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("writer", type=Path, help="a directory that holds corpus/ and typed/")
    parser.add_argument("--home", type=Path, required=True, help="a home directory in which the model is installed")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    return parser


def main() -> None:
    parser = build_parser(__doc__)
    parser.add_argument("--speeds", type=int, nargs="+", default=[60, 100], help="in words a minute")
    parser.add_argument("--seconds", type=float, default=60, help="of typing at each speed")
    args = parser.parse_args()
    writer = args.writer.resolve()
    for speed, is_neural in product(args.speeds, (False, True)):
        with Server(args.server, writer / "corpus", args.home, initializationOptions={"neural": is_neural}) as server:
            server.wait_until_indexed()
            figures = replay_typing(server, writer, speed, args.seconds)
        print(
            speed,
            "neural" if is_neural else "n-gram",
            json.dumps({name: round(value, 2) for name, value in figures.items()}),
        )


if __name__ == "__main__":
    main()
