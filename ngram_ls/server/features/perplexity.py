"""Perplexity, the heat map and the hover. The checker's results are forwarded without decoding."""

from typing import Any

from msgspec import Raw

from ngram_ls.server.params import DocumentParams, PositionParams
from ngram_ls.server.positions import Range
from ngram_ls.server.session import Session
from ngram_ls.server.workers import jobs


class _RangeParams(DocumentParams):
    range: Range | None = None


async def _get_perplexity(session: Session, params: _RangeParams) -> Raw:
    buffer = session.get_buffer(params.text_document.uri)
    span = buffer.get_span(params.range)
    return await session.checker.send_request(jobs.GetPerplexity(*session.take_update(buffer), span), Raw)


async def _get_surprisal(session: Session, params: _RangeParams) -> dict[str, Any]:
    buffer = session.get_buffer(params.text_document.uri)
    version = buffer.version
    span = buffer.get_span(params.range)
    return {
        "version": version,
        "spans": await session.checker.send_request(jobs.GetHeatMap(*session.take_update(buffer), span), Raw),
    }


async def _get_hover(session: Session, params: PositionParams) -> Raw | None:
    buffer = session.get_buffer(params.text_document.uri)
    offset = buffer.get_offset(params.position)
    if buffer.is_too_large:
        return None
    is_markdown = "markdown" in (session.client.get_capability("textDocument.hover.contentFormat") or [])
    return await session.checker.send_request(jobs.GetHover(*session.take_update(buffer), offset, is_markdown), Raw)


CAPABILITIES = {"hoverProvider": True}
HANDLERS = {"ngram/perplexity": _get_perplexity, "ngram/surprisal": _get_surprisal, "textDocument/hover": _get_hover}
