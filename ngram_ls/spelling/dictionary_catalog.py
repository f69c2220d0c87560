"""Finds the Hunspell dictionaries that are installed or configured, by file name alone."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.languages.profiles import find_library_error, has_hunspell_library
from ngram_ls.spelling.hunspell import HunspellDictionary

AUTO_LANGUAGE = "auto"
ENGLISH_CODE = "en"
LANGUAGE_TAG = re.compile(r"(?!en[-_])[a-z]{2,3}(?:[-_][a-z0-9]+)*", re.IGNORECASE)
"""The setting `english` selects a dialect of English."""
_MAX_VARIANTS = 3
"""How many regional dictionaries of one language are compared."""
_MAIN_REGIONS = {"ca": "es", "sv": "se"}
"""Where the code of the preferred region is not that of the language."""
_CODE_ALIASES = {"no": "nb"}


@dataclass(frozen=True)
class DictionaryCatalog:
    """Directories are listed on first use, and only once."""

    configured_paths: tuple[Path, ...] = ()
    """.dic files, or directories of them."""
    pinned_language: str = AUTO_LANGUAGE
    """A tag such as "de" or "de_CH"."""
    _dictionaries_by_tag: dict[str, list[HunspellDictionary]] = field(default_factory=dict, init=False, compare=False)

    @property
    def is_enabled(self) -> bool:
        return get_language_code(self.pinned_language) != ENGLISH_CODE

    @property
    def is_pinned(self) -> bool:
        """Whether the settings name one language other than English for all text."""
        return self.pinned_language != AUTO_LANGUAGE and self.is_enabled

    def list_files(self) -> list[Path]:
        """Return the word lists and affix files of all dictionaries."""
        paths = [path for paths in self._paths_by_language.values() for path in paths]
        return paths + [path.with_suffix(".aff") for path in paths]

    def list_languages(self) -> list[str]:
        return list(self._paths_by_language)

    def find_dictionaries(self, tag: str) -> list[HunspellDictionary]:
        """Return the preferred dictionaries for `tag`, such as "de" or "de_CH", without loading them."""
        if tag not in self._dictionaries_by_tag:
            self._dictionaries_by_tag[tag] = self._select_dictionaries(tag)
        return self._dictionaries_by_tag[tag]

    def _select_dictionaries(self, tag: str) -> list[HunspellDictionary]:
        language = get_language_code(tag)
        tag = _normalize_tag(tag)
        paths = self._paths_by_language.get(language, [])
        if not paths or find_library_error():
            return []
        if "_" in tag:
            paths = [path for path in paths if _normalize_tag(path.stem).startswith(tag)]
        paths = [path for path in paths if path in self._configured_files] or paths
        main_region = _MAIN_REGIONS.get(language, language)
        # A name may go on after its region, as "de_DE_frami" does.
        paths.sort(key=lambda path: _normalize_tag(path.stem).split("_")[1:2] not in ([], [main_region]))
        # Regional names are often links to one file.
        paths_by_target = {os.path.realpath(path): path for path in reversed(paths)}
        paths = [path for path in paths if path in paths_by_target.values()]
        return [_get_dictionary(path, language, _get_modification_time(path)) for path in paths[:_MAX_VARIANTS]]

    @cached_property
    def _configured_files(self) -> list[Path]:
        return [
            file
            for path in self.configured_paths
            for file in ([path] if path.suffix == ".dic" else sorted(path.glob("*.dic")))
        ]

    @cached_property
    def _paths_by_language(self) -> dict[str, list[Path]]:
        if not has_hunspell_library():
            return {}
        installed = (path for directory in list_search_directories() for path in sorted(directory.glob("*.dic")))
        paths_by_language = defaultdict(list)
        for path in dict.fromkeys([*self._configured_files, *installed]):
            language = get_language_code(path.stem)
            if language != ENGLISH_CODE and _is_dictionary(path):
                paths_by_language[language].append(path)
        return dict(paths_by_language)


def validate_dictionary_path(path: Path) -> Path:
    """Return `path` if it is a directory, or a .dic file with its affix file, in a language other than English."""
    if os.path.isdir(path):  # noqa: PTH112 (Path's can raise)
        return path
    if path.suffix != ".dic" or not _is_dictionary(path):
        raise NgramError(f"`dictionaries` names {path}, which is not a directory, or a .dic file beside its .aff file")
    if get_language_code(path.stem) == ENGLISH_CODE:
        raise NgramError(f"`dictionaries` is for languages other than English: put the words of {path} in a word list")
    return path


def list_search_directories() -> Iterator[Path]:
    """Yield the directories of DICPATH, the user, the system and LibreOffice, which need not exist."""
    yield from map(Path, filter(None, os.environ.get("DICPATH", "").split(os.pathsep)))
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path's raises without a home directory)
    if sys.platform == "win32":
        profile = Path(os.environ.get("APPDATA", home), "LibreOffice")
        programs = [Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "LibreOffice/share")]
    elif sys.platform == "darwin":
        yield from (home / "Library/Spelling", Path("/Library/Spelling"))
        profile = home / "Library/Application Support/LibreOffice"
        programs = [Path("/Applications/LibreOffice.app/Contents/Resources")]
    else:
        yield Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share", "hunspell")
        for share in ("/usr/local/share", "/usr/share"):
            yield from (Path(share, name) for name in ("hunspell", "myspell", "myspell/dicts"))
        profile = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "libreoffice")
        programs = [Path("/usr/lib/libreoffice/share"), *sorted(Path("/opt").glob("libreoffice*/share"))]
    extensions = sorted(profile.glob("*/user/uno_packages/cache/uno_packages/*/*.oxt"))
    extensions += [path for program in programs for path in sorted(program.glob("extensions/dict-*"))]
    for extension in extensions:
        yield from sorted({path.parent for pattern in ("*.aff", "*/*.aff") for path in extension.glob(pattern)})


@lru_cache(16)
def _get_dictionary(path: Path, language: str, _modification_time: int) -> HunspellDictionary:
    return HunspellDictionary(path, language)


def _get_modification_time(path: Path) -> int:
    with suppress(OSError):
        return max(file_path.stat().st_mtime_ns for file_path in (path, path.with_suffix(".aff")))
    return 0


def _is_dictionary(path: Path) -> bool:
    """Hyphenation patterns are .dic files too, but have no affix file."""
    file_paths = (path, path.with_suffix(".aff"))
    return all(os.path.isfile(file_path) and os.access(file_path, os.R_OK) for file_path in file_paths)  # noqa: PTH113


def _normalize_tag(tag: str) -> str:
    return tag.lower().replace("-", "_")


def get_language_code(tag: str) -> str:
    code = _normalize_tag(tag).partition("_")[0]
    return _CODE_ALIASES.get(code, code)
