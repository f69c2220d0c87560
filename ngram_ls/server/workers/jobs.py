"""The messages between the server and its workers, one JSON line each."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from msgspec import Raw, Struct

from ngram_ls.proofreading.findings import Finding
from ngram_ls.server.positions import Encoding, Span


class WorkspaceConfig(Struct):
    """The arguments from which a worker builds a workspace's engine."""

    root: str | None
    settings: dict[str, Any]
    editor_name: str = "editor"


class BufferUpdate(Struct):
    """The edit that synchronizes the checker's copy of a buffer."""

    uri: str
    path: str | None
    language: str
    encoding: Encoding
    replaced_span: Span | None
    """The span that `text` replaces, or None if `text` is the whole document."""
    text: str


class Job(Struct, tag=True):
    config: WorkspaceConfig


class BufferJob(Job):
    update: BufferUpdate


class CheckStep(BufferJob):
    """Does one short step of a check. Returns a `CheckResult` if there are new results, or else None."""

    cursor: int
    is_typing: bool
    should_restart: bool


class GetStatus(BufferJob):
    """Returns the document's perplexity, without a full parse."""


class Reparse(BufferJob):
    """Returns whether a full parse changed the checked mask, its checksum, and the mask if it is source code."""


class GetPerplexity(BufferJob):
    span: Span


class GetHeatMap(BufferJob):
    span: Span


class GetHover(BufferJob):
    offset: int
    is_markdown: bool


class GetRevisionLists(BufferJob):
    is_unlikely: bool
    """True for the unlikely phrases, and False for the lists of repetition."""


class FindCertainFix(BufferJob):
    """Returns the certain fix for the word that ends at `word_end`, as a list of at most one."""

    word_end: int


class AcceptFinding(BufferJob):
    finding: Finding


class AddWord(Job):
    word: str
    personal: bool


class BlockWord(Job):
    word: str


class GetWordList(Job):
    personal: bool


class WarmUp(Job):
    pass


class Close(Job):
    uri: str


class Scan(Job):
    pass


class Train(Job):
    rebuild: bool
    saved_paths: tuple[str, ...] = ()
    """See `Engine.learn`."""


CheckerBufferJob = (
    CheckStep
    | GetStatus
    | Reparse
    | GetPerplexity
    | GetHeatMap
    | GetHover
    | GetRevisionLists
    | FindCertainFix
    | AcceptFinding
)
CheckerJob = CheckerBufferJob | AddWord | BlockWord | GetWordList | WarmUp | Close
TrainerJob = Scan | Train


class CheckResult(Struct):
    diagnostics: Raw
    """Encoded for the client, so that the server need not decode them."""
    findings: list[Finding]
    deferred_findings: list[Finding]
    """The findings on the word being typed."""
    is_truncated: bool
    is_complete: bool = True
    """False if a slow checker has sentences left."""
    is_model_current: bool = True
    problems: Sequence[str] = ()
    """Errors in the settings that only a check reveals."""


class Reply(Struct, omit_defaults=True):
    """Replies are in job order. Replies with `progress` may precede a job's result."""

    result: Raw = Raw(b"null")
    error: str | None = None
    progress: tuple[int, int] | None = None


def compute_checksum(mask: str) -> int:
    return crc32(mask.encode())
