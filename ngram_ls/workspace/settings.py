"""Loads settings. An editor's override the workspace's, which override the personal ones."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args

from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import Code, English, Sensitivity
from ngram_ls.spelling.dictionary_catalog import AUTO_LANGUAGE, LANGUAGE_TAG, validate_dictionary_path
from ngram_ls.text.files import read_lines
from ngram_ls.text.formats import ExtraFormat
from ngram_ls.text.formats.masking import LatexOptions
from ngram_ls.workspace.excludes import load_editor_excludes
from ngram_ls.workspace.ignore_patterns import compile_pattern
from ngram_ls.workspace.paths import SETTINGS_FILE, get_personal_directory, resolve_path
from ngram_ls.workspace.setting_values import (
    SettingsSource,
    find_nearest_key,
    format_value,
    parse_choice,
    parse_strings,
    parse_table,
)

GhostText = Literal["off", "shy", "normal", "bold"]
Severity = Literal["off", "hint", "information", "warning", "error"]
_MAX_SYNTAX_ERRORS = 20
"""Each one costs another parse of the file."""
_EXCLUDE_SYNONYM = re.compile(r"exclu|ignor|skip", re.IGNORECASE)
_MIN_KEY_SIMILARITY = 0.8
"""The Jaro-Winkler similarity from which a key counts as a misspelling of "exclude"."""
LEARNING_PAUSED = "nothing new is learned until this is corrected, as `exclude` may be incomplete"
_CHOICES = {"ghost-text": GhostText, "sensitivity": Sensitivity, "english": English}
_LOWER_SEVERITIES = {"unlikely-phrase": "hint", "consistency": "hint", "repetition": "off"}
_DEFAULT_SEVERITIES = {code: _LOWER_SEVERITIES.get(code, "information") for code in get_args(Code)}


@dataclass(frozen=True)
class Settings:
    suggest: bool = True
    ghost_text: GhostText = "normal"
    autocorrect: bool = False
    neural: bool = True
    check: bool = True
    sensitivity: Sensitivity = "normal"
    english: English = "any"
    language: str = AUTO_LANGUAGE
    dictionaries: tuple[Path, ...] = ()
    severity: Mapping[str, str] = field(default_factory=_DEFAULT_SEVERITIES.copy)
    """The severity of every finding code."""
    folders: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    extra_formats: tuple[ExtraFormat, ...] = ()
    latex_ignore_macros: tuple[str, ...] = ()
    latex_ignore_environments: tuple[str, ...] = ()
    ignore_patterns: tuple[str, ...] = ()
    strict: bool = False
    terms: Mapping[str, str] = field(default_factory=dict)
    """The replacement of each term, or "" if it is banned."""
    base_model: Path | None = None
    is_exclude_incomplete: bool = field(default=False, compare=False)
    """Whether an error in the settings may have dropped a pattern of `exclude`. It has no key."""

    @property
    def latex_options(self) -> LatexOptions:
        return LatexOptions(frozenset(self.latex_ignore_macros), frozenset(self.latex_ignore_environments))

    def to_dict(self) -> dict[str, Any]:
        """Return the values as JSON-compatible data, by the keys of the settings file."""
        values = json.loads(json.dumps(vars(self), default=str))
        return {key: values[key.replace("-", "_")] for key in KEYS}


KEYS = [setting.name.replace("_", "-") for setting in fields(Settings) if setting.compare]
_BOOLEAN_KEYS = {setting.name.replace("_", "-") for setting in fields(Settings) if setting.type is bool}


def get_settings_paths(root: Path | None, personal: bool) -> list[Path]:
    return [
        directory / SETTINGS_FILE for directory in (get_personal_directory() if personal else None, root) if directory
    ]


def load_settings(root: Path | None, overrides: Mapping[str, object], personal: bool) -> tuple[Settings, list[str]]:
    """Return the settings of `root` and one line per error. An invalid key is unset. Lists and tables are merged."""
    builder = _SettingsBuilder()
    if personal:
        builder.add_personal(get_personal_directory() / SETTINGS_FILE, root)
    if root:
        builder.add_workspace(root)
    recorded_patterns = builder.add_editor_excludes(root) if personal else []
    pattern_count = len(builder.settings.exclude)
    builder.add_values(overrides, SettingsSource("the editor's settings", root))
    # An editor's own patterns are in the record too. Without the repeats, it shares a cache with the command line.
    patterns = builder.settings.exclude
    new_patterns = [pattern for pattern in patterns[pattern_count:] if pattern not in recorded_patterns]
    return replace(builder.settings, exclude=(*patterns[:pattern_count], *new_patterns)), builder.problems


class _SettingsBuilder:
    def __init__(self) -> None:
        self.settings = Settings()
        self.problems: list[str] = []

    def add_personal(self, path: Path, root: Path | None) -> None:
        values = self._read_toml(path)
        source = SettingsSource(str(path), path.parent)
        workspaces = values.pop("workspaces", {})
        self.add_values(values, source, [*KEYS, "workspaces"])
        try:
            for directory, workspace_values in parse_table("workspaces", workspaces).items():
                if root and root.is_relative_to(source.parse_path("workspaces", directory)):
                    self.add_values(
                        parse_table(f'workspaces."{directory}"', workspace_values), replace(source, directory=root)
                    )
        except NgramError as error:
            self._report_error(source, error, _may_hold_exclude("workspaces", workspaces))

    def add_editor_excludes(self, root: Path | None) -> list[str]:
        """Add and return the `exclude` patterns that editors have recorded for `root`."""
        try:
            by_editor = load_editor_excludes().get(str(root or ""), {})
        except NgramError as error:
            self._report_problem(str(error), True)
            return []
        patterns = [pattern for overrides in sorted(by_editor) for pattern in by_editor[overrides]]
        self.settings = replace(self.settings, exclude=(*self.settings.exclude, *patterns))
        return patterns

    def add_workspace(self, root: Path) -> None:
        path = root / SETTINGS_FILE
        if resolve_path(path).is_relative_to(root):
            self.add_values(self._read_toml(path), SettingsSource(str(path), root, is_confined=True))
        else:
            self._report_problem(f"{path}: is a link that leads outside the workspace, so it is not read", True)

    def add_values(self, values: Mapping[str, object], source: SettingsSource, keys: list[str] = KEYS) -> None:
        for key, value in values.items():
            try:
                if key not in KEYS:
                    raise NgramError(f"unknown setting `{key}`; did you mean `{find_nearest_key(key, keys)}`?")
                if value is not None:
                    parsed = self._parse_value(key, value, source)
                    self.settings = replace(self.settings, **{key.replace("-", "_"): parsed})
            except NgramError as error:
                self._report_error(
                    source, error, _may_hold_exclude("" if key in KEYS and key != "exclude" else key, value)
                )

    def _parse_value(self, key: str, value: object, source: SettingsSource) -> Any:
        if key in _BOOLEAN_KEYS:
            if not isinstance(value, bool):
                raise NgramError(f"`{key}` must be true or false, not {format_value(value)}")
            return value
        match key:
            case "severity":
                return {**self.settings.severity, **self._parse_severities(parse_table(key, value), source)}
            case "folders":
                return tuple(
                    dict.fromkeys([*self.settings.folders, *self._parse_directories(parse_strings(key, value), source)])
                )
            case "language":
                if not isinstance(value, str) or not (value == AUTO_LANGUAGE or LANGUAGE_TAG.fullmatch(value)):
                    raise NgramError(
                        f"`{key}` must be auto or a code such as en, de or pt_BR, not {format_value(value)}"
                        "; `english` sets the dialect of English"
                    )
                return value
            case "dictionaries":
                paths = [source.parse_path(key, name) for name in parse_strings(key, value)]
                return tuple(dict.fromkeys([*map(validate_dictionary_path, paths), *self.settings.dictionaries]))
            case "exclude":
                return (*self.settings.exclude, *parse_strings(key, value))
            case "extra-formats":
                names = [parse_choice(key, name, get_args(ExtraFormat)) for name in parse_strings(key, value)]
                return tuple(sorted({*self.settings.extra_formats, *names}))
            case "latex-ignore-macros" | "latex-ignore-environments":
                names = [name.strip("\\*") for name in parse_strings(key, value)]
                return tuple(sorted({*getattr(self.settings, key.replace("-", "_")), *names}))
            case "ignore-patterns":
                return (*self.settings.ignore_patterns, *self._parse_patterns(parse_strings(key, value), source))
            case "terms":
                return {**self.settings.terms, **self._parse_terms(parse_table(key, value), source)}
            case "base-model":
                return source.parse_path(key, value) if value != "" else None
        return parse_choice(key, value, get_args(_CHOICES[key]))

    def _parse_severities(self, table: Mapping[str, object], source: SettingsSource) -> dict[str, str]:
        severities = {}
        for code, severity in table.items():
            try:
                if code in KEYS:
                    raise NgramError(f"`{code}` is no code: move it above the line `[severity]`")
                if code not in _DEFAULT_SEVERITIES:
                    nearest_code = find_nearest_key(code, _DEFAULT_SEVERITIES)
                    raise NgramError(f"unknown code `severity.{code}`; did you mean `{nearest_code}`?")
                severities[code] = parse_choice(f"severity.{code}", severity, get_args(Severity))
            except NgramError as error:
                self._report_error(source, error, _may_hold_exclude(code, severity))
        return severities

    def _parse_patterns(self, patterns: list[str], source: SettingsSource) -> list[str]:
        valid_patterns = []
        for pattern in patterns:
            try:
                valid_patterns.append(compile_pattern(pattern).pattern)
            except NgramError as error:
                self._report_error(source, error)
        return valid_patterns

    def _parse_terms(self, table: Mapping[str, object], source: SettingsSource) -> dict[str, str]:
        terms = {}
        for term, value in table.items():
            is_valid = (value is False or isinstance(value, str)) and any(map(str.isalnum, term))
            if term in KEYS and (not is_valid or term == "exclude" or value in get_args(_CHOICES.get(term))):
                message = f"`{term}` is a setting: move it above the line `[terms]`"
            elif not is_valid:
                message = f'`terms."{term}"` must be a replacement or false, not {format_value(value)}'
                if isinstance(value, Mapping):
                    message += "; put quotes around a term with a dot"
            else:
                terms[term] = " ".join(str(value or "").split())
                continue
            self._report_error(source, NgramError(message), _may_hold_exclude(term, value))
        return terms

    def _parse_directories(self, names: list[str], source: SettingsSource) -> list[Path]:
        directories = []
        for name in names:
            try:
                # A missing directory stays in the list, as its drive may be mounted later.
                directories.append(directory := source.parse_path("folders", name))
                if not os.path.isdir(directory):  # noqa: PTH112 (Path's can raise)
                    raise NgramError(f"`folders` names {directory}, which is not a directory")
            except NgramError as error:
                self._report_error(source, error)
        return directories

    def _read_toml(self, path: Path) -> dict[str, Any]:
        try:
            lines = [text for text, _ in read_lines(path)] if os.path.lexists(path) else []
        except NgramError as error:
            self._report_problem(str(error), True)
            return {}
        # One syntax error must not discard the other settings, especially `exclude`.
        for attempt in range(_MAX_SYNTAX_ERRORS):
            try:
                return tomllib.loads("\n".join(lines))
            except (ValueError, RecursionError) as error:
                if not attempt:
                    self._report_problem(f"{path}: is not valid TOML: {error}", True)
                lines = _remove_invalid_line(lines, str(error))
        return {}

    def _report_error(self, source: SettingsSource, error: NgramError, affects_exclude: bool = False) -> None:
        self._report_problem(" ".join(f"{source.name}: {error}".splitlines()), affects_exclude)

    def _report_problem(self, message: str, affects_exclude: bool) -> None:
        if affects_exclude:
            self.settings = replace(self.settings, is_exclude_incomplete=True)
        self.problems.append(f"{message} ({LEARNING_PAUSED})" if affects_exclude else message)


def _may_hold_exclude(key: str, value: object) -> bool:
    """Return whether the rejected setting `key` resembles `exclude`, or has a `value` with such a key inside."""
    from rapidfuzz.distance import JaroWinkler

    if _EXCLUDE_SYNONYM.search(str(key)) or JaroWinkler.similarity(str(key).lower(), "exclude") >= _MIN_KEY_SIMILARITY:
        return True
    if isinstance(value, list):
        return any(_may_hold_exclude("", item) for item in value)
    return isinstance(value, Mapping) and any(_may_hold_exclude(*item) for item in value.items())


def _remove_invalid_line(lines: list[str], error: str) -> list[str]:
    """Return `lines` without the one that `error` names. A table header is removed together with its keys."""
    start = int(match[1]) - 1 if (match := re.search(r"at line (\d+)", error)) else len(lines) - 1
    end = start + 1
    while lines[start].lstrip().startswith("[") and end < len(lines) and not lines[end].lstrip().startswith("["):
        end += 1
    return lines[:start] + lines[end:]
