"""The files that the toolkit reads: corpora, pretokenized text and word lists."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.text.file_filters import get_text_skip_reason
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import PLAIN, Format, detect_format

MAX_CORPUS_BYTES = 1_000_000_000
Progress = Callable[[int, int], None]
"""A callback that receives the completed and the total amount of work."""

_CHUNK_LENGTH = 1 << 18
_PLAIN_SEPARATORS = ["\n\n", "\n\r\n", ".\n", ".\r\n", "\n"]
_WHITESPACE = " \t\r\n"
_LINE_MARKERS = re.compile(r"^[ \t]*<s>(?=[ \t\r\n])|(?<![^ \t\n])</s>[ \t\r]*$", re.MULTILINE)
_MARKER = re.compile(r"(?<!\S)</?s>(?!\S)", re.ASCII)
_SEPARATOR = re.compile(r"\s", re.ASCII)


@dataclass(frozen=True)
class CorpusFiles:
    paths: dict[Path, bool]
    """Whether each path was named explicitly. Files found in a directory get the workspace's file filters."""
    warn: Callable[[str], None] | None = None
    """Receives a message for each file skipped in a directory. If None, an unreadable file raises NgramError."""

    @classmethod
    def from_paths(cls, paths: "Paths", warn: Callable[[str], None] | None = None) -> "CorpusFiles":
        if isinstance(paths, CorpusFiles):
            return paths
        named_paths = list(map(Path, [paths] if isinstance(paths, str | Path) else paths))
        files_by_resolved_path: dict[Path, Path] = {}
        for path in named_paths:
            for file in _list_documents(path) if path.is_dir() else [path]:
                files_by_resolved_path.setdefault(file.resolve(), file)
        if not files_by_resolved_path:
            raise NgramError(f"there are no documents in {', '.join(map(str, named_paths))}")
        named_files = {path.resolve() for path in named_paths}
        return cls({file: resolved_path in named_files for resolved_path, file in files_by_resolved_path.items()}, warn)

    def exclude_files(self, others: "CorpusFiles | None") -> "CorpusFiles":
        """Return these files without `others`, so that development and test files are not trained on."""
        if not others:
            return self
        excluded_paths = {path.resolve() for path in others.paths}
        if not (
            remaining := {
                path: is_named for path, is_named in self.paths.items() if path.resolve() not in excluded_paths
            }
        ):
            raise NgramError("all the training text is also given as development or test text")
        return CorpusFiles(remaining, self.warn)

    def read_documents(self, pretokenized: bool, progress: Progress | None = None) -> Iterator[str]:
        """Yield each file's mask or, if `pretokenized`, its lines."""
        return ("".join(chunks) for chunks in self.read_chunks(pretokenized, progress))

    def read_chunks(self, pretokenized: bool, progress: Progress | None = None) -> Iterator[Iterator[str]]:
        """Yield each document of `read_documents` as chunks, which limits the memory used to mask a long file."""
        sizes = [path.stat().st_size if path.is_file() else 0 for path in self.paths]
        total = max(1, sum(sizes))

        def iterate_chunks(path: Path, size: int, completed_bytes: int) -> Iterator[str]:
            format = detect_format(path) or PLAIN
            pending_chunks = self._read_source_chunks(path, pretokenized)
            chunk_count = len(pending_chunks)
            while pending_chunks:
                yield pending_chunks.popleft() if pretokenized else format.mask_source(pending_chunks.popleft())
                if progress:
                    progress(completed_bytes + size * (chunk_count - len(pending_chunks)) // chunk_count, total)

        return map(iterate_chunks, self.paths, sizes, accumulate(sizes, initial=0))

    def read_sources(self) -> list[tuple[Format, str]]:
        """Return the chunks of all files before masking, each with its format."""
        return [
            (detect_format(path) or PLAIN, chunk)
            for path in self.paths
            for chunk in self._read_source_chunks(path, False)
        ]

    def _read_source_chunks(self, path: Path, pretokenized: bool) -> deque[str]:
        try:
            source = read_text(path, MAX_CORPUS_BYTES)
        except NgramError as error:
            if self.paths[path] or not self.warn:
                raise
            self.warn(f"{error} (skipped)")
            return deque()
        if pretokenized:
            return read_pretokenized_lines(source, f"{path}:")
        if not self.paths[path] and (reason := get_text_skip_reason(path.name, source)):
            if self.warn:
                self.warn(f"{path}: {reason} (skipped; name the file to include it)")
            return deque()
        return _split_into_chunks(source, _PLAIN_SEPARATORS if detect_format(path) in (PLAIN, None) else [])


Paths = CorpusFiles | Path | str | Iterable[Path | str]


def _list_documents(directory: Path) -> list[Path]:
    # Imported lazily: this is slow, and explicitly named files do not need it.
    from ngram_ls.engine import Engine
    from ngram_ls.workspace.paths import find_workspace_root, resolve_path

    listing = Engine(find_workspace_root(directory)).list_documents(directory)
    if listing.deferred_files:
        raise NgramError(f"the settings of {directory} are invalid and may exclude files: see `ngram-ls status`")
    if not listing.files and not any("`exclude`" in reason for reason in listing.skipped.values()):
        # A corpus is often ignored by git, but this one was named explicitly.
        listing = Engine(None).list_documents(directory)
    resolved_directory = resolve_path(directory)
    return [directory / listing.get_path(name).relative_to(resolved_directory) for name in sorted(listing.files)]


def _split_into_chunks(source: str, separators: Sequence[str]) -> deque[str]:
    """Return `source` in chunks, each ending at the first of `separators` that occurs within twice `_CHUNK_LENGTH`."""
    chunks = deque[str]()
    start = 0
    while start < len(source):
        matches = (
            (source.find(separator, start + _CHUNK_LENGTH, start + 2 * _CHUNK_LENGTH), len(separator))
            for separator in separators
        )
        end = next((offset + length for offset, length in matches if offset >= 0), len(source))
        chunks.append(source[start:end])
        start = end
    return chunks


def read_pretokenized_lines(text: str, error_prefix: str) -> deque[str]:
    """Return `text` as chunks of LF-terminated lines, without sentence markers or trailing blank lines."""
    chunks = _split_into_chunks(text if "\n" in text else text.replace("\r", "\n"), ["\n"])
    while chunks and not chunks[-1].strip(_WHITESPACE):
        chunks.pop()
    if chunks:
        chunks[-1] = chunks[-1].rstrip(_WHITESPACE) + "\n"
    line = 1
    for _ in range(len(chunks)):
        chunks.append(strip_sentence_markers(chunks.popleft(), error_prefix, line))
        line += chunks[-1].count("\n")
    return chunks


def strip_sentence_markers(lines: str, error_prefix: str, first_line: int = 1) -> str:
    """Return `lines` without a leading <s> or trailing </s>, as in SRILM. Any other marker raises NgramError."""
    if "<s>" in lines or "</s>" in lines:
        lines = _LINE_MARKERS.sub("", lines)
        if match := _MARKER.search(lines):
            line = first_line + lines.count("\n", 0, match.start())
            raise NgramError(
                f"{error_prefix}{line}: {match[0]} occurs inside a sentence: put one sentence on each line"
            )
    return lines


def read_word_list(path: Path, pretokenized: bool) -> list[str]:
    """Return the words at `path`, one per line. A line of several words that starts with # is a comment."""
    text = read_text(path)
    lines = re.split(r"\r\n?|\n", text if pretokenized else unicodedata.normalize("NFC", text))
    words = []
    for line_number, line in enumerate(lines, 1):
        word = line.strip(" \t" if pretokenized else None)
        if not _SEPARATOR.search(word):
            words.append(word)
        elif not word.startswith("#"):
            raise NgramError(f"{path}:{line_number}: a word list has one word per line, not {word[:40]!r}")
    if not any(words):
        raise NgramError(f"{path} lists no words")
    return list(filter(None, words))
