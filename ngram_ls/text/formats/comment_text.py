"""The text of a comment or docstring, without its delimiters: plain text with code, directives and doc tags."""

import re

from ngram_ls.text.formats import html_rules
from ngram_ls.text.formats import text as plain
from ngram_ls.text.formats.masking import RAW_BREAK, RAW_COMMENT, SOFT_LINE_END, MaskRule, apply_rules
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER

_LINE_START = r"\n[ \t]*+"
_LICENCE = re.compile(
    r"Permission is hereby granted|Redistribution and use in|Licensed (?:under|to) the|is free software|\bWARRANT[YI]"
)
_TOOLS = (
    "noqa|nosec|nolint|NOLINT\\w*|NOSONAR|pylint|pyright|mypy|ruff|flake8|isort|yapf|fmt|type|pragma|coding|vim?|go|lint"
    "|rubocop|swiftlint|(?i:c?spell|spell-?checker)|LocalWords|codespell|tslint|frozen_string_literal|typed|luacheck"
    "|stylua|phpcs|CHECKSTYLE|yaml-language-server|webpack[A-Z]\\w+|\\+[a-z0-9]+(?=:\\S)"
)
_DIRECTIVE = (
    rf"(?:{_TOOLS}) ?:|noqa\b|nolint\b|NOLINT|-\*-|\+build |@ts-|@flow\b|(?:end)?region\b(?! [a-z])|SPDX-|Copyright\b"
    r"|(?:eslint|prettier|biome|stylelint|jshint|clang-format|deno-lint|ktlint)(?:-| (?:on|off)\b| \S+:)|noinspection "
    r"|(?:istanbul|c8|v8) ignore|shellcheck \w+=|hadolint |vale (?:on|off)\b|sourceMappingURL=|syntax=|/(?:usr|bin)/"
    r"|#(?:cgo|(?:end)?region)\b|@diagnostic |globals? [\w$]++(?:, [\w$]++)*+ *+$|[Uu]sage: \S++ [-\[<]"
)

_NAME = r"[A-Za-z_$@][\w$]*+(?:(?:\.|::|->)[\w$]++|\[[^][\n]*+\])*+"
_CODE_LINE = re.compile(
    rf"""
    (?:(?:const|let|var|val|local|export|set|my|auto|mut|static|final|int|type|pub)\ ++)*+
        {_NAME}(?:,\ ?{_NAME})*+(?::\ {_NAME})?\ *+(?:[-+*/|&:]?=|<-)(?!=)\ *+
        (?!\w+\ [a-z]+\ [a-z]+\ [a-z]+\ )
    | (?:(?:return|await|yield|raise|throw|new|defer|go|assert|not)\ ++)*+
        {_NAME}!?\((?:.*[(,]|.*\)[;,]?)?$(?<![a-z]\ [a-z]\))
    | (?:def|class|fn|func|fun|function|sub|struct|enum|impl|interface)\ {_NAME}\ ?(?:[(<{{]|:$|$)
    | (?:from\ [\w.]++\ import|\#\ ?(?:include|define|ifn?def|endif|pragma))\b
    | (?:import|use|using|require|package|return|del|raise|yield|print|assert|await|puts|namespace
        |export\ default|attr_\w++)
        \ [^\s,]++(?:,\ [^\s,]++)*+(?:\ as\ \w++)?(?<!\.)$
    | var\ \w++\ [\w.*\[\]]++$ | (?:unsigned|signed|int|long|char|double|float|bool|struct|static|private|public)\ .*;$
    | (?:if|elif|else)\b.*:\ (?:continue|break|pass|return\b.*)$ | [a-z][\w-]*+\ --?[a-z][\w-]*+(?:\ \S++)?(?<!\.)$
    | import\ .*\ from\ ["']
    | (?:if|elif|while|for|with|except|else|try|switch|case)\b
        (?=.*:$)(?:.*[=<>(\[_.]|(?:\ \w++){{0,2}}:|\ \w++\ in\ \w++:)
    | (?:if|while|for)\ .*(?:[=<>]=?|\$|;).*\b(?:then|do)$
    | (?:SELECT|INSERT|UPDATE|DELETE|CREATE|DROP|ALTER|FROM|WHERE|RUN|COPY|ENV)\ (?=.*(?:[A-Z]{{3}}|[=;*/_])|\w+$)
    | (?:echo|sudo|rm|cp|mv|mkdir|cd|grep|curl|git|pip|npm|make|cat)\ (?=.*(?:[$|/"]|(?<=\ )-)|\S+$)
    | (?:sudo\ )?(?:apt|apt-get|brew|cargo|conda|dnf|gem|npm|pip3?|yarn|yum)\ (?:install|add|update|run)\b
    | \$\ | [}}\])] | (?:-\ (?=[a-z]))?[\w"'-]++:\ (?:["'\[{{\d]|\S++$)
    | .*(?:\{{|\ \\)$
    | (?=.*;$)(?:.*(?:[=\[*_]|\w\(|\+\+|<<|::|->)|(?:\S++\ ){{0,2}}\S++$)
    """,
    re.VERBOSE,
)
_SEVERAL_WORDS = re.compile(r"(?:\b[A-Za-z']++[,.]? ){5}")
_STRING_LITERAL = re.compile(r""""[^"\n]*+"|(?<!\w)'[^'\n]*+'""")


