"""cspell's configuration files, and the cspell and LTeX keys of VS Code's settings."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ngram_ls.errors import NgramError
from ngram_ls.text.files import read_lines
from ngram_ls.workspace.importers.line_formats import add_cspell_entries, add_ltex_entries, read_entries
from ngram_ls.workspace.importers.vocabulary import ImportedVocabulary
from ngram_ls.workspace.paths import resolve_path

SUFFIXES = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".code-workspace")
_EQUIVALENT_SETTINGS = {
    "ignorePaths": "add these to the setting `exclude`",
    "ignoreRegExpList": "add these to the setting `ignore-patterns`, without the slashes and flags",
    "language": "set `english` for a dialect; other languages are identified by paragraph",
    "suggestWords": "are suggestions; add those that are rules to `[terms]`",
}


def read_configuration(path: Path, vocabulary: ImportedVocabulary) -> None:
    """Add the words of the configuration at `path` to `vocabulary`, with those of the files that it names."""
    vocabulary.format_name = "cspell configuration"
    paths = [resolve_path(path)]
    for current_path in paths:
        values = _load_values(current_path)
        vocabulary.is_case_sensitive |= values.get("caseSensitive") in (True, "true")
        _add_cspell_values(values, current_path.parent, vocabulary)
        if isinstance(dictionaries := values.get("ltex.dictionary"), dict):
            vocabulary.format_name = "editor settings"
            for entries in dictionaries.values():
                add_ltex_entries(_expand_ltex_entries(entries, current_path.parent, vocabulary), vocabulary)
        for reference in _get_strings(values.get("import"), vocabulary):
            if reference.startswith("@") or not reference.endswith(SUFFIXES):
                vocabulary.rejected.append((reference, "is a package or a program"))
            elif (imported := vocabulary.resolve_reference(reference, current_path.parent)) and imported not in paths:
                paths.append(imported)


def _load_values(path: Path) -> dict[str, Any]:
    """Return the settings in `path`, without the nesting of package.json and the prefixes of VS Code."""
    import json5
    import yaml

    text = "\n".join(line for line, _ in read_lines(path))
    suffix = path.suffix.lower()
    values = None
    try:
        if suffix == ".toml":
            values = tomllib.loads(text)
        elif suffix in (".yaml", ".yml"):
            values = yaml.load(text, yaml.BaseLoader)  # All scalars are strings, including "no" and "null".
        else:
            with suppress(ValueError):  # json5, for comments and trailing commas, is far slower.
                values = json.loads(text)
            values = json5.loads(text) if values is None else values
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise NgramError(f"{path}: cannot be parsed: {' '.join(str(error).split())}") from error
    if isinstance(values, list):
        return {"words": values}
    if not isinstance(values, dict):
        raise NgramError(f"{path}: is not a cspell or LTeX configuration")
    for section in ("settings", "cspell"):
        values |= values[section] if isinstance(values.get(section), dict) else {}
    return {key.removeprefix("cSpell."): value for key, value in values.items()}


def _add_cspell_values(values: dict[str, Any], directory: Path, vocabulary: ImportedVocabulary) -> None:
    for key in ("words", "userWords", "ignoreWords", "flagWords"):
        add_cspell_entries(_get_strings(values.get(key), vocabulary), vocabulary, is_forbidden=key == "flagWords")
    for key in ("overrides", "languageSettings"):
        for section in filter(lambda entry: isinstance(entry, dict), _get_list(values.get(key))):
            _add_scoped_values(key, section, vocabulary)
    definitions = _get_list(values.get("dictionaryDefinitions"))
    enabled_names = set(_get_strings(values.get("dictionaries"), vocabulary))
    if isinstance(custom_dictionaries := values.get("customDictionaries"), dict):
        definitions += custom_dictionaries.values()
    for definition in filter(lambda entry: isinstance(entry, dict), definitions):
        enabled_names.discard(name := str(definition.get("name")))
        if f"!{name}" in enabled_names:
            continue
        inline_values = {key: definition.get(key) for key in ("words", "ignoreWords", "flagWords")}
        _add_cspell_values(inline_values, directory, vocabulary)
        if isinstance(reference := definition.get("path"), str):
            # VS Code's settings are in a subdirectory of the root that their paths are relative to.
            base_directory = directory.parent if directory.name == ".vscode" and custom_dictionaries else directory
            for variable in ("${workspaceRoot}/", "${workspaceFolder}/", "${cwd}/"):
                reference = reference.removeprefix(variable)
            if reference.endswith((".gz", ".trie")):
                vocabulary.rejected.append((reference, "is a compiled dictionary"))
            elif path := vocabulary.resolve_reference(reference, base_directory):
                add_cspell_entries(read_entries(path), vocabulary, definition.get("kind") == "flag-words")
    vocabulary.rejected += [(name, "is not defined in this file") for name in sorted(enabled_names) if name[0] != "!"]
    vocabulary.rejected += [
        (key, reason) for key, reason in _EQUIVALENT_SETTINGS.items() if values.get(key) and values[key] != "en"
    ]


def _add_scoped_values(key: str, section: dict[str, Any], vocabulary: ImportedVocabulary) -> None:
    """Add the words of `section`, which applies to some files only, for all files. Its bans are not widened."""
    for name in ("words", "ignoreWords"):
        add_cspell_entries(_get_strings(section.get(name), vocabulary), vocabulary)
    if section.get("flagWords"):
        vocabulary.rejected.append((f"flagWords in {key}", "apply to some files only; add them to `[terms]`"))


def _get_list(value: object) -> list[Any]:
    return [*value] if isinstance(value, list) else []


def _expand_ltex_entries(entries: object, directory: Path, vocabulary: ImportedVocabulary) -> Iterator[str]:
    """Yield `entries`, with those that start with ":" replaced by the lines of the file that they name."""
    for entry in _get_strings(entries, vocabulary):
        if not entry.startswith(":"):
            yield entry
        elif path := vocabulary.resolve_reference(entry[1:], directory):
            yield from read_entries(path)


def _get_strings(value: object, vocabulary: ImportedVocabulary) -> Iterator[str]:
    if not value:
        return
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            yield from filter(None, [item.strip()])
        else:
            vocabulary.rejected.append((f"a value of type {type(item).__name__}", "is not a string"))
