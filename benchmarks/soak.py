"""Edit one document at random for a long time. Memory must stay flat, and the last diagnostics equal a fresh open's."""

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import SERVE, Server
from benchmarks.editing import EditableBuffer, snap_to_crlf_start

SPECIAL_STRINGS = [
    *("\n", "\n\n", "\r\n", "\r", " ", ". ", "’", "-", "\t", "\f", "\u2028", "\u00a0", "é", "e\u0301", "😀", "語"),
    *("`", "\n```\n", "*", "**", "$", "[", "](", ")", "\n# ", "\n- ", "\n> ", "|", "<!--", "-->", "\n---\n"),
]
MAX_TEXT_LENGTH = 30_000
EDITS_PER_CHECK = 500
MAX_GROWTH_MB = 10


def apply_random_edits(buffer: EditableBuffer, prose: str, rng: random.Random) -> Iterator[int]:
    """Type, mistype, delete and paste in `buffer` without end. Yield the cursor offset after each edit."""
    cursor = prose_offset = 0
    while True:
        sample = rng.random()
        length = len(buffer.text)
        if sample < 0.02:
            cursor = rng.randint(0, length)
            prose_offset = rng.randrange(len(prose))
        start = end = cursor
        if length > MAX_TEXT_LENGTH or sample > 0.995:
            end = min(length, cursor + rng.randrange(600))
            text = ""
        elif sample > 0.99:
            text = prose[prose_offset : prose_offset + rng.randrange(600)]
        elif sample > 0.98:
            text = rng.choice(SPECIAL_STRINGS)
        elif sample > 0.97:
            text = rng.choice("abcdefghijklmnopqrstuvwxyz")
        elif sample > 0.95:
            start = max(0, cursor - 1)
            text = ""
        else:
            text = prose[prose_offset]
            prose_offset = (prose_offset + 1) % len(prose)
        start = snap_to_crlf_start(buffer.text, start)
        end = snap_to_crlf_start(buffer.text, end)
        buffer.replace_span(start, end, text)
        cursor = snap_to_crlf_start(buffer.text, start + len(text))
        yield cursor


def get_allocated_mb(server: Server) -> float:
    """Return the resident memory of `server` without file-backed pages, whose share depends on other programs."""
    sizes = [process.memory_info() for process in server.list_processes()]
    return sum(size.rss - getattr(size, "shared", 0) for size in sizes) / 2**20


def run_soak(server: Server, uri: str, prose: str, edit_count: int, seed: int) -> tuple[EditableBuffer, list[float]]:
    """Return the buffer after `edit_count` edits, and the allocated memory after every `EDITS_PER_CHECK` of them."""
    buffer = EditableBuffer(server, uri, prose[:MAX_TEXT_LENGTH])
    memory = []
    for edit_number, cursor in zip(
        range(1, edit_count + 1), apply_random_edits(buffer, prose, random.Random(seed)), strict=False
    ):
        buffer.send_request(
            "textDocument/inlineCompletion" if edit_number % 2 else "textDocument/completion",
            position=buffer.get_position(cursor),
        )
        if edit_number % 50 == 0:
            buffer.send_request("textDocument/hover", position=buffer.get_position(cursor))
            buffer.send_request(
                "textDocument/codeAction", range=buffer.get_range(cursor, cursor), context={"diagnostics": []}
            )
        if edit_number % EDITS_PER_CHECK == 0:
            buffer.get_diagnostics()
            memory.append(get_allocated_mb(server))
    buffer.type_text(" ")
    return buffer, memory


def collect_results(buffer: EditableBuffer) -> dict[str, object]:
    """Return the results for `buffer` that must equal those of a fresh open."""
    diagnostics = buffer.get_diagnostics()
    text = buffer.text
    positions = [
        buffer.get_position(snap_to_crlf_start(text, offset)) for offset in range(0, len(text), 1 + len(text) // 100)
    ]
    return {
        "diagnostics": diagnostics,
        "perplexity": buffer.send_request("ngram/perplexity"),
        "completions": [buffer.send_request("textDocument/completion", position=position) for position in positions],
    }


def reopen_buffer(buffer: EditableBuffer) -> EditableBuffer:
    buffer.send_notification("textDocument/didClose")
    buffer.server.wait_until(
        lambda: "version" not in buffer.server.diagnostics[buffer.uri], "the diagnostics to be cleared"
    )
    return EditableBuffer(buffer.server, buffer.uri, buffer.text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="a workspace of Markdown files, which also supply the typing")
    parser.add_argument("--edits", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    directory = args.directory.resolve()
    prose = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(directory.rglob("*.md")))
    with Server(SERVE, directory) as server:
        server.wait_until_indexed()
        buffer, memory = run_soak(server, (directory / "soak.md").as_uri(), prose, args.edits, args.seed)
        edited = collect_results(buffer)
        mismatches = [name for name, fresh in collect_results(reopen_buffer(buffer)).items() if fresh != edited[name]]
    # The first fifth warms caches.
    growth = max(memory[len(memory) // 2 :]) - max(memory[: 1 + len(memory) // 5])
    print("MB at each tenth:", *(f"{size:.0f}" for size in memory[:: max(1, len(memory) // 10)]), f"{memory[-1]:.0f}")
    print(f"{len(edited['diagnostics'])} diagnostics; mismatches with a fresh open: {', '.join(mismatches) or 'none'}")
    sys.exit(bool(mismatches) or growth > MAX_GROWTH_MB)


if __name__ == "__main__":
    main()
