"""Text that the user excludes, by any means, is never learned."""

import os
import shutil
import subprocess
import sys

import pytest

from ngram_ls import Engine
from ngram_ls.workspace.excludes import get_editor_excludes_path
from ngram_ls.workspace.paths import get_personal_directory

PROSE = "The harbour was quiet that morning.\n"
requires_git = pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")


@pytest.fixture
def workspace(tmp_path, write):
    return write(tmp_path / "book", {"a.md": PROSE, "notes/todo/diary.md": "We met Quillfeather."})


def run_git(directory, *arguments):
    return subprocess.check_output(["git", *map(str, arguments)], cwd=directory, text=True)


@pytest.mark.parametrize(
    "pattern",
    [
        "'./notes/'",
        "'{root}/notes'",
        "'{root}/notes/**/*.md'",
        r"'notes\todo'",
        r'"notes\todo"',
        r"'.\notes\todo\*.md'",
        "'../book/notes'",
        "' notes/'",
        "'{{notes,drafts}}/'",
        "'drafts/, notes/'",
        "'notes//./todo'",
        "'“notes”'",
        "'${{workspaceFolder}}/notes'",
        "'file://{root}/notes'",
        "'file:/{uri_path}/notes'",
        "'file:///{uri_path}/n%6Ftes'",
        "'FILE://localhost/{uri_path}/notes'",
        "'file://./notes'",
        "'$BOOK/notes'",
    ],
)
def test_path_spellings_are_excluded(workspace, write, monkeypatch, pattern):
    monkeypatch.setenv("BOOK", str(workspace))
    pattern = pattern.format(root=workspace, uri_path=workspace.as_uri().removeprefix("file:///"))
    engine = Engine(write(workspace, {"ngram-ls.toml": f"exclude = [{pattern}]"}))
    assert (engine.learn().documents, engine.problems) == (["a.md"], [])


@pytest.mark.parametrize("name", ["My [old] notes", "#private"])
def test_literal_directory_name_is_excluded(tmp_path, write, name):
    root = write(tmp_path / "book", {"a.md": PROSE, f"{name}/b.md": PROSE})
    assert Engine(root, settings={"exclude": [name]}).learn().documents == ["a.md"]


def test_absolute_pattern_applies_to_listed_directories(home, workspace, write):
    write(home, {"papers/a.md": PROSE, "papers/private/b.md": PROSE, "letters/c.md": PROSE})
    settings = {"folders": ["~/papers", "~/letters"], "exclude": ["~/papers/private", "~/letters", "notes"]}
    assert set(Engine(workspace, settings=settings).learn().documents) == {"a.md", (home / "papers/a.md").as_posix()}


@pytest.mark.parametrize("location", ["workspace", "personal", "nested"])
@pytest.mark.parametrize(
    "text",
    [
        'exclude = [\n "old/"\n "todo/",\n]',
        "exclude = [“todo/”]",
        'exclude = ["old/"]\nexclude = ["todo/"]',
        '[severity]\nexclude = ["todo/"]',
        '[tool.ngram-ls]\nexclude = ["todo/"]',
        'exlcude = ["todo/"]',
        'ignore = ["todo/"]',
        'exclude = ["todo/", 1]',
        "\0",
    ],
)
def test_invalid_exclude_pauses_learning(workspace, write, location, text):
    directory = {"workspace": workspace, "personal": get_personal_directory(), "nested": workspace / "notes"}[location]
    write(directory, {"ngram-ls.toml": 'exclude = ["todo/"]'})
    assert Engine(workspace).learn().documents == ["a.md"]
    write(directory, {"ngram-ls.toml": text})
    engine = Engine(workspace)
    training_result = engine.learn()
    assert training_result.documents == ["a.md"]
    assert "settings have an error" in training_result.skipped["notes/todo/diary.md"]
    assert "nothing new is learned" in engine.problems[0]
    assert not engine.is_stale()
    write(directory, {"ngram-ls.toml": ""})
    assert (engine.learn().documents, engine.problems) == (["a.md", "notes/todo/diary.md"], [])


