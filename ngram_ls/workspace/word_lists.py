"""The list files of user words, blocked words and suppressions: sorted plain text, one entry per line."""

import os
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.lm.arrayfile import write_atomically
from ngram_ls.text.files import read_lines
from ngram_ls.workspace.locks import lock_file
from ngram_ls.workspace.paths import LISTS_DIRECTORY, get_personal_directory, resolve_path

USER_WORDS_FILE = "words.txt"
BLOCKED_WORDS_FILE = "never-suggest.txt"
SUPPRESSIONS_FILE = "accepted.txt"
_HEADERS = {
    USER_WORDS_FILE: "# Words that ngram-ls takes to be right, one a line.",
    BLOCKED_WORDS_FILE: "# Words that ngram-ls never suggests, one a line.",
    SUPPRESSIONS_FILE: "# Findings that are right where they stand, as `document: code: words`.",
}
_LINE_END = re.compile(rb"\r\n?|\n")
_SLASHED_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]+")

_Line = tuple[str, bytes]
"""A line's text, and its bytes in the file."""


@dataclass(frozen=True)
class ListFile:
    path: Path
    is_shared: bool
    """Whether it is in a workspace, where it is untrusted and must not be a link."""

    @classmethod
    def from_name(cls, name: str, root: Path | None) -> "ListFile":
        """Return the list `name` of the workspace at `root`, or the personal one if `root` is None."""
        return cls(root / LISTS_DIRECTORY / name, True) if root else cls(get_personal_directory() / name, False)

    def read_entries(self) -> frozenset[str]:
        entries = [entry for text, _ in self._read_lines() if (entry := self._parse_entry(text))]
        if self.path.name == SUPPRESSIONS_FILE:
            return frozenset(entries)
        if self.path.name == USER_WORDS_FILE:
            # Each word of a name such as "Le Guin" is checked alone.
            entries = " ".join(entries).replace(",", " ").split()
        return frozenset(word for entry in entries for word in _parse_words(entry))

    def update_entries(self, added_entries: Collection[str] = (), removed_entries: Collection[str] = ()) -> None:
        """Insert and remove entries, keeping the bytes of every other line. With neither, only create the file."""
        target = self._resolve_target()
        if not added_entries and bool(removed_entries) != bool(target.is_file() and target.stat().st_size):
            return
        try:
            target.parent.mkdir(0o777 if self.is_shared else 0o700, parents=not self.is_shared, exist_ok=True)
            with lock_file(target):
                self._write_entries(set(map(normalize_entry, added_entries)), removed_entries, target)
        except OSError as error:
            raise NgramError(f"cannot write {self.path}: {error.strerror}") from error

    def _write_entries(self, added_entries: set[str], removed_entries: Collection[str], target: Path) -> None:
        header = _HEADERS[self.path.name]
        old_lines = self._read_lines()
        lines = [line for line in old_lines if self._parse_entry(line[0]) not in removed_entries]
        added_entries -= {self._parse_entry(text) for text, _ in lines}
        if old_lines and lines == old_lines and not added_entries:
            return
        lines = lines or [(header, header.encode())]
        line_end = match[0] if (match := _LINE_END.search(lines[0][1])) else b"\n"
        for stale_file in target.parent.glob(f".{target.name}.*.tmp"):
            with suppress(OSError):
                stale_file.unlink()
        mode = target.stat().st_mode if target.exists() else target.parent.stat().st_mode & 0o666
        with write_atomically(target, mode & 0o777) as file:
            for _, data in self._insert_sorted(lines, added_entries) if added_entries else lines:
                file.write(data.rstrip(b"\r\n") + line_end)

    def _parse_entry(self, line: str) -> str:
        line = normalize_entry(line)
        if line.startswith("#"):
            return ""
        return line if self.path.name == SUPPRESSIONS_FILE else line.partition(" #")[0]

    def _insert_sorted(self, lines: list[_Line], new_entries: set[str]) -> list[_Line]:
        """Return `lines` and `new_entries`, sorted. A comment between entries moves with the entry below it."""
        header_length = next((index for index, (text, _) in enumerate(lines) if self._parse_entry(text)), len(lines))
        groups = [(entry.casefold(), entry, [(entry, entry.encode())]) for entry in new_entries]
        comments: list[_Line] = []
        for line in lines[header_length:]:
            if entry := self._parse_entry(line[0]):
                groups.append((entry.casefold(), entry, [*comments, line]))
                comments = []
            else:
                comments.append(line)
        return [*lines[:header_length], *(line for *_, group in sorted(groups) for line in group), *comments]

    def _resolve_target(self) -> Path:
        target = resolve_path(self.path)
        if self.is_shared and target != self.path:
            raise NgramError(f"{self.path}: is reached through a link, so it is not used; make it a plain file")
        return target

    def _read_lines(self) -> list[_Line]:
        target = self._resolve_target()
        return read_lines(target) if os.path.lexists(target) else []


def _parse_words(entry: str) -> list[str]:
    """Return the words of `entry`, without Hunspell's or Vim's flags: "kubelet/S" has one, and "TCP/IP" two."""
    word, _, suffix = entry.partition("/")
    if suffix.startswith("!"):  # Vim's flag for a wrong word.
        return []
    parts = [part for part in suffix.split("/") if _SLASHED_WORD.fullmatch(part) or (word.isupper() and part[1:])]
    return list(filter(None, [word, *parts]))


def normalize_entry(entry: str) -> str:
    """Return `entry` in the form that is stored and compared. Undecodable bytes become question marks."""
    return unicodedata.normalize("NFC", " ".join(entry.split()).encode(errors="replace").decode())


def validate_word(word: str) -> str:
    if not (word := normalize_entry(word)) or " " in word or word.startswith("#") or "\0" in word:
        raise NgramError(f"a list takes one word at a time, not {word[:80]!r}")
    return word


def choose_entry_form(word: str, source: str) -> str:
    """Return the form of `word` to list: lower case if it is only capitalized, and `source` has it in lower case too.

    A list's capitals are enforced, so a capital that starts a sentence must not enter it.
    """
    is_capitalized = word == word.capitalize()
    return word.lower() if is_capitalized and re.search(rf"\s{re.escape(word.lower())}[\s,;]", source) else word


def format_suppression(document_name: str, code: str, context: str) -> str:
    """Return the entry of `accepted.txt` that suppresses findings with `code` and `context` in `document_name`."""
    entry = normalize_entry(f"{document_name}: {code}: {context}")
    return f"./{entry}" if entry.startswith("#") else entry
