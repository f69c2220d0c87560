"""Workspace folders, client settings and file watcher events."""

from pathlib import Path
from typing import Any

from ngram_ls.server.params import Params, UriParams
from ngram_ls.server.session import Session
from ngram_ls.server.training_scheduler import TrainingPriority
from ngram_ls.server.workers import jobs
from ngram_ls.server.workspaces import uri_to_path
from ngram_ls.text.formats import is_document_name
from ngram_ls.workspace.paths import get_personal_directory

_WATCHED_FILES_METHOD = "workspace/didChangeWatchedFiles"
_WATCHER_CAPABILITY = "workspace.didChangeWatchedFiles"


class _WorkspaceFoldersChangeEvent(Params):
    added: list[UriParams]
    removed: list[UriParams]


class _DidChangeWorkspaceFoldersParams(Params):
    event: _WorkspaceFoldersChangeEvent


class _DidChangeConfigurationParams(Params):
    settings: Any = None


class _DidChangeWatchedFilesParams(Params):
    changes: list[UriParams]


def uri_to_root(uri: str) -> Path | None:
    return uri_to_path(uri) if uri.startswith("file:") else None


def extract_settings(settings: object) -> dict[str, Any]:
    """Return the `ngram-ls` section of `settings`, or all of it if it has none. Lua encodes `{}` as a list."""
    section = settings.get("ngram-ls", settings) if isinstance(settings, dict) else None
    return section if isinstance(section, dict) else {}


def _handle_initialized(session: Session, params: Any) -> None:
    workspaces = session.workspaces.list_workspaces() or [session.workspaces.add_workspace(None)]
    session.checker.send_notification(jobs.WarmUp(workspaces[0].config))
    for workspace in workspaces:
        session.training_scheduler.start_workspace(workspace)
    if session.client.get_capability(f"{_WATCHER_CAPABILITY}.dynamicRegistration"):
        _register_watchers(session, has_root=any(workspace.root for workspace in workspaces))


def _register_watchers(session: Session, has_root: bool) -> None:
    patterns: list[object] = []
    if has_root:
        patterns.append("**/*")  # Every path: a moved or deleted directory is reported without its files.
    if session.client.get_capability(f"{_WATCHER_CAPABILITY}.relativePatternSupport"):
        patterns.append({"baseUri": get_personal_directory().as_uri(), "pattern": "*"})
    if patterns:
        options = {"watchers": [{"globPattern": pattern} for pattern in patterns]}
        registration = {"id": "files", "method": _WATCHED_FILES_METHOD, "registerOptions": options}
        session.client.send_request("client/registerCapability", {"registrations": [registration]})


def _change_workspace_folders(session: Session, params: _DidChangeWorkspaceFoldersParams) -> None:
    for root in filter(None, (uri_to_root(folder.uri) for folder in params.event.removed)):
        if removed := session.workspaces.remove_workspace(root):
            session.training_scheduler.stop_workspace(removed)
    for root in filter(None, (uri_to_root(folder.uri) for folder in params.event.added)):
        session.training_scheduler.start_workspace(session.workspaces.add_workspace(root))
    for buffer in session.buffers.values():
        if (workspace := session.workspaces.get_workspace(buffer.path)) is not buffer.workspace:
            buffer.set_workspace(workspace)
            session.check_scheduler.request_check(buffer)
            session.training_scheduler.schedule_scan(workspace)


def _change_configuration(session: Session, params: _DidChangeConfigurationParams) -> None:
    has_section = isinstance(params.settings, dict) and "ngram-ls" in params.settings
    if not has_section or (settings := extract_settings(params.settings)) == session.workspaces.settings:
        return
    session.workspaces.settings = settings
    for workspace in session.workspaces.list_workspaces():
        workspace.apply_settings(settings)
        session.check_scheduler.recheck_workspace(workspace)
        session.training_scheduler.request_training(workspace, TrainingPriority.SCAN)


def _handle_file_changes(session: Session, params: _DidChangeWatchedFilesParams) -> None:
    paths = [uri_to_path(change.uri) for change in params.changes]
    has_personal_change = any(path and path.is_relative_to(get_personal_directory()) for path in paths)
    for workspace in session.workspaces.list_workspaces():
        extra_formats = workspace.engine.settings.extra_formats
        directories = {path.parent for path in paths if path and _is_relevant_path(path, extra_formats)}
        root = workspace.root
        if has_personal_change or (root and any(directory.is_relative_to(root) for directory in directories)):
            session.training_scheduler.schedule_scan(workspace)


def _is_relevant_path(path: Path, extra_formats: tuple[str, ...]) -> bool:
    """Return whether `path` may be a document, a settings file, a word list, an ignore file or a directory."""
    is_relevant = path.suffix in ("", ".toml") or is_document_name(path.name, extra_formats)
    return is_relevant and not {".git", "node_modules"} & set(path.parts)


CAPABILITIES = {"workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}}}
HANDLERS = {
    "initialized": _handle_initialized,
    "workspace/didChangeWorkspaceFolders": _change_workspace_folders,
    "workspace/didChangeConfiguration": _change_configuration,
    _WATCHED_FILES_METHOD: _handle_file_changes,
}
