"""Validation of the values in a settings file."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ngram_ls.errors import NgramError
from ngram_ls.workspace.paths import resolve_path


@dataclass(frozen=True)
class SettingsSource:
    name: str
    directory: Path | None
    """The base of its relative paths."""
    is_confined: bool = False
    """Whether its paths must be inside `directory`, because the file is untrusted."""

    def parse_path(self, key: str, value: object) -> Path:
        if not isinstance(value, str) or not value or "\0" in value:
            raise NgramError(f"`{key}` takes paths in quotes, not {format_value(value)}")
        path = Path(os.path.expanduser(value))  # noqa: PTH111 (Path's raises on "~name")
        if not path.is_absolute():
            if not self.directory:
                raise NgramError(f"`{key}` needs a full path where there is no workspace, not {format_value(value)}")
            path = self.directory / path
        # The text is tested first, as merely resolving a Windows share's name would connect to it.
        if self.is_confined and not (
            self._contains_path(Path(os.path.normpath(path))) and self._contains_path(resolve_path(path))
        ):
            raise NgramError(
                f"`{key}` leads outside the workspace with {format_value(value)}: use your personal settings"
            )
        return resolve_path(path)

    def _contains_path(self, path: Path) -> bool:
        return self.directory is not None and path.is_relative_to(self.directory)


def parse_choice(key: str, value: object, choices: tuple[str, ...]) -> str:
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise NgramError(f"`{key}` must be {', '.join(choices[:-1])} or {choices[-1]}, not {format_value(value)}")


def parse_strings(key: str, value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list | tuple) and all(isinstance(item, str | Path) for item in value):
        return list(map(str, value))
    if value == {}:  # Lua has one empty value for lists and tables.
        return []
    raise NgramError(f"`{key}` must be a list of strings, not {format_value(value)}")


def parse_table(key: str, value: object) -> Mapping[str, object]:
    if isinstance(value, Mapping):
        return value
    if value == []:
        return {}
    raise NgramError(f"`{key}` must be a table, not {format_value(value)}")


def find_nearest_key(key: str, keys: Iterable[str]) -> str:
    from rapidfuzz.distance import JaroWinkler

    return max(keys, key=lambda valid: JaroWinkler.similarity(str(key).lower(), valid))


def format_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)[:80]
