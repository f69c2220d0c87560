"""An open document that can be edited anywhere. Its position conversion is naive, to serve as a reference."""

import re

from benchmarks.client import Json, Server

_LINE_END = re.compile(r"\r\n?|\n")


def count_code_units(text: str, encoding: str) -> int:
    if encoding == "utf-32":
        return len(text)
    return len(text.encode()) if encoding == "utf-8" else len(text.encode("utf-16-le")) // 2


def find_line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def get_position(text: str, offset: int, encoding: str) -> Json:
    before = text[:offset]
    line = before.count("\n") + before.count("\r") - before.count("\r\n")
    start = max(before.rfind("\n"), before.rfind("\r")) + 1
    return {"line": line, "character": count_code_units(before[start:], encoding)}


def snap_to_crlf_start(text: str, offset: int) -> int:
    """Return `offset`, or the preceding offset if it is inside a CRLF, which no LSP position can address."""
    return offset - (offset > 0 and text[offset - 1 : offset + 1] == "\r\n")


class EditableBuffer:
    def __init__(self, server: Server, uri: str, text: str, language: str = "markdown") -> None:
        self.server = server
        self.uri = uri
        self.text = text
        self.version = 1
        self.encoding = server.capabilities["positionEncoding"]
        server.diagnostics.pop(uri, None)
        server.statuses.pop(uri, None)
        document = {"uri": uri, "languageId": language, "version": 1, "text": text}
        server.notify("textDocument/didOpen", {"textDocument": document})

    def get_position(self, offset: int) -> Json:
        return get_position(self.text, offset, self.encoding)

    def get_range(self, start: int, end: int) -> Json:
        return {"start": self.get_position(start), "end": self.get_position(end)}

    def get_span(self, range: Json) -> slice:
        starts = find_line_starts(self.text)
        offsets = []
        for position in range["start"], range["end"]:
            offset = starts[position["line"]]
            column = 0
            while column < position["character"]:
                offset, column = offset + 1, column + count_code_units(self.text[offset], self.encoding)
            offsets.append(offset)
        return slice(*offsets)

    def replace_span(self, start: int, end: int, text: str) -> None:
        change = {"range": self.get_range(start, end), "text": text}
        self.text = self.text[:start] + text + self.text[end:]
        self.send_changes(change)

    def type_text(self, text: str) -> None:
        self.replace_span(len(self.text), len(self.text), text)

    def send_changes(self, *changes: Json) -> None:
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.server.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def send_request(self, method: str, **params: Json) -> Json:
        return self.server.request(method, {"textDocument": {"uri": self.uri}, **params})

    def send_notification(self, method: str, **params: Json) -> None:
        self.server.notify(method, {"textDocument": {"uri": self.uri}, **params})

    def get_diagnostics(self) -> list[Json]:
        """Return the final diagnostics of the current version."""
        self.server.wait_until_checked(self.uri, self.version)
        return list(self.server.diagnostics[self.uri]["diagnostics"])

    def get_status(self) -> Json:
        self.server.wait_until_checked(self.uri, self.version)
        return self.server.statuses[self.uri]
