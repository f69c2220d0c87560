import os
import random
import shutil
import subprocess

import pytest

from ngram_ls import Engine
from ngram_ls.workspace import discovery, scan
from ngram_ls.workspace.paths import find_workspace_root, get_personal_directory

PROSE = "The harbour was quiet that morning.\n"


def list_document_names(root):
    return sorted(Engine(root).list_documents(root).files)


def test_only_the_writers_prose_is_listed(tmp_path, write):
    kept = ["A.MD", "copyright.md", "docs/b.tex", "licence-to-kill.md", "old.docx", "project requirements.txt"]
    skipped = {
        ".hidden/a.md": "hidden",
        "~$old.docx": "hidden",
        "node_modules/p/a.md": "dependencies or build output",
        "LICENSE.md": "licence text",
        "LICENSE-APACHE.txt": "licence text",
        "requirements-dev.txt": "data, not prose",
        "CMakeLists.txt": "data, not prose",
        "myenv/a.md": "made by a tool",
    }
    write(tmp_path, dict.fromkeys([*kept, *skipped, "main.py", "myenv/pyvenv.cfg", "txt"], PROSE))
    listing = Engine(tmp_path).list_documents(tmp_path)
    assert sorted(listing.files) == kept
    assert listing.skipped == {"".join(name.partition("/")[:2]): reason for name, reason in skipped.items()}


