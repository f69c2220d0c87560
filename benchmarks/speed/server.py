"""Benchmarks of the language server over stdio. Times include the client's own work."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from itertools import cycle, islice
from pathlib import Path

from benchmarks import peers
from benchmarks.client import SERVE, Buffer, Json, Server, get_utf16_length
from benchmarks.editing import EditableBuffer
from benchmarks.speed.harness import (
    NOT_INSTALLED,
    Corpus,
    Row,
    Workspace,
    compute_percentiles,
    format_percentiles,
    time_call,
)
from ngram_ls.server.check_scheduler import DEBOUNCE_SECONDS

_KEYSTROKE_COUNT = 1500
_ROUND_KEYSTROKE_COUNT = 150
_KEY_INTERVAL_SECONDS = 0.04
"""For the paced row: that of the fastest pairs of keys in real typing."""
_REPEAT_COUNT = 3
_LARGE_WORD_COUNT = 10_000_000
_LARGE_FILE_COUNT = 20_000
_SETTLE_SECONDS = 1
"""A pause between repetitions, so that a scheduler's cooldown is not measured."""


def save_and_retrain(server: Server, path: Path, text: str) -> None:
    """Save `text` to `path`, and wait until the server has trained on it."""
    training_count = server.training_count
    path.write_text(text, encoding="utf-8")
    server.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})
    server.wait_until(lambda: server.training_count > training_count, "retraining", timeout=300)


def time_keystrokes(buffer: Buffer, keys: str, interval_seconds: float = 0) -> list[float]:
    """Return, for each of `keys`, the seconds from typing it to receiving the completion list."""
    return _time_keys(lambda key: (buffer.type_text(key), buffer.get_completions()), keys, interval_seconds)


def _time_keys(press_key: Callable[[str], object], keys: str, interval_seconds: float) -> list[float]:
    seconds = []
    for key in keys:
        if interval_seconds:
            time.sleep(interval_seconds)
        seconds.append(time_call(press_key, key))
    return seconds


def _time_beside_presage(
    buffer: Buffer, presage: peers.Presage | None, keys: str, interval_seconds: float
) -> tuple[list[float], list[float]]:
    """Return the seconds for each of `keys` in `buffer`, and in `presage` if it is installed.

    The two alternate, so that a change in the machine's speed affects both.
    """

    def press_presage_key(key: str) -> None:
        presage.type(key)
        presage.suggest("")

    seconds = []
    presage_seconds = []
    for start in range(0, len(keys), _ROUND_KEYSTROKE_COUNT):
        round_keys = keys[start : start + _ROUND_KEYSTROKE_COUNT]
        seconds += time_keystrokes(buffer, round_keys, interval_seconds)
        buffer.get_diagnostics()  # So that no check runs while Presage is timed.
        if presage:
            presage_seconds += _time_keys(press_presage_key, round_keys, interval_seconds)
    return seconds, presage_seconds


def time_edit(buffer: EditableBuffer, offset: int) -> float:
    """Return the seconds from an edit at `offset` to its final diagnostics, less the debounce delay."""
    buffer.replace_span(offset, offset, "Then ")
    return time_call(buffer.get_status) - DEBOUNCE_SECONDS


