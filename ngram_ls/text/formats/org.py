"""Org mode."""

import re

from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    MaskRule,
    apply_rules,
    make_delimited_rule,
)
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

_LINE_START = r"\n[ \t]*+"


def _make_block_pattern(names: str) -> str:
    """Return a pattern for a block of one of `names`. An unclosed one ends at a heading or at the next such block."""
    delimiter = rf"[ \t]*+#\+(?i:(?:begin|end)_(?:{names}))\b"
    return rf"{_LINE_START}(#\+(?i:begin_(?:{names}))\b.*+(?:\n(?!{delimiter}|\*++ |\Z).*+)*+)"


def _mask_table_row(row: str) -> str:
    return row.replace("|", RAW_BREAK)


def _mask_heading(line: str) -> str:
    markup = r"^\*++ ++(?:(?:TODO|DONE|NEXT|WAITING|CANCELL?ED|COMMENT)\b *+)?(?:\[#\w\])?|(?<=\s):[\w@#%:]++\s*+$|\n"
    return re.sub(markup, lambda match: RAW_BREAK * len(match[0]), line)


def _make_verbatim_rule(marker: str) -> MaskRule:
    body = rf"(?:[^{marker}\n{RAW_BREAK}]++|{SOFT_LINE_END}|{marker}(?=\w)(?<!\s{marker})(?<![-('\"{{]{marker}))"
    return MaskRule(
        marker, rf"{marker}(?<![^\s('\"{{{RAW_BREAK}|/*_\[-]{marker})(?!\s){body}++(?<!\s){marker}++(?!\w)", PLACEHOLDER
    )


_RULES = (
    MaskRule("#+", _make_block_pattern("src|example|export|latex|html"), RAW_BREAK),
    MaskRule(
        "#+",
        rf"{_LINE_START}(#\+(?i:begin_comment)(?:.*+\n(?![ \t]*+#\+(?i:(?:begin|end)_comment)))*+.*+"
        r"(?=\n\s*+#\+(?i:end)))",
        RAW_COMMENT,
    ),
    MaskRule(":alt ", rf"{_LINE_START}(#\+(?i:attr_)\w++:.*?:alt )(?:[^\n ]++| (?!:))*+(.*+)", RAW_BREAK, RAW_BREAK),
    MaskRule(
        "#+",
        rf"{_LINE_START}(#\+(?i:title|subtitle|caption|description):).*+(?=\n)|{_LINE_START}(#\+.*+)",
        RAW_BREAK,
        RAW_BREAK,
    ),
    MaskRule("#", rf"{_LINE_START}(#(?: .*+)?)$", RAW_COMMENT),
    MaskRule(":END:", rf"{_LINE_START}(:(?:PROPERTIES|LOGBOOK):(?:{_LINE_START}(?:[:-]|CLOCK:).*+)*+)", RAW_BREAK),
    MaskRule(
        ":", rf"{_LINE_START}(:(?: .*+)?|:[\w+-]++:(?: .*+)?|(?:SCHEDULED|DEADLINE|CLOSED|CLOCK): .*+)$", RAW_BREAK
    ),
    MaskRule(
        "\\begin{", rf"\\begin\{{(?:[^\\\n]++|\\(?!begin|end)|{SOFT_LINE_END})*+(?:\\end\{{[\w*]++\}})?", PLACEHOLDER
    ),
    MaskRule("[[", r"(\[\[[^][]++\]\[)[^][]++(\]\])", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("[[", r"\[\[[^][]++\]\]", PLACEHOLDER),
    _make_verbatim_rule("="),
    _make_verbatim_rule("~"),
    MaskRule("src_", r"src_\w{1,30}+(?:\[[^][\n]*+\])?\{[^{}\n]*+\}", PLACEHOLDER),
    MaskRule("{{{", r"\{\{\{[^{}]*+\}\}\}", PLACEHOLDER),
    MaskRule("@@", r"@@\w++:[^@\n]*+@@", HIDDEN_MARKUP),
    MaskRule("$", rf"\$\$(?:[^$\n]++|{SOFT_LINE_END})++\$\$|\$(?<!\w\$)(?!\s)[^$\n]++(?<!\s)\$(?!\w)", PLACEHOLDER),
    MaskRule(
        "\\",
        rf"\\(?<!\\\\)[(\[](?:[^\\\n]++|\\[^][()]|{SOFT_LINE_END})*+\\[])]|\\[A-Za-z]++(?:\{{[^{{}}\n]*+\}})*+",
        PLACEHOLDER,
    ),
    MaskRule("\\\\\n", r"\\\\$", SPACE),
    MaskRule(
        "[fn:",
        rf"\n(\[fn:[\w-]++\])|(\[fn:[\w-]++\])|(\[fn:[\w-]*+:)[^][{RAW_BREAK}]*+(\]?)",
        RAW_BREAK,
        HIDDEN_MARKUP,
        RAW_BREAK,
        RAW_BREAK,
    ),
    MaskRule("cite", r"\[cite[:/][^][]*+\]", PLACEHOLDER),
    MaskRule("-", r"[<\[]\d{4}-\d\d-\d\d[^][<>\n]*+[]>]", PLACEHOLDER),
    MaskRule("[", r"\[\d*+(?:%|/\d*+)\]", HIDDEN_MARKUP),
    MaskRule("<<", r"<<<?[^<>\n]++>>>?", HIDDEN_MARKUP),
    MaskRule("--", rf"{_LINE_START}(\|-.*+|-{{5,}}+$)", RAW_BREAK),
    MaskRule("|", rf"{_LINE_START}(\|.*+)", _mask_table_row),
    MaskRule(" ::", rf"{_LINE_START}[-+] [^:\n]*+(::)(?=\s)", RAW_BREAK),
    MaskRule("", rf"{_LINE_START}((?:[-+]|(?<=[ \t])\*|\d++[.)]) (?:\[[ xX-]\] )?)", RAW_BREAK),
    MaskRule("\n*", r"\*(?<=\n\*)\**+ .*+\n", _mask_heading),
    make_delimited_rule("*"),
    MaskRule(
        "/",
        rf"(/(?<![^\s('\"{RAW_BREAK}{HIDDEN_MARKUP}]/))(?!\s)(?:[^/\n{RAW_BREAK}]++|{SOFT_LINE_END})++(?<!\s)(/)(?![\w/])",
        HIDDEN_MARKUP,
        HIDDEN_MARKUP,
    ),
    make_delimited_rule("_"),
    make_delimited_rule("+"),
)


def mask_markup(text: str) -> str:
    return apply_rules(_RULES, text)
