"""Markup that a writer uses as a word: a macro, a glossary entry, inline code, a wiki link, a tag or a mention.

Such a term is the word CODE for every model. In the corpus, its surface form is CODE followed by its source text.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.text.formats.latex_names import MACROS
from ngram_ls.text.mask_codes import CONTINUATION, PLACEHOLDER
from ngram_ls.text.symbol_table import TokenType

MAX_TERM_LENGTH = 80
"""Longer markup is not used as a word. The limit also bounds the cost of each match."""


class TermSyntax(NamedTuple):
    term: str
    """The pattern of a whole term. The last group that matches is its key: the letters by which it is found."""
    unfinished: str
    """The pattern of the part that has been typed."""
    closer: str = ""
    """What an editor may have inserted after the cursor."""


_REFERENCE_MACROS = r"[A-Za-z]*?(?i:cite|ref\b|range\b|url|path|file|label|input|src|mail|doi)|(?:num|qty|SI|si)\b"
# No value, address or quoted string, which may be a credential.
_CODE_WORD = r"""[^\s`'"\\=@~]++"""
_CODE = rf"({_CODE_WORD}(?: {_CODE_WORD}){{0,2}}+)"
_HANDLE = r"[^\W\d_]\w*+(?:[-/]\w++)*+(?![@\w]|\.\w)"
_AFTER_SPACE = r"(?<![^\s(])"

_MACRO = TermSyntax(
    rf"\\(?!{_REFERENCE_MACROS})([A-Za-z]++)(?:\{{\}}|\{{((?:[^{{}}\\%$=@\n]|\\_){{1,40}}+)\}})?+",
    r"(?<!\\)\\[A-Za-z]*+(?:\{[^{}\n]*+)?",
    "}",
)
_BACKTICK_CODE = TermSyntax(rf"(?<![}}`])`{_CODE}`", rf"{_AFTER_SPACE}`[^`]*+", "`")
_RST_LITERAL = TermSyntax(rf"``{_CODE}``", rf"{_AFTER_SPACE}``[^`]*+", "``")
_RST_ROLE = TermSyntax(rf":[\w:]++`~?{_CODE}`", rf"{_AFTER_SPACE}:[\w:]++(?:`[^`]*+)?", "`")
_ORG_CODE = TermSyntax(rf"~{_CODE}~", rf"{_AFTER_SPACE}~[^~]*+", "~")
_ORG_VERBATIM = TermSyntax(rf"={_CODE}=", rf"{_AFTER_SPACE}=[^=]*+", "=")
_WIKI_LINK = TermSyntax(r"""\[\[((?:[^][|"\\:\n]|: )++)\]\]""", r"\[\[[^][|]*+", "]]")
_TAG_OR_MENTION = TermSyntax(rf"[#@]{_HANDLE}", rf"{_AFTER_SPACE}[#@][\w/-]*+")

_MARKDOWN_SYNTAXES = (_BACKTICK_CODE, _WIKI_LINK, _TAG_OR_MENTION)
_SYNTAXES_BY_FORMAT = {
    **dict.fromkeys(("markdown", "mdx", "quarto", "notebook"), _MARKDOWN_SYNTAXES),
    **dict.fromkeys(("latex", "sweave"), (_MACRO,)),
    **dict.fromkeys(("asciidoc", "typst"), (_BACKTICK_CODE,)),
    "rst": (_RST_LITERAL, _RST_ROLE),
    "org": (_ORG_CODE, _ORG_VERBATIM, _WIKI_LINK, _TAG_OR_MENTION),
    "gitcommit": (_BACKTICK_CODE, _TAG_OR_MENTION),
    "text": (_TAG_OR_MENTION,),
}
_STAND_ALONE_PREFIXES = ("[[", "#", "@")
"""Other terms count only beside a word, since a macro or code alone on its line is a command."""
_RANDOM_STRING = re.compile(r"\d{5}|\d\D++\d|(?:[a-z][A-Z].*?){5}|://|\w:\w")
_REST_OF_TERM = re.compile(r"[\w/-]*+")


@cache
def compile_term_pattern(format_name: str) -> re.Pattern[str] | None:
    """Return the pattern of the terms of the format `format_name`, or None if it has none."""
    syntaxes = _SYNTAXES_BY_FORMAT.get(format_name)
    return re.compile("|".join(syntax.term for syntax in syntaxes)) if syntaxes else None


def get_term_key(term: str, format_name: str) -> str | None:
    """Return the key of `term`, "" if it is found only by its own first characters, or None if it is no term there."""
    pattern = compile_term_pattern(format_name)
    match = pattern and pattern.fullmatch(term)
    if not match:
        return None
    return match[match.lastindex] if match.lastindex else ""


def find_code_tokens(types: Ints) -> tuple[Ints, Bools]:
    """Return the indices of the CODE tokens among `types`, and for each whether it is beside a word."""
    indices = np.flatnonzero(types == TokenType.CODE.value)
    is_word = types == TokenType.WORD.value
    is_beside_word = is_word.take(indices - 1, mode="clip") | is_word.take(indices + 1, mode="clip")
    return indices, is_beside_word


def read_terms(
    source: str, mask: str, format_name: str, starts: list[int], is_beside_word: list[bool]
) -> Iterator[str]:
    """Yield the term at each of the offsets `starts` of CODE tokens, or "" if the token is not one."""
    pattern = compile_term_pattern(format_name)
    for start, is_in_sentence in zip(starts, is_beside_word, strict=True):
        match = pattern and pattern.match(source, start, start + MAX_TERM_LENGTH)
        if not match or not (is_in_sentence or match[0].startswith(_STAND_ALONE_PREFIXES)):
            yield ""
            continue
        end = match.end()
        is_secret = CONTINUATION in mask[start:end]
        is_random = not match[0].startswith("[[") and _RANDOM_STRING.search(match[match.lastindex or 0])
        yield "" if is_secret or is_random or mask.startswith(PLACEHOLDER, end) else match[0]


def find_unfinished_term(before: str, after: str, format_name: str) -> tuple[int, int] | None:
    """Return how many characters of the line `before` and `after` the cursor belong to a term that is being typed."""
    for syntax in _SYNTAXES_BY_FORMAT.get(format_name, ()):
        if typed := re.search(rf"(?:{syntax.unfinished})\Z", before):
            if syntax is _MACRO and _is_formatting_macro(typed[0]):
                return None
            rest = _REST_OF_TERM.match(after)
            assert rest
            has_opener = syntax is not _MACRO or "{" in typed[0]
            has_closer = has_opener and after.startswith(syntax.closer, rest.end())
            return len(typed[0]), rest.end() + (len(syntax.closer) if has_closer else 0)
    return None


def _is_formatting_macro(typed: str) -> bool:
    """Return whether `typed` is a standard macro that is no term, as `\\item` is, or is in the argument of one."""
    mask_code, _ = MACROS.get(typed[1:].partition("{")[0], (PLACEHOLDER, 0))
    return mask_code != PLACEHOLDER
