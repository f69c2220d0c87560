"""Masking code that all formats share: character normalization, regular expression rules and line end handling.

A format's `mask_markup` receives text with LF line ends and two extra LFs at each end, so that it lies between blank
lines. It returns a raw mask of the same length. A raw mask keeps the line ends and tabs of the source, so it has
RAW_BREAK and RAW_COMMENT where the final mask has BREAK and COMMENT.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ngram_ls.text.mask_codes import BREAK, COMMENT, CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER, SPACE
from ngram_ls.text.secrets import mask_secrets

RAW_BREAK = "\x04"
RAW_COMMENT = "\x05"

SOFT_LINE_END = r"\n(?![ \t]*+\n)"
"""The pattern of a line end inside a paragraph."""

MaskFunction = Callable[[str], str]
Replacement = str | MaskFunction
"""A mask code that fills a span, or a function from the text of the span to a string of the same length."""


class LatexOptions(NamedTuple):
    """Names from the settings, without a backslash or star. Their arguments or contents are not prose."""

    ignored_macros: frozenset[str] = frozenset()
    ignored_environments: frozenset[str] = frozenset()


class MaskRule:
    """Replaces group `n` of each match of `pattern` using `replacements[n - 1]`, or the whole match if it has no
    groups.

    `pattern` is neither compiled nor run for text that lacks `required_substring`. A pattern that starts with a literal
    is searched twenty times as fast, so left context goes in a lookbehind after the literal. To run in linear time, a
    pattern must not scan past another occurrence of its own opening delimiter.
    """

    def __init__(self, required_substring: str, pattern: str, *replacements: Replacement | None) -> None:
        self.required_substring = required_substring
        self._pattern_source = pattern
        self._replacements = replacements

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._pattern_source, re.MULTILINE)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._replace_match, text)

    def _replace_match(self, match: re.Match[str]) -> str:
        replacement = self._replacements[0]
        if not match.re.groups and isinstance(replacement, str):
            return replacement * len(match[0])
        text = match.string
        position, match_end = match.span()
        parts: list[str] = []
        for group, replacement in enumerate(self._replacements, 1 if match.re.groups else 0):
            start, end = match.span(group)
            if replacement is not None and start < end:
                parts += (
                    text[position:start],
                    replacement * (end - start) if isinstance(replacement, str) else replacement(text[start:end]),
                )
                position = end
        parts.append(text[position:match_end])
        return "".join(parts)


def apply_rules(rules: Iterable[MaskRule], text: str) -> str:
    """Return `text` after applying `rules` in order, each to the result of the previous one."""
    for rule in rules:
        if rule.required_substring[:1] in text and rule.required_substring in text:  # memchr first.
            text = rule(text)
    return text


def make_character_replacement(character: str) -> MaskFunction:
    """Return the replacement for source that is rendered as `character`."""
    return lambda source: character.ljust(len(source), CONTINUATION)


def make_nested_pattern(opener: str, closer: str, content: str, depth: int = 6) -> str:
    """Return a pattern for balanced `opener` and `closer` around `content`. `depth` bounds the cost when unclosed."""
    inner = f"|{make_nested_pattern(opener, closer, content, depth - 1)}" if depth > 1 else ""
    return f"{re.escape(opener)}(?:{content}{inner})*+{re.escape(closer)}"


def make_delimited_rule(delimiter: str, content_replacement: Replacement | None = None) -> MaskRule:
    """Return a rule for inline markup such as `*emphasis*`: two of `delimiter`, at word boundaries in one paragraph.

    The delimiters are hidden. If `content_replacement` is given, it replaces the delimiters and the content.
    """
    escaped = re.escape(delimiter)
    content = rf"[^{re.escape(delimiter[0])}\n{RAW_BREAK}]"
    return MaskRule(
        delimiter,
        rf"({escaped}(?<![\w{escaped}\\]{escaped}))(?!\s)((?:{content}++|{SOFT_LINE_END})++)(?<!\s)({escaped})(?![\w{escaped}])",
        content_replacement or HIDDEN_MARKUP,
        content_replacement,
        content_replacement or HIDDEN_MARKUP,
    )


def mask_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Return `text` with each (start, end, mask code) of the sorted `spans` filled. The first of two overlaps wins."""
    parts: list[str] = []
    position = 0
    for start, end, mask_code in spans:
        if end > position:
            start = max(start, position)
            parts += text[position:start], mask_code * (end - start)
            position = end
    parts.append(text[position:])
    return "".join(parts)


_PRINTABLE_BYTES = b"\t\n" + bytes(range(0x20, 0x7F))
_CONTROL_CHARACTERS = [chr(code) for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"]
_UNICODE_SPACES = "\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# The soft hyphen, zero-width spaces and bidirectional controls.
_INVISIBLE_CHARACTERS = "\xad\u200b\u2060\ufeff\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_CHARACTER_REPLACEMENTS = dict.fromkeys([*_CONTROL_CHARACTERS, *_UNICODE_SPACES], SPACE) | dict.fromkeys(
    _INVISIBLE_CHARACTERS, HIDDEN_MARKUP
)

