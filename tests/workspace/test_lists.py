import errno
import os
from pathlib import Path

import pytest

from ngram_ls import Engine, NgramError
from ngram_ls.workspace.paths import get_personal_directory
from ngram_ls.workspace.word_lists import ListFile

TEXT = "She looked out of the widnow.\n"
WORDS = ".ngram-ls/words.txt"


def find_misspellings(engine, text=TEXT, path=None):
    return [finding.text for finding in engine.check(engine.open(text, path)) if finding.code == "spelling"]


def read_entries(path):
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("personal", [False, True])
def test_an_added_word_passes_in_every_editor(root, personal):
    one = Engine(root)
    other = Engine(root)
    assert find_misspellings(other) == ["widnow"]
    one.add_word("widnow", personal)
    assert other.reload()
    assert find_misspellings(one) == find_misspellings(other) == []
    assert find_misspellings(Engine(root, personal=False)) == (["widnow"] if personal else [])
    assert Engine(root).learn().documents == ["a.md", "b.md"]


def test_list_is_sorted_and_leaves_no_temporary_files(root):
    engine = Engine(root)
    assert read_entries(engine.word_list()) == []
    for word in ("zeta", "Beta", "alpha", "zeta", "cafe\u0301", "café"):
        engine.add_word(word)
    assert read_entries(root / WORDS) == ["alpha", "Beta", "café", "zeta"]
    assert list((root / ".ngram-ls").iterdir()) == [root / WORDS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_manual_edits_are_preserved(root, write, encoding, line_end):
    lines = ["# Ours", "", "Ursula widnow  # a name", "# French", "café", "# End"]
    engine = Engine(write(root, {WORDS: line_end.join(lines).encode(encoding)}))
    assert find_misspellings(engine) == []
    engine.add_word("delta")
    lines = ["# Ours", "", "# French", "café", "delta", "Ursula widnow  # a name", "# End", ""]
    assert (root / WORDS).read_bytes() == line_end.join(lines).encode("cp1252" if encoding == "cp1252" else "utf-8")


def test_unusual_entries_are_harmless(root, write, get_completions):
    unusual_entries = "</s>\n<unk>\n42\n'\n-\n\u0301\n<<<<<<< HEAD\n" + "a" * 5000
    engine = Engine.around(write(root, {WORDS: unusual_entries, ".ngram-ls/never-suggest.txt": unusual_entries}))
    assert find_misspellings(engine) == ["widnow"]
    assert "Vexmoor" in get_completions(engine)


@pytest.mark.parametrize("word", ["", "two words", "a\nb", "#x"])
def test_only_a_word_can_be_added(root, word):
    with pytest.raises(NgramError, match="one word"):
        Engine(root).add_word(word)


def test_an_unreadable_list_is_named_and_never_overwritten(root, write):
    engine = Engine(write(root, {WORDS: b"word\0"}))
    assert "words.txt" in engine.problems[0]
    with pytest.raises(NgramError):
        engine.add_word("new")
    assert (root / WORDS).read_bytes() == b"word\0"


@pytest.mark.parametrize(
    ("name", "target"), [(WORDS, "outside/words.txt"), (".ngram-ls", "outside"), (WORDS, "book/a.md")]
)
def test_linked_list_is_neither_read_nor_written(root, tmp_path, write, link, name, target):
    files = {"outside/words.txt": "widnow", "book/a.md": "widnow"}
    link(root / name, write(tmp_path, files) / target)
    engine = Engine(root)
    assert "link" in engine.problems[0]
    assert find_misspellings(engine) == ["widnow"]
    with pytest.raises(NgramError, match="link"):
        engine.add_word("new")
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_personal_list_may_be_a_link(tmp_path, write, link):
    link(get_personal_directory() / "words.txt", write(tmp_path, {"dotfile": "old\n"}) / "dotfile")
    Engine(None).add_word("new")
    assert read_entries(tmp_path / "dotfile") == ["new", "old"]


def test_concurrent_additions_are_all_stored(root, start_process):
    code = "os.environ['XDG_CACHE_HOME'] += args[1]\n"  # The lock must not depend on the cache directory.
    code += "engine = Engine(args[0]); input()\nfor n in range(20): engine.add_word(f'{args[1]}{n:02}')"
    editors = [start_process(code, root, letter) for letter in "abc"]
    for editor in editors:
        print(file=editor.stdin, flush=True)
    for editor in editors:
        editor.communicate()
    assert read_entries(root / WORDS) == [f"{letter}{n:02}" for letter in "abc" for n in range(20)]


def test_an_editor_killed_while_adding(root, kill_mid_write):
    Engine(root).add_word("first")
    kill_mid_write("Engine(args[0]).add_word('unfinished')", 1, root)
    Engine(root).add_word("second")
    assert read_entries(root / WORDS) == ["first", "second"]
    assert list((root / ".ngram-ls").iterdir()) == [root / WORDS]


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_loses_no_word(root, monkeypatch, error):
    def raise_os_error(_descriptor):
        raise OSError(error, os.strerror(error))

    Engine(root).add_word("first")
    monkeypatch.setattr(os, "fsync", raise_os_error)
    with pytest.raises(NgramError, match=os.strerror(error)):
        Engine(root).add_word("second")
    assert read_entries(root / WORDS) == ["first"]
    assert list((root / ".ngram-ls").iterdir()) == [root / WORDS]


def test_never_suggest_survives_relearning(root, get_completions):
    Engine(root).never_suggest("Vexmoor")
    engine = Engine(root)
    engine.learn(afresh=True)
    assert "Vexmoor" not in get_completions(engine)
    assert "Vexmoor" in get_completions(Engine(root, personal=False))


def accept_typo(engine, path):
    document = engine.open(TEXT, path)
    engine.accept(document, next(finding for finding in engine.check(document) if finding.text == "widnow"))


@pytest.mark.parametrize("name", ["c.md", "#3 new/part #2.md"])
def test_an_accepted_finding_survives_edits_and_a_move_of_the_workspace(root, write, name):
    accept_typo(Engine(write(root, {name: TEXT})), root / name)
    moved = root.rename(root.with_name("clone"))
    engine = Engine(moved, personal=False)
    assert find_misspellings(engine, f"A new start.\n\n{TEXT}It rained.", moved / name) == []
    assert find_misspellings(engine, "He broke a widnow today.", moved / name) == ["widnow"]
    assert find_misspellings(engine, TEXT, moved / "other.md") == ["widnow"]


@pytest.mark.parametrize("name", ["private/diary.md", "private/unsaved.md", "../outside.md", None])
def test_accepting_quotes_no_private_text_in_the_workspace(root, write, name):
    engine = Engine(write(root, {".gitignore": "private/", "private/diary.md": TEXT}))
    path = name and root / name
    accept_typo(engine, path)
    assert find_misspellings(engine, TEXT, path) == []
    assert not (root / ".ngram-ls").exists()
    assert find_misspellings(Engine(root), TEXT, path) == ([] if name else ["widnow"])


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("Müller\nZoë\n".encode() + b"caf\xe9\n", {"Müller", "Zoë", "café"}),
        ("Łukasz\n".encode() + "Москва\nгороде\n".encode("cp1251"), {"Łukasz", "Москва", "городе"}),
        (b"2\nkubelet/S\nGrafana/MS\nTCP/IP\nand/or\nteh/!\n", {"2", "kubelet", "Grafana", "TCP", "IP", "and", "or"}),
    ],
)
def test_adding_a_word_keeps_the_bytes_of_other_entries(root, write, data, expected):
    Engine(write(root, {WORDS: data})).add_word("naïve")
    assert set((root / WORDS).read_bytes().splitlines()) == {*data.splitlines(), "naïve".encode()}
    assert ListFile.from_name("words.txt", root).read_entries() == expected | {"naïve"}


def test_adding_a_word_waits_for_a_windows_reader(root, monkeypatch):
    errors = [PermissionError(errno.EACCES, "in use")] * 3
    replace_file = Path.replace

    def replace_when_closed(source, target):
        if errors:
            raise errors.pop()
        return replace_file(source, target)

    monkeypatch.setattr(Path, "replace", replace_when_closed)
    Engine(root).add_word("first")
    assert read_entries(root / WORDS) == ["first"]
