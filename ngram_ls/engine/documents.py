"""The format and the corpus name of a text, and the validation of offsets into it."""

from os import PathLike
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.document import Document
from ngram_ls.text.files import MAX_DOCUMENT_BYTES
from ngram_ls.text.formats import PLAIN, Format, detect_format, detect_script_format
from ngram_ls.workspace.configuration import Configuration
from ngram_ls.workspace.discovery import DocumentListing
from ngram_ls.workspace.paths import get_disk_spelling, resolve_path

AnyPath = str | PathLike[str]


def resolve_input(
    configuration: Configuration, text: str, path: AnyPath | None, language: str | None = None
) -> tuple[str, Format, str | None]:
    """Return the arguments of `Document.parse` for those of `Engine.open`."""
    if len(text) > MAX_DOCUMENT_BYTES:
        raise NgramError(f"{path or 'the text'}: is longer than {MAX_DOCUMENT_BYTES:,} characters; split it")
    file_path = None if path is None else Path(path)
    format = detect_format(file_path, language) or detect_script_format(text) or PLAIN
    name = None
    if file_path is not None:
        name = DocumentListing(configuration.root).get_name(get_disk_spelling(resolve_path(file_path)))
    return text, format.with_latex_options(configuration.settings.latex_options), name


def validate_offset(document: Document, offset: int | None) -> int:
    """Return `offset`, or the length of `document` for None. Raise NgramError if it is outside the text."""
    length = len(document.source_buffer)
    if offset is not None and not 0 <= offset <= length:
        raise NgramError(f"offset {offset} is outside the text, which has {length} characters")
    return length if offset is None else offset
