"""reStructuredText, with Sphinx's directives and roles."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    MaskRule,
    apply_rules,
    make_delimited_rule,
    mask_spans,
)
from ngram_ls.text.formats.text import mask_bullets
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

# A line that starts explicit markup, or a line whose "::" introduces a literal block.
_OPENER = re.compile(
    r"\n(?P<indent>[ \t]*+)(?:\.\.(?=\s) *+"
    r"(?:(?P<footnote>\[[^][\s]++\])|(?P<target>[_|])|(?P<name>[\w:.+-]+?) ?::(?=\s))?"
    r"|(?P<bullet>[-*+] ++|[\d#]{1,3}\. ++)?.*(?P<colons>::) *+$)",
    re.MULTILINE,
)
_CODE_DIRECTIVE = re.compile(
    r"(?i)code|literal|highlight|math|raw|include|toctree|doctest|^test|ipython|jupyter|plot|graph$|graphviz|uml"
    r"|mermaid|csv-table|productionlist|autosummary|^index|^meta|image|console|prompt|tabularcolumns"
)
# The rest of the first line is prose in these, and a name or a signature in any other.
_PROSE_ARGUMENT_DIRECTIVE = re.compile(
    r"(?i)(?:admonition|attention|caution|danger|error|hint|important|note|tip|warning|seealso|todo|topic|sidebar"
    r"|rubric|centered|(?:list-)?table|impl-detail)$"
)
_VERSION_DIRECTIVES = ("versionadded", "versionchanged", "versionremoved", "deprecated")
_VERSION = re.compile(r" *\S*")
_HEADER = re.compile(r".*+(?:\n[ \t]++(?![ \t]*+(?:\n|\.\. )).*+)*+")
_VISIBLE_OPTION = re.compile(
    r".*+(?:\n[ \t]++:(?!alt:|caption:).*+)*+\n[ \t]++:(?:alt|caption): (.++(?:\n[ \t]++[^\s:].*+)*+)"
)
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")


@lru_cache(maxsize=64)
def _compile_indented_block_pattern(indent: str) -> re.Pattern[str]:
    """Return a pattern for the rest of a line and the following lines that are indented beyond `indent`."""
    deeper = rf"{indent}[ \t]" if "\t" in indent else rf" {{{len(indent) + 1}}}| *+\t"
    return re.compile(rf".*+(?:(?:\n[ \t]*+(?=\n))*+\n(?:{deeper}).*+)*+")


def _skip_pattern(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _find_non_prose_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and mask code of the explicit markup and literal blocks of `text` that are not prose."""
    position = 0
    while opener := _OPENER.search(text, position):
        start = opener.end("indent")
        position = opener.end()
        name = opener["name"]
        body = _compile_indented_block_pattern(opener["indent"] + SPACE * len(opener["bullet"] or ""))
        mask_code = RAW_BREAK
        if opener["colons"]:
            # After a word, one of the two colons is rendered.
            start = opener.start("colons") + (not text[opener.start("colons") - 1].isspace())
            position = _skip_pattern(body, text, position)
        elif opener["target"] or (name and _CODE_DIRECTIVE.search(name)):
            position = _skip_pattern(body, text, position)
        elif name in _VERSION_DIRECTIVES:
            position = _skip_pattern(_VERSION, text, position)
        elif name and not _PROSE_ARGUMENT_DIRECTIVE.match(name):
            position = _skip_pattern(_HEADER, text, position)
        elif not name and not opener["footnote"]:
            mask_code = RAW_COMMENT
            if not _BLANK_LINE.match(text, position):
                position = _skip_pattern(body, text, position)
        if name and (option := _VISIBLE_OPTION.match(text, opener.end(), position)):
            yield start, option.start(1), mask_code
            start = option.end(1)
        yield start, position, mask_code


def _mask_table(table: str) -> str:
    return re.sub(r"[=+-]{3,}| {2,}+|\||\n(?=.)", lambda border: RAW_BREAK * len(border[0]), table)


