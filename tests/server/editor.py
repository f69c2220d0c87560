"""The benchmarks' LSP client, extended to record every message."""

import pytest

from benchmarks import editing
from benchmarks.client import SERVE, Server

TYPO_SENTENCE = "They sailed around the wrold and came home.\n"


def make_text(name):
    """Return a text that uses `name` often enough for it to be suggested."""
    return "".join(
        f"{opening} the {name} before dark.\n\n" for opening in ("We reached", "They left", "I saw", "She drew")
    )


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    return directory


class Editor(Server):
    def __init__(self, root, home=None, command=SERVE, **params):
        self.root = root
        self.messages = []
        self._buffer_count = 0
        super().__init__(command, root, home, **params)

    def _handle_message(self, message):
        self.messages.append(message)
        super()._handle_message(message)

    def get_messages(self, method):
        return [message["params"] for message in self.messages if message.get("method") == method]

    def get_warnings(self, substring=""):
        return [
            params["message"] for params in self.get_messages("window/showMessage") if substring in params["message"]
        ]

    def open_buffer(self, text, name=None, language="markdown", uri=None):
        self._buffer_count += 1
        return EditorBuffer(
            self, uri or (self.root / (name or f"buffer{self._buffer_count}.md")).as_uri(), text, language
        )

    def execute_command(self, name, **argument):
        arguments = [argument] if argument else []
        return self.request("workspace/executeCommand", {"command": f"ngram-ls.{name}", "arguments": arguments})

    def wait_for_training(self, action):
        before = self.training_count
        action()
        self.wait_until(lambda: self.training_count > before, "training")

    def get_labels(self, text, **options):
        buffer = self.open_buffer(text, **options)
        labels = buffer.get_labels()
        buffer.send_notification("textDocument/didClose")
        return labels

    def get_error(self, method, params):
        with pytest.raises(RuntimeError, match=f"{method} failed"):
            self.request(method, params)
        return next(message["error"] for message in reversed(self.messages) if "error" in message)

    def find_worker(self, name):
        return next(process for process in self.list_processes()[1:] if process.cmdline()[-1].endswith(name))


class EditorBuffer(editing.EditableBuffer):
    def get_items(self, offset=None, **params):
        position = self.get_position(len(self.text) if offset is None else offset)
        return self.send_request("textDocument/completion", position=position, **params)["items"]

    def get_labels(self, offset=None, **params):
        return [item["label"] for item in self.get_items(offset, **params)]

    def get_flagged_words(self):
        return [
            self.text[self.get_span(diagnostic["range"])]
            for diagnostic in self.get_diagnostics()
            if diagnostic["severity"] < 4
        ]

    def wait_until_flagged(self, words):
        self.get_diagnostics()
        self.server.wait_until(lambda: self.get_flagged_words() == words, f"diagnostics on {words}", timeout=30)

    def get_actions(self, word, **context):
        start = self.text.index(word)
        word_range = self.get_range(start, start + len(word))
        return self.send_request("textDocument/codeAction", range=word_range, context={"diagnostics": [], **context})

    def apply_action(self, action):
        if "command" in action:
            command = action["command"]
            self.server.request("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})
        for edit in reversed(action.get("edit", {}).get("changes", {}).get(self.uri, [])):
            span = self.get_span(edit["range"])
            self.replace_span(span.start, span.stop, edit["newText"])

    def choose_action(self, word, title):
        self.apply_action(next(action for action in self.get_actions(word, triggerKind=1) if title in action["title"]))
