"""A git commit message: plain text without the comments, trailers, quoted code and diff."""

from ngram_ls.text.formats import text as plain
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, SOFT_LINE_END, MaskRule, apply_rules
from ngram_ls.text.mask_codes import PLACEHOLDER

_TYPES = "build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test"
_TRAILERS = r"[A-Z][A-Za-z]*+(?:-[A-Za-z]++)++|Cc|Fixes|Closes|Resolves|Refs|Link|Bug"

_RULES = (
    MaskRule("\n", r"\n((?:\S -{24} >8 -{24}\n|diff --(?:git|cc) )(?s:.*))\n", RAW_BREAK),
    MaskRule("\n#", r"\n(#.*+)", RAW_COMMENT),
    MaskRule("\n```", r"\n(```.*+(?:\n(?!```|\Z).*+)*+(?:\n```)?)", RAW_BREAK),
    MaskRule("\n\n", r"\n((?:\n(?: {4}|\t)(?![ \t]*+[-*] ).*+)++)", RAW_BREAK),
    MaskRule(":", rf"\n((?:{_TRAILERS}): .*+|(?:{_TYPES})(?:\([^()\n]*+\))?!?:(?= ))", RAW_BREAK),
    MaskRule("! ", r"\n((?:(?:fixup|squash|amend)! )++)", RAW_BREAK),
    MaskRule("`", rf"`(?:[^`\n{RAW_BREAK}]++|{SOFT_LINE_END})++`", PLACEHOLDER),
)


def mask_markup(text: str) -> str:
    return plain.mask_markup(apply_rules(_RULES, text))
