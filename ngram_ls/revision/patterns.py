"""A phrase to search for, and its matching against a token stream."""

import re
from dataclasses import dataclass

import numpy as np

from ngram_ls.arrays import Ints
from ngram_ls.errors import NgramError
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED
from ngram_ls.revision.token_streams import ABSENT, TokenStream
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN, Format
from ngram_ls.text.mask_codes import INVISIBLE_CODES
from ngram_ls.text.symbol_table import TokenType, get_token_type

MAX_QUERY_TOKENS = 50
_MAX_QUERY_LENGTH = 100 * MAX_QUERY_TOKENS
"""In characters. A longer query is refused before it is parsed."""
_WILDCARD = re.compile(r"""(?<![^\s("“‘-])_(?![^\s.,;:!?)"”’-])""")
_WILDCARD_WORD = "x"
"""Stands for the wildcard while a query is parsed, since an underscore is markup in most formats."""


@dataclass(frozen=True)
class PatternToken:
    word: str | None
    """The normalized word, or None for the wildcard, which matches any one word."""
    text: str
    """For display."""
    follows_space: bool

    @property
    def is_placeholder(self) -> bool:
        """Whether `word` stands for every number or all code, so that a match must be compared with `text`."""
        return self.word is not None and get_token_type(self.word) in (TokenType.NUMBER, TokenType.CODE)


@dataclass(frozen=True)
class Pattern:
    tokens: tuple[PatternToken, ...]

    @classmethod
    def from_tokens(cls, document: Document, start: int, end: int) -> "Pattern":
        """Return the pattern of the tokens of `document` from index `start` to `end`."""
        tokens = document.tokens
        pattern_tokens = []
        for index in range(start, end):
            span = int(tokens.starts[index]), int(tokens.ends[index])
            gap = document.mask_buffer.get_slice(int(tokens.ends[index - 1]), span[0])
            is_placeholder = tokens.types[index] in (TokenType.NUMBER, TokenType.CODE)
            text = (document.source_buffer if is_placeholder else document.mask_buffer).get_slice(*span)
            follows_space = index > start and bool(gap.translate(INVISIBLE_CODES))
            pattern_tokens.append(PatternToken(tokens.get_word(index), text.translate(INVISIBLE_CODES), follows_space))
        return cls(tuple(pattern_tokens))

    @classmethod
    def from_query(cls, query: str, format: Format = PLAIN) -> "Pattern":
        """Return the pattern of `query`, whose markup is that of `format`. Raise NgramError if it is invalid."""
        too_long_error = NgramError(f"a search is limited to {MAX_QUERY_TOKENS} words and punctuation marks")
        if len(query) > _MAX_QUERY_LENGTH:
            raise too_long_error
        # A fragment of a source file or a notebook lacks the delimiters that made it prose.
        for candidate_format in (format, PLAIN):
            tokens = _parse_tokens(query.strip(), candidate_format)
            if len(tokens) > MAX_QUERY_TOKENS:
                raise too_long_error
            if any(token.word and get_token_type(token.word) == TokenType.WORD for token in tokens):
                return cls(tuple(tokens))
        raise NgramError("a search needs at least one word; code, numbers and _ alone are not searched for")

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def wildcard_indices(self) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if token.word is None]

    def format_text(self, fillers: tuple[str, ...] = ()) -> str:
        """Return the phrase without markup, with `fillers` in place of its wildcards."""
        texts = [token.text for token in self.tokens]
        for index, filler in zip(self.wildcard_indices, fillers, strict=True):
            texts[index] = filler
        return "".join(
            f" {text}" if token.follows_space else text for token, text in zip(self.tokens, texts, strict=True)
        )

    def find_matches(self, stream: TokenStream) -> Ints:
        """Return the sorted position in `stream` of the first token of each match."""
        word_ids = {index: stream.get_word_id(token.word) for index, token in enumerate(self.tokens) if token.word}
        if ABSENT in word_ids.values():
            return np.empty(0, np.intp)
        rarest, positions = stream.find_positions(list(word_ids.values()))
        positions = positions - list(word_ids)[rarest]
        for index, word_id in word_ids.items():
            positions = positions[stream.get_word_ids(positions + index) == word_id]
        for index in self.wildcard_indices:
            positions = positions[stream.is_word(positions + index)]
        if any(token.word == RESERVED[BOUNDARY] for token in self.tokens):
            last_documents = stream.find_document_indices(positions + len(self) - 1)
            positions = positions[stream.find_document_indices(positions) == last_documents]
        for index, token in enumerate(self.tokens):
            if token.is_placeholder:
                spans = stream.locate_spans(positions + index, 1)
                is_equal = [span.source.text[span.start : span.end].lower() == token.text.lower() for span in spans]
                positions = positions[np.array(is_equal, np.bool_)]
        return positions


def _parse_tokens(query: str, format: Format) -> list[PatternToken]:
    wildcard_offsets = {match.start() for match in _WILDCARD.finditer(query)}
    document = Document.parse(_WILDCARD.sub(_WILDCARD_WORD, query), format)
    tokens = document.tokens
    pattern_tokens = []
    for index, token in enumerate(Pattern.from_tokens(document, 1, len(tokens) - 1).tokens, 1):
        if tokens.types[index] == TokenType.BOUNDARY and tokens.types[index - 1] != TokenType.PUNCTUATION:
            continue  # A selection can start inside a list item or a quotation, and so misread its line breaks.
        is_wildcard = tokens.starts[index] in wildcard_offsets and token.text == _WILDCARD_WORD
        pattern_tokens.append(PatternToken(None, "_", token.follows_space) if is_wildcard else token)
    return pattern_tokens
