"""Comments and docstrings in source code, found by Pygments."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, _TokenType

from ngram_ls.text.formats import comment_text
from ngram_ls.text.formats.masking import RAW_BREAK, MaskRule, mask_embedded, mask_spans
from ngram_ls.text.mask_codes import SOURCE_CODE


class _SpanType(Enum):
    CODE = auto()
    STRING = auto()
    COMMENT = auto()


_CommentBlock = tuple[int, int, list[tuple[str, str]]]

# Some lexers take quadratic time on a line, and one this long is minified code or data.
_LONG_LINE_RULE = MaskRule("", r"\n(.{5000,}+)", " ")
# They also take quadratic time on whitespace after a name, so they get semicolons in the middle of a long run.
_LONG_WHITESPACE_RULE = MaskRule("", r"\s{40}(\s{40,})\s{40}", lambda run: run.replace(" ", ";").replace("\n\n", "\n;"))
# Appended for the lexer, so that a comment or docstring that is still being typed has an end.
_CLOSING_DELIMITERS = "\n*/ *) -} ]] #> =# -->\n\"\"\"\n'''\n"
_OPENING_DELIMITER = re.compile(
    r"""/\*(?:[*!]++(?!/)<?)?|//[/!]*+<?
    |<\#|\#=|\#++['!:]?|--\[=*+\[|--++(?:\ ?[|^](?=\s))?|\{-[|^]?|\(\*(?:\*(?!\)))?|;++|%\{|%++|=begin\b|<!--
    |(?:@\w*doc\ (?:~[sS])?|[rRuU]?)(?P<quotes>\"\"\"|'''|["'])""",
    re.VERBOSE,
)
_BLOCK_CLOSERS = {"/*": r"\*/", "(*": r"\*\)", "{-": r"-\}", "<#": "#>", "#=": "=#", "=b": "=end"}
_BLOCK_CLOSERS |= {"<!": "-->", "%{": r"%\}"}
# In these languages, the only delimiter is one that means something else in the others.
_LINE_DELIMITERS = {"batch": r"::|@?(?i:rem)\b", "fortran": "!+[<>]?", "vb.net": "'+", "vim": '"+'}
# Pygments reads the text of JSX as code, where an apostrophe opens a string that swallows the comments after it.
_APOSTROPHE = re.compile(r"'(?<=[A-Za-z]')(?=(?:[stdm]|ll|re|ve)\b)")
# Pygments does not find strings in a preprocessor directive, so there a URL would start a comment.
_PREPROCESSOR_LANGUAGES = ("c", "cpp", "csharp", "glsl", "objective-c")
_PREPROCESSOR_DIRECTIVE = re.compile(r"^[ \t]*+#(?:.*\\\n)*+.*+", re.MULTILINE)
_COMMENT_STRING_OR_URL = re.compile(r"""(?P<comment>//.*+|/\*(?s:.*))|"(?:[^"\\\n]++|\\(?s:.))*+"?|'\\?.'|://""")
_FULL_LINE_COMMENT_LANGUAGES = ("docker", "ini")
"""In these, a comment delimiter after other text is part of a value."""
_JSX_LANGUAGES = ("javascript", "jsx", "tsx")
_MATLAB_COMMENT = re.compile(r"^[ \t]*%", re.MULTILINE)
_OBJECTIVE_C_LINE = re.compile(r"^[ \t]*(?:#import|#include|@end|//|/\*)", re.MULTILINE)
_LUA_BLOCK_CLOSER = r"(?:--)?\]=*\]"
_LINE_COMMENT_GAP = re.compile(r"[ \t]*+\n?[ \t]*+")
_DOCSTRING_LANGUAGES = ("python", "julia", "elixir")
_DEFINITION_END = re.compile(r"(?:\)|->.*|\bclass \w+):\s*\Z")
_INCOMPLETE_EXPRESSION_END = re.compile(r"(?:[-(\[{,=+%*|&\\]|\b(?:and|else|if|in|is|not|or))\Z")
_EXPRESSION_CONTINUATION = re.compile(r"\s*+(?:[])},%+]|\.\w)")
_GO_OUTPUT = re.compile(r"/[/*]\s*+(?:unordered )?output:", re.IGNORECASE)
"""The expected output of an example, which `go test` compares."""
_CONTEXT_LENGTH = 200
"""The characters of code before a string that decide whether it is a docstring."""
_MAX_MARGIN = 40
"""The deepest indentation that is removed from the lines of a block comment."""


