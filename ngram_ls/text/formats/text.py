"""Plain text, with its informal markup: bullets, underlined headings, quoted mail and _emphasis_."""

import re

from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, MaskRule, apply_rules
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, SPACE

DIRECTIVE = r"(?:(?:<!--|[#%]|//) ?)?ngram-ls: *(?:ignore-(?:next-)?line|off|on)\b(?: ?-->)?"
_BULLET = re.compile(r"\n[ \t]*+(?:[-*+•◦▪‣–]|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}\.)[ \t]++(?:\[[ xX]\] )?")


def _mask_paragraph_bullets(paragraph: str) -> str:
    """Return `paragraph` with its bullets masked. A single one in mid-sentence is a wrapped dash or number."""
    parts = _BULLET.split(paragraph, 2)
    if len(parts) == 1:
        return paragraph
    if len(parts) == 2 and parts[0].rstrip()[-1:] not in f".:!?{RAW_BREAK}":
        return paragraph
    return _BULLET.sub(lambda bullet: RAW_BREAK * len(bullet[0]), paragraph)


_RULES = (
    # Plain text has no comments, so a directive is masked as one, with any comment delimiters around it.
    MaskRule("ngram-ls:", DIRECTIVE, RAW_COMMENT),
    MaskRule("\n>", r"\n(>[> ]*)", SPACE),
    MaskRule("", r"\n([ \t]*+(?:[-=*_~#+^─━═] ?){3,}+[ \t]*)$", RAW_BREAK),
    MaskRule("\n#", r"(#(?<=\n#)#{0,5} ).*(\n)", RAW_BREAK, RAW_BREAK),
    MaskRule("_", r"(_(?<!\w_))(?=\w)[^_\n]++(?:\n[^_\n]++)*+(_)(?!\w)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule(
        "*", r"(\*(?<![\w*]\*)\*?)(?=\w)[^*\n]++(?:\n[^*\n]++)*+(?<!\s)(\*\*?)(?![\w*])", HIDDEN_MARKUP, HIDDEN_MARKUP
    ),
)
_PARAGRAPH_RULE = MaskRule("", r"\n[ \t]*+.++(?:\n[ \t]*+.++)*+", _mask_paragraph_bullets)


def mask_bullets(text: str) -> str:
    """Return `text` with list bullets and numbers masked. Only paragraphs that have one are examined."""
    parts: list[str] = []
    position = 0
    while bullet := _BULLET.search(text, position):
        start = max(position, text.rfind("\n\n", position, bullet.end()))
        end = blank_line if (blank_line := text.find("\n\n", bullet.end())) >= 0 else len(text)
        parts += text[position:start], _PARAGRAPH_RULE(text[start:end])
        position = end
    return "".join([*parts, text[position:]])


def mask_markup(text: str) -> str:
    return mask_bullets(apply_rules(_RULES, text))
