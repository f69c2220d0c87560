"""AsciiDoc, as Asciidoctor parses it."""

import re
from collections.abc import Iterator

from ngram_ls.text.formats import html_rules
from ngram_ls.text.formats.attributes import mask_except_values
from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    MaskRule,
    apply_rules,
    make_delimited_rule,
    mask_spans,
)
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

_DELIMITER = re.compile(r"\n(-{4,}+|\.{4,}+|\+{4,}+|/{4,}+|```(?=\w*+[ \t]*$)|[|,:]={3,}+)\w*+[ \t]*$", re.MULTILINE)
_BULLET = r"(?:[*.]{1,5}+|-|\d++\.|[a-z]\.|[ivx]++\)|<(?:\d++|\.)>)[ \t]"
_REST_OF_PARAGRAPH = rf"(?:[^\n{RAW_BREAK}]++|\n(?![ \t]*+\n|\+\n|--\n))*+"
_ATTRIBUTES = rf"\[(?:[^][\n]++|{SOFT_LINE_END})*+\]"
_LINK = r"(?:https?://|link:|xref:|mailto:|\{[\w-]++\})"
_MACROS = "image|icon|kbd|btn|menu|stem|latexmath|asciimath|pass|anchor|indexterm|cite|link[a-z]{1,9}"
_TARGET = r"(?:https?://)?+(?:[^][\s:{]++|:(?=\d))*+"
_IMAGE_TEXT = re.compile(r"""(?:\[|, *+(?=alt=|title=))(?:alt=|title=)?(?:"([^"]*+)"|([^],="]++)(?=[],]))""")
_PGP_ARMOR = re.compile(r"\s*+-----BEGIN PGP ")


def _is_title_underline(text: str, delimiter: re.Match[str]) -> bool:
    """Return whether `delimiter` underlines a setext title: a line of `text` of about the same length."""
    title = text[text.rfind("\n", 0, delimiter.start()) + 1 : delimiter.start()]
    return title[:1].isalnum() and not title.endswith((":", ".")) and abs(len(title) - len(delimiter[1])) < 2


def _find_non_prose_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and mask code of each delimited block of `text` that contains no prose."""
    opener = None
    for delimiter in _DELIMITER.finditer(text):
        if opener:
            if delimiter[1] == opener[1]:
                yield opener.start(1), delimiter.end(), RAW_COMMENT if opener[1][0] == "/" else RAW_BREAK
                opener = None
        elif delimiter[1][0] == "|" or _is_title_underline(text, delimiter):
            yield delimiter.start(1), delimiter.end(), RAW_BREAK
        else:
            opener = delimiter
    if opener:
        # Like a fence, an unclosed listing runs to the end. Of any other unclosed block, only the delimiter is masked.
        yield opener.start(1), len(text) - 1 if opener[1][0] in "-`" else opener.end(), RAW_BREAK


def _mask_image(macro: str) -> str:
    """Return the raw mask of an image `macro`, whose first positional attribute, `alt` and `title` are prose."""
    mask_code = RAW_BREAK if macro.startswith("image::") else PLACEHOLDER
    return mask_except_values(_IMAGE_TEXT, mask_code, macro)


_RULES = (
    MaskRule("\n//", r"\n(//.*+)", RAW_COMMENT),
    MaskRule(
        "\n[",
        rf"\n(\[(?:source|listing|literal|stem|latexmath|asciimath|pass|,)[^\n]*\]{_REST_OF_PARAGRAPH})",
        RAW_BREAK,
    ),
    MaskRule("\n[comment]", rf"\n(\[comment\]{_REST_OF_PARAGRAPH})", RAW_COMMENT),
    MaskRule("\n", rf"\n\n(?<!::\n\n)([ \t]++(?!{_BULLET}|\n){_REST_OF_PARAGRAPH})", RAW_BREAK),
    MaskRule("\n:", r"\n(:(?:description|doctitle|subtitle|summary): ).*+(?=\n)", RAW_BREAK),
    MaskRule("image:", r"image:(?<!\wimage:):?[^\s\[:]*+(?::[^\s\[:]*+)?\[[^][\n]*+\](?!`)", _mask_image),
    MaskRule("\n:", r"\n(:!?\w[\w-]*+!?:(?: (?:.*\\\n)*+.*+)?)$", RAW_BREAK),
    MaskRule("\n", r"\n(\[.*\]|[a-z][\w-]*+::[^\s\[]*+\[.*\]|([=*_~^'<-])\2++|\+)[ \t]*$", RAW_BREAK),
    MaskRule("``", r"``[^`\n]++``", PLACEHOLDER),
    MaskRule("`", r"(`)(?<=[\"']`)(?=\w)[^`\n]++(`)[\"']", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("`'", r"(`)'(?<=\w`')(?=\w)", HIDDEN_MARKUP),
    make_delimited_rule("`", PLACEHOLDER),
    MaskRule("++", r"\+\+(?<![\w+]\+\+)\+?+[^+\n]++\+\+\+?", PLACEHOLDER),
    make_delimited_rule("+", PLACEHOLDER),
    MaskRule(
        "footnote", rf"(footnote(?:ref)?:[\w-]*+\[)(?:[^][{RAW_BREAK}]++|\[[^][]*+\])*+(\]?)", RAW_BREAK, RAW_BREAK
    ),
    MaskRule("[", rf"({_LINK}{_TARGET}\[)[^][=^]++(\^?\])", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("[", rf"(?:{_LINK}|(?:{_MACROS}):){_TARGET}{_ATTRIBUTES}", PLACEHOLDER),
    MaskRule("<<", r"(<<[^<>,\n]++,)[^<>]++(>>)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("<", r"<(?:<[^<>\n]++>|[a-z][\w-]*+)>", PLACEHOLDER),
    MaskRule("[", r"\[\[\[?[^][\n]++\]\]\]?|\[[.#]?[\w .#-]++\](?=[#*_])", HIDDEN_MARKUP),
    MaskRule("(((", r"\(\(\([^()\n]++\)\)\)", HIDDEN_MARKUP),
    MaskRule("{", r"\{(?:nbsp|sp)\}", SPACE),
    MaskRule("{", r"\{[\w:-]++\}", PLACEHOLDER),
    MaskRule(" +\n", r" \+$", SPACE),
    MaskRule("|", r"\n([\d.+*<>^]{0,8}+[adehlmsv]?)\|", RAW_BREAK),
    MaskRule("|", r"\|(?<!\\\|)", RAW_BREAK),
    MaskRule("::", r":(?<=[^\s:]:):{1,3}+(?=\s)", RAW_BREAK),
    MaskRule("\n", rf"\n[ \t]*+({_BULLET}(?:\[[ x*]\] )?|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): )", RAW_BREAK),
    MaskRule("\n", r"^([=#]{1,6}+ |\.(?=[^\s.])).*+(\n)", RAW_BREAK, RAW_BREAK),
    MaskRule("**", r"(\*\*)[^*\n]++(\*\*)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("__", r"(__)[^_\n]++(__)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("##", r"(##)[^#\n]++(##)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    make_delimited_rule("*"),
    make_delimited_rule("_"),
    make_delimited_rule("#"),
    html_rules.ENTITY_RULE,
)


def mask_markup(text: str) -> str:
    if _PGP_ARMOR.match(text):  # Keys and signatures share the extension .asc.
        return RAW_BREAK * len(text)
    return apply_rules(_RULES, mask_spans(text, _find_non_prose_blocks(text)))
