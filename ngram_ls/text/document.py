"""An open document: its source, mask and tokens, updated incrementally on each edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ngram_ls.text.formats import Format
from ngram_ls.text.mask_codes import BREAK, SOURCE_CODE, SPACE
from ngram_ls.text.symbol_table import SymbolTable, TokenType, get_token_type
from ngram_ls.text.text_buffer import TextBuffer, TextEdit
from ngram_ls.text.token_updates import insert_word, replace_word, update_tokens
from ngram_ls.text.tokens import Tokens, tokenize_mask, tokenize_masks

_INITIAL_WINDOW_SIZE = 256
"""In characters on each side of an edit: a few lines, which hold most inline markup."""
_MAX_UNUSED_SYMBOLS = 2000
"""The symbol table is rebuilt after about this many keystrokes, which amortizes the cost."""
_MAX_SOURCE_CODE_WINDOW_SIZE = 1024
"""Lexing is slow, so the distant effects of a quote or comment delimiter wait for `reparse_document`."""
_MIN_AGREEMENT_MARGIN = 8
"""In characters. The margin shrinks as the window grows: a link nearby may have its definition outside any window."""
_MAX_EXTENSION_FACTOR = 8
"""In window sizes: how far the start of a window may move back to a line of prose."""
_LETTER = re.compile(r"[^\W\d_]")
_PROBE = "X"
_UNCLOSED_EMPHASIS = re.compile(r"""(?<![^\s("“‘*])(_{1,2}|/)[^\W\d_]*+(?:['’-][^\W\d_]++)*+\Z""")
_OPENING_QUOTE = re.compile(r"""[=:] *(['"])""")
_TYPOGRAPHIC_QUOTES = {"'": "’", '"': "”"}
_MAX_LINE_PREFIX = 500
"""How far back the opening quote of a front matter value is searched."""


@dataclass(frozen=True, eq=False)
class Cursor:
    """A position in prose where a word is being typed, or could be."""

    tokens: Tokens
    """The document's tokens. The one at `index` is a placeholder for the current word, and must not be counted."""
    index: int
    start: int
    offset: int
    end: int
    """`start`, `offset` and `end` are the source offsets of the word start, the cursor and the word end."""
    prefix: str
    """The word up to the cursor, without markup."""
    suffix: str
    mask_buffer: TextBuffer
    """The mask with a word at the cursor. Without one, a space at the end of a line can read as a break."""


@dataclass(frozen=True, eq=False)
class Document:
    source_buffer: TextBuffer
    format: Format
    mask_buffer: TextBuffer
    """Keystroke handlers read slices of the two buffers, since `source` and `mask` copy the whole text."""
    tokens: Tokens
    name: str | None = None
    """The corpus name of the saved version, which is held out when this document is scored."""
    _last_cursor: dict[int, Cursor | None] = field(default_factory=dict, init=False, repr=False)
    """By offset. The list, ghost text and the prefetch of one keystroke all need it."""

    @classmethod
    def parse(cls, source: str, format: Format, name: str | None = None) -> "Document":
        mask = format.mask_source(source)
        return cls(TextBuffer(source), format, TextBuffer(mask), tokenize_mask(mask, SymbolTable()), name)

    @classmethod
    def parse_batch(cls, inputs: Sequence[tuple[str, Format, str | None]]) -> list["Document"]:
        """Return what `parse` gives for the arguments in each of `inputs`, but with one symbol table for all."""
        masks = [format.mask_source(source) for source, format, _ in inputs]
        return [
            cls(TextBuffer(source), format, TextBuffer(mask), tokens, name)
            for (source, format, name), mask, tokens in zip(
                inputs, masks, tokenize_masks(masks, SymbolTable()), strict=True
            )
        ]

    @property
    def source(self) -> str:
        return self.source_buffer.text

    @property
    def mask(self) -> str:
        return self.mask_buffer.text

    def apply_edit(self, start: int, end: int, text: str, new_source: TextBuffer | None = None) -> "Document":
        """Return the document with `source[start:end]` replaced by `text`.

        Markup that pairs with a distant delimiter may be wrong until `reparse_document`. A caller that already has the
        edited source passes it as `new_source`, so that it is not stored twice.
        """
        edit = TextEdit(start, end, text)
        source = self.source_buffer.apply_edit(edit) if new_source is None else new_source
        document = self._apply_mask_edit(source, self._compute_mask_edit(edit))
        table = self.tokens.table
        if max(len(table.chunks), len(table.forms)) > len(self.tokens) + _MAX_UNUSED_SYMBOLS:
            # The table is append-only, so it has kept every prefix that was typed.
            return replace(document, tokens=tokenize_mask(document.mask, SymbolTable()))
        return document

    def edit_word(self, start: int, end: int, text: str, new_source: TextBuffer) -> "Document | None":
        """Return `apply_edit` without masking again, or None unless the edit changes an ASCII word or appends one.

        The result lacks any effect that those letters have on the mask, as when they complete a recovery phrase.
        """
        follows_last_space = self.source_buffer.get_slice(start - 1, end + 1).rstrip("\r\n") == " "
        if follows_last_space and start == end > 0:
            edit = TextEdit(start - 1, end, SPACE + text)  # The space may have been masked as part of the line end.
            tokens = insert_word(self.tokens, self.mask_buffer, edit)
        else:
            edit = TextEdit(start, end, text)
            tokens = replace_word(self.tokens, self.mask_buffer, edit)
        if tokens is None:
            return None
        return Document(new_source, self.format, self.mask_buffer.apply_edit(edit), tokens, self.name)

    def reparse_document(self, mask: str | None = None) -> "Document":
        """Return a document equal to a full parse of `source`, whose `mask` another process may have computed."""
        mask = self.format.mask_source(self.source) if mask is None else mask
        return self._apply_mask_edit(self.source_buffer, TextEdit.from_difference(self.mask, mask))

    def escape_text(self, text: str, offset: int) -> str | None:
        """Return the source to insert at `offset` for it to be rendered as `text`, or None if there is none."""
        if "'" in text or '"' in text:
            # A quoted value, such as a title in front matter, must not be closed by its own kind of quote.
            line = self.source_buffer.get_line_prefix(offset, _MAX_LINE_PREFIX)
            mask = self.mask_buffer.get_slice(offset - len(line), offset)
            quotes = [match[1] for match in _OPENING_QUOTE.finditer(line) if mask[match.start(1)] == BREAK]
            text = text.replace(quotes[-1], _TYPOGRAPHIC_QUOTES[quotes[-1]]) if quotes else text
        return self.format.escape_text(text, self.source_buffer, offset)

    def get_cursor(self, offset: int) -> Cursor | None:
        """Return the cursor at `offset`, or None if a letter inserted there would not be part of a word of prose."""
        if offset not in self._last_cursor:
            self._last_cursor.clear()
            self._last_cursor[offset] = self._find_cursor(offset)
        return self._last_cursor[offset]

    def _find_cursor(self, offset: int) -> Cursor | None:
        if self.mask_buffer.get_slice(offset - 1, offset) == SOURCE_CODE:
            return None
        cursor = self._find_cursor_in_ascii_word(offset) or self._find_cursor_by_probe(offset)
        if cursor is None and (opener := _UNCLOSED_EMPHASIS.search(self.source_buffer.get_line_prefix(offset, 64))):
            # "_word" is an identifier and "/word" is a path, unless the format reads "_word_" or "/word/" as emphasis.
            return self._find_cursor_by_probe(offset, closer=opener[1])
        return cursor

    def _find_cursor_in_ascii_word(self, offset: int) -> Cursor | None:
        """Return the cursor if `offset` follows a letter of an ASCII word without markup, which is the common case."""
        tokens = self.tokens
        index = max(0, tokens.find_first_token(offset) - 1)
        start = int(tokens.starts[index])
        end = int(tokens.ends[index])
        form = tokens.get_form(index)
        if (
            start < offset <= end
            and form.isascii()
            and form.isalpha()
            and self.source_buffer.get_slice(start, end) == form
        ):
            return Cursor(
                tokens, index, start, offset, end, form[: offset - start], form[offset - start :], self.mask_buffer
            )
        return None

    def _find_cursor_by_probe(self, offset: int, closer: str = "") -> Cursor | None:
        """Return the cursor at `offset`, found by inserting a letter and `closer` there and tokenizing the result."""
        probe = TextEdit(offset, offset, _PROBE + closer)
        probed = self.edit_word(*probe, self.source_buffer)
        probed = probed or self._apply_mask_edit(self.source_buffer, self._compute_mask_edit(probe))
        tokens = probed.tokens
        mask = probed.mask_buffer
        index = tokens.find_first_token(offset + 1) - 1
        start = int(tokens.starts[index])
        end = int(tokens.ends[index])
        if (
            mask.get_slice(offset, offset + 1) != _PROBE
            or end <= offset
            or (closer and (end > offset + 1 or closer[0] in mask.get_slice(start - 1, start)))
            or get_token_type(tokens.get_word(index)) != TokenType.WORD
        ):
            return None
        form = tokens.get_form(index)
        split = form.index(_PROBE)
        for _ in range(mask.get_slice(start, offset).count(_PROBE)):
            split = max(split, form.find(_PROBE, split + 1))
        return Cursor(tokens, index, start, offset, end - 1, form[:split], form[split + 1 :], mask)

    def _compute_mask_edit(self, edit: TextEdit) -> TextEdit:
        """Return the edit of the mask that corresponds to `edit` of the source.

        It masks a window of lines around `edit`, and widens the window until its mask agrees with the document's
        within a margin of the change.
        """
        source = self.source_buffer
        mask = self.mask_buffer
        window_size = _INITIAL_WINDOW_SIZE
        while True:
            window_start, window_end = self._find_window(edit, window_size)
            after = _mask_window(
                self.format,
                source.get_slice(window_start, edit.start) + edit.text + source.get_slice(edit.end, window_end),
            )
            if window_start == 0 and window_end == len(source):
                return TextEdit.from_difference(self.mask, after)
            before = _mask_window(self.format, source.get_slice(window_start, window_end))
            # In a run of equal mask codes, such as a code block, the difference could be anywhere.
            start, end, text = TextEdit.from_difference(before, after, edit.start - window_start)
            low = window_start + start
            high = max(window_start + end, edit.end)
            is_enclosed = window_start <= max(0, low - window_size // 2) and (
                min(len(source), high + window_size // 2) <= window_end
            )
            margin = max(_MIN_AGREEMENT_MARGIN, _INITIAL_WINDOW_SIZE**2 // (2 * window_size))
            low = max(0, low - margin)
            high += margin
            if (self.format.is_source_code and window_size >= _MAX_SOURCE_CODE_WINDOW_SIZE) or (
                is_enclosed and before[low - window_start : high - window_start] == mask.get_slice(low, high)
            ):
                return TextEdit(window_start + start, window_start + end, text)
            window_size *= 4

    def _find_window(self, edit: TextEdit, size: int) -> tuple[int, int]:
        """Return a span of whole lines with `size` characters or more on each side of `edit`.

        In source code it splits no string or comment. Elsewhere it avoids starting in a block of code or a list item.
        """
        source = self.source_buffer
        mask = self.mask_buffer
        start, end = source.find_line_span(edit.start - size, edit.end + size)
        if self.format.is_source_code:
            while start > 0 and mask.get_slice(start - 1, start) != SOURCE_CODE:
                start = source.find_line_span(start - 1, start - 1)[0]
            while end < len(source) and mask.get_slice(end - 1, end) != SOURCE_CODE:
                end = source.find_line_span(end, end)[1]
            return start, end
        return self._find_prose_line_start(start, _MAX_EXTENSION_FACTOR * size), end

    def _find_prose_line_start(self, line_start: int, max_distance: int) -> int:
        """Return the start of the last unindented line with prose up to `line_start`, or else `line_start`.

        A window that began inside a fenced block would take its closing fence for an opening one.
        """
        start = line_start
        while start > 0:
            end = self.source_buffer.find_line_span(start, start)[1]
            is_indented = self.source_buffer.get_slice(start, start + 1).isspace()
            if not is_indented and _LETTER.search(self.mask_buffer.get_slice(start, end)):
                break
            start = self.source_buffer.find_line_span(start - 1, start - 1)[0]
            if line_start - start > max_distance:
                return line_start
        return start

    def _apply_mask_edit(self, source: TextBuffer, mask_edit: TextEdit) -> "Document":
        mask = self.mask_buffer.apply_edit(mask_edit)
        tokens = update_tokens(self.tokens, self.mask_buffer, mask, mask_edit)
        return Document(source, self.format, mask, tokens, self.name)


@lru_cache(3)
def _mask_window(format: Format, text: str) -> str:
    """Return the mask of `text`. The window after one keystroke is usually the window before the next."""
    return format.mask_source(text)
