"""Rules for HTML embedded in other formats: comments, tags, entities, and elements that contain code."""

import re
from collections.abc import Iterator
from html import unescape

from ngram_ls.text.formats.attributes import make_attribute_replacement
from ngram_ls.text.formats.containers import Container, find_containers
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, MaskRule, mask_spans, normalize_characters
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER, SPACE

_INLINE_ELEMENTS = "a|abbr|b|bdi|big|cite|del|dfn|em|font|i|ins|mark|q|s|small|span|strike|strong|u|wbr"
_BLOCK_ELEMENTS = (
    "address|article|aside|audio|blockquote|body|button|caption|center|col|colgroup|dd|details|div|dl|dt|figcaption"
    "|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|label|legend|li|link|main|meta|nav|ol|option|p|picture"
    "|section|select|source|summary|table|tbody|td|tfoot|th|thead|title|tr|ul|video"
)
_ATTRIBUTES = rf"""(?:\s(?:"[^"<{RAW_BREAK}]*+"|'[^'<{RAW_BREAK}]*+'|[^<>{RAW_BREAK}])*+)?/?>"""
_VOID_ELEMENTS = "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr"
_SIBLING_ENDED_ELEMENTS = ("p", "li", "dt", "dd", "tr", "td", "th", "option")
_TAG = re.compile(
    rf"<(?:(?!(?i:{_VOID_ELEMENTS})[\s/>])(?P<open>[A-Za-z][\w.:-]*+)|/(?P<close>[A-Za-z][\w.:-]*+)){_ATTRIBUTES}(?<!/>)"
)
_SPELLCHECK_ATTRIBUTE = re.compile(r"""\sspellcheck\s*+=\s*+["']?(?:(?P<is_false>false)|true)\b""", re.IGNORECASE)


def _make_element_pattern(names: str) -> str:
    return rf"<(?i:{names})(?=[\s>])(?:[^<]++|<(?!/?(?i:{names})[\s>]))*+</(?i:{names})\s*+>"


def find_elements(text: str) -> Iterator[Container]:
    """Yield the elements of `text` that can have content, inner ones first."""
    return find_containers(_TAG.finditer(text), _SIBLING_ENDED_ELEMENTS)


def _mask_unchecked_elements(text: str) -> str:
    """Return `text` with the elements that have `spellcheck="false"` masked, but not their parts that have "true"."""
    unchecked_spans = []
    checked_spans: list[tuple[int, int]] = []
    for name, opener, end in find_elements(text):
        if not end or not (attribute := _SPELLCHECK_ATTRIBUTE.search(opener[0])):
            continue
        if not attribute["is_false"]:
            checked_spans.append((opener.start(), end))
            continue
        mask_code = PLACEHOLDER if name in _INLINE_ELEMENTS.split("|") else RAW_BREAK
        while checked_spans and checked_spans[-1][0] > opener.start():
            checked_start, checked_end = checked_spans.pop()
            unchecked_spans.append((checked_end, end, mask_code))
            end = checked_start
        unchecked_spans.append((opener.start(), end, mask_code))
    return mask_spans(text, sorted(unchecked_spans))


def _decode_entity(source: str) -> str:
    decoded = normalize_characters(unescape(source))
    if decoded.isspace() or decoded in ("", HIDDEN_MARKUP):
        return (SPACE if decoded.isspace() else HIDDEN_MARKUP) * len(source)
    return (
        PLACEHOLDER * len(source)
        if decoded.endswith(";") and decoded != ";"
        else decoded.ljust(len(source), CONTINUATION)
    )


REST_OF_COMMENT = r"(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
ENTITY_RULE = MaskRule("&", r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});", _decode_entity)
# Go and Hugo, Handlebars, Jinja, Liquid and ERB. None crosses a backtick, which may delimit code in Markdown.
TEMPLATE_COMMENT_RULES = (
    MaskRule("*/", r"\{\{-? ?/\*(?:[^*{`]++|\*(?!/)|\{(?!\{-? ?/\*))*+\*/ ?-?\}\}", RAW_COMMENT),
    MaskRule("{{!", r"\{\{![^{}`]*+\}\}", RAW_COMMENT),
    MaskRule("#}", r"\{#(?:[^#{`]++|#(?!\})|\{(?!#))*+#\}", RAW_COMMENT),
    MaskRule(
        "endcomment",
        r"\{%-? *comment\b(?:[^{`]++|\{(?!%-? *(?:end)?comment))*+\{%-? *endcomment *-?%\}",
        RAW_COMMENT,
    ),
    MaskRule("{%", r"\{%-? *#[^{}`]*%\}", RAW_COMMENT),
    MaskRule("<%#", r"<%#(?:[^%<`]++|%(?!>)|<(?!%))*+%>", RAW_COMMENT),
)
TAG_RULES = (
    # A comment that is unclosed ends at the end of its line.
    MaskRule("<!--", rf"<!--(?:{REST_OF_COMMENT}|[^\n<{RAW_BREAK}]*)", RAW_COMMENT),
    MaskRule("</", _make_element_pattern("pre|script|style|svg|textarea"), RAW_BREAK),
    MaskRule("</", _make_element_pattern("code|kbd|math|samp|tt|var"), PLACEHOLDER),
    MaskRule("</su", r"<su[bp]>[^<\s]{0,12}</su[bp]\s*+>", HIDDEN_MARKUP),
    *(
        MaskRule(spelling, r"(?s)\A.*", _mask_unchecked_elements)
        for spelling in ("spellcheck", "spellCheck", "SPELLCHECK")
    ),
    MaskRule("<", rf"</?(?i:{_INLINE_ELEMENTS}){_ATTRIBUTES}", HIDDEN_MARKUP),
    MaskRule(
        "<", rf"</?(?i:{_BLOCK_ELEMENTS}){_ATTRIBUTES}|<[!?][A-Za-z][^<>\n]*>", make_attribute_replacement(RAW_BREAK)
    ),
    MaskRule("<", rf"</?[A-Za-z][\w.:-]*+{_ATTRIBUTES}", make_attribute_replacement(SPACE)),
)
