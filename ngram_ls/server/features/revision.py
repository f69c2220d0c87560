"""References and search, which read the corpus index in this process, and the revision lists, from the checker."""

from functools import partial
from pathlib import PurePath
from urllib.parse import urlsplit

from msgspec import Raw

from ngram_ls.server.buffers import Buffer
from ngram_ls.server.params import DocumentParams, Params, PositionParams, UriParams
from ngram_ls.server.session import Session
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.revision_results import Json, add_context, build_locations
from ngram_ls.server.workspaces import Workspace
from ngram_ls.text.document import Document
from ngram_ls.text.files import is_office_document
from ngram_ls.text.formats import PLAIN

_EDITABLE_SCHEMES = ("file", "untitled", "vscode-notebook-cell")
"""Any other, such as the `git:` of a diff view, shows a second copy of a document."""


class _SearchParams(Params):
    query: str
    text_document: UriParams | None = None


def _list_open_documents(session: Session, workspace: Workspace, origin: Buffer | None) -> dict[Document | None, str]:
    """Return the URI of each open document to search, with that of `origin` first."""
    uris: dict[Document | None, str] = {origin.get_document(): origin.uri} if origin else {}
    for buffer in session.buffers.values():
        is_editable = urlsplit(buffer.uri).scheme in _EDITABLE_SCHEMES and not buffer.is_too_large
        if buffer is not origin and buffer.workspace is workspace and is_editable:
            document = buffer.get_document()
            if workspace.engine.reviser.is_searchable(document):
                uris[document] = buffer.uri
    return uris


def _find_references(session: Session, params: PositionParams) -> list[Json] | None:
    buffer = session.get_buffer(params.text_document.uri)
    offset = buffer.get_offset(params.position)
    if buffer.is_too_large or buffer.get_document().format.is_source_code:
        return None
    engine = buffer.workspace.engine
    uris = _list_open_documents(session, buffer.workspace, buffer)
    result = engine.reviser.find_references(list(filter(None, uris)), offset)
    if result is None:
        return None
    if result.match_count > len(result.matches):
        session.client.show_warning(f"showing the first {len(result.matches):,} of {result.match_count:,} uses")
    # An offset into the text of a word processor's file is no position that an editor can show.
    matches = [match for match in result.matches if not is_office_document(PurePath(match.name or ""))]
    return list(build_locations(engine, matches, uris, session.encoding).values())


def _search_phrase(session: Session, params: _SearchParams) -> Json:
    uri = params.text_document.uri if params.text_document else None
    workspace = session.get_workspace(uri)
    buffer = session.buffers.get(uri or "")
    origin = buffer if buffer and not buffer.is_too_large else None
    uris = _list_open_documents(session, workspace, origin)
    format = origin.get_document().format if origin else PLAIN
    result = workspace.engine.reviser.search_phrase(params.query, list(filter(None, uris)), format=format)
    locations = build_locations(workspace.engine, result.matches, uris, session.encoding)
    return {
        "matches": [add_context(location, match) for match, location in locations.items()],
        "matchCount": result.match_count,
        "phrases": list(map(vars, result.phrases)),
        "predictions": list(map(vars, result.predictions)),
    }


async def _get_sections(session: Session, params: DocumentParams, is_unlikely: bool) -> Json:
    buffer = session.get_buffer(params.text_document.uri)
    version = buffer.version
    job = jobs.GetRevisionLists(*session.take_update(buffer), is_unlikely)
    return {"version": version, "sections": await session.checker.send_request(job, Raw)}


CAPABILITIES = {"referencesProvider": True}
HANDLERS = {
    "textDocument/references": _find_references,
    "ngram/search": _search_phrase,
    "ngram/repetition": partial(_get_sections, is_unlikely=False),
    "ngram/unlikelyPhrases": partial(_get_sections, is_unlikely=True),
}
