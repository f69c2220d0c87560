"""Time the neural model's grammar check through the server: of a whole document, and of one edited sentence.

An edit's time runs from the change to the document's final diagnostics, and so includes the debounce delay. Memory is
that of all processes, with both networks loaded.
"""

import json
import random
import re
import statistics
import time
from pathlib import Path

from benchmarks.client import Server
from benchmarks.editing import EditableBuffer
from benchmarks.neural_replay import build_parser

_DOCUMENT_CHARACTERS = 25_000
_EDIT_COUNT = 15
_EDIT_INTERVAL_SECONDS = 1
"""A writer needs at least this long to move to another sentence."""
_WARMUP_TEXT = "The first check loads the networks."


def time_edits(buffer: EditableBuffer) -> list[float]:
    """Delete a random "the" from `buffer` several times, and return the seconds that each check took."""
    rng = random.Random(0)
    durations = []
    for _ in range(_EDIT_COUNT):
        span = rng.choice([match.span() for match in re.finditer(r"\bthe ", buffer.text)])
        time.sleep(_EDIT_INTERVAL_SECONDS)
        start_time = time.perf_counter()
        buffer.replace_span(*span, "")
        buffer.get_diagnostics()
        durations.append(time.perf_counter() - start_time)
    return durations


def measure_checking(server: Server, writer: Path) -> dict[str, float]:
    root_uri = (writer / "corpus").as_uri()
    text = "\n\n".join(path.read_text("utf-8") for path in sorted((writer / "typed").iterdir()))[:_DOCUMENT_CHARACTERS]
    warmup = EditableBuffer(server, f"{root_uri}/warmup.txt", _WARMUP_TEXT, "plaintext")
    warmup.send_request("textDocument/completion", position=warmup.get_position(len(_WARMUP_TEXT)))
    warmup.get_diagnostics()
    server.wait_for_neural_model("running")
    start_time = time.perf_counter()
    buffer = EditableBuffer(server, f"{root_uri}/measured.txt", text, "plaintext")
    buffer.get_diagnostics()
    words_per_second = len(text.split()) / (time.perf_counter() - start_time)
    durations = time_edits(buffer)
    return {
        "words_per_second": words_per_second,
        "edit_p50_ms": 1000 * statistics.median(durations),
        "edit_max_ms": 1000 * max(durations),
        "resident_mb": server.get_resident_mb(),
    }


def main() -> None:
    args = build_parser(__doc__).parse_args()
    writer = args.writer.resolve()
    with Server(args.server, writer / "corpus", args.home) as server:
        server.wait_until_indexed()
        figures = measure_checking(server, writer)
    print(json.dumps({name: round(value) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