_QUOTED = rf"(?:[^`\n{RAW_BREAK}]++|{SOFT_LINE_END})"
_TITLE = rf"(?:[^`<\n]++|{SOFT_LINE_END})++"
_TARGET = r"<(?<=\s<)[^`<>]*+>`"
_RULES = (
    MaskRule(">>>", rf"\n[ \t]*+(>>>(?:.++|{SOFT_LINE_END})*+)", RAW_BREAK),
    MaskRule("__ ", r"\n[ \t]*+(__ .*)", RAW_BREAK),
    MaskRule("", r"""\n[ \t]*+(([-=~^"'`#*+_.:<>])\2{2,}+)[ \t]*$""", RAW_BREAK),
    MaskRule("``", rf"``(?<!\w``)(?!\s)(?:{_QUOTED}|`(?!`))++``++", PLACEHOLDER),
    MaskRule(":`", r"(:(?<!\w:)(?:emphasis|strong|dfn|term|t|title):`)[^`<]++(`)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule(
        ">`", rf"(:(?<![\w:]:)(?:ref|doc|term|download|numref):`){_TITLE}({_TARGET})", HIDDEN_MARKUP, HIDDEN_MARKUP
    ),
    MaskRule(":`", rf":(?<![\w:]:)[\w:.+-]++`{_QUOTED}++`", PLACEHOLDER),
    MaskRule(">`_", rf"(`(?<!\w`))(?!\s){_TITLE}({_TARGET}__?)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("`_", rf"(`(?<!\w`))(?![\s<]){_QUOTED}++(`__?)", HIDDEN_MARKUP, HIDDEN_MARKUP),
    MaskRule("`", rf"`(?<!\w`)(?!\s){_QUOTED}++`(?::[\w-]++:|__?)?", PLACEHOLDER),
    MaskRule("== ", rf"\n[ \t]*+(==++(?: ++==++)++(?:.++|{SOFT_LINE_END})*+)", _mask_table),
    MaskRule("+-", rf"\n[ \t]*+(\+-[-+]++(?:.++|{SOFT_LINE_END})*+)", _mask_table),
    # Options of a directive, then fields.
    MaskRule(":", r"\n[ \t]*+(:(?:alt|caption|synopsis): )", RAW_BREAK),
    MaskRule(
        ":", r"\n[ \t]*+(:(?:param|arg|key|keyword|var|ivar|raises?|returns?|yields?)\b[^:\n]*+:)(?=\s)", RAW_BREAK
    ),
    MaskRule(":", r"\n[ \t]*+(:[\w-][^:\n]*+:(?: ++\S++){0,3}+ *+$|:[\w-][^:\n]*+:(?= ))", RAW_BREAK),
    MaskRule("]_", r"\[[^][\s]++\]_", PLACEHOLDER),
    MaskRule("|", r"\|(?<!\w\|)\w[^|\n]*+(?<! )\|_{0,2}", PLACEHOLDER),
    MaskRule("_", rf"_(?<=[^\W_]_)_?(?=[\s.,;:){RAW_BREAK}])", HIDDEN_MARKUP),
    MaskRule("| ", r"\n[ \t]*+(\|)(?=\s)", SPACE),
    MaskRule("#. ", r"\n[ \t]*+(#\. )", RAW_BREAK),
    MaskRule("* - ", r"\n[ \t]*+(\* - )", RAW_BREAK),
    make_delimited_rule("**"),
    make_delimited_rule("*"),
    MaskRule("\\", r"(\\ ?)\\?", HIDDEN_MARKUP),
)
# A term, with its definition indented below it.
_DEFINITION_TERM_RULE = MaskRule("\n ", rf"\n\n([ \t]*+)[^\s{RAW_BREAK}].*+(\n)(?=\1[ \t]++\S)", None, RAW_BREAK)


def mask_markup(text: str) -> str:
    return apply_rules(
        [_DEFINITION_TERM_RULE], mask_bullets(apply_rules(_RULES, mask_spans(text, _find_non_prose_blocks(text))))
    )
