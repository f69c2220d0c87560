"""What a corpus file records beside its arrays, as JSON."""

from typing import TypedDict

from ngram_ls.text.declarations import Declarations


class CorpusMetadata(TypedDict, total=False):
    """Only `names` and `base` are always present. The others describe the scan of a workspace."""

    names: list[str]
    """Of the documents, sorted."""
    base: int
    """The fingerprint of the base model."""
    code: list[object]
    """All that determines a file's tokens besides its text. It is only compared."""
    scope: list[object]
    """The settings that select the files. It is only compared."""
    files: dict[str, list[int]]
    """The signature of each listed file, by name."""
    rejected_files: dict[str, str]
    """Why a listed file was not learned, by name."""
    declarations: dict[str, Declarations]
    """The macro definitions and aliases of each document that has any, by name."""
    problems: list[str]
    scan_error: str | None
    """The size limit that the listing exceeded."""
    limit_error: str | None
    """That, or the limit that the tokens exceeded. The corpus is then empty."""
    token_counts: dict[str, int]
    """Of the files that were read before the token limit was exceeded."""
