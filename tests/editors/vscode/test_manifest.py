"""package.json, against itself and the server's settings. These tests need no editor."""

import json
import re
import tomllib

from tests.editors.support import PLUGINS_DIRECTORY

MANIFEST = json.loads((PLUGINS_DIRECTORY / "vscode" / "package.json").read_text(encoding="utf-8"))


def test_language_defaults_cover_the_activation_languages():
    events = MANIFEST["activationEvents"]
    languages = {event.removeprefix("onLanguage:") for event in events if event.startswith("onLanguage:")}
    selector = next(iter(MANIFEST["contributes"]["configurationDefaults"]))
    assert set(re.findall(r"\[(.+?)\]", selector)) == languages - {"scminput"}


def test_the_extension_has_the_version_of_the_server():
    project = tomllib.loads((PLUGINS_DIRECTORY.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert MANIFEST["version"] == project["version"]


def test_the_extension_has_every_setting_and_diagnostic_code_of_the_server():
    schema_path = PLUGINS_DIRECTORY.parent / "docs" / "ngram-ls.schema.json"
    server_settings = json.loads(schema_path.read_text(encoding="utf-8"))["properties"]
    properties = MANIFEST["contributes"]["configuration"]["properties"]
    settings = {name.removeprefix("ngram-ls."): schema for name, schema in properties.items()}
    assert settings.keys() - {"server", "heat-map"} == server_settings.keys() - {"workspaces"}
    assert settings["severity"]["properties"].keys() == server_settings["severity"]["properties"].keys()
