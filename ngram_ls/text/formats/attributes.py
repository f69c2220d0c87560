"""Visible text that markup holds in attributes and options: titles, descriptions, captions and alt text."""

import re
from functools import partial

from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    MaskFunction,
    MaskRule,
    apply_rules,
    make_character_replacement,
    make_delimited_rule,
)
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

_KEYS = (
    r"(?i:alt|(?:sub|link|short)?title|description|summary|abstract|excerpt|caption|aria-label|placeholder"
    r"|(?:fig|tbl|tab|lst)[-.](?:alt|s?cap|subcap))"
)
_QUOTED_VALUE = r"""\"(?P<double>(?:[^"\\]++|\\.)*+)"|'(?P<single>(?:[^']++|'')*+)'"""
_ATTRIBUTE = re.compile(rf"(?<![\w.:@-]){_KEYS} ?= ?\{{?(?:{_QUOTED_VALUE})")


def compile_field_pattern(line_prefix: str) -> re.Pattern[str]:
    """Return a pattern for a YAML or TOML field with visible text, each line of which starts with `line_prefix`."""
    return re.compile(
        rf"""^{line_prefix}(?P<indent>[ \t]*+){_KEYS}[ \t]*+[:=][ \t]*+(?:
            \"\"\"\s*+(?P<multiline>(?:[^"]++|"(?!""))*+)\"\"\"|{_QUOTED_VALUE}
            |(?:[>|][-+\d]*+[ \t]*+)?(?:\n{line_prefix}(?P=indent)[ \t]++)?(?![\w-]++:\s|-\s)
             (?P<plain>[^\s\[{{&*!\#"'](?:[^\n\ ]++|\ (?!\#))*+
             (?:\n(?:[ \t]*+\n)*+{line_prefix}(?P=indent)[ \t]++.++)*+))""",
        re.MULTILINE | re.VERBOSE,
    )


_VALUE_RULES = (
    MaskRule("|", r"\n([ \t]*+(?:#|//|%%)\|)", SPACE),
    MaskRule("`", r"`[^`\n]++`", PLACEHOLDER),
    MaskRule("$", r"\$(?![\s\d])[^$\n]++\$", PLACEHOLDER),
    MaskRule("{", r"\$?\{[{%<]?[^{}\n]*+\}\}?", PLACEHOLDER),
    MaskRule("<", r"<[^<>\n]*+>", SPACE),
    MaskRule("](", r"(\[)[^][]*+(\]\([^\s()]*+\))", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule('\\"', r'\\"', make_character_replacement('"')),
    MaskRule("\\'", r"\\'", make_character_replacement("'")),
    MaskRule("''", "''", make_character_replacement("'")),
    MaskRule("\\", r"\\(?<!\\\\)[nt]", SPACE),
    MaskRule("\\", r"\\++\w*+", PLACEHOLDER),
    make_delimited_rule("**"),
    make_delimited_rule("*"),
    make_delimited_rule("_"),
)


def mask_except_values(pattern: re.Pattern[str], mask_code: str, markup: str) -> str:
    """Return `markup` filled with `mask_code`, except for the last group of each match of `pattern`, between breaks."""
    parts: list[str] = []
    position = 0
    for match in pattern.finditer(markup):
        start, end = match.span(match.lastindex or 0)
        if position < start < end:
            parts += mask_code * (start - 1 - position), RAW_BREAK, apply_rules(_VALUE_RULES, markup[start:end])
            parts.append(RAW_BREAK * (end < len(markup)))
            position = end + 1
    return "".join(parts).ljust(len(markup), mask_code)


def make_attribute_replacement(mask_code: str) -> MaskFunction:
    """Return a replacement that fills markup with `mask_code`, except for values such as that of `alt="…"`."""
    return lambda markup: (
        mask_except_values(_ATTRIBUTE, mask_code, markup) if "=" in markup else mask_code * len(markup)
    )


mask_front_matter_fields = partial(mask_except_values, compile_field_pattern(""), RAW_BREAK)
_OPTION_PREFIX = r"[ \t]*+(?:\#|//|%%)\|"
_CHUNK_OPTION = compile_field_pattern(_OPTION_PREFIX)
_CAPTION_LIST = re.compile(rf"^{_OPTION_PREFIX} *+{_KEYS}: *+(?:\[.*+|(?:\n{_OPTION_PREFIX} *+- .*+)++)", re.MULTILINE)
_LIST_ITEM = re.compile(rf"""{_QUOTED_VALUE}|(?<=[| ]- )([^\s"'].*+)""")
_CHUNK_HEADER = re.compile(r"(.*+)((?:\n[ \t]*+(?:#|//|%%)\|.*+)*+)")


def mask_code_chunk(chunk: str) -> str:
    """Return the raw mask of an executable `chunk`: captions in its first line and its `#|` options are prose."""
    header = _CHUNK_HEADER.match(chunk)
    assert header
    options = mask_except_values(_CHUNK_OPTION, RAW_BREAK, header[2])
    for captions in _CAPTION_LIST.finditer(header[2]):
        items = mask_except_values(_LIST_ITEM, RAW_BREAK, captions[0])
        options = options[: captions.start()] + items + options[captions.end() :]
    return (mask_except_values(_ATTRIBUTE, RAW_BREAK, header[1]) + options).ljust(len(chunk), RAW_BREAK)
