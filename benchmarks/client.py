"""A small blocking LSP client that drives the server over stdio, as an editor does."""

import contextlib
import json
import os
import queue
import shlex
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

Json = Any
SERVE = shlex.join([str(Path(sysconfig.get_path("scripts"), "ngram-ls")), "serve"])
LANGUAGE_IDS = {".md": "markdown", ".tex": "latex", ".rst": "restructuredtext"}
CAPABILITIES = {
    "window": {"workDoneProgress": True},
    "textDocument": {
        "completion": {},
        "inlineCompletion": {},
        "publishDiagnostics": {"versionSupport": True, "dataSupport": True},
        "codeAction": {
            "dataSupport": True,
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
        },
    },
}


def get_utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def utf16_to_index(line: str, column: int) -> int:
    return len(line.encode("utf-16-le")[: 2 * column].decode("utf-16-le"))


def build_environment(home: Path) -> dict[str, str]:
    """Return the environment of a user whose home is `home`, with bytecode caching enabled."""
    excluded_prefixes = ("XDG_", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(excluded_prefixes)}
    # On Windows, platformdirs asks the system for the real directories unless these are set.
    overrides = {f"WIN_PD_OVERRIDE_{name}": str(home / f".{name.lower()}") for name in ("APPDATA", "LOCAL_APPDATA")}
    return inherited | overrides | dict.fromkeys(("HOME", "USERPROFILE"), str(home))


