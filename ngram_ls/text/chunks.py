"""Tokenization rules for one chunk: a maximal run of non-whitespace characters in a mask."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER

NUMBER = "<num>"
CODE = "<code>"
OPEN_QUOTE = "“"
CLOSE_QUOTE = "”"
MAX_WORD_LENGTH = 64
"""A longer run of letters is a key or a hash."""


class SentenceEnd(IntEnum):
    """Whether a sentence ends after a token."""

    NO = 0
    UNLESS_LOWER_CASE_FOLLOWS = 1
    YES = 2


class ChunkToken(NamedTuple):
    form: str
    start: int
    end: int
    sentence_end: SentenceEnd = SentenceEnd.NO


_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD_CHAR = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d{PLACEHOLDER}]--[{_CJK}]]"
_WORD_START = rf"[[\p{{L}}\p{{N}}_{PLACEHOLDER}]--[{_CJK}]]"
_CATALAN_DOT = "(?<=[lL])·(?=[lL])"
_JOINER = rf"[-‐‑'’./\\@=+&]|::|(?<=\d)[,:](?=\d)|{_CATALAN_DOT}"
_CODE_TAIL = rf"(?:[.,;:!?'’)\]]{{0,8}}+[^.,;:!?'’)\]\"”<>—。，、{_CJK}])*+"
_TOKEN = regex.compile(
    rf"""
    (?P<code>
        (?:[a-zA-Z][a-zA-Z0-9+]{{1,15}}://|www\.|mailto:|[A-Z]:\\){_CODE_TAIL}                    # URL, Windows path
      | (?<!{_WORD_CHAR}|[.)\]])(?:(?:~|\.\.?)?/|[.@\#\\]|\$(?=\p{{L}})){_WORD_START}{_CODE_TAIL} # path, handle, tag
      | ^--?[a-z][a-z-]*+(?:={_CODE_TAIL}|(?=[.,;:)]*$))                                          # command-line option
      | {_WORD_START}{_WORD_CHAR}*+\(\)                                                           # function
    )
    | (?P<dotted>(?:\p{{L}}\p{{M}}*\.){{2,8}}(?!{_WORD_CHAR}))
    | (?P<compound>{_WORD_START}{_WORD_CHAR}*+(?:(?:{_JOINER}){_WORD_CHAR}++)*+)
    | (?P<word>[{_CJK}]\p{{M}}*)
    | (?P<ellipsis>\.{{2,}}|…+)
    | (?P<dash>-{{2,}}|[—–―]+|^-$)
    | (?P<quote>["'“”‘’„‚«»‹›]+)
    | (?P<punctuation>(?P<first>[\p{{P}}\p{{Sc}}])(?P=first)*)
    | (?P<symbol>\p{{S}}[\p{{S}}\p{{M}}\u200d]*)
    """,
    regex.VERBOSE | regex.VERSION1,
)
_COMPOUND_PART = regex.compile(r"[-‐‑/]|[^-‐‑/]+")
_WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+(?:['’·][\p{L}\p{M}]+)*")
_NUMBER = regex.compile(r"\d+(?:[.,:٫٬]\d+)*(?:st|nd|rd|th|['’]?s)?")
_IDENTIFIER = regex.compile(r"[_@\\=]|::|\.\p{L}|/.*/")
_CASE_CHANGE = regex.compile(r"\p{Ll}\p{Lu}")
ASCII_WORD = regex.compile(r"[A-Za-z][a-z]{0,40}")

_LIGATURES = {code_point: unicodedata.normalize("NFKC", chr(code_point)) for code_point in range(0xFB00, 0xFB07)}
# A full stop that lacks its space. A short or capitalized word before it may be a package, as in "os.Exit" or
# "System.Console", so there the next word must be one that commonly starts a sentence.
_SENTENCE_OPENERS = (
    "A|After|An|And|As|At|But|For|He|Her|His|However|I|If|In|It|My|Our|She|So|That|The|Their|Then|There|These|They|This"
    "|We|What|When|You"
)
_SHORT_FINAL_WORDS = "ago|day|her|him|me|now|off|on|one|too|two|up|us|way|you"
_MISSING_SPACE = regex.compile(
    rf"""[("“‘]*+(?:\p{{L}}++[-'’])*+
    (?:(?:\p{{Ll}}{{4,}}+|{_SHORT_FINAL_WORDS})\.(?=[A-Z]\p{{Ll}})|\p{{L}}+\p{{Ll}}\.(?=(?:{_SENTENCE_OPENERS})\b)|(?<=['’])\p{{Ll}}++\.(?=[A-Z]))
    (?=[A-Z]\p{{Ll}}*+(?:[-'’]\p{{Ll}}++)*+[.,;:!?)"”’]*+$)""",
    regex.VERBOSE,
)

_SENTENCE_TERMINATORS = dict.fromkeys(".!?…؟۔।։።", SentenceEnd.UNLESS_LOWER_CASE_FOLLOWS) | dict.fromkeys(
    "。！？", SentenceEnd.YES
)
_CLOSING_PUNCTUATION = frozenset(CLOSE_QUOTE + ")]」』）")
# A full stop after these is seldom the end of a sentence, even before a capital or a number.
_ABBREVIATION = regex.compile(
    r"[A-HJ-Z]|(?i:mrs?|ms|dr|prof|st|mt|messrs|rev|gen|capt|col|lt|sgt|vs|cf|al|figs?|eqs?|ch|vol|pp|approx|ca|nr|vgl)"
)

# Most rules depend only on the class of a letter or digit, and on whether its neighbour has the same class, so
# shapes.py tokenizes each shape once. A rule that depends on specific letters needs a pattern in
# LITERAL_CHUNK_PATTERNS. No combining accent composes with a shape character.
SHAPE_CHARACTERS = {
    "q": "[a-z]",
    "Q": "[A-Z]",
    "0": "[0-9]",
    "ð": r"\p{Ll}",
    "Ð": r"\p{Lu}",
    "א": rf"(?![{_CJK}])\p{{Lo}}",
}
LITERAL_CHUNK_PATTERNS = [
    rf"\.(?<=(?<![A-Za-z])(?:I|{_ABBREVIATION.pattern})\.|www\.)",
    r":(?://|(?<=mailto:))",
    r"\d['’]?[snrt]",
    r"\.(?<=\p{Ll}\.)[A-Z]",
    "[\ufb00-\ufb06·]",
    CONTINUATION,
    rf"{HIDDEN_MARKUP}(?<=[^ {HIDDEN_MARKUP}].){HIDDEN_MARKUP}*+[^ ]",
]


def normalize_word(form: str) -> str:
    """Return `form` in lower case and with straight apostrophes: the word type that models count."""
    return form.lower().replace("’", "'").replace("ʼ", "'")


def tokenize_chunk(chunk: str) -> list[ChunkToken]:
    """Return the tokens of `chunk`, with offsets into `chunk`."""
    if ASCII_WORD.fullmatch(chunk):
        return [ChunkToken(chunk, 0, len(chunk))]
    if HIDDEN_MARKUP not in chunk and CONTINUATION not in chunk:
        if "." in chunk and (first_sentence := _MISSING_SPACE.match(chunk)):
            split = first_sentence.end()
            rest = tokenize_chunk(chunk[split:])
            return tokenize_chunk(chunk[:split]) + [
                token._replace(start=token.start + split, end=token.end + split) for token in rest
            ]
        return _assign_sentence_ends(list(_scan_tokens(chunk)))
    visible_offsets = [
        offset for offset, character in enumerate(chunk) if character not in (HIDDEN_MARKUP, CONTINUATION)
    ]
    padded_chunk = chunk + HIDDEN_MARKUP

    def to_chunk_end(end: int) -> int:
        end = visible_offsets[end - 1] + 1
        while padded_chunk[end] == CONTINUATION:
            end += 1
        return end

    tokens = tokenize_chunk(chunk.replace(HIDDEN_MARKUP, "").replace(CONTINUATION, ""))
    return [
        ChunkToken(form, visible_offsets[start], to_chunk_end(end), sentence_end)
        for form, start, end, sentence_end in tokens
    ]


def _scan_tokens(chunk: str) -> Iterator[ChunkToken]:
    for match in _TOKEN.finditer(chunk):
        start, end = match.span()
        match match.lastgroup:
            case "compound":
                yield from _split_compound(match[0], start)
            case "code" | "symbol":
                yield ChunkToken(CODE, start, end)
            case "dotted" | "word":
                yield ChunkToken(unicodedata.normalize("NFC", match[0]), start, end)
            case "ellipsis":
                yield ChunkToken("…", start, end)
            case "dash":
                yield ChunkToken("—", start, end)
            case "quote":
                # Quote characters differ by language and keyboard, so the position in the chunk gives the direction.
                is_opening = (
                    end < len(chunk) and (start == 0 or chunk[start - 1] in "([—–-") and chunk[end] not in ".,;:?)"
                )
                yield ChunkToken(OPEN_QUOTE if is_opening else CLOSE_QUOTE, start, end)
            case _:
                yield ChunkToken(match[0][0], start, end)


def _split_compound(compound: str, start: int) -> list[ChunkToken]:
    """Return the words and separators of `compound`, which starts at offset `start`. A file name, an email address or
    an API key is one CODE token.
    """
    single_token = [ChunkToken(CODE, start, start + len(compound))]
    if len(compound) > 4 * MAX_WORD_LENGTH or _IDENTIFIER.search(compound):
        return single_token
    parts = [
        ChunkToken(_classify_part(part[0]), start + part.start(), start + part.end())
        for part in _COMPOUND_PART.finditer(compound)
    ]
    is_identifier = len(parts) >= 5 and PLACEHOLDER not in compound and any(part.form == CODE for part in parts)
    return single_token if is_identifier else parts


def _classify_part(part: str) -> str:
    """Return the surface form of `part` of a compound: a word, a separator, NUMBER or CODE."""
    if _WORD.fullmatch(part):
        is_identifier = len(part) > MAX_WORD_LENGTH or len(_CASE_CHANGE.findall(part)) >= 3
        return (
            CODE
            if is_identifier
            else unicodedata.normalize("NFC", part if part.isascii() else part.translate(_LIGATURES))
        )
    if part in "-‐‑/":
        return "/" if part == "/" else "-"
    return NUMBER if _NUMBER.fullmatch(part) else CODE


def _assign_sentence_ends(tokens: list[ChunkToken]) -> list[ChunkToken]:
    """Return `tokens`, with `sentence_end` set in place on each token that can end a sentence."""
    sentence_end = SentenceEnd.NO
    for index, token in enumerate(tokens):
        if token.form in _SENTENCE_TERMINATORS:
            is_abbreviation = token.form == "." and index > 0 and _ABBREVIATION.fullmatch(tokens[index - 1].form)
            sentence_end = SentenceEnd.NO if is_abbreviation else _SENTENCE_TERMINATORS[token.form]
        elif token.form not in _CLOSING_PUNCTUATION:
            sentence_end = SentenceEnd.NO
        next_form = tokens[index + 1].form if index + 1 < len(tokens) else None
        if sentence_end and (
            not next_form
            or (
                sentence_end == SentenceEnd.YES
                and next_form not in _CLOSING_PUNCTUATION
                and next_form not in _SENTENCE_TERMINATORS
            )
        ):
            tokens[index] = token._replace(sentence_end=sentence_end)
    return tokens
