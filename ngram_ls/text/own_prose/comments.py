"""Selects the own prose of source code: comments that fill their lines, and Python's docstrings."""

import ast
import re
import warnings
from collections.abc import Iterator

from ngram_ls.arrays import Bools
from ngram_ls.text.formats import source_code
from ngram_ls.text.own_prose.spans import Span, mark_matches, mark_spans

_PROSE_DELIMITER = re.compile(
    r"(?:#++'?|//[/!]?|/\*\*?|--|;++|%++|!|'|\"|\(\*\*?|\{-|<#|<!--|::|@?(?i:rem))\s|@\w*doc \"\"\""
)
"""A delimiter that is followed by anything else, as in `#>`, `//~` or `/*+`, addresses a tool."""
_PROSE_LABELS = "FIXME|HACK|IMPORTANT|NB|NOTE|SAFETY|TODO|WARNING|XXX"
# Expected output, a test tool's pattern, or embedded data: the rest of the comment is compared or parsed.
_MACHINE_READ_LINE = re.compile(
    rf"^[^\w\n]*+(?:(?!{_PROSE_LABELS})[A-Z][A-Z\d_-]++"
    r"|(?i:expect[\w-]*+|prints?|(?:\w++ )?output|result|std(?:out|err)|error))"
    r"[^\s:]*+:|^[^\w\n]*?(?:[-=]>|/// \w++ *$|want\b)",
    re.MULTILINE,
)
_QUOTED_LINE = re.compile(r"^[ \t]*+[^\w\s]{0,3}[ \t]*+>.*+", re.MULTILINE)
_HEREDOC = r"""<<[-~<]? *+["'\\]?((?<!<< )\w++|[A-Z]\w*+)(?s:.*?)(?:^[ \t]*+\1\b|\Z)"""
_MISREAD_LITERALS = {
    **dict.fromkeys(("bash", "crystal", "docker", "terraform"), _HEREDOC),
    **dict.fromkeys(("perl", "ruby"), rf"{_HEREDOC}|^__(?:DATA|END)__(?s:.*)"),
    **dict.fromkeys(("c", "cpp", "objective-c"), r'\bR"(\w*+)\((?s:.*?)(?:\)\1"|\Z)'),
    **dict.fromkeys(("javascript", "jsx", "tsx"), r">(?<![=-]>)[^<>{]*+(?=</)"),
    "graphql": r'"""(?s:.*?)(?:"""|\Z)',
    "make": r"^(?:\w++ )?define (?s:.*?)(?:^endef|\Z)",
    "php": rf"{_HEREDOC}|(?:\A|\?>)(?s:.*?)(?:<\?|\Z)",
    "sql": r"(\$\w*+\$)(?s:.*?)(?:\1|\Z)",
    "yaml": r"^( *+)[^#\n]*?(?<!\S)[|>][-+\d]*+ *+(?:#.*+)?$(?:\n(?:\1 .*+| *+$))*+",
}
"""The multi-line literals of each language in which its lexer can take a line for a comment."""
_DEFINITION_NODES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def select_comment_prose(text: str, language: str) -> Bools:
    spans = list(_find_prose_comments(text, language))
    if language == "python":
        spans += _find_python_docstrings(text)
    is_selected = mark_spans(len(text), spans)
    if language in _MISREAD_LITERALS:
        is_selected &= ~mark_matches(re.compile(_MISREAD_LITERALS[language], re.MULTILINE), text)
    return is_selected & ~mark_matches(_QUOTED_LINE, text)


def _find_prose_comments(text: str, language: str) -> Iterator[Span]:
    """Yield the comments that start a line. One after code is often its output, or a lexer's misreading of a value."""
    for start, end in source_code.find_comment_spans(text, language):
        starts_line = not source_code.get_line_prefix(text, start)
        if starts_line and _PROSE_DELIMITER.match(text, start) and not text.startswith('"""', start):
            machine_read_line = _MACHINE_READ_LINE.search(text[start:end])
            yield start, start + machine_read_line.start() if machine_read_line else end


def _find_python_docstrings(text: str) -> Iterator[Span]:
    """Yield the lines of each docstring, according to Python's own parser. Invalid source has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", text)), len(text)]
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITION_NODES) and ast.get_docstring(node, clean=False):
            docstring = node.body[0]
            yield line_starts[docstring.lineno - 1], line_starts[docstring.end_lineno or docstring.lineno]
