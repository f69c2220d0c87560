"""The names that a document declares outside its prose: LaTeX macros that are words, and the aliases of a note."""

import re
from typing import TypedDict

from ngram_ls.text.formats import FORMATS, PLAIN
from ngram_ls.text.formats.masking import make_nested_pattern
from ngram_ls.text.mask_codes import CONTINUATION, INVISIBLE_CODES

LATEX_FORMATS = ("latex", "sweave")

_BODY = make_nested_pattern("{", "}", r"[^{}\n]++", depth=4)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|(?:New|Provide)DocumentCommand|g?def)\*? *+"
    rf"\{{?\\(?P<name>[A-Za-z]++)(?!@)\}}?(?: *+(?:\{{\}}|\[0\]))?\s{{0,8}}+(?P<body>{_BODY})?"
)
_LINE_COMMENT = re.compile(r"%(?<!\\%).*+")
_FONT_MACRO = re.compile(r"\\texttt(?![A-Za-z])")
"""In a definition it sets a name, whereas in prose it sets code."""
_MAX_BODY_LENGTH = 200
"""A longer definition is not one word, so it is not masked."""

_FRONT_MATTER = re.compile(r"\ufeff?\s*+(?:---[^\S\n]*+\n((?s:.*?))\n---|((?:[\w-]++:: .*+\n?)++))")
_ALIAS_FIELD = re.compile(r"^alias(?:es)?::? *+(?P<inline>.*+)(?P<items>(?:\n *+- .*+)*+)", re.MULTILINE)
_ALIAS = re.compile(r'"([^"]++)"|\'([^\']++)\'|([^\s,\[\]][^,\[\]\n]*+)')
_ITEM_MARKER = re.compile(r"\n *+- ")
_NOTE_NAME = re.compile(r"""[^][|#^"\\/:]{1,60}""")


class Declarations(TypedDict, total=False):
    """Of one document, as the corpus stores them."""

    macro_words: dict[str, str]
    package_macro_words: dict[str, str]
    """As `macro_words`, of a LaTeX package or class. A document's own definitions override them."""
    aliases: list[str]


def is_latex_package(file_name: str) -> bool:
    """Return whether `file_name` is that of a LaTeX package or class, which has macro definitions and no prose."""
    return file_name.lower().endswith((".sty", ".cls"))


def find_macro_words(source: str) -> dict[str, str]:
    """Return the word that each macro of the LaTeX `source` expands to, or "" if it is anything else, by its name."""
    if "ommand" not in source and "def" not in source:
        return {}
    definitions = _DEFINITION.finditer(_LINE_COMMENT.sub("", _normalize_line_ends(source)))
    return {definition["name"]: _expand_to_word(definition["name"], definition["body"]) for definition in definitions}


def _expand_to_word(name: str, body: str | None) -> str:
    if not body or len(body) > _MAX_BODY_LENGTH:
        return ""
    word = FORMATS["latex"].mask_source(_FONT_MACRO.sub("", body)).translate(INVISIBLE_CODES).strip()
    return word if word.isalpha() and not _contains_secret(f"{name}: {word}") else ""


def _normalize_line_ends(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")


def _contains_secret(text: str) -> bool:
    return CONTINUATION in PLAIN.mask_source(text)


def find_aliases(source: str) -> list[str]:
    """Return the other names of the Markdown note `source`, from its front matter or its Logseq properties."""
    front_matter = _FRONT_MATTER.match(_normalize_line_ends(source))
    field = front_matter and _ALIAS_FIELD.search(front_matter[1] or front_matter[2] or "")
    if not field:
        return []
    items = _ITEM_MARKER.split(field["items"])[1:]
    aliases = [item.strip().strip("\"'") for item in items] or [
        "".join(groups).strip() for groups in _ALIAS.findall(field["inline"])
    ]
    return [alias for alias in aliases if is_note_name(alias)]


def is_note_name(text: str) -> bool:
    """Return whether `text` can be the target of a wiki link. A site generator's alias is a URL path, and cannot."""
    return bool(_NOTE_NAME.fullmatch(text))