class Server:
    """One server process with a fresh home unless one is given. `params` replace those of `initialize`."""

    def __init__(self, command: str, root: Path, home: Path | None = None, **params: Json) -> None:
        self._temporary_home = tempfile.TemporaryDirectory()
        env = build_environment(home or Path(self._temporary_home.name))
        self.start_time = time.perf_counter()
        self.process = subprocess.Popen(
            shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root, env=env
        )
        self.diagnostics: dict[str, Json] = {}
        self.statuses: dict[str, Json] = {}
        self._queue: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._replies: dict[int, Json] = {}
        self._last_id = 0
        self.training_count = 0
        threading.Thread(target=self._read_messages, daemon=True).start()
        uri = root.resolve().as_uri()
        folders = [{"uri": uri, "name": root.name}]
        defaults = {"processId": os.getpid(), "rootUri": uri, "workspaceFolders": folders, "capabilities": CAPABILITIES}
        self.capabilities = self.request("initialize", defaults | params)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.request("shutdown", None, timeout=10)
            self.notify("exit", None)
            self.process.wait(10)
        finally:
            self.process.kill()
            self._temporary_home.cleanup()

    def notify(self, method: str, params: Json) -> None:
        self._send_message({"method": method, "params": params})

    def request(self, method: str, params: Json, timeout: float = 60) -> Json:
        self._last_id += 1
        self._send_message({"id": self._last_id, "method": method, "params": params})
        self.wait_until(lambda: self._last_id in self._replies, f"a reply to {method}", timeout)
        reply = self._replies.pop(self._last_id)
        if "error" in reply:
            raise RuntimeError(f"{method} failed: {reply['error']}")
        return reply.get("result")

    def wait_until_indexed(self, timeout: float = 300) -> None:
        """Block until the first `$/progress` ends: the workspace has been trained on."""
        self.wait_until(lambda: self.training_count > 0, "the end of indexing ($/progress)", timeout)

    def wait_until_checked(self, uri: str, version: int) -> None:
        """Block until `ngram/status`, which follows the last diagnostics of `version`."""
        description = f"the check of version {version} of {uri}"
        self.wait_until(lambda: self.statuses.get(uri, {}).get("version") == version, description, timeout=300)

    def wait_for_neural_model(self, *expected_states: str) -> None:
        """Block while the neural model is loading. Exit unless it is then in one of `expected_states`."""
        while (status := self.request("ngram/neuralModel", {}))["state"] == "loading":
            time.sleep(0.1)
        if status["state"] not in expected_states:
            raise SystemExit(status["description"])

    def wait_until(self, predicate: Callable[[], bool], description: str, timeout: float = 60) -> None:
        deadline = time.monotonic() + timeout
        while not predicate():
            try:
                message = self._queue.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"waited {timeout} s for {description}") from None
            if message is None:
                raise RuntimeError(f"the server exited before {description}")
            self._handle_message(message)

    def list_processes(self) -> list[psutil.Process]:
        """Return the server process, followed by its workers."""
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def get_cpu_seconds(self) -> float:
        """Return the total user and system time of the processes."""
        return sum(sum(process.cpu_times()[:2]) for process in self.list_processes())

    def get_resident_mb(self) -> float:
        """Return the total proportional set size of the processes, or their resident size where it is unavailable."""
        total = 0
        for process in self.list_processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
        return total / 2**20

    def _handle_message(self, message: Json) -> None:
        method = message.get("method")
        if method is None:
            self._replies[message["id"]] = message
        elif "id" in message:
            self._send_message({"id": message["id"], "result": None})
        elif method == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]
        elif method == "ngram/status":
            self.statuses[message["params"]["uri"]] = message["params"]
        elif method == "$/progress" and message["params"]["value"]["kind"] == "end":
            self.training_count += 1

    def _send_message(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _read_messages(self) -> None:
        assert self.process.stdout
        length = 0
        for header in self.process.stdout:
            if header.lower().startswith(b"content-length:"):
                length = int(header.split(b":")[1])
            elif header == b"\r\n":
                self._queue.put(json.loads(self.process.stdout.read(length)))
        self._queue.put(None)


class Buffer:
    """An open document with the cursor at its end. Lines end in a line feed."""

    def __init__(self, server: Server, path: Path, text: str = "") -> None:
        self.server = server
        self.uri = path.resolve().as_uri()
        self.lines = text.split("\n")
        self.version = 1
        server.statuses.pop(self.uri, None)
        language = LANGUAGE_IDS.get(path.suffix, "plaintext")
        document = {"uri": self.uri, "languageId": language, "version": 1, "text": text}
        server.notify("textDocument/didOpen", {"textDocument": document})

    def type_text(self, text: str) -> None:
        cursor = self._get_cursor()
        self.version += 1
        self.lines[-1:] = (self.lines[-1] + text).split("\n")
        change = {"range": {"start": cursor, "end": cursor}, "text": text}
        document = {"uri": self.uri, "version": self.version}
        self.server.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def get_completions(self) -> list[str]:
        """Return the last line with each completion item applied, best first."""
        result = self._send_request("textDocument/completion", position=self._get_cursor())
        edits = [item["textEdit"] for item in sorted(_get_items(result), key=lambda item: item["sortText"])]
        return [self._apply_to_last_line(edit["range"], edit["newText"]) for edit in edits]

    def get_ghost_text(self) -> str:
        """Return the text that the first inline completion would insert after the cursor."""
        result = self._send_request(
            "textDocument/inlineCompletion", position=self._get_cursor(), context={"triggerKind": 2}
        )
        for item in _get_items(result):
            line = self._apply_to_last_line(item.get("range") or {"start": self._get_cursor()}, item["insertText"])
            return line.removeprefix(self.lines[-1])
        return ""

    def get_continuations(self) -> list[str]:
        """Return the texts of an invoked inline completion, which may be only their first words."""
        result = self._send_request(
            "textDocument/inlineCompletion", position=self._get_cursor(), context={"triggerKind": 1}
        )
        return [item["insertText"] for item in _get_items(result)]

    def get_diagnostics(self) -> list[Json]:
        """Return the final diagnostics of the current version."""
        self.server.wait_until_checked(self.uri, self.version)
        return list(self.server.diagnostics[self.uri]["diagnostics"])

    def get_fixes(self, diagnostic: Json) -> list[Json]:
        """Return the first text edit of each quick fix of `diagnostic`, in the server's order."""
        actions = self._send_request(
            "textDocument/codeAction", range=diagnostic["range"], context={"diagnostics": [diagnostic]}
        )
        changes = (action.get("edit", {}).get("changes", {}).get(self.uri) for action in actions or [])
        return [edits[0] for edits in changes if edits]

    def close(self) -> None:
        self.server.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def _send_request(self, method: str, **params: Json) -> Json:
        return self.server.request(method, {"textDocument": {"uri": self.uri}, **params})

    def _get_cursor(self) -> Json:
        return {"line": len(self.lines) - 1, "character": get_utf16_length(self.lines[-1])}

    def _apply_to_last_line(self, replaced_range: Json, text: str) -> str:
        line = self.lines[-1]
        return line[: utf16_to_index(line, replaced_range["start"]["character"])] + text


def _get_items(result: Json) -> list[Json]:
    return list(result["items"] if isinstance(result, dict) else result or [])
