"""LaTeX, scanned from one special character to the next. Text with no preamble is body text."""

import re
import unicodedata
from functools import cache, cached_property

from ngram_ls.text.formats import latex_names as names
from ngram_ls.text.formats.masking import (
    RAW_BREAK,
    RAW_COMMENT,
    SOFT_LINE_END,
    LatexOptions,
    MaskRule,
    apply_rules,
    make_character_replacement,
    make_nested_pattern,
)
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER, SPACE
from ngram_ls.text.text_buffer import TextBuffer

_GROUP = make_nested_pattern("{", "}", rf"[^{{}}\\%\n]++|\\.|%(?=\w\w)|%.*+|\\?{SOFT_LINE_END}")
_OPTION = rf"\[(?:[^][{{}}\n]++|\{{[^{{}}\n]*+\}}|{SOFT_LINE_END})*+\]"
# An unclosed argument ends at the next whitespace.
_ARGUMENT = rf"(?:{_GROUP}|\{{[^\s{{}}]*+)"

_SPECIAL_TOKEN = re.compile(r"\\(?:[A-Za-z@]++\*?|[\s\S])|[{}&$%]|\n(?=[ \t]*+\n)")
_ACCENTED_LETTER = re.compile(r" *+(?:\{(?:\\(?=[ij]))?([A-Za-z])\}|\\([ij])\b(?:\{\}| )?|([A-Za-z]))")
_AFTER_LETTER = re.compile(r"\{\}| *")
_ENVIRONMENT = re.compile(r"\\(begin|end) ?\{([^\s{}\\]++)\}")
_MATHS_PATTERNS = {
    opener: re.compile(
        rf"{re.escape(opener)}(?:[^\\\n%{dollar}]++|%.*+|\\[^][()]|{SOFT_LINE_END})++{re.escape(closer)}"
    )
    for opener, closer, dollar in (("$", "$", "$"), ("$$", "$$", "$"), ("\\(", "\\)", ""), ("\\[", "\\]", ""))
}
_REST_OF_WORD = re.compile(r"\S*")
_REST_OF_PARAGRAPH = re.compile(rf"(?:.++|{SOFT_LINE_END})*+")
_VERBATIM = re.compile(r"(?:\[[^][\n]*+\])?(?:\{\w++\}(?=[|!+{]))?(?:\{[^{}\n]*+\}|([^\w\s{])(?:.*?\1|.*))?")
_SKIPPED_BRANCH = re.compile(r"(?:[^\\]++|\\(?!if|fi\b|else\b))*+\\(?:fi|else)\b")
_SEVERAL_WORDS = re.compile(r"\{[^{}=_\n]{0,60}?[^\W\d_]{2}[,.:;]?\s+[^\W\d_]{2}")
_PREAMBLE_TOKEN = re.compile(r"(\\title\{[^{}]*+\}|%.*+\n)|\\.|[^%\\]++")
_NEXT_ARGUMENT = re.compile(rf"(?:{_OPTION})?\{{(?!\}})")
_ARGUMENT_END = "}"
"""A closing code that is a break if another argument follows, and hidden otherwise."""
_CONTROL_SYMBOLS = {
    "-": HIDDEN_MARKUP,
    "/": HIDDEN_MARKUP,
    "@": HIDDEN_MARKUP,
    "!": HIDDEN_MARKUP,
    "]": PLACEHOLDER,
    ")": PLACEHOLDER,
}

_ITEM_LABELS = MaskRule("\\item[", r"(\\item\[)[^][\n%$]*+(\])", RAW_BREAK, RAW_BREAK)
_ALT_TEXT = MaskRule(
    "alt",
    r"^[^%\n\\]*+(?:\\centering *+)?(\\includegraphics\[[^][{}\n]*?\balt ?= ?\{)[^{}]*+(\}[^][]*+\]\{[^{}]*+\})",
    RAW_BREAK,
    RAW_BREAK,
)
_THEOREM_TITLE = MaskRule(
    "}[",
    r"^[ \t]*+(\\begin\{(?:theorem|lemma|corollary|proposition|definition|example|exercise|remark|proof)\*?\}\[)"
    r"[^][\n%=]*+(\])",
    RAW_BREAK,
    RAW_BREAK,
)
_BOX_TITLE = MaskRule(
    "title",
    r"^[ \t]*+(\\begin\{(?:tcolorbox|mdframed)\}\[[^][{}\n]*?title ?= ?\{?+)[^][{}\n%,]*+([^][\n%]*+\])",
    RAW_BREAK,
    RAW_BREAK,
)
_TITLE_RULES = (_ITEM_LABELS, _ALT_TEXT, _THEOREM_TITLE, _BOX_TITLE)
_BABEL_LETTERS = str.maketrans("aouAOUsz", "äöüÄÖÜßß")
# A chapter file has no preamble that names babel, so a straight quote is a shorthand where it can be no quotation mark.
_NO_CLOSING_QUOTE = r"""(?!(?:[^"\n]|"[A-Za-z`]|\n(?!\n)){0,600}+"(?!['=|-]))"""
_BABEL_SHORTHANDS = (
    MaskRule(
        '"',
        rf'"(?:(?<=[A-Za-z].)[aousz]|(?<=[A-Z].)[AOU]|[aouAOU](?=[a-z]){_NO_CLOSING_QUOTE})',
        lambda shorthand: shorthand[1].translate(_BABEL_LETTERS) + CONTINUATION,
    ),
    MaskRule('"', r'"(?<=[a-z].)[-|"](?=[a-zäöü])', HIDDEN_MARKUP),
    MaskRule('"=', r'"(?<=\w.)=(?=\w)', make_character_replacement("-")),
    MaskRule('"`', '"`', make_character_replacement("„")),
    MaskRule("\"'", r"\"(?<=\S.)'", make_character_replacement("“")),
)
_LIGATURES = (
    MaskRule("~", "~", SPACE),
    MaskRule("``", "``", make_character_replacement("“")),
    MaskRule("''", "''", make_character_replacement("”")),
    MaskRule("`", "`", "‘"),
    MaskRule("---", "---", make_character_replacement("—")),
    MaskRule("--", "--", make_character_replacement("–")),
)


