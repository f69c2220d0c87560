"""Parameter types that several features share."""

from msgspec import Struct

from ngram_ls.server.positions import Position


class Params(Struct, rename="camel"):
    """Undeclared fields are ignored."""


class UriParams(Params):
    uri: str


class DocumentParams(Params):
    text_document: UriParams


class PositionParams(DocumentParams):
    position: Position
