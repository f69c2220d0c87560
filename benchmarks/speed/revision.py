"""Benchmarks of the revision tools on a workspace of a million words."""

import random
import re
import statistics
from collections.abc import Iterator

from benchmarks.editing import EditableBuffer
from benchmarks.speed.harness import Corpus, Row, Workspace, compare_seconds, format_percentiles, time_call

_WORD_COUNT = 1_000_000
_FILE_COUNT = 300
_DOCUMENT_LENGTH = 30_000
_REQUEST_COUNT = 200
_REPEAT_COUNT = 3


def measure_revision(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    paragraphs = corpus.take_paragraphs(_WORD_COUNT, include_held_out=False)
    for file_index in range(_FILE_COUNT):
        start, end = (len(paragraphs) * index // _FILE_COUNT for index in (file_index, file_index + 1))
        workspace.write_file(f"{file_index}.md", "\n\n".join(paragraphs[start:end]))
    text = corpus.held_out_prose[:_DOCUMENT_LENGTH].replace("\n", "\n\n")
    offsets = random.Random(0).choices([match.start() for match in re.finditer(r"[^\W\d]+", text)], k=_REQUEST_COUNT)
    with workspace.start_server() as server:
        buffer = EditableBuffer(server, (workspace.root / "new.md").as_uri(), text)
        buffer.get_status()

        def request_references(offset: int) -> None:
            buffer.send_request("textDocument/references", position=buffer.get_position(offset))

        seconds = [time_call(request_references, offset) for offset in offsets]
        yield Row(f"References in {_WORD_COUNT:,} words", format_percentiles(seconds))
        seconds = [time_call(buffer.send_request, method) for method in ("ngram/repetition", "ngram/unlikelyPhrases")]
        yield Row(
            f"Repetition; unlikely phrases, in {len(text.split()):,} words",
            "; ".join(f"{value:.2f} s" for value in seconds),
        )
    search_seconds, complete_seconds = (
        statistics.median(workspace.time_command(*arguments) for _ in range(_REPEAT_COUNT))
        for arguments in (("search", "depends _ the"), ("complete", "It depends "))
    )
    yield compare_seconds("`search` there", search_seconds, "`complete`", complete_seconds)
    yield Row("`repetition` of all of them", f"{workspace.time_command('repetition', '.'):.2f} s")
