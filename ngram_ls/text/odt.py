"""The text of an OpenDocument text document (ODF 1.3)."""

import re

from ngram_ls.text.office import OBJECT_PLACEHOLDER, OfficeReader

_NAMESPACE_PREFIX = "urn:oasis:names:tc:opendocument:xmlns:"
_CHARACTERS = {"text:s": " ", "text:tab": " ", "text:line-break": "\n"}
_PARAGRAPH_TAGS = ("text:p", "text:h")
# Tracked deletions, comments, note and list numbers, generated indexes, and descriptions of pictures.
_SKIPPED_TAGS = {
    *("text:tracked-changes", "office:annotation", "text:note-citation", "text:number", "text:index-body"),
    *(
        "text:ruby-text",
        "text:script",
        "draw:object",
        "office:binary-data",
        "svg-compatible:title",
        "svg-compatible:desc",
    ),
}
_WHITESPACE = re.compile(r"[ \t\r\n]+")


class OdtReader(OfficeReader):
    description = "an OpenDocument text"

    def _select_members(self, member_names: list[str]) -> list[str]:
        return ["content.xml"]

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, local_name = name.rpartition(" ")
        prefix = namespace.removeprefix(_NAMESPACE_PREFIX).partition(":")[0].replace("drawing", "draw")
        self._push_tag(tag := f"{prefix}:{local_name}")
        if tag in _SKIPPED_TAGS:
            self._skip_depth += 1
        elif tag in _PARAGRAPH_TAGS:
            self._open_paragraphs.append([])
        elif tag in _CHARACTERS:
            self._append_text(_CHARACTERS[tag])
        elif tag == "draw:frame" and "as-char" in attributes.values():  # An inline equation or picture.
            self._append_text(OBJECT_PLACEHOLDER)

    def _end_element(self, name: str) -> None:
        tag = self._tags.pop()
        if tag in _SKIPPED_TAGS:
            self._skip_depth -= 1
        elif tag in _PARAGRAPH_TAGS:
            self._finish_paragraph("".join(self._open_paragraphs.pop()))

    def _handle_characters(self, text: str) -> None:
        self._append_text(_WHITESPACE.sub(" ", text))
