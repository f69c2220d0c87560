"""Markdown: pulldown-cmark's CommonMark, with rules for the extensions of Obsidian, site generators and Pandoc."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from pyromark import Markdown, Options

from ngram_ls.text.formats import html_rules
from ngram_ls.text.formats.attributes import (
    make_attribute_replacement,
    mask_code_chunk,
    mask_except_values,
    mask_front_matter_fields,
)
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, MaskRule, apply_rules
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

_PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)

# Unclosed front matter ends at the first blank line.
_FRONT_MATTER = re.compile(
    r"""\n\s*+(?:---[ \t]*\n(?=(?:\#.*\n|\n)*+["']?[\w-][\w -]*+["']?:)(?:(?s:.*?)\n(?:---|\.\.\.)[ \t]*$|(?:.+\n)*)
        |\+\+\+[ \t]*\n(?:(?s:.*?)\n\+\+\+[ \t]*$|(?:.+\n)*))""",
    re.MULTILINE | re.VERBOSE,
)
_SOFT_LINE_END = r"\n(?![ \t>]*+\n)"  # Also in a block quote.
_ADMONITIONS = "admonition|attention|caution|danger|epigraph|error|hint|important|margin|note|seealso|tip|warning"
_TITLED_BLOCKS = f"{_ADMONITIONS}|info|details|dropdown|topic|sidebar|card|tab-item"
_QUOTED_TITLE = re.compile(r' "(.+)" *$')
_DIRECTIVE_TEXT = re.compile(
    rf"\A *+:++ ?[\w-]++\[(.+)\]|\A *+[:`]++ ?\{{?(?:{_TITLED_BLOCKS})\}}? ++([^\s{{].*+)|\n:(?:alt|caption): ++(.++)"
)


def _make_list_item(header: str) -> str:
    """Return an empty list item as long as `header`, so that the indented text below parses as prose, not code."""
    title = _QUOTED_TITLE.search(header, 5)
    return ("-   #".ljust(title.start(1)) + title[1] if title else "-   #").ljust(len(header))


def _mask_directive_header(header: str) -> str:
    """Return the raw mask of the `header` of a `:::` or MyST block, whose title and alt text are prose."""
    if "=" in header:
        return make_attribute_replacement(RAW_BREAK)(header)
    return mask_except_values(_DIRECTIVE_TEXT, RAW_BREAK, header)


def _mask_highlight_shortcode(shortcode: str) -> str:
    """Return the raw mask of Hugo's code `shortcode`, unless its tags are in separate code spans."""
    if "\n" in shortcode and shortcode.partition("\n")[0].rstrip().endswith("}}"):
        return RAW_BREAK * len(shortcode)
    return shortcode if "`" in shortcode else PLACEHOLDER * len(shortcode)


# These run before the parser has found the code, so none may consume an unpaired backtick.
_PRE_PARSE_RULES = (
    MaskRule(
        "endhighlight",
        r"\{%-? *highlight\b(?:[^{]++|\{(?!%-? *(?:end)?highlight))*+\{%-? *endhighlight *-?%\}",
        RAW_BREAK,
    ),
    MaskRule(
        "highlight",
        r"\{\{[<%] *highlight\b(?:[^{]++|\{(?!\{[<%] */? *highlight))*+\{\{[<%] */ *highlight *[>%]\}\}",
        _mask_highlight_shortcode,
    ),
    MaskRule(
        "```{",
        rf"(```(?<=\n```)\{{(?:{_TITLED_BLOCKS}|figure|image)\}}.*\n(?::[\w-]+:.*\n)*+)(?:(?!```).*\n)*+(```)$",
        _mask_directive_header,
        RAW_BREAK,
    ),
    MaskRule(":::", r"^ *+:{3,}+[^\n`]*(?:\n:[\w-]+:[^\n`]*)*\n", _mask_directive_header),
    MaskRule("!!! ", r"\n *+(!!! \w[^\n`]*)$", _make_list_item),
    MaskRule("???", r"\n *+(\?\?\?\+? \w[^\n`]*)$", _make_list_item),
    MaskRule("\n: ", r"\n(:) ", "-"),
    MaskRule(")=\n", r"\n(\([^\s()`]+\)=)$", RAW_BREAK),
    MaskRule("$$", rf"\$\$(?<!\S\$\$)[ \t]*\n(?:[^$`\n]++|{_SOFT_LINE_END})*+\$\$", PLACEHOLDER),
    MaskRule(
        "\\begin{",
        rf"\\begin\{{[a-z]+\*?\}}(?:[^\\`$\n]++|\\(?!begin|end)|{_SOFT_LINE_END})*+\\end\{{[a-z]+\*?\}}",
        PLACEHOLDER,
    ),
    # Without a maths operator or macro inside, these are escaped brackets.
    MaskRule(
        "\\(",
        r"\\\((?<!\\\\\()(?:\s?\w\s?|(?=[^\\^_=`\n]*+(?:[\^_=]|\\[a-zA-Z]))(?:[^\\`\n]++|\\[^()`\n])*+)\\\)",
        PLACEHOLDER,
    ),
    MaskRule(
        "\\[",
        rf"\\\[(?<!\\\\\[)(?=[^\\^=`]*+(?:[\^=]|\\[a-zA-Z]))(?:[^\\`\n]++|\\[^][`]|{_SOFT_LINE_END})*+\\\]",
        PLACEHOLDER,
    ),
    MaskRule("[[", r"(\[\[(?<!!\[\[)[^][|`\n]++\|)[^][`\n]++(\]\])", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("![[", r"!\[\[[^][`\n]++\]\]", PLACEHOLDER),
    MaskRule("[[", r"\[\[[^][`\n]++\]\](?![(\[])", PLACEHOLDER),
    *html_rules.TEMPLATE_COMMENT_RULES,
    MaskRule("{{", r"\{\{[^{}`\n]*+\}\}", make_attribute_replacement(PLACEHOLDER)),
    MaskRule("{%", r"\{%[^{}`\n]*%\}", make_attribute_replacement(PLACEHOLDER)),
)

_LABEL = rf"[^][{RAW_BREAK}]"
_POST_PARSE_RULES = (
    *html_rules.TAG_RULES,
    MaskRule(
        "%%",
        rf"%%(?:[^%{RAW_BREAK}]++|%(?!%))*+%%|%%(?=[\n{RAW_BREAK}])(?<=[\n{RAW_BREAK}]%%)(?:[^%]++|%(?!%))*+%%",
        RAW_COMMENT,
    ),
    MaskRule("[!", rf"(\[![\w-]+\][+-]?)[^\n\[{RAW_BREAK}]*+(\n?)", RAW_BREAK, RAW_BREAK),
    MaskRule("[^", r"\[\^[^][\s]++\]", HIDDEN_MARKUP),
    MaskRule("^[", rf"(\^\[){_LABEL}*+(\])", RAW_BREAK, RAW_BREAK),
    MaskRule("@", rf"\[(?=(?:{_LABEL}*?[\s;-])?@\w){_LABEL}*+\]", PLACEHOLDER),
    MaskRule(
        "{",
        rf"\{{(?:[#.:=]|[\w-]++=)[^{{}}\n{RAW_BREAK}]*+\}}|\{{-\}}|\{{[\w:-]++\}}(?={PLACEHOLDER})",
        make_attribute_replacement(HIDDEN_MARKUP),
    ),
    MaskRule("![", rf"(!\[){_LABEL}*+(\]\[{_LABEL}*+\])", RAW_BREAK, RAW_BREAK),
    MaskRule("][", rf"(\[)[^][]*+(\]\[{_LABEL}*+\])", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("](", rf"\]\([^\s(){RAW_BREAK}]*+\)?", PLACEHOLDER),
    MaskRule("[", r"\[(?:\d{1,3}|TOC)\]", PLACEHOLDER),
    MaskRule("[", rf"(\[(?<!\w\[)){_LABEL}++(\])", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("^", rf"\^(?<=[\s{RAW_BREAK}]\^)[A-Za-z\d-]++(?=[\n{RAW_BREAK}])", SPACE),
    MaskRule("==", rf"(==(?<![\w=]==))(?=\w)[^={RAW_BREAK}]++(==)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule(":", rf":(?<![^\s:{RAW_BREAK}]:)(?<!\w::)[a-z+][a-z\d_+-]*+:(?!\w)", PLACEHOLDER),
    html_rules.ENTITY_RULE,
)

# The parser counts UTF-8 bytes, so it is given one ASCII character for each source character. The first
# byte of a character approximates whether it is a letter or punctuation, which is all that CommonMark depends on.
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_ASCII_SUBSTITUTES = bytes(
    ord(
        "\n" if chr(byte) == RAW_BREAK else "?" if byte in (0xC2, 0xE2, 0xF0) else chr(byte) if 8 < byte < 0x80 else "x"
    )
    for byte in range(256)
)
_PARSER_INPUT_RULES = (
    # With no label defined, the mask of a paragraph is independent of the rest of the document.
    MaskRule("]:", r"\[\^?([^][\n]++)\]:", lambda label: re.sub("[^`]", "\x7f", label)),
    # Unclosed HTML would run to the end of the document.
    MaskRule("<!", rf"(<)!(?!--{html_rules.REST_OF_COMMENT})", "?"),
    MaskRule("<?", r"(<)\?", "?"),
    *(
        MaskRule(f"<{name}", rf"(<){name}\b(?!(?:[^<]++|<(?!/?{name}\b))*+</{name}>)", "?")
        for name in ("pre", "script", "style", "textarea")
    ),
)
_CHUNK_FENCE = re.compile(r"`{3,}+ ?\{\w")
_INLINE_TAGS = ("Emphasis", "Strong", "Strikethrough", "Link")


def parse_commonmark(text: str) -> Iterable[tuple[Any, Any]]:
    """Return the parser's events for `text`, each with its span in characters."""
    ascii_text = text.encode().translate(_ASCII_SUBSTITUTES, _CONTINUATION_BYTES).decode()
    return _PARSER.events_with_range(apply_rules(_PARSER_INPUT_RULES, ascii_text))


def _mask_commonmark(text: str) -> str:
    """Return the raw mask of `text`. Text events are kept, and each gap is filled according to the events in it."""
    parts: list[str] = []
    position = 0
    gap_code = RAW_BREAK
    for event, span in parse_commonmark(text):
        if "End" in event:
            if event["End"] not in _INLINE_TAGS:
                gap_code = RAW_BREAK
            continue
        start = span["start"]
        end = span["end"]
        if "Text" in event:
            masked = text[start:end]
        elif "Start" in event:
            tag = event["Start"]
            if "CodeBlock" in tag:
                is_chunk = _CHUNK_FENCE.match(text, start)
                masked = mask_code_chunk(text[start:end]) if is_chunk else RAW_BREAK * (end - start)
            elif "Link" in tag and text[start] == "<":
                masked = PLACEHOLDER * (end - start)
            else:
                if "Link" not in tag and tag not in _INLINE_TAGS:
                    gap_code = RAW_BREAK
                continue
        elif event in ("SoftBreak", "HardBreak"):
            masked = text[end - 1].rjust(end - start)
        elif "Code" in event or "InlineMath" in event or "DisplayMath" in event:
            is_price = text[start] == "$" and text[end].isdigit()
            masked = text[start:end] if is_price else PLACEHOLDER * (end - start)
        elif event == "Rule" or "TaskListMarker" in event:
            gap_code = RAW_BREAK
            continue
        else:  # HTML, which the post-parse rules mask.
            masked = text[start:end]
        if position <= start < end:
            parts += gap_code * (start - position), masked
            position = end
            gap_code = SPACE if masked[-1] == "\n" else HIDDEN_MARKUP
    parts.append(RAW_BREAK * (len(text) - position))
    return "".join(parts)


def split_front_matter(text: str) -> tuple[str, str]:
    """Return the raw mask of the front matter of `text`, and `text` with breaks in place of the front matter."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        return "", text
    return mask_front_matter_fields(match[0]), "\n".ljust(match.end() - 1, RAW_BREAK) + "\n" + text[match.end() :]


def mask_markup(text: str, dialect_rules: Sequence[MaskRule] = ()) -> str:
    """Return the raw mask of `text`. `dialect_rules` are applied first, to all but the front matter."""
    front_matter, body = split_front_matter(text)
    body = apply_rules(_POST_PARSE_RULES, _mask_commonmark(apply_rules((*dialect_rules, *_PRE_PARSE_RULES), body)))
    return apply_rules([html_rules.ENTITY_RULE], front_matter) + body[len(front_matter) :]