def test_unrelated_setting_error_does_not_pause_learning(workspace, write):
    assert len(Engine(write(workspace, {"ngram-ls.toml": 'sensitivty = "low"'})).learn().documents) == 2


def test_editor_exclude_applies_to_other_processes(workspace):
    editor = Engine(workspace, settings={"exclude": ["diary.md"]})
    editor.record_editor_excludes("Code")
    Engine(workspace, settings={}).record_editor_excludes("Neovim")
    assert Engine(workspace).learn().documents == ["a.md"]
    assert not editor.is_stale()
    assert Engine(workspace.parent).learn().documents == ["book/a.md"]
    assert Engine(workspace / "notes").learn().documents == []
    editor.configure({})
    editor.record_editor_excludes("Code")
    assert len(Engine(workspace).learn().documents) == 2


def test_damaged_editor_record_pauses_learning(workspace, write):
    path = get_editor_excludes_path()
    write(path.parent, {path.name: "[1"})
    engine = Engine(workspace)
    assert engine.learn().documents == []
    assert path.name in engine.problems[0]


@requires_git
def test_git_configuration_is_honoured(tmp_path, home, write):
    names = ["a.md", "diary.md", "day1.md", "UPPER.md", "tracked.md", "old/tracked.md", "old/new.md", "sub/diary.md"]
    write(tmp_path, dict.fromkeys(names, PROSE) | {".gitignore": "day[[:digit:]].md\nupper.md\ntracked.md\nold/"})
    write(home, {"ignored": "diary.md", "included": "[core]\nexcludesFile = ~/ignored\n"})
    run_git(tmp_path, "init", "-q")
    run_git(tmp_path, "config", "include.path", home / "included")
    run_git(tmp_path, "config", "core.ignorecase", "true")
    run_git(tmp_path, "add", "-f", "tracked.md", "old/tracked.md")
    training_result = Engine(tmp_path).learn()
    assert training_result.documents == ["a.md", "old/tracked.md", "tracked.md"]
    assert training_result.skipped["diary.md"] == "ignored by git"
    assert Engine(tmp_path / "sub").learn().documents == []


@requires_git
def test_nested_repository_has_its_own_rules(workspace, write):
    for directory in (workspace, workspace / "notes"):
        run_git(directory, "init", "-q")
    write(workspace / "notes", {".git/info/exclude": "diary.md", "b.md": PROSE})
    assert Engine(workspace).learn().documents == ["a.md", "notes/b.md"]


@requires_git
def test_ignored_directory_of_a_real_repository_can_be_a_workspace(workspace, write):
    run_git(write(workspace, {".gitignore": "notes/"}), "init", "-q")
    assert Engine(workspace / "notes/todo").learn().documents == ["diary.md"]


@requires_git
@pytest.mark.skipif(sys.platform == "win32", reason="needs shell scripts")
def test_repository_cannot_run_a_program(workspace, write, monkeypatch):
    marker = workspace.parent / "executed"
    run_git(workspace, "init", "-q")
    run_git(workspace, "add", "a.md")
    write(workspace, {"git": f"#!/bin/sh\n: > '{marker}'\n"})
    (workspace / "git").chmod(0o755)
    run_git(workspace, "config", "core.fsmonitor", workspace / "git")
    run_git(workspace, "ls-files", "--others")
    marker.unlink()  # Git alone does run it.
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert len(Engine(workspace).learn().documents) == len(Engine(workspace / "notes").learn().documents) + 1
    assert not marker.exists()


def test_secrets_are_not_cached_offered_or_used_as_corrections(workspace, write):
    text = "The wifi password is Tangerinehorse. Remember, the password is Tangerinehorse. We met Vexmoor.\n\n"
    engine = Engine.around(write(workspace, {"accounts.md": text}))
    cached = b"".join(path.read_bytes() for path in engine.cache_directory.iterdir())
    assert b"Vexmoor" in cached
    assert b"angerinehorse" not in cached
    for prefix in ("", text):
        assert "Tangerinehorse" not in str(engine.complete(engine.open(f"{prefix}I ate a Tang")))
        assert "Tangerinehorse" not in str(engine.check(engine.open(f"{prefix}I ate a Tangerinehors today.")))
