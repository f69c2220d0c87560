"""MDX: Markdown with JavaScript and JSX, and without indented code."""

from ngram_ls.text.formats import markdown
from ngram_ls.text.formats.attributes import make_attribute_replacement
from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    MaskRule,
    make_nested_pattern,
)
from ngram_ls.text.mask_codes import PLACEHOLDER, SPACE

# Neither may match across a fence, since these rules run before the parser finds code blocks.
_SCRIPT = make_nested_pattern("{", "}", r"[^{}`\n]++|`(?!``)|\n(?![ \t]*+\n[^\s}])")
_EXPRESSION = make_nested_pattern("{", "}", rf"[^{{}}`\n]++|{SOFT_LINE_END}")
_TAG = rf"""</?(?:[A-Za-z][\w.:-]*+(?:\s++(?:[\w:-]++(?:=(?:"[^"]*+"|'[^']*+'|{_SCRIPT}))?|{_SCRIPT}))*+)?\s*+/?>"""
_MODULE = r"import (?=[{*'\"]|\w++(?:,| from ))|export (?=const|default|function|let|var|async|class|[{*])"

_RULES = (
    MaskRule(
        "port ",
        rf"\n((?:{_MODULE})(?:{_SCRIPT}|[^`\n]|\n(?![ \t]*+(?:\n|```)))*+)",
        RAW_BREAK,
    ),
    MaskRule("{/*", r"\{/\*(?:[^*{]++|\*(?!/\})|\{(?!/\*))*+\*/\}", RAW_COMMENT),
    MaskRule(
        "<",
        rf"\n[ \t]*+((?!<(?:code|kbd|pre|script|style|svg)\b){_TAG})(?=[ \t]*+[\n<{{])",
        make_attribute_replacement(RAW_BREAK),
    ),
    MaskRule("{", _EXPRESSION, PLACEHOLDER),
    MaskRule("<", r"</?[A-Z][^<>`\n]*+>", make_attribute_replacement(SPACE)),
    # Indentation moves to the end of the previous line, so that the parser sees none.
    MaskRule("\n", r"\n[ \t]++", lambda indent: indent[::-1]),
)


def mask_markup(text: str) -> str:
    return markdown.mask_markup(text, _RULES)