def _mask_code_line(line: str) -> str:
    """Return `line` masked if it is commented-out code: it has the syntax of a statement, and no run of words."""
    code = re.split(r" (?:#|//) ", line.rstrip(), maxsplit=1)[0].rstrip()
    is_code = _CODE_LINE.match(code) and not _SEVERAL_WORDS.search(_STRING_LITERAL.sub("''", code))
    return RAW_BREAK * len(line) if is_code else line


_TYPE = r"\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}"
_BLOCK_RULES = (
    MaskRule("```", rf"{_LINE_START}(```.*+(?:\n(?![ \t]*+```|\Z).*+)*+(?:\n[ \t]*+```)?)", RAW_BREAK),
    MaskRule(">>>", rf"{_LINE_START}(>>>(?:.++|{SOFT_LINE_END})*+)", RAW_BREAK),
    MaskRule("iex>", rf"{_LINE_START}(iex>(?:.++|{SOFT_LINE_END})*+)", RAW_BREAK),
    MaskRule("code", r"[@\\]code\b(?<!\{@code)(?:[^@\\]++|[@\\](?!(?:end)?code))*+[@\\]endcode", RAW_BREAK),
    MaskRule("@example", r"@examples?\b(?:.*+\n(?![ \t]*+@|\Z))*+.*+", RAW_BREAK),
    # A block that is indented further than the line before it, after a blank line or a heading such as "Usage:".
    MaskRule(
        "\n",
        r"\n([ \t]*+)(?:(?:Usage|Examples?):|\S.*+\n[ \t]*+(?=\n)(?<![a-z]s:\n))"
        r"((?:(?:\n[ \t]*+(?=\n))*+\n(?:\1 {3}|\1 ?\t| ?\t(?<!\t\t)(?<=\n\t))(?![ \t]*+(?:[-*+]|\d++\.) ).*+)++)",
        None,
        RAW_BREAK,
    ),
    MaskRule("", rf"{_LINE_START}((?:{_DIRECTIVE}).*+)", RAW_COMMENT),
    MaskRule(" #", rf" (#++ ?(?:{_DIRECTIVE}).*+)", RAW_COMMENT),
    MaskRule("ngram-ls:", plain.DIRECTIVE, RAW_COMMENT),
)
_TAG_RULES = (
    # Javadoc, JSDoc, Doxygen, PHPDoc, YARD and roxygen.
    MaskRule("{@", r"\{@\w++(?:[^{}]++|\{[^{}]*+\})*+\}", PLACEHOLDER),
    MaskRule(
        "",
        rf"{_LINE_START}([@\\](?:t?param|arg|argument|prop|property|field|throws|exception|raise|retval|var|template)\b"
        rf"(?:\[[a-z, ]*+\])?(?: ++{_TYPE}| ++\[[^][\n]*+\](?= [a-z])| ++\S++(?= ++[&.]*+\$))? *+\S*+(?: ++-(?= ))?"
        r"|[@\\](?:author|see|since|version|type|typedef|class|module|package|name|file|alias|extends|import\w*+"
        r"|implements|link|ingroup|defgroup|rdname|inherit\w*+|copyright|license|memberof|namespace|callback|fn)\b.*+"
        rf"|[@\\][A-Za-z]++(?: ++{_TYPE}| ++\[[^][\n]*+\])?)",
        RAW_BREAK,
    ),
    MaskRule("", r"[@\\](?<!\w.)(?:[acpe]|ref) \w++", PLACEHOLDER),
    # Sphinx.
    MaskRule(":`", rf":(?<![\w:]:)[\w:.+-]++`(?:[^`\n]++|{SOFT_LINE_END})++`", PLACEHOLDER),
    MaskRule(":", rf"{_LINE_START}(:(?:r?type|vartype|meta)\b.*+|:\w[^:\n]*+:|\.\. [\w:-]+::)", RAW_BREAK),
    # The parameter lists of NumPy, Google and Rust docstrings, and labels such as "TODO(name):".
    MaskRule(" : ", rf"{_LINE_START}(\**+\w++(?:, \w++)*+ : .*+)", RAW_BREAK),
    MaskRule(":", rf"{_LINE_START}(\**+[\w.]++(?: ?\([^()\n]*+\))?:)(?=\s)", RAW_BREAK),
    MaskRule(" -", rf"{_LINE_START}(\w++ ++--?)(?= )", RAW_BREAK),
    MaskRule("", r"(?:TODO|FIXME|XXX|HACK)\b(?:\([^()\n]*+\))?:?", RAW_BREAK),
)
_CODE_LINE_RULE = MaskRule("", rf"{_LINE_START}([^\s{RAW_BREAK}{RAW_COMMENT}].{{0,300}}+)$", _mask_code_line)
_INLINE_RULES = (
    MaskRule(
        "`", rf"`++(?:[^`'\n{RAW_BREAK}]{{1,40}}+'(?![^`\n]*+`(?!\w))|(?:[^`\n]++|{SOFT_LINE_END})++`++)", PLACEHOLDER
    ),
    MaskRule("</c>", r"<c>[^<]*+</c>", PLACEHOLDER),
    MaskRule("ref", r"<(?:see|paramref|typeparamref) [^<>]*/>", PLACEHOLDER),
    *html_rules.TAG_RULES,
    MaskRule("](", r"(\[)[^][]*+(\]\([^\s()]*+\))", HIDDEN_MARKUP, HIDDEN_MARKUP),
    # A quoted or bracketed word, a call, a qualified name, or a name in camel case.
    MaskRule(
        "",
        r"""(?<![\w'])(?:(?:'[\w.-]++'|"[\w.-]++"|\[[\w.:]++\]|\{\w*+\}|\|\w++\||\+\w++\+|%\w++)(?!\w)"""
        r"|[A-Za-z_]\w*+(?:\((?!s\))[^()\n]{0,80}+\)|\[[^][\n]{0,40}+\]|(?:(?:\.|->|\#)\w++)++)|[a-z]++[A-Z]\w*+)",
        PLACEHOLDER,
    ),
    # Comments often omit the full stop at the end of a line.
    MaskRule("\n", r"\n(?=[ \t]*+[A-Z][a-z])", RAW_BREAK),
    html_rules.ENTITY_RULE,
)


def mask_markup(text: str) -> str:
    if _LICENCE.search(text, 0, 1000) and "ngram-ls:" not in text:
        return RAW_BREAK * len(text)
    return plain.mask_markup(apply_rules((*_BLOCK_RULES, *_TAG_RULES, _CODE_LINE_RULE, *_INLINE_RULES), text))
