"""The JSON Schema of a settings file, derived from the fields of `Settings`."""

from typing import Any, Literal, get_args, get_origin, get_type_hints

from ngram_ls.workspace.settings import KEYS, Settings, Severity

_DESCRIPTIONS = {
    "suggest": "Offer completions and ghost text in the editor.",
    "ghost-text": "The confidence that a prediction needs to be shown inline.",
    "autocorrect": "Apply a nearly certain spelling fix as soon as a word is finished.",
    "neural": "Rescore completions with the neural model, if it is installed.",
    "check": "Show findings in the editor.",
    "sensitivity": "Higher finds more errors and raises more false alarms.",
    "english": "With one dialect, the spellings of the others are flagged.",
    "language": "The language of all text, such as de or pt_BR, or auto to identify each paragraph's.",
    "dictionaries": "Hunspell .dic files, or directories of them, beyond those that are installed.",
    "severity": "The severity of each finding code.",
    "folders": "More directories to learn from.",
    "exclude": "Paths or .gitignore patterns that are never learned.",
    "extra-formats": "Formats that a directory is also searched for.",
    "latex-ignore-macros": "LaTeX macros whose arguments are not prose.",
    "latex-ignore-environments": "LaTeX environments whose contents are not prose.",
    "ignore-patterns": "Regular expressions for text that is not checked.",
    "strict": "Flag every word that is in no dictionary or word list.",
    "terms": "Words and phrases, each with its replacement, or false to ban it.",
    "base-model": "A model or ARPA file that replaces the English model.",
}


def build_settings_schema() -> dict[str, Any]:
    defaults = Settings().to_dict()
    types = get_type_hints(Settings)
    severities = {code: {"enum": get_args(Severity), "default": value} for code, value in defaults["severity"].items()}
    tables: dict[str, dict[str, Any]] = {
        "severity": {"type": "object", "properties": severities, "additionalProperties": False},
        "terms": {"type": "object", "additionalProperties": {"anyOf": [{"type": "string"}, {"const": False}]}},
    }
    properties = {}
    for key in KEYS:
        properties[key] = {"description": _DESCRIPTIONS[key]} if key in _DESCRIPTIONS else {}
        properties[key] |= tables.get(key) or _describe_type(types[key.replace("-", "_")])
        if isinstance(defaults[key], str | bool):
            properties[key]["default"] = defaults[key]
    properties["workspaces"] = {"description": "In the personal file only: settings for the workspaces in a directory."}
    workspaces: dict[str, Any] = {"type": "object", "additionalProperties": {"$ref": "#"}}
    properties["workspaces"] |= workspaces
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "ngram-ls.toml",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
    }


def _describe_type(annotation: object) -> dict[str, Any]:
    if get_origin(annotation) is Literal:
        return {"enum": get_args(annotation)}
    if get_origin(annotation) is tuple:
        item = _describe_type(get_args(annotation)[0])
        return {"anyOf": [{"type": "array", "items": item}, item]}
    return {"type": "boolean" if annotation is bool else "string"}
