"""Rules for HTML embedded in other formats: comments, tags, entities, and elements that contain code."""

from html import unescape

from ngram_ls.text.formats.attributes import make_attribute_replacement
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, MaskRule, normalize_characters
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER, SPACE

_INLINE_ELEMENTS = "a|abbr|b|bdi|big|cite|del|dfn|em|font|i|ins|mark|q|s|small|span|strike|strong|u|wbr"
_BLOCK_ELEMENTS = (
    "address|article|aside|audio|blockquote|body|button|caption|center|col|colgroup|dd|details|div|dl|dt|figcaption"
    "|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|label|legend|li|link|main|meta|nav|ol|option|p|picture"
    "|section|select|source|summary|table|tbody|td|tfoot|th|thead|title|tr|ul|video"
)
_ATTRIBUTES = rf"""(?:\s(?:"[^"<{RAW_BREAK}]*+"|'[^'<{RAW_BREAK}]*+'|[^<>{RAW_BREAK}])*+)?/?>"""


def _make_element_pattern(names: str) -> str:
    return rf"<(?i:{names})(?=[\s>])(?:[^<]++|<(?!/?(?i:{names})[\s>]))*+</(?i:{names})>"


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
TAG_RULES = (
    # A comment that is unclosed ends at the end of its line.
    MaskRule("<!--", rf"<!--(?:{REST_OF_COMMENT}|[^\n<{RAW_BREAK}]*)", RAW_COMMENT),
    MaskRule("</", _make_element_pattern("pre|script|style|svg|textarea"), RAW_BREAK),
    MaskRule("</", _make_element_pattern("code|kbd|math|samp|tt|var"), PLACEHOLDER),
    MaskRule("</su", r"<su[bp]>[^<\s]{0,12}</su[bp]>", HIDDEN_MARKUP),
    MaskRule("<", rf"</?(?i:{_INLINE_ELEMENTS}){_ATTRIBUTES}", HIDDEN_MARKUP),
    MaskRule(
        "<", rf"</?(?i:{_BLOCK_ELEMENTS}){_ATTRIBUTES}|<[!?][A-Za-z][^<>\n]*>", make_attribute_replacement(RAW_BREAK)
    ),
    MaskRule("<", rf"</?[A-Za-z][\w.:-]*+{_ATTRIBUTES}", make_attribute_replacement(SPACE)),
)
