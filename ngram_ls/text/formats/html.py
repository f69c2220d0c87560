"""HTML, also with the tags of template languages."""

import re
from html import escape

from ngram_ls.text.formats import html_rules, markdown
from ngram_ls.text.formats.attributes import mask_except_values
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, MaskRule, apply_rules
from ngram_ls.text.mask_codes import PLACEHOLDER, SPACE
from ngram_ls.text.text_buffer import TextBuffer

_META_CONTENT = re.compile(r"""content=(?:"([^"]*+)"|'([^']*+)')""")
_RULES = (
    MaskRule("<!--", rf"<!--{html_rules.REST_OF_COMMENT}", RAW_COMMENT),
    # A script may have its own opening tag in a string, and runs to the end if it is unclosed.
    MaskRule("<", r"<(?i:script)(?=[\s>])(?:[^<]++|<(?!/(?i:script)))*+(?:<[^<>]*+>)?", RAW_BREAK),
    MaskRule("<", r"<(?i:style)(?=[\s>])(?:[^<]++|<(?!/(?i:style)))*+(?:<[^<>]*+>)?", RAW_BREAK),
    MaskRule("<![CDATA[", r"<!\[CDATA\[(?:[^]<]++|\](?!\]>)|<(?!!\[))*+\]\]>", RAW_BREAK),
    MaskRule("<?", r"<\?(?:[^?<]++|\?(?!>)|<(?!\?))*+\?>", PLACEHOLDER),
    *html_rules.TEMPLATE_COMMENT_RULES,
    MaskRule("<%", r"<%(?:[^%<]++|%(?!>)|<(?!%))*+%>", PLACEHOLDER),
    MaskRule("{{", r"\{\{\{?[^{}]*+\}\}\}?", PLACEHOLDER),
    MaskRule("{%", r"\{%[^{}]*%\}", PLACEHOLDER),
    MaskRule("<!", r"<![A-Za-z][^<>]*+>", RAW_BREAK),
    MaskRule(
        "description",
        r"""<(?i:meta)\s(?=[^<>]*?(?:name|property)=["']?(?:\w++:)?description["'\s])[^<>]*+>""",
        lambda tag: mask_except_values(_META_CONTENT, RAW_BREAK, tag),
    ),
    # The tag rules stop at "<", which an attribute such as `onclick` may contain.
    MaskRule('="', r'="(?<=\w=")([^"<>\n]*+<[^"\n]{0,1000}+)"(?=[\s/>])', lambda value: value.replace("<", SPACE)),
    MaskRule("<", r"<(?i:br)\s*+/?>", RAW_BREAK),
    *html_rules.TAG_RULES,
    html_rules.ENTITY_RULE,
)


def mask_markup(text: str) -> str:
    front_matter, body = markdown.split_front_matter(text)
    return front_matter + apply_rules(_RULES, body)[len(front_matter) :]


def escape_text(text: str, source: TextBuffer, offset: int) -> str:
    return escape(text, quote=False)
