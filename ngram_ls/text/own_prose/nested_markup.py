"""Selects the own prose of Markdown, HTML and LaTeX: text all of whose enclosing containers are known."""

import re
from collections.abc import Callable, Iterable, Iterator

from ngram_ls.arrays import Bools
from ngram_ls.text.formats import html_rules, markdown
from ngram_ls.text.formats.containers import Container, find_containers
from ngram_ls.text.formats.masking import mask_spans, normalize_characters
from ngram_ls.text.mask_codes import COMMENT, SPACE
from ngram_ls.text.own_prose.spans import Span, mark_matches, mark_spans

ADMONITIONS = "admonition|attention|caution|danger|hint|important|info|note|notice|seealso|tip|warning"
_QUOTATION_NAME = re.compile(r"quot(?!a\b)|epigraph|verse|poem|testimonial|excerpt|\bcit(?:e|ation)", re.IGNORECASE)
_COMMENT_RUN = re.compile(f"{COMMENT}+")

_PROSE_ELEMENTS = re.compile(
    r"html|body|main|article|section|aside|header|footer|div|details|figure|figcaption|p|ul|ol|li|dl|dd|form"
)
_OTHER_LANGUAGE_ATTRIBUTE = re.compile(r"(?<=[\s:])(?:lang|translate)\s*+=", re.IGNORECASE)
_TAG = re.compile(r"""<[A-Za-z](?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>""")

_PROSE_BLOCKS = ("Paragraph", "List", "Item", "FootnoteDefinition")
_FENCED_DIV = re.compile(r"^[ \t]*+(?:(?P<open>:::):*+ *+[^\s:].*+|(?P<close>:::):*+ *+$)", re.MULTILINE)
_PROSE_DIV = re.compile(rf"[\s:]++\{{?\.?(?:callout-)?(?:{ADMONITIONS})\b", re.IGNORECASE)
_TEMPLATE_TAG = re.compile(r"\{(?:\{[<%]|%-?) *+(?:(?:/|end_?)(?P<close>[\w-]++)|(?P<open>[\w-]++))[^{}]*+\}\}?")
_PROSE_TEMPLATE_BLOCKS = re.compile(f"{ADMONITIONS}|alert|block|if")
_OTHER_MARKDOWN_SYNTAX = re.compile(
    r"^[ \t]*+(?:#|\||\*\[|\[[^]^\n][^]\n]*+\]:|:::|!!!|\?\?\?).*+|\{\{[^{}]*+\}\}|\{%[^{}]*%\}", re.MULTILINE
)
"""Headings, rows and definitions that the parser took for text, and the attributes of extensions."""

_ENVIRONMENT = re.compile(r"\\(?:begin ?\{(?P<open>[^\s{}]++)|end ?\{(?P<close>[^\s{}]++))\}")
_PROSE_ENVIRONMENTS = re.compile(
    r"(?:document|abstract|acknowledge?ments?|appendix|appendices|letter|itemize|enumerate|description|center|flushleft"
    r"|minipage|multicols|frame|block|columns?|(?:sub|wrap)?figure|table|theorem|lemma|corollary|proposition"
    r"|definition|remark|proof)\*?"
)
_LATEX_BRACKET = re.compile(r"(?:\\(?P<macro>[A-Za-z]++)\*?)?(?P<open>[{\[])|(?P<close>[}\]])|\\(?:[A-Za-z]++|.)")
_PROSE_MACROS = ("caption", "footnote")


def select_html_prose(text: str, mask: str) -> Bools:
    text = blank_comments(text, mask)
    front_matter_length = len(markdown.split_front_matter(f"\n{text}")[0])
    is_selected = ~(mark_unknown_containers(text, html_rules.find_elements(text), _is_prose_element))
    is_selected[: max(0, front_matter_length - 1)] = False
    return is_selected & ~mark_matches(_TAG, text)


def select_markdown_prose(text: str, mask: str) -> Bools:
    is_selected = mark_spans(len(text), _find_markdown_text(text)) & select_html_prose(text, mask)
    text = blank_comments(text, mask)
    divs = find_containers(_FENCED_DIV.finditer(text))
    is_selected &= ~mark_unknown_containers(text, divs, lambda div: _PROSE_DIV.match(div.opener[0]))
    blocks = find_containers(_TEMPLATE_TAG.finditer(text))
    is_selected &= ~mark_unknown_containers(text, blocks, lambda block: _PROSE_TEMPLATE_BLOCKS.fullmatch(block.name))
    return is_selected & ~_mark_unknown_environments(text) & ~mark_matches(_OTHER_MARKDOWN_SYNTAX, text)


def select_latex_prose(text: str, mask: str) -> Bools:
    text = blank_comments(text, mask)
    groups = find_containers(_LATEX_BRACKET.finditer(text))
    is_in_unknown_group = mark_unknown_containers(text, groups, lambda group: group.opener["macro"] in _PROSE_MACROS)
    return ~(is_in_unknown_group | _mark_unknown_environments(text))


def blank_comments(text: str, mask: str) -> str:
    """Return `text` with spaces where `mask` has a comment, so that a delimiter in one pairs with nothing."""
    return mask_spans(text, ((*run.span(), SPACE) for run in _COMMENT_RUN.finditer(mask)))


def mark_unknown_containers(
    text: str, containers: Iterable[Container], is_known: Callable[[Container], object]
) -> Bools:
    """Return whether each character of `text` is in one of `containers` for which `is_known` is false.

    An opener that is never closed is usually a stand-alone tag, so it covers the rest only if it names a quotation.
    """
    spans = [
        (container.opener.start(), container.end or len(text))
        for container in containers
        if not is_known(container) and (container.end or _QUOTATION_NAME.search(container.opener[0]))
    ]
    return mark_spans(len(text), spans)


def _is_prose_element(element: Container) -> bool:
    tag = element.opener[0]
    is_other_language = element.name not in ("html", "body") and _OTHER_LANGUAGE_ATTRIBUTE.search(tag)
    return bool(_PROSE_ELEMENTS.fullmatch(element.name)) and not (is_other_language or _QUOTATION_NAME.search(tag))


def _mark_unknown_environments(text: str) -> Bools:
    environments = find_containers(_ENVIRONMENT.finditer(text))
    return mark_unknown_containers(
        text, environments, lambda environment: _PROSE_ENVIRONMENTS.fullmatch(environment.name)
    )


def _find_markdown_text(text: str) -> Iterator[Span]:
    """Yield the spans of the text that is in no other node than a paragraph, list or footnote."""
    unknown_depth = 0
    for event, span in markdown.parse_commonmark(normalize_characters(text)):
        if "Start" in event or "End" in event:
            [(action, tag)] = event.items()
            if (tag if isinstance(tag, str) else next(iter(tag))) not in _PROSE_BLOCKS:
                unknown_depth += 1 if action == "Start" else -1
        elif "Text" in event and not unknown_depth:
            yield span["start"], span["end"]