@cache
def _load_lexer(language: str) -> Lexer:
    # With `startinline`, PHP needs no "<?php", which a window of lines around an edit lacks.
    return get_lexer_by_name("html" if language in ("svelte", "vue") else language, startinline=True)


@cache
def _classify_token(token_type: _TokenType) -> _SpanType:
    supertypes = token_type.split()
    if Comment in supertypes:
        return _SpanType.CODE if token_type in (Comment.Preproc, Comment.PreprocFile) else _SpanType.COMMENT
    if String.Symbol in supertypes:
        return _SpanType.CODE
    return _SpanType.STRING if String in supertypes else _SpanType.CODE


def _hide_quoted_slashes(directive: re.Match[str]) -> str:
    """Return `directive` without the slashes of its strings and URLs."""
    return _COMMENT_STRING_OR_URL.sub(lambda token: token["comment"] or token[0].replace("/", "_"), directive[0])


def _find_spans(text: str, language: str) -> Iterator[tuple[int, int, _SpanType]]:
    """Yield the start, end and type of each run of tokens of one type in `text`."""
    lexer_input = _LONG_WHITESPACE_RULE(text) + _CLOSING_DELIMITERS
    if language in _JSX_LANGUAGES:
        lexer_input = _APOSTROPHE.sub("_", lexer_input)
    elif language in _PREPROCESSOR_LANGUAGES:
        lexer_input = _PREPROCESSOR_DIRECTIVE.sub(_hide_quoted_slashes, lexer_input)
    start = 0
    end = 0
    current_type = _SpanType.CODE
    for _, token_type, value in _load_lexer(language).get_tokens_unprocessed(lexer_input):
        span_type = _classify_token(token_type)
        if token_type is String.Doc and value.startswith("/"):  # Rust's and Dart's documentation comments.
            span_type = _SpanType.COMMENT
        elif token_type is String.Doc and current_type is _SpanType.COMMENT:
            span_type = current_type
        elif language == "elixir" and current_type is _SpanType.STRING and end - start == len('"""'):
            span_type = current_type if value.isspace() else span_type  # The line end that opens a heredoc.
        if span_type is not current_type and value:
            yield start, end, current_type
            start = end
            current_type = span_type
        end += len(value)
        if end >= len(text):
            break
    yield start, len(text), current_type


def get_line_prefix(text: str, offset: int) -> str:
    """Return the end of the text between the indentation of a line and `offset`."""
    return text[max(0, offset - _CONTEXT_LENGTH) : offset].rpartition("\n")[2].lstrip()


def _find_docstring_start(text: str, start: int, end: int, previous_code: str, language: str) -> int | None:
    """Return where the docstring starts if the string at `start:end`, which follows `previous_code`, is one."""
    line_prefix = get_line_prefix(text, start)
    if language == "elixir":
        return start - len(line_prefix) if re.fullmatch(r"@\w*doc ", line_prefix) else None
    delimiter = _OPENING_DELIMITER.match(text, start)
    if line_prefix or not delimiter or not delimiter["quotes"]:
        return None
    # A string on its own line is a statement, unless it continues an expression.
    if len(delimiter["quotes"]) == 1:
        return start if _DEFINITION_END.search(previous_code) else None
    is_operand = _INCOMPLETE_EXPRESSION_END.search(previous_code) or _EXPRESSION_CONTINUATION.match(text, end)
    return None if is_operand else start


def _find_comments(text: str, start: int, end: int, language: str) -> Iterator[tuple[int, int, int, bool]]:
    """Yield each comment in `text[start:end]`: its start, the span of its body, and whether it is a block."""
    delimiter = re.compile(_LINE_DELIMITERS[language]) if language in _LINE_DELIMITERS else _OPENING_DELIMITER
    while opener := delimiter.search(text, start, end):
        if text[start : opener.start()].strip():  # Such as the body of "#if 0", which Pygments calls a comment.
            return
        is_lua_block = opener[0].startswith("--[")
        quotes = opener.groupdict().get("quotes")
        closer = quotes or (_LUA_BLOCK_CLOSER if is_lua_block else _BLOCK_CLOSERS.get(opener[0][:2]))
        body_start = opener.end()
        found = re.compile(f"(?<!\\\\){closer}" if closer else "(?=\n)").search(text, body_start, end)
        body_end, start = found.span() if found else (end, end)
        yield opener.start(), body_start, body_end, bool(closer)


