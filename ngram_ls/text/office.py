"""Reads the paragraphs of a zipped XML document as a stream, so that its markup is never held in memory."""

import zlib
from abc import ABC, abstractmethod
from typing import IO, ClassVar
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ngram_ls.errors import NgramError

OBJECT_PLACEHOLDER = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Stands for an equation or a picture. The tokenizer treats it as it does inline code."""

# Word processors write up to about ten bytes of markup for each of text. Pictures are never unpacked.
_MARKUP_PER_CHARACTER = 10
"""The bytes of XML that are allowed for each character of the limit on text."""
_MAX_DEPTH = 1000
"""Far above the nesting of any real document."""


class OfficeReader(ABC):
    """Collects paragraphs from XML events. An instance reads one document."""

    description: ClassVar[str]
    """The type of document, with its article, for error messages."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._open_paragraphs: list[list[str]] = []  # A text box or a note nests paragraphs in a paragraph.
        self._tags: list[str] = []
        """The open elements. One of no interest is an empty string."""
        self._skip_depth = 0

    @abstractmethod
    def _select_members(self, member_names: list[str]) -> list[str]:
        """Return the archive members that contain the text, given all `member_names`."""

    @abstractmethod
    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        """Handle a start tag and call `_push_tag`. `name` is the namespace, a space and the local name."""

    @abstractmethod
    def _end_element(self, name: str) -> None: ...

    def read_text(self, file: IO[bytes], file_name: str, max_characters: int) -> str:
        """Return the paragraphs of the body, tables and notes of `file`, separated by blank lines."""
        too_large = NgramError(f"{file_name}: holds more than {max_characters // 1_000_000} MB of text; split it")
        try:
            with ZipFile(file) as archive:
                members = [archive.getinfo(name) for name in self._select_members(archive.namelist())]
                # ZipFile unpacks no more of a member than its declared size.
                if sum(member.file_size for member in members) > max_characters * _MARKUP_PER_CHARACTER:
                    raise too_large
                for member in members:
                    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                        raise ValueError("compression methods other than Deflate unpack without bound")
                    with archive.open(member) as stream:
                        self._parse_xml(stream)
        except (BadZipFile, EOFError, LookupError, RuntimeError, ValueError, expat.ExpatError, zlib.error) as error:
            raise NgramError(
                f"{file_name}: is not {self.description}, or is damaged or locked with a password"
            ) from error
        text = "\n\n".join(self._paragraphs)
        if len(text) > max_characters:
            raise too_large
        return text

    def _parse_xml(self, stream: IO[bytes]) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._handle_characters
        parser.StartDoctypeDeclHandler = self._reject_doctype
        while block := stream.read(1 << 20):
            parser.Parse(block)
        parser.Parse(b"", True)

    def _reject_doctype(self, *_: object) -> None:
        raise ValueError("the entities of a DTD could expand without bound")

    def _push_tag(self, tag: str) -> None:
        self._tags.append(tag)
        if len(self._tags) > _MAX_DEPTH:
            raise ValueError(f"elements are nested more than {_MAX_DEPTH} deep")

    @abstractmethod
    def _handle_characters(self, text: str) -> None: ...

    def _append_text(self, text: str) -> None:
        if self._open_paragraphs and not self._skip_depth:
            self._open_paragraphs[-1].append(text)

    def _finish_paragraph(self, paragraph: str) -> None:
        if paragraph.replace(OBJECT_PLACEHOLDER, "").strip():
            self._paragraphs.append(paragraph.strip())
