"""Selects the own prose of the formats that wrap another one: notebooks and mail."""

import re

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.text.formats import mime, notebook
from ngram_ls.text.own_prose import line_markup
from ngram_ls.text.own_prose.nested_markup import select_html_prose, select_markdown_prose

_FINAL_MESSAGE_HEADER = re.compile(
    r"^(?:(?:dkim|domainkey|arc-message)-signature|content-(?:md5|length)|received|return-path|delivered-to):"
    r"|^content-type:\s*+multipart/",
    re.IGNORECASE | re.MULTILINE,
)
"""The message is signed, is another sender's, or has parts that repeat or sign each other."""


def select_notebook_prose(text: str, mask: str) -> Bools:
    is_selected = np.zeros(len(text), np.bool_)
    for start, end, parts in notebook.find_markdown_cells(text):
        # Padding each escape to the length of its source keeps the offsets.
        cell = "".join(decoded.rjust(len(source)) for source, decoded in parts)
        is_selected[start:end] = select_markdown_prose(cell, mask[start:end])
    return is_selected


def select_mail_prose(text: str, mask: str) -> Bools:
    """Select only in the body of an unsent message of one part."""
    is_selected = np.zeros(len(text), np.bool_)
    if not _FINAL_MESSAGE_HEADER.search(text, 0, mime.find_header_end(text, 0, len(text))):
        for part in mime.find_text_parts(text, 0, len(text)):
            select_prose = select_html_prose if part.subtype == "html" else line_markup.PLAIN.select_prose
            body = slice(part.start, part.end)
            is_selected[body] = select_prose(text[body], mask[body])
    return is_selected