@cache
def _compile_arguments_pattern(argument_count: int) -> re.Pattern[str]:
    """Return a pattern for up to `argument_count` braced arguments, with the optional arguments before each."""
    options = rf"(?:{_OPTION}|<[\d+,-]++>|\([lr]{{1,2}}\))*+"
    return re.compile(
        rf"{options}(?:{options}{_ARGUMENT}){{0,{argument_count}}}+"
        + (options if argument_count == names.MAX_ARGUMENTS else "")
    )


@cache
def _compile_definition_pattern() -> re.Pattern[str]:
    body = make_nested_pattern("{", "}", r"[^{}\\%]++|\\[\s\S]|%.*+", depth=12)
    return re.compile(rf"(?:=?\\[A-Za-z@]++){{0,2}}+(?:#\d|{_OPTION}|[ \t]*+%?\n?[ \t]*+{body})*+")


class _Scanner:
    def __init__(self, text: str, options: LatexOptions) -> None:
        self._text = text
        self._options = options
        self._closing_codes: list[str] = []  # The mask code for the closing brace of each open group.

    def build_raw_mask(self) -> str:
        text = self._text
        parts: list[str] = []
        position = 0
        while special := _SPECIAL_TOKEN.search(text, position):
            start = special.start()
            masked = self._mask_token(special[0], start, special.end())
            parts += text[position:start], masked
            position = start + len(masked)
        parts.append(text[position:])
        return "".join(parts)

    def _mask_token(self, token: str, start: int, end: int) -> str:
        """Return the raw mask from `start` for `token`, which ends at `end`, and for any arguments that it consumes."""
        match token:
            case "{":
                self._closing_codes.append(HIDDEN_MARKUP)
                return HIDDEN_MARKUP
            case "}":
                mask_code = self._closing_codes.pop() if self._closing_codes else HIDDEN_MARKUP
                if mask_code != _ARGUMENT_END:
                    return mask_code
                if not _NEXT_ARGUMENT.match(self._text, end):
                    return HIDDEN_MARKUP
                self._closing_codes.append(RAW_BREAK)
                return RAW_BREAK * (self._skip_pattern(_NEXT_ARGUMENT, end) - start)
            case "\n":
                self._closing_codes.clear()
                return token
            case "&":
                return RAW_BREAK
            case "%":
                return RAW_COMMENT * (self._text.index("\n", start) - start)
            case "$" | "\\(" | "\\[":
                maths = _MATHS_PATTERNS["$$" if self._text.startswith("$$", start) else token].match(self._text, start)
                return PLACEHOLDER * ((maths.end() if maths else self._skip_pattern(_REST_OF_WORD, end)) - start)
            case "\\\n":
                return SPACE
            case "\\\\":
                return RAW_BREAK * (self._skip_pattern(_compile_arguments_pattern(0), end) - start)
        name = token[1:].removesuffix("*")
        if name in names.ACCENTS and (letter := _ACCENTED_LETTER.match(self._text, end)):
            accented = unicodedata.normalize("NFC", "".join(letter.groups("")) + names.ACCENTS[name])
            return accented.ljust(letter.end() - start, CONTINUATION)
        if name in names.LETTERS:
            return names.LETTERS[name].ljust(self._skip_pattern(_AFTER_LETTER, end) - start, CONTINUATION)
        if name in names.SYMBOLS:
            return names.SYMBOLS[name].ljust(end - start, CONTINUATION)
        if len(token) == 2 and not name.isalpha():
            return name + CONTINUATION if name and name in "%$&#_{}" else _CONTROL_SYMBOLS.get(name, SPACE) * 2
        mask_code, end = self._scan_macro(name, start, end)
        return mask_code * (end - start)

    def _scan_macro(self, name: str, start: int, end: int) -> tuple[str, int]:
        """Return the mask code of the macro `name` at `start:end`, and the offset at which prose resumes."""
        if name in ("begin", "end") and (delimiter := _ENVIRONMENT.match(self._text, start)):
            return self._scan_environment(delimiter)
        if name in self._options.ignored_macros:
            return PLACEHOLDER, self._skip_pattern(_compile_arguments_pattern(names.MAX_ARGUMENTS), end)
        if name in ("verb", "Verb", "lstinline", "mintinline"):
            return PLACEHOLDER, self._skip_pattern(_VERBATIM, end)
        if name == "iffalse":
            return RAW_COMMENT, self._skip_pattern(_SKIPPED_BRANCH, end)
        if name in names.MACROS:
            mask_code, argument_count = names.MACROS[name]
            return self._open_argument(mask_code, self._skip_pattern(_compile_arguments_pattern(argument_count), end))
        if names.DEFINITION_MACRO.match(name):
            return RAW_BREAK, self._skip_pattern(_compile_definition_pattern(), end)
        if not names.NON_PROSE_MACRO.search(name):
            after_options = self._skip_pattern(_compile_arguments_pattern(0), end)
            if self._text.startswith("{", after_options) and names.PROSE_MACRO.search(name):
                self._closing_codes.append(_ARGUMENT_END)
                return HIDDEN_MARKUP, after_options + 1
            # Several words are prose, also after a key or two, as in \comment{ann}{Is this so?}.
            for key_count in range(3):
                argument = self._skip_pattern(_compile_arguments_pattern(key_count), end)
                if _SEVERAL_WORDS.match(self._text, argument):
                    return self._open_argument(RAW_BREAK, argument)
        return PLACEHOLDER, self._skip_pattern(_compile_arguments_pattern(names.MAX_ARGUMENTS), end)

    def _open_argument(self, mask_code: str, end: int) -> tuple[str, int]:
        """Return `mask_code` and the offset after any opening brace at `end`. Its closing brace gets that code."""
        if mask_code == RAW_BREAK and self._text.startswith("{", end):
            self._closing_codes.append(RAW_BREAK)
            return mask_code, end + 1
        return mask_code, end

    def _scan_environment(self, delimiter: re.Match[str]) -> tuple[str, int]:
        name = delimiter[2]
        end = delimiter.end()
        is_maths = names.MATHS_ENVIRONMENT.match(name)
        if delimiter[1] == "end":
            return RAW_BREAK, end
        is_ignored = name.removesuffix("*") in self._options.ignored_environments
        if is_maths or is_ignored or name == "comment" or names.CODE_ENVIRONMENT.search(name):
            mask_code = PLACEHOLDER if is_maths else RAW_COMMENT if name == "comment" else RAW_BREAK
            return mask_code, self._environment_ends.get(end) or self._skip_pattern(_REST_OF_PARAGRAPH, end)
        if name in ("frame", "block", "alertblock", "exampleblock"):
            return self._open_argument(RAW_BREAK, self._skip_pattern(_compile_arguments_pattern(0), end))
        return RAW_BREAK, self._skip_pattern(_compile_arguments_pattern(names.MAX_ARGUMENTS), end)

    @cached_property
    def _environment_ends(self) -> dict[int, int]:
        """A map from the end offset of each closed \\begin{…} to the end offset of its \\end{…}."""
        ends = {}
        open_environments: dict[str, list[int]] = {}
        for delimiter in _ENVIRONMENT.finditer(self._text):
            if delimiter[1] == "begin":
                open_environments.setdefault(delimiter[2], []).append(delimiter.end())
            elif open_environments.get(delimiter[2]):
                ends[open_environments[delimiter[2]].pop()] = delimiter.end()
        return ends

    def _skip_pattern(self, pattern: re.Pattern[str], start: int) -> int:
        """Return the end of the match of `pattern` at `start`, or `start` if there is none."""
        match = pattern.match(self._text, start)
        return match.end() if match else start


def _mask_preamble(text: str) -> str:
    """Return `text` with its preamble masked, except for the title and for comments, which may contain directives."""
    start = text.find("\n\\documentclass") + 1
    end = text.find("\n\\begin{document}", start) if start else -1
    if end < 0:
        return text
    return (
        text[:start]
        + _PREAMBLE_TOKEN.sub(lambda part: part[1] or RAW_BREAK * len(part[0]), text[start:end])
        + text[end:]
    )


def mask_markup(text: str, options: LatexOptions = LatexOptions()) -> str:  # noqa: B008 (immutable)
    scanner = _Scanner(apply_rules(_TITLE_RULES, _mask_preamble(text)), options)
    return apply_rules(_BABEL_SHORTHANDS + _LIGATURES, scanner.build_raw_mask())


def escape_text(text: str, source: TextBuffer, offset: int) -> str:
    return re.sub(r"[%$&#_{}]", r"\\\g<0>", text)
