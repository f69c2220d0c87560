"""The LSP client's capabilities, and the messages that the server initiates."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from lsprotocol.types import MessageType

from ngram_ls.server.connection import Connection


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.notify = connection.protocol.notify
        self.capabilities: dict[str, Any] = {}
        self.name = ""
        """The `clientInfo.name` of the `initialize` request."""
        self._warning_keys: set[str] = set()

    def get_capability(self, path: str) -> Any:
        """Return the client capability at the dotted `path`, or None."""
        value: Any = self.capabilities
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def show_warning(self, message: str) -> None:
        # Editors turn "[text](target)" into a link, and a file name or a setting could contain one.
        text = f"ngram-ls: {message}".replace("](", "] (").encode(errors="replace").decode()
        self.notify("window/showMessage", {"type": MessageType.Warning, "message": text})

    def warn_once(self, message: str, key: str | None = None) -> None:
        """Show `message`, unless one with the same `key` (default: the message itself) has been shown."""
        if (key or message) not in self._warning_keys:
            self._warning_keys.add(key or message)
            self.show_warning(message)

    def send_request(self, method: str, params: object, on_success: Callable[[], None] = lambda: None) -> None:
        """Send a request without waiting. `on_success` is called if the response is not an error."""

        def on_response(response: Future[Any]) -> None:
            if not response.cancelled() and not response.exception():
                on_success()

        self.connection.protocol.send_request(method, params).add_done_callback(on_response)

    @contextmanager
    def report_progress(self, title: str) -> Iterator[Callable[[int, int], None]]:
        """Show progress under `title`. Yield a callback that takes the completed and total file counts."""
        token = str(uuid4())
        is_shown = False
        is_finished = False

        def send_progress(**value: object) -> None:
            if is_shown:
                self.notify("$/progress", {"token": token, "value": value})

        def begin_progress() -> None:
            nonlocal is_shown
            is_shown = True
            send_progress(kind="begin", title=title, percentage=0)
            if is_finished:
                send_progress(kind="end")

        def report_counts(done_count: int, total_count: int) -> None:
            percentage = 100 * done_count // max(1, total_count)
            send_progress(kind="report", percentage=percentage, message=f"{done_count:,} of {total_count:,} files")

        if self.get_capability("window.workDoneProgress"):
            self.send_request("window/workDoneProgress/create", {"token": token}, begin_progress)
        try:
            yield report_counts
        finally:
            is_finished = True
            send_progress(kind="end")
