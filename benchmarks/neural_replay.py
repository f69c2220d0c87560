"""Type a writer's text continuously, and measure the share of completion requests that had neural scores.

Each keystroke is followed at once by a completion request. A word is five characters, and the intervals between
keystrokes are log-normal. Typing starts at the end of a document that already has START_CHARACTERS of text.
"""

import argparse
import json
import random
import statistics
import time
from collections import Counter
from pathlib import Path

from benchmarks.client import SERVE, Buffer, Server
from benchmarks.predict import WORD

START_CHARACTERS = 5000
_INTERVAL_SIGMA = 0.4
_IDLE_SECONDS = 3


def get_cpu_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in server.list_processes())


def replay_typing(server: Server, writer: Path, words_per_minute: int, seconds: float) -> dict[str, float]:
    path = max((writer / "typed").iterdir(), key=lambda path: path.stat().st_size)
    text = path.read_text(encoding="utf-8")
    rng = random.Random(0)
    start = text.index(" ", START_CHARACTERS)
    interval = 60 / (5 * words_per_minute)
    prefix_lengths = {word.start() + length: length for word in WORD.finditer(text) for length in range(len(word[0]))}
    buffer = Buffer(server, writer / "corpus" / path.name, text[:start])
    while (status := server.request("ngram/neuralModel", {}))["state"] == "loading":
        time.sleep(0.1)
    if status["state"] != "running":
        raise SystemExit(status["description"])
    counts = Counter[str]()
    latencies = []
    start_cpu_seconds = get_cpu_seconds(server)
    start_time = time.perf_counter()
    due_time = start_time
    for offset in range(start, min(len(text), start + int(seconds / interval))):
        due_time += interval * rng.lognormvariate(-(_INTERVAL_SIGMA**2) / 2, _INTERVAL_SIGMA)
        time.sleep(max(0, due_time - time.perf_counter()))
        request_time = time.perf_counter()
        buffer.type_text(text[offset])
        if (prefix_length := prefix_lengths.get(offset + 1)) is not None:
            buffer.get_completions()
            latencies.append(time.perf_counter() - request_time)
            kind = "after_letter" if prefix_length else "before_letter"
            counts.update({kind: 1, f"scored_{kind}": server.request("ngram/neuralModel", {})["usedLastTime"]})
    cpu_share = (get_cpu_seconds(server) - start_cpu_seconds) / (time.perf_counter() - start_time)
    time.sleep(_IDLE_SECONDS)
    idle_start_cpu_seconds = get_cpu_seconds(server)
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
        "idle_cpu_percent": 100 * (get_cpu_seconds(server) - idle_start_cpu_seconds) / _IDLE_SECONDS,
        "resident_mb": server.get_resident_mb(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writer", type=Path, help="a directory that holds corpus/ and typed/")
    parser.add_argument("--home", type=Path, required=True, help="a home directory in which the model is installed")
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    parser.add_argument("--speeds", type=int, nargs="+", default=[60, 100], help="in words a minute")
    parser.add_argument("--seconds", type=float, default=60, help="of typing at each speed")
    args = parser.parse_args()
    writer = args.writer.resolve()
    for speed in args.speeds:
        with Server(args.server, writer / "corpus", args.home) as server:
            server.wait_until_indexed()
            figures = replay_typing(server, writer, speed, args.seconds)
        print(speed, json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
