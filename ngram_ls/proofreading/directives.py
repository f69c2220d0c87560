"""Finds the tokens that a document's comments exclude from checking, in the syntax of ngram-ls, cspell or Vale."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ngram_ls.text.chunks import normalize_word
from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import COMMENT

_CSPELL = r"(?i:\b(?:c?spell|spell-?checker)[ \t]*::?[ \t]*{})"
_VALE_RULE = r"\bvale[ \t]+Vale\.Spelling[ \t]*=[ \t]*"
_WORD_LIST_DIRECTIVE = _CSPELL.format(r"(?:ignore(?:-?words?)?|words?)") + r"|\bLocalWords"
_PATTERNS = {
    "line": ("ngram-ls:[ \t]*ignore-line", _CSPELL.format("disable-line")),
    "next_line": ("ngram-ls:[ \t]*ignore-next-line", _CSPELL.format("disable-next(?:-line)?")),
    "words": (rf"(?:{_WORD_LIST_DIRECTIVE})[ \t:]+(?P<word_list>[^\r\n]+)",),
    # A region is ended only by the directive of the switch that started it.
    "native_off": ("ngram-ls:[ \t]*off",),
    "native_on": ("ngram-ls:[ \t]*on",),
    "cspell_off": (_CSPELL.format("disable"),),
    "cspell_on": (_CSPELL.format("enable"),),
    "vale_off": (r"\bvale[ \t]+off",),
    "vale_on": (r"\bvale[ \t]+on",),
    "vale_rule_off": (f"{_VALE_RULE}NO",),
    "vale_rule_on": (f"{_VALE_RULE}YES",),
}
_DIRECTIVE = re.compile("|".join(rf"(?P<{name}>{'|'.join(pattern)})(?!\w|-\w)" for name, pattern in _PATTERNS.items()))
_COMMENT_RUN = re.compile(f"{COMMENT}{COMMENT}*")
_DIRECTIVE_SUBSTRINGS = ("pell:", "PELL:", "hecker:", "vale ", "LocalWords", "ngram-ls:")
# Front matter, an unused Markdown link definition, and an AsciiDoc passthrough.
_INFORMAL_COMMENT = re.compile(
    r"\A\ufeff?\s*+(---|\+\+\+)[ \t]*+[\r\n](?s:.*?)[\r\n]\1|^(?:\[[^\]\n]{1,20}\]: (?:#|<>) |pass:\[<!--).*",
    re.MULTILINE,
)
_DIRECTIVE_LINE = re.compile(r"(?<![^\r\n])[^\w\r\n]{0,8}(?:(?i:c?spell|spell-?checker)|LocalWords):[^\r\n]*")
_FORMATS_WITHOUT_COMMENTS = ("text", "mail")
_CURRENT_AND_NEXT_LINE = re.compile(r"[^\r\n]*()\s*[^\r\n]*")


def find_ignored_tokens(
    document: Document, extra_spans: Sequence[tuple[int, int]], passage_starts: Sequence[int]
) -> list[set[int]]:
    """Return the tokens that directives or `extra_spans` exclude, as indices from each of `passage_starts`."""
    tokens = document.tokens
    spans = [*_find_ignored_spans(document), *extra_spans]
    if not spans:
        return [set() for _ in passage_starts]
    is_ignored = np.zeros(len(tokens), np.bool_)
    for start, end in tokens.starts.searchsorted(np.array(spans, np.int32)).tolist():
        is_ignored[start:end] = True
    ends = [*passage_starts[1:], len(tokens)]
    return [
        set(np.flatnonzero(is_ignored[start : end + 1]).tolist())
        for start, end in zip(passage_starts, ends, strict=True)
    ]


def _find_directives(document: Document) -> list[re.Match[str]]:
    """Return the directives in the comments of `document`, and in what cspell's and Vale's users write as one."""
    source = document.source
    comments = list(_COMMENT_RUN.finditer(document.mask))
    if any(marker in source for marker in _DIRECTIVE_SUBSTRINGS):
        comments += _INFORMAL_COMMENT.finditer(source)
        comments += _DIRECTIVE_LINE.finditer(source) if document.format.name in _FORMATS_WITHOUT_COMMENTS else ()
    matches = {match.start(): match for comment in comments for match in _DIRECTIVE.finditer(source, *comment.span())}
    return [matches[start] for start in sorted(matches)]


def _find_ignored_spans(document: Document) -> Iterator[tuple[int, int]]:
    source = document.source
    tokens = document.tokens
    region_starts: dict[str, int] = {}
    line_start = 0
    line_end = 0
    next_line_end = 0
    ignored_words: set[str] = set()
    for match in _find_directives(document):
        if match.start() >= line_end:
            lines = _CURRENT_AND_NEXT_LINE.match(source, match.end())
            assert lines
            line_start = max(source.rfind(end, line_end, match.start()) for end in ("\n", "\r")) + 1
            line_end = lines.start(1)
            next_line_end = lines.end()
        switch, _, state = str(match.lastgroup).rpartition("_")
        if match["line"]:
            yield line_start, line_end
        elif match["next_line"]:
            yield line_end, next_line_end
        elif match["words"]:
            ignored_words.update(map(normalize_word, re.findall(r"\w[\w'’]*", match["word_list"])))
            yield match.span()
        elif state == "off":
            region_starts.setdefault(switch, match.start())
        elif switch in region_starts:
            yield region_starts.pop(switch), match.end()
    yield from ((start, len(source)) for start in region_starts.values())
    if ignored_words:
        is_ignored = np.isin(tokens.words, [tokens.table.word_ids.get(word, -1) for word in ignored_words])
        yield from zip(tokens.starts[is_ignored].tolist(), tokens.ends[is_ignored].tolist(), strict=True)
