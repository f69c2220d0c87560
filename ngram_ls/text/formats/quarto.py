"""Quarto and R Markdown: Markdown with code cells in fences, cross-references and raw LaTeX."""

from ngram_ls.text.formats import markdown
from ngram_ls.text.formats.masking import MaskRule
from ngram_ls.text.mask_codes import PLACEHOLDER

_RULES = (
    MaskRule("@ref(", r"\\?@ref\([^()\s`]*+\)", PLACEHOLDER),
    MaskRule("\\", r"\\(?<![\w:]\\)[a-zA-Z]{2,}+(?:\{[^{}`$\n]*+\})*+", PLACEHOLDER),
)


def mask_markup(text: str) -> str:
    return markdown.mask_markup(text, _RULES)