_CONFLICT_MARKERS = (
    MaskRule("<<<<<<<", r"\n(<{7}(?: .*)?)$", RAW_BREAK),
    MaskRule("|||||||", r"\n(\|{7}(?: .*)?)$", RAW_BREAK),
    MaskRule("=======", r"\n(={7})$", RAW_BREAK),
    MaskRule(">>>>>>>", r"\n(>{7}(?: .*)?)$", RAW_BREAK),
)
# A word that typesetting split at a line end. A common part of compounds, or a second hyphen, shows a real hyphen.
_LINE_END_HYPHEN_RULE = MaskRule(
    "-\n",
    r"-\n(?<=[^\W\d_][a-zß-öø-ÿ]-\n)(?<!\b(?:well|self|half)-\n)(?<!\b(?:non|all)-\n) {0,16}+"
    r"(?!(?:and|or|to|und|oder|based|like|specific|level|free|only|style|wide)\b)(?=[a-zß-öø-ÿ]{2,40}+(?!-\w))",
    HIDDEN_MARKUP,
)
# As PDF viewers copy it: a soft or typographic hyphen, or a hyphen with a trailing space.
_OTHER_LINE_END_HYPHEN = re.compile("\n(?:(?<=([\xad\u2010])\n)|(?<=([-\xad\u2010]) \n))")
_BLANK_LINES = re.compile(r"\n(?: ++\n)++")


def normalize_characters(text: str) -> str:
    """Return `text` with Unicode spaces, lone surrogates and control characters other than LF and tab replaced."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        return normalize_characters(text.encode(errors="replace").decode())
    # A few searches of the non-ASCII characters are many times faster than `translate` or a character class.
    if other_characters := data.translate(None, _PRINTABLE_BYTES).decode():
        for character in filter(other_characters.__contains__, _CHARACTER_REPLACEMENTS):
            text = text.replace(character, _CHARACTER_REPLACEMENTS[character])
    return text


def _normalize_line_end_hyphens(raw_mask: str, source: str) -> str:
    """Return `raw_mask`, which has two line feeds before `source`, with each hyphen at a line end as "-" and LF."""
    if source.isascii() and "- \n" not in source:
        return raw_mask
    characters = list(raw_mask) if (hyphens := list(_OTHER_LINE_END_HYPHEN.finditer(source))) else []
    for hyphen in hyphens:
        start = max(hyphen.start(1), hyphen.start(2)) + 2
        end = hyphen.end() + 2
        if raw_mask[start - 1].isalpha() and raw_mask[end - 1] == "\n" and raw_mask[end].islower():
            characters[start:end] = "-\n".ljust(end - start)
    return "".join(characters) or raw_mask


def build_mask(mask_markup: MaskFunction, source: str) -> str:
    """Return the final mask of `source`, whose markup `mask_markup` masks."""
    if source.startswith("\ufeff"):
        body = source.lstrip("\ufeff")
        return build_mask(mask_markup, body).rjust(len(source), HIDDEN_MARKUP)
    if "\r" in source:
        lines = source.split("\r\n")
        return _expand_crlf(build_mask(mask_markup, "\n".join(lines).replace("\r", "\n")), lines)
    raw_mask = mask_markup(apply_rules(_CONFLICT_MARKERS, f"\n\n{normalize_characters(source)}\n\n")).replace(
        "\t", SPACE
    )
    raw_mask = apply_rules([_LINE_END_HYPHEN_RULE], _normalize_line_end_hyphens(raw_mask, source))
    raw_mask = _BLANK_LINES.sub(lambda blank: RAW_BREAK * len(blank[0]), raw_mask).replace("\n\n", RAW_BREAK * 2)
    # A line end beside a break becomes part of it, so that a paragraph's mask is the same alone as among others.
    raw_mask = raw_mask.replace(RAW_BREAK + "\n", RAW_BREAK * 2).replace("\n" + RAW_BREAK, RAW_BREAK * 2)
    mask = raw_mask[2:-2].replace("\n", SPACE).replace(RAW_BREAK, BREAK).replace(RAW_COMMENT, COMMENT)
    return mask_secrets(source, mask)


def mask_embedded(parts: Sequence[tuple[str, str]], mask_markup: MaskFunction) -> str:
    """Return the raw mask of text that is embedded in another syntax, such as a JSON string or a run of comments.

    Each of `parts` is a slice of the source and the text that it decodes to, which is no longer. `mask_markup` masks
    the decoded text as a whole.
    """
    # The source is already normalized, so an invisible character must be restored for it to stay hidden.
    mask = build_mask(mask_markup, "".join(decoded for _, decoded in parts).replace(HIDDEN_MARKUP, "\xad"))
    mask = mask.replace(BREAK, RAW_BREAK).replace(COMMENT, RAW_COMMENT)
    masked_parts = []
    position = 0
    for source, decoded in parts:
        masked = mask[position : position + len(decoded)]
        last = masked[-1:] or HIDDEN_MARKUP
        is_mask_code = last in (SPACE, RAW_BREAK, RAW_COMMENT, HIDDEN_MARKUP, PLACEHOLDER)
        masked_parts.append(masked.ljust(len(source), last if is_mask_code else CONTINUATION))
        position += len(decoded)
    return "".join(masked_parts)


def _expand_crlf(mask: str, lines: list[str]) -> str:
    """Return `mask` with the code of each LF between `lines` doubled, for the CRLF in the source."""
    parts: list[str] = []
    start = 0
    for line in lines:
        end = start + len(line) + 1
        parts += mask[start:end], mask[end - 1 : end]
        start = end
    return "".join(parts[:-1])
