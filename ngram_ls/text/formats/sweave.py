"""Sweave and knitr: LaTeX with chunks of R."""

from ngram_ls.text.formats import latex
from ngram_ls.text.formats.attributes import mask_code_chunk
from ngram_ls.text.formats.masking import LatexOptions, MaskRule, apply_rules
from ngram_ls.text.mask_codes import PLACEHOLDER

_RULES = (
    # A chunk ends at a line that starts with "@", or at the next chunk.
    MaskRule(
        ">>=",
        r"\n[ \t]*+(<<.*>>=.*+(?:\n(?![ \t]*+(?:@(?!\w)|<<.*>>=)|\Z).*+)*+(?:\n[ \t]*+@)?)",
        lambda chunk: mask_code_chunk(chunk).replace("%", PLACEHOLDER),
    ),
)


def mask_markup(text: str, options: LatexOptions = LatexOptions()) -> str:  # noqa: B008 (immutable)
    return latex.mask_markup(apply_rules(_RULES, text), options)


escape_text = latex.escape_text
