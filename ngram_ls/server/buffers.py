"""An open document: its text, its parse for completion, its findings, and the edits not yet sent to the checker."""

from dataclasses import dataclass, replace

from pygls.exceptions import JsonRpcInvalidParams

from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import Finding
from ngram_ls.server.logs import log_exceptions
from ngram_ls.server.positions import Encoding, Position, PositionIndex, Range, Span
from ngram_ls.server.workers.jobs import BufferUpdate, WorkspaceConfig, compute_checksum
from ngram_ls.server.workspaces import Workspace, uri_to_path
from ngram_ls.text.document import Document
from ngram_ls.text.files import MAX_DOCUMENT_BYTES
from ngram_ls.text.text_buffer import TextBuffer, replace_surrogates

TOO_LARGE_MESSAGE = f"is larger than {MAX_DOCUMENT_BYTES // 1_000_000} MB, so it gets no suggestions or checks"
_MAX_MERGED_DISTANCE = 8000
"""In characters. Masking this much takes about as long as a separate edit."""
_MAX_SEPARATE_CHANGES = 16
"""More are a replacement throughout the document, which is parsed once."""


@dataclass
class _EditAccumulator:
    """Merges successive edits of a text into one, by tracking the lengths of its unchanged prefix and suffix."""

    length: int
    prefix_length: int
    suffix_length: int

    @classmethod
    def from_source(cls, source: TextBuffer) -> "_EditAccumulator":
        return cls(len(source), len(source), len(source))

    def record_edit(self, start: int, suffix_length: int) -> None:
        self.prefix_length = min(self.prefix_length, start)
        self.suffix_length = min(self.suffix_length, suffix_length)

    def get_edit(self, source: TextBuffer) -> tuple[int, int, str]:
        """Return the start, end and text of the replacement that turns the original text into `source`."""
        suffix_length = min(self.suffix_length, self.length - self.prefix_length, len(source) - self.prefix_length)
        text = source.get_slice(self.prefix_length, len(source) - suffix_length)
        return self.prefix_length, self.length - suffix_length, text


