"""Text document synchronization: open, change, save and close."""

from lsprotocol.types import TextDocumentSaveReason, TextDocumentSyncKind

from ngram_ls.server.buffers import Buffer
from ngram_ls.server.features.autocorrect import track_corrections
from ngram_ls.server.features.prefetch import schedule_prefetch
from ngram_ls.server.params import DocumentParams, Params, UriParams
from ngram_ls.server.positions import Range
from ngram_ls.server.session import Session
from ngram_ls.server.workspaces import uri_to_path


class _VersionedDocument(UriParams):
    version: int


class _DocumentItem(_VersionedDocument):
    text: str
    language_id: str = ""


class _DidOpenParams(Params):
    text_document: _DocumentItem


class _ContentChange(Params):
    text: str
    range: Range | None = None


class _DidChangeParams(Params):
    text_document: _VersionedDocument
    content_changes: list[_ContentChange]


class _WillSaveParams(DocumentParams):
    reason: int


def _open_document(session: Session, params: _DidOpenParams) -> None:
    item = params.text_document
    workspace = session.workspaces.get_workspace(uri_to_path(item.uri))
    buffer = Buffer(item.uri, item.language_id, item.version, item.text, session.encoding, workspace)
    if previous_buffer := session.buffers.get(item.uri):
        buffer.open_count += previous_buffer.open_count * (buffer.path is None)
        session.check_scheduler.close_buffer(previous_buffer)
    session.buffers[item.uri] = buffer
    session.check_scheduler.request_check(buffer)
    session.training_scheduler.schedule_scan(workspace)


def _change_document(session: Session, params: _DidChangeParams) -> None:
    buffer = session.get_buffer(params.text_document.uri)
    for edit in params.content_changes:
        buffer.apply_change(edit.range, edit.text, len(params.content_changes))
    buffer.version = params.text_document.version
    track_corrections(session, buffer)
    session.check_scheduler.schedule_check(buffer)
    session.training_scheduler.schedule_scan(buffer.workspace)
    session.offer_history.record_edit(buffer.uri, buffer.lines.text, buffer.cursor)
    schedule_prefetch(session, buffer)


def _end_typing(session: Session, params: DocumentParams) -> None:
    buffer = session.get_buffer(params.text_document.uri)
    if buffer.is_typing:
        buffer.is_typing = False
        session.check_scheduler.request_check(buffer)


def _record_save_reason(session: Session, params: _WillSaveParams) -> None:
    session.get_buffer(params.text_document.uri).is_autosaving = params.reason == TextDocumentSaveReason.AfterDelay


def _save_document(session: Session, params: DocumentParams) -> None:
    uri = params.text_document.uri
    is_automatic = False
    if buffer := session.buffers.get(uri):
        is_automatic = buffer.is_autosaving
        buffer.is_autosaving = False
        if not is_automatic:
            _end_typing(session, params)
    for workspace in session.workspaces.find_containing(uri_to_path(uri)) or [session.get_workspace(uri)]:
        if is_automatic:  # Automatic saves can occur every second.
            session.training_scheduler.schedule_scan(workspace)
        else:
            session.training_scheduler.train_on_saved_file(workspace, uri_to_path(uri))


def _close_document(session: Session, params: DocumentParams) -> None:
    buffer = session.get_buffer(params.text_document.uri)
    buffer.open_count -= 1
    if not buffer.open_count:
        del session.buffers[buffer.uri]
        session.check_scheduler.close_buffer(buffer)


CAPABILITIES = {
    "textDocumentSync": {"openClose": True, "change": TextDocumentSyncKind.Incremental, "willSave": True, "save": True}
}
HANDLERS = {
    "textDocument/didOpen": _open_document,
    "textDocument/didChange": _change_document,
    "textDocument/willSave": _record_save_reason,
    "textDocument/didSave": _save_document,
    "textDocument/didClose": _close_document,
    "ngram/typingEnded": _end_typing,
}