def _compile_margin_pattern(text: str, start: int, body_start: int) -> re.Pattern[str]:
    """Return a pattern for a line end and the margin after it, in the block comment that opens at `start`."""
    is_docstring = text[body_start - 1] in "\"'"
    width = len(text[max(0, start - _MAX_MARGIN) : start].rpartition("\n")[2])
    return re.compile(
        rf"(\n[ \t]{{0,{width}}})" if is_docstring else rf"(\n[ \t]*+\*++(?=\s)|\n[ \t]{{0,{width + 2}}})"
    )


def _find_comment_blocks(text: str, spans: list[tuple[int, int]], language: str) -> Iterator[_CommentBlock]:
    """Yield the start, end and `mask_embedded` parts of each block comment or run of line comments in `spans`."""
    block_start = 0
    block_end = 0
    is_extensible = False
    parts: list[tuple[str, str]] = []
    comments = (comment for span in spans for comment in _find_comments(text, *span, language))
    for start, body_start, body_end, is_block in comments:
        if is_extensible and not is_block and _LINE_COMMENT_GAP.fullmatch(text, block_end, start):
            parts.append((text[block_end:body_start], "\n"))
        else:
            if parts:
                yield block_start, block_end, parts
            block_start = start
            parts = [(text[start:body_start], "\n")]
            is_extensible = not is_block and not get_line_prefix(text, start)
        body = text[body_start:body_end]
        lines = _compile_margin_pattern(text, start, body_start).split(body) if "\n" in body else [body]
        parts += [(line, "\n" if index % 2 else line) for index, line in enumerate(lines)]
        block_end = body_end
    if parts:
        yield block_start, block_end, parts


def _split_source(text: str, language: str) -> tuple[list[tuple[int, int, str]], list[_CommentBlock]]:
    """Return the spans of the code of `text`, each with its mask code, and the blocks of comments and docstrings."""
    if language == "objective-c" and _MATLAB_COMMENT.search(text) and not _OBJECTIVE_C_LINE.search(text):
        language = "matlab"  # Both use the extension ".m".
    code_spans = []
    comment_spans = []
    previous_code = ""
    for start, end, span_type in _find_spans(text, language):
        if span_type is _SpanType.CODE:
            code_spans.append((start, end, SOURCE_CODE))
            if code := text[start:end].strip():
                previous_code = code[-_CONTEXT_LENGTH:]
        elif span_type is _SpanType.COMMENT:
            if language not in _FULL_LINE_COMMENT_LANGUAGES or not get_line_prefix(text, start):
                comment_spans.append((start, end))
        elif language in _DOCSTRING_LANGUAGES:
            if (docstring_start := _find_docstring_start(text, start, end, previous_code, language)) is not None:
                comment_spans.append((docstring_start, end))
            elif get_line_prefix(text, start):
                previous_code = '"'
    blocks = _find_comment_blocks(text, comment_spans, language)
    return code_spans, [block for block in blocks if not (language == "go" and _GO_OUTPUT.match(text, block[0]))]


def find_comment_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Return the span of each docstring, block comment or run of line comments in `text`."""
    return [(start, end) for start, end, _ in _split_source(_LONG_LINE_RULE(text), language)[1]]


@lru_cache(maxsize=4)  # The window after one keystroke is the window before the next.
def mask_markup(text: str, language: str) -> str:
    """Return the raw mask of `text`: SOURCE_CODE for code, RAW_BREAK for strings, and the prose of the comments."""
    text = _LONG_LINE_RULE(text)
    code_spans, comment_blocks = _split_source(text, language)
    raw_mask = mask_spans(RAW_BREAK * len(text), code_spans)
    pieces: list[str] = []
    position = 0
    for start, end, parts in comment_blocks:
        # The delimiter before the block and the character after it are breaks, so that no sentence crosses code.
        delimiter_length = len(parts[0][0])
        masked = mask_embedded(parts[1:], comment_text.mask_markup)
        pieces += raw_mask[position:start], RAW_BREAK * delimiter_length, masked
        position = end
    return "".join([*pieces, raw_mask[position:]])
