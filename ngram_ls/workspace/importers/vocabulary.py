"""The result of an import."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ngram_ls.workspace.git import find_work_tree
from ngram_ls.workspace.paths import find_workspace_root, resolve_path
from ngram_ls.workspace.word_lists import normalize_entry

_MAX_ENTRY_LENGTH = 100
"""In characters. A longer entry is a line of prose, from a file that is no word list."""
_MAX_ENTRY_WORD_COUNT = 6
"""An entry with more words is a line of prose too."""
_PLAIN_ENTRY = re.compile(r"[^#<>=|\\{}\[\]()*?^$\"`:;,!/\x00-\x1f]+(?:#|/[^\W\d]+)?")


@dataclass
class ImportedVocabulary:
    path: Path
    format_name: str = "word list"
    words: set[str] = field(default_factory=set)
    terms: dict[str, str] = field(default_factory=dict)
    """The replacement of each term, or "" if it is banned."""
    rejected: list[tuple[str, str]] = field(default_factory=list)
    """The entries that were not imported, each with the reason."""
    is_case_sensitive: bool = False
    """cspell's setting `caseSensitive`, for the entries in its syntax."""

    def add_word(self, word: str, ignores_case: bool = False) -> None:
        """Add `word`. With `ignores_case`, add it in lower case too, so that its capitals are not enforced."""
        if word := self._validate_entry(word):
            self.words |= {word, word.lower()} if ignores_case else {word}

    def add_term(self, term: str, replacement: str = "") -> None:
        if term := self._validate_entry(term):
            self.terms[term] = normalize_entry(replacement)

    def resolve_reference(self, reference: str, directory: Path) -> Path | None:
        """Return the existing path that a configuration in `directory` names, or None after recording the reason.

        The configuration may have come with a clone, so it must not copy a file from elsewhere into a committed list.
        """
        top_directory = resolve_path(self.path).parent
        top_directory = find_work_tree(top_directory) or find_workspace_root(top_directory) or top_directory
        is_local = not reference.startswith(("~", "//", "\\\\")) and "\0" not in reference and "://" not in reference
        path = resolve_path(directory / reference.replace("\\", "/")) if is_local else None
        if not path or not path.is_relative_to(top_directory) or ".git" in path.parts:
            self.rejected.append((reference, "is outside the project; name it on the command line to import it"))
        elif not (path.is_file() or path.is_dir()):
            self.rejected.append((reference, "was not found"))
        else:
            return path
        return None

    def _validate_entry(self, entry: str) -> str:
        entry = normalize_entry(entry)
        is_short = len(entry) <= _MAX_ENTRY_LENGTH and len(entry.split()) <= _MAX_ENTRY_WORD_COUNT
        if is_short and _PLAIN_ENTRY.fullmatch(entry) and any(map(str.isalpha, entry)):
            return entry
        self.rejected.append((entry, "is not a word or phrase"))
        return ""
