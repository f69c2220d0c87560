"""The identifiers of a source file, which are not misspellings in its comments."""

import re

from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import SOURCE_CODE

_CODE_RUN = re.compile(f"{SOURCE_CODE}+")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_QUOTED_KEY = re.compile(r"""["']([^\W\d]\w*+)["'](?: ?:|\]| =>)""")
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_INFLECTION = re.compile(r"(?:['’]?(?:s|d|ed|ing)|es)$")


class Identifiers:
    def __init__(self, document: Document) -> None:
        code = " ".join(document.source[run.start() : run.end()] for run in _CODE_RUN.finditer(document.mask))
        self._names = {*_IDENTIFIER.findall(code), *_QUOTED_KEY.findall(document.source)}
        self._parts = {part.lower() for part in (*self._names, *_IDENTIFIER_PART.findall(" ".join(self._names)))}

    def contains_name(self, surface_form: str) -> bool:
        """Return whether `surface_form` is exactly an identifier or a keyword."""
        return surface_form in self._names

    def contains_part(self, surface_form: str) -> bool:
        """Return whether `surface_form`, in any letter case or inflected, is an identifier or a word of one."""
        word = surface_form.lower()
        return word in self._parts or word.removesuffix("s") in self._parts or _INFLECTION.sub("", word) in self._parts
