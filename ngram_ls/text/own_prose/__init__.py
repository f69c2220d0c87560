"""Decides which text is known to be the writer's own running prose, where a fix is safe without review.

A mask keeps whatever may be prose, so that no error is missed. This package errs the other way: it starts from nothing,
and admits only the blocks, lines and words that it recognizes.
"""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.text import file_filters
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN, detect_format
from ngram_ls.text.own_prose import comments, line_markup, nested_markup
from ngram_ls.text.own_prose.mentions import is_running_text, is_word_mentioned
from ngram_ls.text.own_prose.quotations import find_quotations
from ngram_ls.text.own_prose.spans import Span, mark_spans
from ngram_ls.text.own_prose.wrappers import select_mail_prose, select_notebook_prose

_SELECTORS: dict[str, Callable[[str, str], Bools]] = {
    "text": line_markup.PLAIN.select_prose,
    "gitcommit": line_markup.PLAIN.select_prose,
    "rst": line_markup.RST.select_prose,
    "asciidoc": line_markup.ASCIIDOC.select_prose,
    "org": line_markup.ORG.select_prose,
    "typst": line_markup.select_typst_prose,
    "markdown": nested_markup.select_markdown_prose,
    "mdx": nested_markup.select_markdown_prose,
    "quarto": nested_markup.select_markdown_prose,
    "latex": nested_markup.select_latex_prose,
    "sweave": nested_markup.select_latex_prose,
    "html": nested_markup.select_html_prose,
    "notebook": select_notebook_prose,
    "mail": select_mail_prose,
}
"""Each takes a source with LF line ends and its mask, and returns whether each character is in a block of own prose."""
_BYTE_ORDER_MARK = re.compile(r"\A\ufeff")
_SIGNED_TEXT = re.compile(
    r"-----BEGIN (?:PGP SIGNED MESSAGE|SIGNIFY SIGNED MESSAGE)-----|# SIG # Begin signature block"
)
_VERBATIM_DIRECTORIES = frozenset(
    ("__snapshots__", "fixtures", "golden", "node_modules", "testdata", "third_party", "vendor")
)
"""Their files are test data or other people's work."""


class OwnProse:
    def __init__(self, document: Document) -> None:
        self._mask = document.mask
        self._is_selected = np.zeros(len(self._mask), np.bool_)
        if _is_own_document(document):
            source = document.source.replace("\r\n", " \n").replace("\r", "\n")
            source = _BYTE_ORDER_MARK.sub("\n", source)
            self._is_selected = _select_blocks(source, document)
            self._is_selected &= ~mark_spans(len(source), find_quotations(self._mask))

    def allows_replacement(self, span: Span, replacement: str) -> bool:
        """Return whether the words at `span` are used in a sentence of the writer's, and may become `replacement`."""
        start, end = span
        return (
            bool(self._is_selected[start:end].all())
            and is_running_text(self._mask, start, end)
            and not is_word_mentioned(self._mask, start, end, replacement)
        )


def _select_blocks(source: str, document: Document) -> Bools:
    format = document.format
    if format.is_source_code:
        return comments.select_comment_prose(source, format.name)
    select_prose = _SELECTORS.get(format.name)
    return select_prose(source, document.mask) if select_prose else np.zeros(len(source), np.bool_)


def _is_own_document(document: Document) -> bool:
    """Return whether `document` is of a known format, and is not data, a licence, a tool's output or signed."""
    source = document.source
    if file_filters.is_generated_text(source) or _SIGNED_TEXT.search(source):
        return False
    if document.name is None:
        return True
    path = PurePosixPath(document.name)
    is_unknown_format = document.format is PLAIN and detect_format(path) is not PLAIN
    return not (
        is_unknown_format
        or _VERBATIM_DIRECTORIES.intersection(path.parent.parts)
        or file_filters.get_content_skip_reason(path.name)
        or file_filters.get_text_skip_reason(path.name, source)
    )
