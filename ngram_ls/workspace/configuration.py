"""A workspace's settings and list files, as one process has loaded them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.terms import TermTable
from ngram_ls.workspace.excludes import get_editor_excludes_path, save_editor_excludes
from ngram_ls.workspace.ignore_patterns import IgnorePatterns
from ngram_ls.workspace.paths import read_file_signatures, resolve_path
from ngram_ls.workspace.scan import get_scope
from ngram_ls.workspace.settings import get_settings_paths, load_settings
from ngram_ls.workspace.word_lists import BLOCKED_WORDS_FILE, SUPPRESSIONS_FILE, USER_WORDS_FILE, ListFile

if TYPE_CHECKING:
    from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary

_LIST_NAMES = (USER_WORDS_FILE, BLOCKED_WORDS_FILE, SUPPRESSIONS_FILE)


class Configuration:
    """`overrides` take precedence over the settings files. Without `personal`, no personal file is read."""

    def __init__(self, root: Path | None, overrides: Mapping[str, object], personal: bool) -> None:
        self.root = root
        self.overrides = dict(overrides)
        self.personal = personal
        roots: list[Path | None] = [None] if personal else []  # None selects the personal lists.
        if root:
            roots.append(root)
        self._list_files = [ListFile.from_name(name, list_root) for name in _LIST_NAMES for list_root in roots]
        self._watched_paths = get_settings_paths(root, personal) + [file.path for file in self._list_files]
        if personal:
            self._watched_paths.append(get_editor_excludes_path())
        self.ignore_patterns = IgnorePatterns(())
        self.read_files()

    def read_files(self) -> None:
        self._signatures = read_file_signatures(self._watched_paths)
        self.settings, self.problems = load_settings(self.root, self.overrides, self.personal)
        entries = dict.fromkeys(_LIST_NAMES, frozenset[str]())
        for file in self._list_files:
            try:
                entries[file.path.name] |= file.read_entries()
            except NgramError as error:
                self.problems.append(str(error))
        self.user_words, self.blocked_words, self.suppressions = entries.values()
        settings = self.settings
        if settings.ignore_patterns != self.ignore_patterns.patterns:
            self.ignore_patterns = IgnorePatterns(settings.ignore_patterns)
        self.terms = TermTable(settings.terms)
        self.blocked_words |= self.terms.blocked_words
        disabled_codes = frozenset(code for code, severity in settings.severity.items() if severity == "off")
        self.check_options = CheckOptions(
            settings.sensitivity,
            settings.english,
            self.user_words,
            disabled_codes,
            self.terms,
            settings.strict,
            settings.language,
            settings.dictionaries,
            marks_repetition="repetition" not in disabled_codes,
        )
        if self.root and not self.root.is_dir():
            self.problems.append(f"{self.root}: is not a directory")

    def is_outdated(self) -> bool:
        """Return whether a settings or list file has changed since `read_files`."""
        return read_file_signatures(self._watched_paths) != self._signatures

    def has_personal_scope(self) -> bool:
        """Return whether `settings` select the same documents as they would with the personal settings."""
        personal = self.settings if self.personal else load_settings(self.root, self.overrides, True)[0]
        is_equally_complete = personal.is_exclude_incomplete == self.settings.is_exclude_incomplete
        return is_equally_complete and get_scope(personal) == get_scope(self.settings)

    def record_editor_excludes(self, editor: str) -> None:
        settings = load_settings(None, {"exclude": self.overrides.get("exclude")}, False)[0]
        if not settings.is_exclude_incomplete:
            save_editor_excludes(self.root, editor, settings.exclude)

    def import_vocabulary(self, vocabulary: "ImportedVocabulary", personal: bool) -> None:
        """Add the words of `vocabulary` to the `personal` or the workspace's list, and its terms to the settings."""
        from ngram_ls.workspace.settings_writer import add_terms

        root = None if personal else self.root
        if vocabulary.words:
            self.update_list(USER_WORDS_FILE, personal, vocabulary.words)
        known_terms = load_settings(root, {}, not root)[0].terms
        if terms := {term: value for term, value in vocabulary.terms.items() if term not in known_terms}:
            (path,) = get_settings_paths(root, not root)
            if path not in self._watched_paths or (root and path.is_symlink()):
                raise NgramError(f"{path}: terms cannot be added, as it is a link or personal files are disabled")
            add_terms(path, terms)
            self.read_files()

    def update_list(
        self, list_name: str, personal: bool, added_entries: Collection[str] = (), removed_entries: Collection[str] = ()
    ) -> Path:
        """Change the entries of the `personal` or the workspace's list `list_name`, and return its real path."""
        file = ListFile.from_name(list_name, None if personal else self.root)
        if file not in self._list_files:
            raise NgramError(f"this needs the personal {list_name}, but personal files are disabled")
        file.update_entries(added_entries, removed_entries)
        self.read_files()
        return resolve_path(file.path)  # Microsoft Store Python redirects AppData, and an editor must open this path.