class Buffer:
    def __init__(
        self, uri: str, language: str, version: int, text: str, encoding: Encoding, workspace: Workspace
    ) -> None:
        self.uri = uri
        self.path = uri_to_path(uri)
        self.language = language
        self.version = version
        self.lines = PositionIndex(replace_surrogates(text), encoding)
        self.workspace = workspace
        self.open_count = 1
        """Neovim opens every unnamed buffer under one URI."""
        self.cursor = 0
        """The end offset of the last edit."""
        self.is_typing = False
        self.is_autosaving = False
        self._document: Document | None = None
        self._word_document: Document | None = None
        """The last result of `_document.edit_word`."""
        self._findings: list[Finding] = []
        self._deferred_findings: list[Finding] = []
        self._checker_generation: int | None = None
        self._unparsed_edits = _EditAccumulator.from_source(self.lines.text)
        self._unsent_edits = _EditAccumulator.from_source(self.lines.text)
        self._unchecked_edits = _EditAccumulator.from_source(self.lines.text)

    @property
    def name(self) -> str:
        return self.path.name if self.path else "This document"

    @property
    def state_key(self) -> object:
        """A check's result is valid while this value is unchanged."""
        return self.version, self.lines.text, self.workspace

    @property
    def is_too_large(self) -> bool:
        return len(self.lines.text) > MAX_DOCUMENT_BYTES

    def set_workspace(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._document = None
        self._checker_generation = None

    def apply_change(self, range: Range | None, text: str, change_count: int = 1) -> None:
        """Apply one of the `change_count` changes of a notification."""
        length = len(self.lines.text)
        start, end = self.lines.get_span(range) if range else (0, length)
        # After a jump or with several cursors, one merged edit would mask all the text between the two positions.
        is_distant = range and abs(start - self.cursor) > _MAX_MERGED_DISTANCE
        if is_distant and self._document and change_count <= _MAX_SEPARATE_CHANGES and not self.is_too_large:
            with log_exceptions():  # A parser's failure must not lose the change.
                self.get_document()
        self.lines.replace_span(start, end, replace_surrogates(text))
        for edits in self._unparsed_edits, self._unsent_edits, self._unchecked_edits:
            edits.record_edit(start, length - end)
        # A fix, a completion or an undo replaces text with a complete word.
        self.cursor = start + len(text)
        self.is_typing = bool(range) and (start == end or len(text) <= 1)

    def get_offset(self, position: Position) -> int:
        if position.line >= len(self.lines):
            raise JsonRpcInvalidParams(f"Line {position.line} is past the end of the document")
        return self.lines.get_offset(position)

    def get_span(self, range: Range | None) -> Span:
        """Return the offsets of `range`, or of the whole text for None. Only its end may lie past the last line."""
        return (self.get_offset(range.start), self.lines.get_offset(range.end)) if range else (0, len(self.lines.text))

    def get_document(self) -> Document:
        source = self.lines.text
        if self._document is None:
            self._document = self.workspace.engine.open(source.text, self.path, self.language)
        elif self._document.source_buffer is not source:
            self._document = self._document.apply_edit(*self._unparsed_edits.get_edit(source), source)
        self._unparsed_edits = _EditAccumulator.from_source(source)
        self._document = self.workspace.engine.apply_format_settings(self._document)
        return self._document

    def get_completion_document(self) -> Document:
        """Return `get_document`, except that letters typed into a word are masked only with the next other edit."""
        source = self.lines.text
        document = self._document
        if not document or document.source_buffer is source:
            return self.get_document()
        if not self._word_document or self._word_document.source_buffer is not source:
            self._word_document = document.edit_word(*self._unparsed_edits.get_edit(source), source)
        return self._word_document or self.get_document()

    def reparse_document(self, mask_checksum: int, mask: str | None) -> None:
        """Parse the whole text if the incremental mask differs from the checker's, which has `mask_checksum`."""
        if self._document and compute_checksum(self.get_document().mask) != mask_checksum:
            self._document = self.get_document().reparse_document(mask)

    def warm_up(self) -> None:
        """Fill the caches that the next completion would otherwise wait for, after opening or training."""
        if (engine := self.workspace.engine).settings.suggest:
            engine.complete(self.get_document(), self.cursor)

    def take_update(self, generation: int) -> tuple[WorkspaceConfig, BufferUpdate]:
        """Return the leading arguments of a `BufferJob` for the checker's `generation`. The caller must send it."""
        if self.is_too_large:
            raise NgramError(f"{self.name} {TOO_LARGE_MESSAGE}")
        source = self.lines.text
        start, end, text = self._unsent_edits.get_edit(source)
        replaced_span: Span | None = start, end
        if self._checker_generation != generation:
            replaced_span = None
            text = source.text
        self._checker_generation = generation
        self._unsent_edits = _EditAccumulator.from_source(source)
        path = str(self.path) if self.path else None
        update = BufferUpdate(self.uri, path, self.language, self.lines.encoding, replaced_span, text)
        return self.workspace.config, update

    def set_findings(self, findings: list[Finding], deferred_findings: list[Finding]) -> None:
        """Store the result of a check of the current text."""
        self._findings = findings
        self._deferred_findings = deferred_findings
        self._unchecked_edits = _EditAccumulator.from_source(self.lines.text)

    def get_findings(self, start: int, end: int, *, include_deferred: bool, flagged_text: str = "") -> list[Finding]:
        """Return the findings that touch `start` to `end`, with current offsets, except any edited since the check.

        With `flagged_text`, return only those on that text, in any letter case.
        """
        source = self.lines.text
        findings = []
        edit_start, edit_end, text = self._unchecked_edits.get_edit(source)
        length_delta = len(text) - (edit_end - edit_start)
        is_edited = bool(text) or edit_end > edit_start
        deferred_findings = self._deferred_findings if include_deferred else []
        for finding in self._findings + deferred_findings:
            if flagged_text and finding.text.lower() != flagged_text.lower():
                continue
            shift = length_delta if finding.start > edit_end else 0
            if finding.start + shift <= end and start <= finding.end + shift:
                low = min([finding.start, *(fix.start for fix in finding.fixes)])
                high = max([finding.end, *(fix.end for fix in finding.fixes)])
                if not is_edited or high < edit_start or low > edit_end:
                    fixes = tuple(replace(fix, start=fix.start + shift, end=fix.end + shift) for fix in finding.fixes)
                    findings.append(replace(finding, start=finding.start + shift, end=finding.end + shift, fixes=fixes))
        return findings
