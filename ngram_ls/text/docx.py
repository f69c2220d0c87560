"""The text of a Word document (ECMA-376, WordprocessingML)."""

from ngram_ls.text.office import OBJECT_PLACEHOLDER, OfficeReader

_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_MATH_NAMESPACES = (
    "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "http://purl.oclc.org/ooxml/officeDocument/math",
)
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# An equation, an embedded object such as an Equation Editor formula, a character of a symbol font, an inline picture.
_CHARACTERS |= dict.fromkeys(("oMath", "object", "sym", "inline"), OBJECT_PLACEHOLDER)
# Tracked deletions, paragraph settings, and the second copy of a text box that is kept for older programs.
_SKIPPED_TAGS = {"del", "moveFrom", "pPr", "Fallback"}


class DocxReader(OfficeReader):
    description = "a Word document"

    def __init__(self) -> None:
        super().__init__()
        self._is_continued = False
        """Whether the open paragraph is a drop cap, or has a deleted paragraph mark, and so joins the next."""
        self._pending_text = ""

    def _select_members(self, member_names: list[str]) -> list[str]:
        # Word on the web calls the body document2.xml.
        body = "word/document2.xml" if "word/document2.xml" in member_names else "word/document.xml"
        return [body, *(name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in member_names)]

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        is_object = (tag == "oMath" and namespace in _MATH_NAMESPACES) or name.endswith("wordprocessingDrawing inline")
        self._push_tag(tag if namespace in _NAMESPACES or tag in _SKIPPED_TAGS or is_object else "")
        tag = self._tags[-1]
        is_drop_cap = tag == "framePr" and attributes.get(f"{namespace} dropCap") in ("drop", "margin")
        if self._skip_depth == 1 and (is_drop_cap or self._tags[-3:] == ["pPr", "rPr", "del"]):
            self._is_continued = True
        if tag in _SKIPPED_TAGS:
            self._skip_depth += 1
        elif tag == "p":
            self._open_paragraphs.append([self._pending_text])
            self._pending_text = ""
        elif tag in _CHARACTERS:
            self._append_text(_CHARACTERS[tag])

    def _end_element(self, name: str) -> None:
        tag = self._tags.pop()
        if tag in _SKIPPED_TAGS:
            self._skip_depth -= 1
        elif tag == "p":
            paragraph = "".join(self._open_paragraphs.pop())
            if self._is_continued:
                self._pending_text = paragraph
                self._is_continued = False
            else:
                self._finish_paragraph(paragraph)
        elif tag in ("tc", "footnote", "endnote") or not self._tags:
            self._finish_paragraph(self._pending_text)
            self._pending_text = ""

    def _handle_characters(self, text: str) -> None:
        if self._tags[-1] == "t":
            self._append_text(text)
