"""Typst, which switches between markup and code to any depth."""

import re
from dataclasses import dataclass

from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    MaskRule,
    apply_rules,
    make_character_replacement,
)
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

# An unclosed raw block runs to the end, as a fence does. Other unclosed markup ends with its line or word.
_COMMON_TOKENS = rf"""
    (?P<comment>//.*+|/\*(?:(?:[^*/]++|\*(?!/)|/(?!\*)|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)*+\*/|.*+))
    |(?P<block>(?P<fence>`{{3,}}+)(?:[^`]++|(?!(?P=fence))`++)*+`*+)
    |(?P<inline>`(?:(?:[^`\n]++|{SOFT_LINE_END})*+`|\S*+)|\$(?:(?:[^$\\\n]++|\\.?|{SOFT_LINE_END})*+\$|\S*+))
"""
_MARKUP_TOKEN = re.compile(
    rf"""(?=[/`$\\#\[\]:])(?:{_COMMON_TOKENS}
    |(?P<url>://[^\s\[\]]*+)|(?P<escape>\\(?:u\{{\w++\}}|\S)?)|(?P<bracket>[][])
    |(?P<hash>\#(?:(?P<keyword>let|set|show|import|include|if|for|while)\b(?!-)
        |(?:context\ )?(?P<name>[^\W\d][\w-]*+)|(?=[({{"]))))
    """,
    re.VERBOSE,
)
_CODE_TOKEN = re.compile(rf"""{_COMMON_TOKENS}|"(?:[^"\\\n]++|\\.)*+"?|\.[^\W\d][\w-]*+|[][(){{}};\n]""", re.VERBOSE)
_EXPRESSION_CONTINUATION = re.compile(r'[(\[]|\.[^\W\d]|(?<=#)["{]')
_VISIBLE_ARGUMENT = re.compile(r"(?<![\w-])(?:alt|caption|(?:sub)?title|description): ?\Z")
_NEW_PARAGRAPH = re.compile(r"\n[ \t]*+\n[^\s)}\]/]")
_INLINE_FUNCTIONS = {"emph", "strong", "text", "link", "underline", "highlight", "strike", "smallcaps", "box", "upper"}

_RULES = (
    MaskRule("<", r"<[\w:.-]++>", HIDDEN_MARKUP),
    MaskRule("@", r"@(?<!\w@)\w++(?:[:.-]\w++)*+(?:\[[^][\n]*+\])?", PLACEHOLDER),
    MaskRule("/ ", r"\n[ \t]*+(/ )[^:\n]*+(:?)", RAW_BREAK, RAW_BREAK),
    MaskRule("", r"\n[ \t]*+([-+] |\d++\. )", RAW_BREAK),
    MaskRule("= ", r"^[ \t]*+(=++ ).*+(\n)", RAW_BREAK, RAW_BREAK),
    MaskRule("*", r"\*(?:(?<![^\W_]\*)|(?![^\W_]))", HIDDEN_MARKUP),
    MaskRule("_", r"_(?:(?<![^\W_]_)|(?![^\W_]))", HIDDEN_MARKUP),
    MaskRule("~", "~", SPACE),
    MaskRule("---", "---", make_character_replacement("—")),
    MaskRule("--", "--", make_character_replacement("–")),
)


@dataclass
class _Expression:
    """An expression after "#"."""

    name: str | None
    is_statement: bool
    depth: int = 0
    content_code: str | None = None
    """The mask code for the brackets of its last [content] block."""


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._parts: list[str] = []
        self._position = 0
        # For each open "[": the expression that contains it, or None if it is a bracket in prose.
        self._brackets: list[_Expression | None] = []

    def build_raw_mask(self) -> str:
        while token := _MARKUP_TOKEN.search(self._text, self._position):
            self._copy_until(token.start())
            self._scan_markup_token(token)
        self._copy_until(len(self._text))
        return "".join(self._parts)

    def _scan_markup_token(self, token: re.Match[str]) -> None:
        end = token.end()
        if token["hash"]:
            self._scan_expression(_Expression(token["name"], bool(token["keyword"])), end)
        elif token[0] == "[":
            self._brackets.append(None)
            self._copy_until(end)
        elif token[0] == "]" and self._brackets and (expression := self._brackets.pop()):
            self._scan_expression(expression, end)
        elif token["escape"] and len(token[0]) == 2:
            self._mask_until(end - 1, HIDDEN_MARKUP)
            self._copy_until(end)
        elif token[0] == "\\":
            self._mask_until(end, SPACE)
        elif token["url"] or token["bracket"]:
            self._copy_until(end)
        else:
            self._mask_until(end, RAW_COMMENT if token["comment"] else RAW_BREAK if token["block"] else PLACEHOLDER)

    def _scan_expression(self, expression: _Expression, offset: int) -> None:
        """Mask `expression`, scanning from `offset`, up to its end or to its next content block."""
        text = self._text
        while expression.depth or expression.is_statement or _EXPRESSION_CONTINUATION.match(text, offset):
            token = _CODE_TOKEN.search(text, offset)
            if token is None:
                offset = len(text)
                break
            lexeme = token[0]
            ends_statement = not expression.depth and lexeme in "\n;)}"
            # An unclosed expression ends at the next paragraph that is not indented.
            if ends_statement or lexeme == "]" or _NEW_PARAGRAPH.match(text, token.start()):
                offset = token.start()
                break
            offset = token.end()
            if lexeme == "[":
                is_inline = expression.name in _INLINE_FUNCTIONS and not expression.depth
                expression.content_code = HIDDEN_MARKUP if is_inline else RAW_BREAK
                self._brackets.append(expression)
                self._mask_until(offset, expression.content_code)
                return
            if lexeme[0] == '"' and _VISIBLE_ARGUMENT.search(text, max(0, token.start() - 16), token.start()):
                self._mask_until(token.start() + 1, RAW_BREAK)
                self._copy_until(max(self._position, offset - 1))
                expression.content_code = RAW_BREAK
            elif token["comment"]:
                self._mask_until(token.start(), RAW_BREAK)
                self._mask_until(offset, RAW_COMMENT)
            expression.depth += (lexeme in "({") - (lexeme in ")}")
        is_block = expression.is_statement or text.find("\n", self._position, offset) >= 0
        self._mask_until(offset, expression.content_code or (RAW_BREAK if is_block else PLACEHOLDER))

    def _copy_until(self, end: int) -> None:
        self._parts.append(self._text[self._position : end])
        self._position = end

    def _mask_until(self, end: int, mask_code: str) -> None:
        self._parts.append(mask_code * (end - self._position))
        self._position = end


def mask_markup(text: str) -> str:
    return apply_rules(_RULES, _Scanner(text).build_raw_mask())
