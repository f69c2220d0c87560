"""The client's workspace folders. Each has its own engine, so that no text leaks between them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pygls.uris import to_fs_path

from ngram_ls.engine import Engine
from ngram_ls.neural.client import NeuralClient
from ngram_ls.server.client import Client
from ngram_ls.server.workers.jobs import WorkspaceConfig


def uri_to_path(uri: str) -> Path | None:
    """Return the path in `uri`, which may have any scheme (a diff view uses `git:`), or None if it has none."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    path = to_fs_path(uri if parts.scheme == "file" else f"file://{parts.path}")
    return Path(path) if path and parts.path.startswith("/") and "\0" not in path else None


class Workspace:
    def __init__(self, config: WorkspaceConfig, neural_client: NeuralClient, on_reload: Callable[[], None]) -> None:
        self.config = config
        self._on_reload = on_reload
        self.root = Path(config.root) if config.root else None
        self.engine = Engine(self.root, settings=config.settings, neural_client=neural_client)

    def apply_settings(self, settings: dict[str, Any]) -> None:
        self.config = WorkspaceConfig(self.config.root, settings, self.config.editor_name)
        self.engine.configure(settings)

    def reload_files(self) -> bool:
        """Load changed settings files, word lists and the stored corpus. Return whether any changed."""
        has_changed = self.engine.reload()
        self._on_reload()
        return has_changed


class WorkspaceRegistry:
    def __init__(self, client: Client, neural_client: NeuralClient) -> None:
        self._client = client
        self._neural_client = neural_client
        self.settings: dict[str, Any] = {}
        self.editor_name = "editor"
        self._by_root: dict[Path | None, Workspace] = {}
        self._problems: dict[str, None] = {}

    def list_workspaces(self) -> list[Workspace]:
        return list(self._by_root.values())

    def add_workspace(self, root: Path | None) -> Workspace:
        if root not in self._by_root:
            config = WorkspaceConfig(str(root) if root else None, self.settings, self.editor_name)
            self._by_root[root] = Workspace(config, self._neural_client, self._report_new_problems)
        return self._by_root[root]

    def remove_workspace(self, root: Path) -> Workspace | None:
        return self._by_root.pop(root, None)

    def find_containing(self, path: Path | None) -> list[Workspace]:
        """Return the workspaces that contain `path`, innermost first. None belongs to a sole workspace folder."""
        roots = [root for root in self._by_root if root]
        if path is None:
            return [self._by_root[root] for root in roots] if len(roots) == 1 else []
        resolved_path = path.resolve()
        roots = [root for root in roots if path.is_relative_to(root) or resolved_path.is_relative_to(root.resolve())]
        return [self._by_root[root] for root in sorted(roots, reverse=True)]

    def get_workspace(self, path: Path | None) -> Workspace:
        """Return the innermost workspace of `path`, or else the rootless one, which trains only on `folders`."""
        return next(iter(self.find_containing(path)), None) or self.add_workspace(None)

    def _report_new_problems(self) -> None:
        """Warn once about each problem for as long as it persists, even if several workspaces have it."""
        reported = self._problems
        self._problems = dict.fromkeys(
            problem for workspace in self.list_workspaces() for problem in workspace.engine.problems
        )
        for problem in self._problems:
            if problem not in reported:
                self._client.show_warning(problem)
