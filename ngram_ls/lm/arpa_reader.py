"""A block-wise parser of ARPA files, plain or gzipped."""

import gzip
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngram_ls.arrays import Array, Bools, Floats, Ints
from ngram_ls.byte_split import ByteFields
from ngram_ls.errors import NgramError
from ngram_ls.lm.backoff import MAX_LOG_BACKOFF, BackoffModel, RepeatedNgramError
from ngram_ls.lm.perfect_hash import WordIndex
from ngram_ls.lm.trie import MAX_READ_ORDER
from ngram_ls.lm.vocabulary import BOUNDARY, RESERVED, START, UNKNOWN, Vocabulary

LOG_OF_ZERO = -99
"""The convention of ARPA files."""
_LOG_OF_MISSING_RESERVED = -7
"""For <unk> or </s> in a file that lacks them: negligible in a sum, yet without dominating a perplexity."""
_LOG_OF_INFINITY = 100
"""A larger log backoff weight is rejected."""
_TOLERANCE = 1e-4
"""A log probability may exceed 0 by this much, from rounding in the toolkit that wrote it."""
_BLOCK_BYTES = 1 << 18
_GZIP_MAGIC = b"\x1f\x8b"
_COUNT_LINE = re.compile(rb"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_IRSTLM_HEADER = re.compile(rb"([iq]ARPA)(?:\s+\d+)*")
_HEADING = re.compile(rb"\n[ \t]*\\")
_START_ID = -1
"""For <s>, which has no id in the vocabulary."""
_NO_ID = -2
"""For a word that is not among the 1-grams."""


class _LineError(Exception):
    def __init__(self, line_number: int, message: str) -> None:
        super().__init__(f"{line_number}: {message}")


class _Entries(NamedTuple):
    ngrams: Array
    """One row per entry: encoded words for the 1-grams, word ids otherwise."""
    log_probabilities: Floats
    log_backoffs: Floats
    line_numbers: Ints


def read_arpa(path: Path) -> BackoffModel:
    """Return the model in the ARPA file at `path`. A syntax error raises NgramError with its line number."""
    try:
        with path.open("rb") as file:
            return _parse_model(
                _LineReader(gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file)
            )
    except _LineError as error:
        raise NgramError(f"{path}:{error}") from None
    except OSError as error:
        raise NgramError(f"cannot read {path}: {error.strerror}") from error


class _LineReader:
    def __init__(self, file: BufferedIOBase) -> None:
        self._file = file
        self._block = b""
        self._offset = 0
        self.line_number = 0
        """The number of the last line consumed."""

    def read_line(self, expected: str) -> bytes:
        """Return the next non-blank line. `expected` names it in the error for a truncated file."""
        while self._fill_buffer():
            if line := self._consume_lines(self._block.index(b"\n", self._offset) + 1).removeprefix(BOM_UTF8).strip():
                return line
        raise _LineError(
            max(1, self.line_number), f"the file ends before {expected}: it is truncated, or is not a model"
        )

    def expect_heading(self, heading: str, line: bytes | None = None) -> None:
        if (line or self.read_line(heading)) != heading.encode():
            raise _LineError(self.line_number, f"expected {heading}")

    def read_section_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Yield the first line number and the bytes of each block of whole lines, up to the next heading."""
        while self._fill_buffer():
            heading = _HEADING.search(self._block, self._offset - 1)
            yield self.line_number + 1, self._consume_lines(heading.start() + 1 if heading else len(self._block))
            if heading:
                return

    def _consume_lines(self, end: int) -> bytes:
        lines = self._block[self._offset : end]
        self._offset = end
        self.line_number += lines.count(b"\n")
        return lines

    def _fill_buffer(self) -> bool:
        if self._offset < len(self._block):
            return True
        try:
            block = self._file.read(_BLOCK_BYTES)
            rest = self._file.readline(_BLOCK_BYTES)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise _LineError(self.line_number + 1, "the gzip data is damaged or truncated near this line") from error
        if not self.line_number and block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise _LineError(1, "the file is in UTF-16: save it as UTF-8")
        if not self.line_number and b"\r" in block and b"\n" not in block + rest:
            raise _LineError(1, "the lines end in carriage returns alone: save the file with line feeds")
        if len(rest) == _BLOCK_BYTES:
            raise _LineError(self.line_number + 1 + block.count(b"\n"), "the line is too long for an ARPA file")
        if block:
            self._block = b"\n" + (block + rest).removesuffix(b"\n") + b"\n"
            self._offset = 1
        return bool(block)


def _parse_model(reader: _LineReader) -> BackoffModel:
    # Any text may come before the header.
    while (line := reader.read_line("\\data\\")) != b"\\data\\":
        if variant := _IRSTLM_HEADER.fullmatch(line):
            message = (
                f"this is IRSTLM's {variant[1].decode()} format, not ARPA: convert it with `compile-lm --text=yes`"
            )
            raise _LineError(reader.line_number, message)
    declared_counts: list[int] = []
    while match := _COUNT_LINE.fullmatch(line := reader.read_line("\\1-grams:")):
        if int(match[1]) != len(declared_counts) + 1:
            raise _LineError(reader.line_number, f"expected ngram {len(declared_counts) + 1}=COUNT")
        if len(declared_counts) == MAX_READ_ORDER:
            raise _LineError(reader.line_number, f"orders above {MAX_READ_ORDER} cannot be read")
        declared_counts.append(int(match[2]))
    reader.expect_heading("\\1-grams:" if declared_counts else "ngram 1=COUNT", line)
    vocabulary, word_index, unigrams = _build_vocabulary(
        _parse_section(reader, 1, declared_counts[0], lambda words: np.array(words.decode_fields(), object))
    )
    levels = [unigrams]
    for level, declared_count in enumerate(declared_counts[1:], 2):
        reader.expect_heading(f"\\{level}-grams:")
        levels.append(
            _drop_cross_sentence_ngrams(
                _parse_section(reader, level, declared_count, lambda words: word_index.get_ids(words).astype(np.int32))
            )
        )
    reader.expect_heading("\\end\\")
    ngrams, log_probabilities, log_backoffs, line_numbers = zip(*levels, strict=True)
    try:
        return BackoffModel.from_ngrams(vocabulary, ngrams, log_probabilities, log_backoffs)
    except RepeatedNgramError as error:
        raise _LineError(line_numbers[error.level - 1][error.row], f"this {error.level}-gram is listed twice") from None


def _parse_section(
    reader: _LineReader, level: int, declared_count: int, parse_words: Callable[[ByteFields], Array]
) -> _Entries:
    blocks = [_parse_entries(b"", 0, level, parse_words)]
    entry_count = 0
    for first_line_number, block in reader.read_section_blocks():
        blocks.append(_parse_entries(block, first_line_number, level, parse_words))
        _raise_at_first(
            np.arange(len(blocks[-1].line_numbers)) >= declared_count - entry_count,
            blocks[-1].line_numbers,
            f"more than {declared_count} {level}-grams",
        )
        entry_count += len(blocks[-1].line_numbers)
    if entry_count < declared_count:
        raise _LineError(
            reader.line_number, f"the {level}-grams end after {entry_count}, but the header declares {declared_count}"
        )
    return _Entries(*map(np.concatenate, zip(*blocks, strict=True)))


def _parse_entries(
    block: bytes, first_line_number: int, level: int, parse_words: Callable[[ByteFields], Array]
) -> _Entries:
    fields = ByteFields.from_bytes(block)
    line_ends = fields.find_line_ends()
    field_counts = np.diff(line_ends, prepend=0)
    nonblank_lines = np.flatnonzero(field_counts)
    line_numbers = (nonblank_lines + first_line_number).astype(np.uint32)
    first_fields = (line_ends - field_counts)[nonblank_lines]
    field_counts = field_counts[nonblank_lines]
    has_backoff = field_counts == level + 2
    shape_message = f"expected a log probability, {level} word{'s' if level > 1 else ''} and at most a backoff weight"
    _raise_at_first(~has_backoff & (field_counts != level + 1), line_numbers, shape_message)
    log_probabilities = _parse_logs(fields[first_fields], line_numbers, _TOLERANCE, "log probability")
    log_backoffs = np.zeros(len(line_numbers), np.float32)
    weights = fields[first_fields[has_backoff] + level + 1]
    log_backoffs[has_backoff] = _parse_logs(weights, line_numbers[has_backoff], _LOG_OF_INFINITY, "backoff weight")
    ngrams = parse_words(fields[(first_fields + np.arange(1, level + 1)[:, None]).ravel()]).reshape(level, -1)
    _raise_at_first((ngrams == _NO_ID).any(axis=0), line_numbers, "a word here is not among the 1-grams")
    return _Entries(ngrams.T, np.minimum(log_probabilities, 0), np.minimum(log_backoffs, MAX_LOG_BACKOFF), line_numbers)


def _parse_logs(fields: ByteFields, line_numbers: Ints, max_value: float, field_name: str) -> Floats:
    texts = fields.decode_fields()
    try:
        logs = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        logs = np.array(list(map(_parse_float, texts)))
    _raise_at_first(np.isnan(logs), line_numbers, f"the {field_name} is not a number")
    _raise_at_first(logs > max_value, line_numbers, f"the {field_name} is above {max_value:.0f}")
    return np.maximum(logs, LOG_OF_ZERO).astype(np.float32)


def _parse_float(field: bytes) -> float:
    try:
        return float(field)
    except ValueError:
        return np.nan


def _raise_at_first(is_invalid: Bools, line_numbers: Ints, message: str) -> None:
    if is_invalid.any():
        raise _LineError(line_numbers[is_invalid.argmax()], message)


def _build_vocabulary(entries: _Entries) -> tuple[Vocabulary, WordIndex, _Entries]:
    """Return the vocabulary of the 1-gram `entries`, its index, and the entries in id order.

    BOUNDARY takes its probability from </s> and its backoff weight from <s>.
    """
    encoded_words = entries.ngrams[:, 0].tolist()
    words: dict[str, None] = {}
    aliases = {} if b"<unk>" in encoded_words else {"<UNK>": RESERVED[UNKNOWN]}
    for encoded_word, line_number in zip(encoded_words, entries.line_numbers.tolist(), strict=True):
        try:
            word = encoded_word.decode()
        except UnicodeDecodeError:
            raise _LineError(line_number, "the word is not in UTF-8: save the file as UTF-8") from None
        if (word := aliases.get(word, word)) in words:
            raise _LineError(line_number, "this 1-gram is listed twice")
        words[word] = None
    vocabulary = Vocabulary.from_words(words.keys() - {START})
    ids = vocabulary.get_ids(list(words))
    if START in words:
        ids[list(words).index(START)] = _START_ID
    log_probabilities = np.full(len(vocabulary), float(_LOG_OF_MISSING_RESERVED))
    log_backoffs = np.zeros(len(vocabulary))
    log_probabilities[ids[ids != _START_ID]] = entries.log_probabilities[ids != _START_ID]
    log_backoffs[np.maximum(ids[ids != BOUNDARY], BOUNDARY)] = entries.log_backoffs[ids != BOUNDARY]
    word_index = WordIndex([START.encode(), *encoded_words], np.append(np.int32(_START_ID), ids), _NO_ID)
    all_ids = np.arange(len(vocabulary), dtype=np.int32)[:, None]
    return vocabulary, word_index, _Entries(all_ids, log_probabilities, log_backoffs, entries.line_numbers)


def _drop_cross_sentence_ngrams(entries: _Entries) -> _Entries:
    """Return `entries` without n-grams such as "</s> <s>", which some toolkits write but no sentence contains."""
    ngrams = entries.ngrams
    entries.log_backoffs[ngrams[:, -1] == BOUNDARY] = 0
    crosses_sentences = np.zeros(len(ngrams), np.bool_)
    for column in range(1, ngrams.shape[1]):
        crosses_sentences |= (ngrams[:, column] == _START_ID) | (ngrams[:, column - 1] == BOUNDARY)
    np.maximum(ngrams, BOUNDARY, out=ngrams)
    return _Entries._make(column[~crosses_sentences] for column in entries) if crosses_sentences.any() else entries
