"""The entry point: registers the handlers of every feature on a connection, and runs it."""

import asyncio
from functools import partial
from importlib.metadata import version
from typing import Any, get_args

from ngram_ls.server.connection import Connection
from ngram_ls.server.features import (
    autocorrect,
    code_actions,
    commands,
    completion,
    documents,
    perplexity,
    revision,
    workspace,
)
from ngram_ls.server.params import Params, UriParams
from ngram_ls.server.positions import Encoding
from ngram_ls.server.session import Session

_FEATURES = (documents, workspace, completion, autocorrect, code_actions, commands, perplexity, revision)


class _ClientInfo(Params):
    name: str = ""


class _InitializeParams(Params):
    client_info: _ClientInfo | None = None
    capabilities: dict[str, Any] | None = None
    root_uri: str | None = None
    workspace_folders: list[UriParams] | None = None
    initialization_options: Any = None


def _handle_initialize(session: Session, params: _InitializeParams) -> dict[str, Any]:
    client = session.client
    client.capabilities = params.capabilities or {}
    client.name = params.client_info.name if params.client_info else ""
    encodings = client.get_capability("general.positionEncodings") or []
    session.encoding = next((encoding for encoding in encodings if encoding in get_args(Encoding)), "utf-16")
    session.workspaces.settings = workspace.extract_settings(params.initialization_options)
    session.workspaces.editor_name = client.name or "editor"
    for uri in [folder.uri for folder in params.workspace_folders or []] or [params.root_uri or ""]:
        if root := workspace.uri_to_root(uri):
            session.workspaces.add_workspace(root)
    client.connection.protocol.state = "running"
    capabilities = {name: value for feature in _FEATURES for name, value in feature.CAPABILITIES.items()}
    return {
        "capabilities": {"positionEncoding": session.encoding, **capabilities},
        "serverInfo": {"name": "ngram-ls", "version": version("ngram-ls")},
    }


def _handle_shutdown(session: Session, params: Any) -> None:
    session.client.connection.protocol.state = "shut down"


def run_server() -> int:
    """Run the server on standard input and output. Return 0 if `shutdown` preceded `exit`, otherwise 1."""
    connection = Connection()
    session = Session(connection)
    for handlers in [
        {"initialize": _handle_initialize, "shutdown": _handle_shutdown},
        *(feature.HANDLERS for feature in _FEATURES),
    ]:
        for method, handler in handlers.items():
            connection.register_handler(method, partial(handler, session))
    try:
        asyncio.run(connection.serve_messages())
    finally:
        session.checker.stop_process(should_wait=True)
        session.trainer.stop_process(should_wait=True)
        session.neural_client.stop_worker()
    return 0 if connection.protocol.state == "shut down" else 1