def measure_startup(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    paths = workspace.copy_files(corpus.training_paths)
    retraining_seconds = []
    start_seconds = []
    with Server(SERVE, workspace.root, workspace.home) as server:
        seconds = time_call(server.wait_until_indexed)
        word_count = len(corpus.training_prose.split())
        yield Row(f"First training on {word_count:,} words in {len(paths):,} files", f"{seconds:.2f} s")
        for path in paths[:_REPEAT_COUNT]:
            time.sleep(_SETTLE_SECONDS)
            retraining_seconds.append(time_call(save_and_retrain, server, path, "One more sentence."))
    yield Row("Retraining there after a save", f"{statistics.median(retraining_seconds):.2f} s")
    for _ in range(_REPEAT_COUNT):
        with Server(SERVE, workspace.root, workspace.home) as server:
            assert Buffer(server, workspace.root / "new.md", "This is th").get_completions()
            start_seconds.append(time.perf_counter() - server.start_time)
    yield Row("Start to first completion, with a warm cache", f"{statistics.median(start_seconds):.2f} s")


def measure_keystrokes(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    workspace.copy_files(corpus.training_paths)
    keys = corpus.held_out_prose[:_KEYSTROKE_COUNT]
    paced_keys = corpus.held_out_prose[_KEYSTROKE_COUNT : _KEYSTROKE_COUNT * 3 // 2]
    presage = peers.Presage(corpus.training_prose, workspace.directory) if peers.Presage.is_installed() else None
    with workspace.start_server() as server, closing(presage) if presage else nullcontext():
        buffer = Buffer(server, workspace.root / "new.md")
        buffer.get_diagnostics()
        idle_seconds, presage_seconds = _time_beside_presage(buffer, presage, keys, 0)
        paced_seconds, paced_presage_seconds = _time_beside_presage(buffer, presage, paced_keys, _KEY_INTERVAL_SECONDS)
        time.sleep(2)
        memory_mb = server.get_resident_mb()
        cpu_seconds = server.get_cpu_seconds()
        time.sleep(3)
        idle_usage = f"{memory_mb:.0f} MB; {1000 * (server.get_cpu_seconds() - cpu_seconds):.0f} ms"
        buffer.close()

        buffer = Buffer(server, workspace.root / "other.md")
        busy_seconds = []
        buffer.get_diagnostics()
        book = Buffer(server, workspace.root / "book.md", "\n\n".join(corpus.take_paragraphs(200_000)))
        # The grammar model runs between the first diagnostics of a version and its status.
        server.wait_until(lambda: book.uri in server.diagnostics, "the first diagnostics")
        for key in keys:
            busy_seconds += time_keystrokes(buffer, key)
            if book.uri in server.statuses:
                break
    yield _compare_keystrokes("Keystroke to completion list", idle_seconds, presage_seconds)
    path = f"The same with {1000 * _KEY_INTERVAL_SECONDS:.0f} ms between keys"
    yield _compare_keystrokes(path, paced_seconds, paced_presage_seconds)
    path = f"The same while the grammar model checks another document ({len(busy_seconds):,} keystrokes)"
    yield _compare_keystrokes(path, busy_seconds, presage_seconds) if len(busy_seconds) > 1 else Row(path, "no overlap")
    yield Row("Memory, including workers; CPU time in 3 idle seconds", idle_usage)


def _compare_keystrokes(path: str, seconds: list[float], presage_seconds: list[float]) -> Row:
    if not presage_seconds:
        return Row(path, format_percentiles(seconds), f"Presage: {NOT_INSTALLED}")
    (p50, p99) = compute_percentiles(seconds)
    (presage_p50, presage_p99) = compute_percentiles(presage_seconds)
    ratio = f"{presage_p50 / p50:.1f}× the speed at p50, {presage_p99 / p99:.1f}× at p99"
    return Row(path, format_percentiles(seconds), f"Presage, in-process: {format_percentiles(presage_seconds)}", ratio)


def measure_edit_after_save(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    text = "\n\n".join(corpus.take_paragraphs(100_000))
    ordinary_seconds = []
    saved_seconds = []
    path = workspace.write_file("book.md", text)
    offset = text.index("\n\n", len(text) // 2) + 2
    with workspace.start_server() as server:
        buffer = EditableBuffer(server, path.as_uri(), text)
        buffer.get_status()
        for _ in range(_REPEAT_COUNT):
            time.sleep(_SETTLE_SECONDS)
            ordinary_seconds.append(time_edit(buffer, offset))
        for _ in range(_REPEAT_COUNT):
            time.sleep(_SETTLE_SECONDS)
            save_and_retrain(server, path, buffer.text)
            saved_seconds.append(time_edit(buffer, offset))
    ordinary = statistics.median(ordinary_seconds)
    saved = statistics.median(saved_seconds)
    yield Row(
        "The first edit after a save of 100,000 words, to diagnostics, less the debounce delay",
        f"{1000 * saved:.0f} ms",
        f"An ordinary edit: {1000 * ordinary:.0f} ms",
        f"{saved / ordinary:.2f}× the time",
    )


def measure_large_workspace(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    paragraphs = corpus.take_paragraphs(_LARGE_WORD_COUNT, encipher=True)
    retraining_seconds = []
    for file_index in range(_LARGE_FILE_COUNT):
        start, end = (len(paragraphs) * index // _LARGE_FILE_COUNT for index in (file_index, file_index + 1))
        path = workspace.write_file(f"{file_index // 100}/{file_index}.md", "\n\n".join(paragraphs[start:end]))
    path.write_text(f"{path.read_text('utf-8')}\n\nOnly this file names Zorvane.", "utf-8")
    with Server(SERVE, workspace.root, workspace.home) as server:
        seconds = time_call(server.wait_until_indexed)
        yield Row(f"First training on {_LARGE_WORD_COUNT:,} words in {_LARGE_FILE_COUNT:,} files", f"{seconds:.1f} s")
        for index in range(_REPEAT_COUNT):
            time.sleep(_SETTLE_SECONDS)
            # A new word renumbers every array. The first save also starts the trainer.
            text = f"{path.read_text('utf-8')}\n\n{corpus.paragraphs[index]} One more Quill{'o' * index}n."
            retraining_seconds.append(time_call(save_and_retrain, server, path, text))
        result = "; ".join(f"{seconds:.2f} s" for seconds in retraining_seconds)
        yield Row(f"Retraining there after each of {_REPEAT_COUNT} saves with a new word", result)
        time.sleep(_SETTLE_SECONDS)
        seconds = time_call(save_and_retrain, server, path, "One more sentence.")
        yield Row("The same after a save that removes the last use of an old word", f"{seconds:.2f} s")
        buffer = Buffer(server, workspace.root / "new.md")
        buffer.get_diagnostics()
        latency = format_percentiles(time_keystrokes(buffer, corpus.held_out_prose[: _KEYSTROKE_COUNT // 4]))
        yield Row("Keystroke to completion list there; memory", f"{latency}; {server.get_resident_mb():.0f} MB")


def measure_long_document(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    saved_path = workspace.copy_files(corpus.training_paths)[0]
    text = "\n\n".join(corpus.take_paragraphs(160_000))
    keys = cycle(" ".join(corpus.held_out_prose.split()))
    latencies: dict[str, list[float]] = {"completion": [], "inlineCompletion": []}
    with workspace.start_server() as server:
        start = time.perf_counter()
        buffer = EditableBuffer(server, (workspace.root / "book.md").as_uri(), text)
        server.wait_until(lambda: buffer.uri in server.diagnostics, "the first diagnostics")
        first_seconds = time.perf_counter() - start
        buffer.get_status()
        opening = f"{first_seconds:.2f} s; {time.perf_counter() - start:.2f} s"
        # From the end backwards, because `_press_key` does not update `buffer.text`.
        for offset in text.rindex("\n\n") + 2, text.index("\n\n", len(text) // 2) + 2, 0:
            buffer.replace_span(offset, offset, "\n\n")
            cursor = buffer.get_position(offset)
            for index, key in enumerate(islice(keys, _KEYSTROKE_COUNT // 10)):
                if index % 100 == 0:
                    # Keeps both workers busy: one trains on the saved file, and the other checks the document.
                    workspace.write_file(saved_path.name, f"{saved_path.read_text('utf-8')}\n\nOne more sentence.")
                    server.notify("textDocument/didSave", {"textDocument": {"uri": saved_path.as_uri()}})
                    buffer.send_notification("ngram/typingEnded")
                method = "completion" if index % 2 else "inlineCompletion"
                latencies[method].append(time_call(_press_key, buffer, cursor, key, f"textDocument/{method}"))
                time.sleep(0.01)
    yield Row(f"Opening a {len(text) / 1e6:.1f} MB document, to first diagnostics; to final ones", opening)
    path = "Keystroke to completion list at its start, middle and end, while checking and training run"
    yield Row(path, format_percentiles(latencies["completion"]))
    yield Row("The same, to ghost text", format_percentiles(latencies["inlineCompletion"]))


def _press_key(buffer: EditableBuffer, cursor: Json, key: str, method: str) -> None:
    """Type `key`, advance `cursor` and request `method`. Computing the position would take longer than the server."""
    buffer.send_changes({"range": {"start": cursor, "end": cursor}, "text": key})
    cursor["character"] += get_utf16_length(key)
    buffer.send_request(method, position=cursor)
