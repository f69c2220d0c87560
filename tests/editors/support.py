"""Utilities shared by the editor tests and the screenshot script."""

import os
import shutil
import sysconfig
import time
from pathlib import Path

import pytest

PLUGINS_DIRECTORY = Path(__file__).parents[2] / "editor_clients"
SERVER_PATH = shutil.which("ngram-ls", path=sysconfig.get_path("scripts"))
TIMEOUT_SECONDS = 90
PAUSE_SECONDS = 0.5
"""Longer than the reaction time within which the plugins do not let Tab accept a suggestion."""

LEARNED_NAME = "Quillfeather"
LEARNED_PHRASE = "the lighthouse keeper rang the brass bell"
PARAGRAPH = (
    "I am here, and I don't think the lighthouse\nkeeper is. Quill\nwell-known words: the, them (and theirs) stay!\n"
    "a\nI \nThe light\n\nthe lighthouse keeper rang the \nend"
)
FILES_BY_FORMAT = {
    name: f"{header}We walked around the wrold together.\n"
    for name, header in {
        "a.txt": "", "a.md": "", "a.tex": "", "a.rst": "", "a.typ": "", "a.adoc": "", "a.org": "", "a.qmd": "",
        "a.mdx": "# Title\n\n", "LOUD.TXT": "", "COMMIT_EDITMSG": "",
        "a.Rnw": "", "a.asc": "", "a.html": "<p>", "a.eml": "Subject: Hello\n\n",
    }.items()
}  # fmt: skip


def write_workspace(directory):
    """Create and return `directory`, with documents that repeat LEARNED_NAME and LEARNED_PHRASE."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "ngram-ls.toml").write_text("")
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    for day_index, day in enumerate(days):
        hours = ["dawn", "noon", "dusk", "midnight"]
        sentences = [
            f"On {day} {LEARNED_PHRASE} at {hour}. At {hour} on {day} we met {LEARNED_NAME}." for hour in hours
        ]
        (directory / f"day-{day_index}.md").write_text("\n\n".join(sentences) + "\n")
    return directory


def read_documented_snippet(first_line):
    """Return the code block of docs/editors.md from `first_line` to its end."""
    manual = (PLUGINS_DIRECTORY.parent / "docs" / "editors.md").read_text(encoding="utf-8")
    return first_line + manual.split(first_line)[1].split("```")[0]


def skip_or_fail(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_program(name):
    path = shutil.which(name, path=os.environ.get("NGRAM_LS_TEST_EDITORS")) or shutil.which(name)
    return path or skip_or_fail(f"{name} is not installed")


def require_module(name):
    try:
        return __import__(name, fromlist=["*"])
    except ImportError:
        return skip_or_fail(f"{name} is not installed: install the `editors` extra")


def wait_until(predicate, describe_state=None, min_interval_seconds=0.03):
    """Return the first truthy result of `predicate`. On timeout, fail with the result of `describe_state`."""
    start_time = time.monotonic()
    while not (value := predicate()):
        elapsed_seconds = time.monotonic() - start_time
        assert elapsed_seconds < TIMEOUT_SECONDS, (
            f"timed out after {TIMEOUT_SECONDS} s: {describe_state() if describe_state else value!r}"
        )
        # The interval grows, so that polling does not starve the editor on a loaded machine.
        time.sleep(min(min_interval_seconds + elapsed_seconds / 10, 1))
    return value