@pytest.mark.parametrize(
    ("text", "is_prose"),
    [
        (PROSE * 100, True),
        ("Buy milk", True),
        ("The sea\nis calm tonight.\n\nThe tide is full,\nthe moon lies fair\nUpon the straits\n", True),
        ("Title\n=====\n\n" + "\tIn 1914, at 3:30, he paid $5 for the room and left the town.\n" * 9, True),
        ("我们在2024年的春天来到了这座城市，那时候天气还很冷，街上几乎没有什么人。\n" * 80, True),
        ("".join(f"2024-01-01 10:00:{n:02} INFO the worker has started again\n" for n in range(60)), False),
        ("name,city,age\n" + "Ann Lee,New York,31\n" * 50, False),
        ("apple pie\ta sweet dish\n" * 50, False),
        ("apple\nbanana\ncherry\ndate\nelder\nfig\n", False),
        ("0.25 1.5 3.75 " * 900, False),
        ("Copyright Ann\n\nPermission is hereby granted, free of\ncharge, to any person", False),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_txt_is_classified_by_content(tmp_path, write, text, is_prose):
    assert Engine(write(tmp_path, {"a.txt": text})).learn().documents == (["a.txt"] if is_prose else [])


@pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")
@pytest.mark.parametrize("has_git", [True, False])
def test_ignoring_agrees_with_git(tmp_path, write, monkeypatch, has_git):
    if not has_git:
        monkeypatch.setattr("ngram_ls.workspace.git._find_git", lambda: None)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    directories = ["", "a/", "a/b/", "a/b/a/", "b/", "c d/"]
    write(tmp_path, {directory + name: PROSE for directory in directories for name in ("x.md", "y.md", "ab.tex")})
    patterns = "* *.md x.md /x.md a a/ /a/ b/ a/b a/* a/** **/b **/a/y.md ?.md [xz].md *b* */ a/**/x.md #x.md [ x.md/"
    patterns = [*patterns.split(), "c d", "c\\ d/", "[[:alpha:]].md", "y.md  ", "\\", ""]
    generator = random.Random(1)
    for _ in range(150):
        rules = {
            name: "\n".join(
                generator.choice(["", "!"]) + generator.choice(patterns) for _ in range(generator.randrange(5))
            )
            for name in (".gitignore", "a/.gitignore", ".git/info/exclude")
        }
        write(tmp_path, rules)
        seen = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard"], cwd=tmp_path, text=True)
        assert list_document_names(tmp_path) == sorted(name for name in seen.split("\0")[:-1] if ".git" not in name), (
            rules
        )


def test_parent_and_global_ignore_rules_apply(tmp_path, write, home):
    write(home, {".gitconfig": "[core]\n\texcludesFile = ~/ignored\n", "ignored": "mine.md"})
    write(tmp_path, {".git/info/exclude": "local.md", ".gitignore": "/docs/secret.md\r\n".encode("utf-16")})
    write(tmp_path / "docs", dict.fromkeys(["a.md", "secret.md", "local.md", "mine.md"], PROSE))
    assert list_document_names(tmp_path / "docs") == ["a.md"]


def test_a_work_tree_shares_its_repositorys_rules(tmp_path, write):
    write(tmp_path / "main/.git", {"info/exclude": "local.md", "worktrees/w/commondir": "../..\n"})
    write(tmp_path / "w", {".git": "gitdir: ../main/.git/worktrees/w\n", "local.md": PROSE, "a.md": PROSE})
    assert list_document_names(tmp_path / "w") == ["a.md"]


def test_ignored_directory_can_be_a_workspace(tmp_path, write):
    write(tmp_path, {".git/HEAD": "", ".gitignore": "*", "notes/a.md": PROSE})
    assert list_document_names(tmp_path / "notes") == ["a.md"]


def test_links_neither_loop_nor_lead_outside(root, tmp_path, write, link):
    write(tmp_path, {"outside/diary.md": PROSE})
    for name, target in {"loop": ".", "self.md": "self.md", "out": "../outside", "d.md": "../outside/diary.md"}.items():
        link(root / name, target)
    link(tmp_path / "alias", root)
    engine = Engine(tmp_path / "alias")
    assert engine.learn().documents == ["a.md", "b.md"]
    assert engine.read(tmp_path / "alias/loop/a.md").name == "a.md"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(root):
    os.mkfifo(root / "pipe.md")
    assert Engine(root).learn().skipped == {"pipe.md": "not a regular file"}


def test_home_is_crawled_only_if_listed(home, write, get_completions):
    write(home, {"a.md": PROSE})
    for directory in (home, home.anchor):
        engine = Engine(directory)
        assert engine.learn().documents == []
        assert "Vexmoor" in get_completions(engine, "We met Vexmoor. Later Vexmoor left. We waited for Vexm")
    write(get_personal_directory(), {"ngram-ls.toml": 'folders = ["~"]', "words.txt": "Vexmoor"})
    assert Engine(home).learn().documents == [(home / "a.md").as_posix()]


def test_workspace_root_detection(home, write, monkeypatch):
    write(home, dict.fromkeys([".git/HEAD", "a.md", "loose/a.md", "repo/.git/HEAD", "repo/b/ngram-ls.toml"], ""))
    assert find_workspace_root(home / "a.md") is None
    assert find_workspace_root(home / "loose/a.md") == home / "loose"
    assert find_workspace_root(home / "repo/a/unsaved.md") == home / "repo"
    assert find_workspace_root(home / "repo/b/c/a.md") == home / "repo/b"
    for working, expected in {"": "loose/part", "loose": "loose"}.items():
        monkeypatch.chdir(home / working)
        assert find_workspace_root(home / "loose/part/a.md") == home / expected


def test_listed_directory_keeps_its_own_exclusions(root, tmp_path, write):
    write(tmp_path / "notes", {"ngram-ls.toml": 'exclude = ["/diary"]', "diary/a.md": PROSE, "n.md": PROSE})
    write(root, {"ngram-ls.toml": 'exclude = ["/b.md"]'})
    training_result = Engine(root, settings={"folders": [str(tmp_path)]}).learn()
    assert set(training_result.documents) == {"a.md", (tmp_path / "notes/n.md").as_posix()}


def test_folders_setting_includes_a_skipped_directory(root, write):
    settings = 'folders = ["build", "x/y"]\nexclude = ["build/no.md", "x"]'
    write(root, {"ngram-ls.toml": settings, "build/yes.md": PROSE, "build/no.md": PROSE, "x/y/a.md": PROSE})
    assert Engine(root).learn().documents == ["a.md", "b.md", "build/yes.md"]


@pytest.mark.parametrize(
    ("module", "limit"),
    [(discovery, "MAX_FILES"), (discovery, "MAX_ENTRIES"), (scan, "MAX_BYTES"), (scan, "MAX_TOKENS")],
)
def test_exceeded_limit_is_reported_and_completion_works(root, monkeypatch, get_completions, module, limit):
    with monkeypatch.context() as patch:
        patch.setattr(module, limit, 1)
        assert Engine(root).learn().documents == []
        other = Engine(root)
        assert not other.is_stale()
        assert "holds more than" in other.problems[0]
        assert "window" in get_completions(other, "She looked out of the wind")
    (root / "a.md").write_text(PROSE)
    (root / "b.md").unlink()
    assert other.learn().documents == ["a.md"]
    assert other.problems == []


@pytest.mark.parametrize("editor_name", ["Été/Re\u0301sume\u0301.md", "été/RÉSUMÉ.MD", "E\u0301te\u0301/Résumé.md"])
def test_document_is_held_out_under_any_spelling_of_its_name(root, write, editor_name):
    text = "Quillfeather wrote this. Nobody read it."
    engine = Engine.around(write(root, {"Été/Résumé.md": text}))
    assert engine.perplexity(engine.open(text, root / editor_name)) == engine.perplexity(
        engine.read(root / "Été/Résumé.md")
    )
    assert engine.open(text, root / editor_name).name in engine.learn().documents
