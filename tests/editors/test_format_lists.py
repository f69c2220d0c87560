"""The plugins' lists of languages and extensions, against the registry of formats."""

import json
import re

import pytest

from ngram_ls.text.formats import FORMATS
from tests.editors.support import PLUGINS_DIRECTORY


def read_lists(path, pattern):
    return {name: set(words.split()) for name, words in re.findall(pattern, (PLUGINS_DIRECTORY / path).read_text())}


def read_neovim_lists():
    lists = read_lists("neovim/lua/ngram-ls/buffers.lua", r"local (\w+) = parse_set\(\[\[([^]]*)")
    return lists["DEFAULT_FILETYPES"], lists["SOURCE_FILETYPES"], lists["EXTENSIONS"]


def read_vscode_lists():
    lists = read_lists("vscode/src/languages.ts", r"""const (\w+) =\s+["`]([^"`]*)["`]\.split""")
    events = json.loads((PLUGINS_DIRECTORY / "vscode/package.json").read_text("utf-8"))["activationEvents"]
    languages = {event.removeprefix("onLanguage:") for event in events if event.startswith("onLanguage:")}
    return languages | {"html"}, lists["SOURCE_LANGUAGES"], lists["PLAINTEXT_EXTENSIONS"]


@pytest.mark.parametrize("read_plugin_lists", [read_neovim_lists, read_vscode_lists])
def test_a_plugin_lists_every_format_and_no_other(read_plugin_lists):
    prose_ids, source_ids, extensions = read_plugin_lists()
    for plugin_ids, is_source_code in (prose_ids, False), (source_ids, True):
        formats = [format for format in FORMATS.values() if format.is_source_code == is_source_code]
        assert plugin_ids <= {language_id for format in formats for language_id in format.language_ids}
        assert [
            format.name for format in formats if format.language_ids and not plugin_ids & {*format.language_ids}
        ] == []
    assert extensions <= {extension[1:] for format in FORMATS.values() for extension in format.extensions}
