import errno
import os
import random
import shutil
import sys

import pytest

from ngram_ls import Engine
from ngram_ls.lm import arrayfile
from ngram_ls.workspace import scan
from ngram_ls.workspace.cache import Cache, delete_all_caches
from ngram_ls.workspace.paths import get_cache_directories, get_personal_directory


def is_cached(word):
    files = [path for cache in get_cache_directories() for path in cache.rglob("*") if path.is_file()]
    return any(word.encode() in path.read_bytes() for path in files)


def test_only_changed_files_are_read(root, write):
    assert Engine(root).learn().read == 2
    assert not Engine(root).is_stale()
    assert Engine(root).learn().read == 0
    write(root, {"b.md": "Something else."})
    assert Engine(root).is_stale()
    steps = []
    assert Engine(root).learn(lambda *step: steps.append(step)).read == 1
    assert steps == [(0, 1), (1, 1)]
    assert Engine(root).learn(afresh=True).read == 2


def test_a_save_in_a_large_workspace_reads_only_the_saved_file(root, write, monkeypatch):
    engine = Engine(root)
    engine.learn()
    write(root, {"b.md": "Saved by Quillon.", "other.md": "Written by Marrowby."})
    monkeypatch.setattr(scan, "MIN_PARTIAL_SCAN_FILES", 2)
    assert engine.learn(saved_paths=[root / "b.md"]).read == 1
    assert is_cached("Quillon")
    assert not is_cached("waited")
    assert engine.is_stale()
    assert engine.learn().read == 1
    assert not engine.is_stale()


@pytest.mark.parametrize("min_file_count", [2, 100])
def test_a_saved_file_that_is_now_ignored_causes_a_full_scan(root, write, monkeypatch, min_file_count):
    engine = Engine(root)
    engine.learn()
    write(root, {"b.md": "Saved by Quillon.", ".gitignore": "b.md"})
    monkeypatch.setattr(scan, "MIN_PARTIAL_SCAN_FILES", min_file_count)
    assert "b.md" not in engine.learn(saved_paths=[root / "b.md"]).documents
    assert not is_cached("Quillon")
    assert not engine.is_stale()


def test_incremental_training_equals_full_training(root, write):
    generator = random.Random(2)
    engine = Engine(root)
    words = ["the", "Harbour", "harbour", "was", "quiet", "Vexmoor", "left", ".", "\n\n"]
    for _ in range(25):
        path = root / f"{generator.randrange(5)}.md"
        if path.exists() and generator.random() < 0.4:
            path.replace(root / f"{generator.randrange(5)}.md")
        else:
            write(root, {path.name: b"\0" if generator.random() < 0.2 else " ".join(generator.choices(words, k=30))})
        training_result = engine.learn()
    fresh = Engine(root)
    assert fresh.learn(afresh=True).skipped == training_result.skipped
    assert fresh.adapted_model.corpus.forms.to_list() == engine.adapted_model.corpus.forms.to_list()
    assert fresh.adapted_model.corpus.form_ids.tolist() == engine.adapted_model.corpus.form_ids.tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no time of the last change")
def test_a_change_that_keeps_size_and_date_is_noticed(root, write):
    Engine(root).learn()
    before = (root / "b.md").stat()
    write(root, {"b.md": "We waited for Vexmuir."})
    os.utime(root / "b.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Engine(root).learn().read == 1


@pytest.mark.parametrize(
    ("mtime_ns", "expected_delay"), [(100_000_000_000, 1.5), (100_495_000_000, 0.015), (50_000_000_000, 0)]
)
def test_read_waits_for_the_timestamp_resolution(monkeypatch, mtime_ns, expected_delay):
    delays = []
    monkeypatch.setattr(scan.time, "time_ns", lambda: 100_500_000_000)
    monkeypatch.setattr(scan.time, "sleep", delays.append)
    scan._wait_for_timestamp_change([[1, mtime_ns, mtime_ns]])
    assert delays == [expected_delay]


def test_code_change_invalidates_the_cache(root, monkeypatch):
    Engine(root).learn()
    monkeypatch.setattr(scan, "compute_code_checksum", lambda: 1)
    assert Engine(root).learn().read == 2


def test_unreadable_file_is_reported_and_not_retried(root, write):
    write(root, {"picture.md": b"\x89PNG\0\0"})
    for read in (3, 0):
        training_result = Engine(root).learn()
        assert (training_result.documents, training_result.read) == (["a.md", "b.md"], read)
        assert training_result.skipped["picture.md"].startswith("is binary")


@pytest.mark.parametrize("change", [{"ngram-ls.toml": 'exclude = ["*.md"]'}, {".gitignore": "*.md"}, None])
def test_deleted_or_excluded_text_is_removed(root, write, get_completions, change):
    editor = Engine.around(root)
    assert "Vexmoor" in get_completions(editor)
    assert is_cached("Vexmoor")
    for name in () if change else ("a.md", "b.md"):
        (root / name).unlink()
    Engine(write(root, change or {})).learn()
    assert editor.reload()
    assert "Vexmoor" not in get_completions(editor)
    assert not is_cached("Vexmoor")
    assert not is_cached("a.md")


def test_a_run_without_personal_settings_does_not_store_what_they_exclude(root, write, get_completions):
    write(get_personal_directory(), {"ngram-ls.toml": 'exclude = ["*.md"]'})
    engine = Engine.around(root, personal=False)
    assert "Vexmoor" in get_completions(engine)
    assert not engine.is_stale()
    assert not is_cached("Vexmoor")


def test_a_cache_learned_under_other_settings_is_not_served(root, get_completions):
    editor = Engine(root, settings={"exclude": ["*.md"]})
    Engine(root).learn()
    editor.reload()
    assert "Vexmoor" not in get_completions(editor)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_the_cache_is_private_and_outside_the_workspace(root):
    directory = Engine.around(root).cache_directory
    assert {path.stat().st_mode & 0o077 for path in (directory, directory.parent, *directory.iterdir())} == {0}
    assert sorted(path.name for path in root.iterdir()) == ["a.md", "b.md"]


def test_cache_of_deleted_workspace_is_removed(root, tmp_path, write):
    Engine(root).learn()
    shutil.rmtree(root)
    Engine(write(tmp_path / "other", {"a.md": "Hello."})).learn()
    assert not is_cached("Vexmoor")


@pytest.mark.parametrize("pattern", ["*.corpus", "*.json"])
@pytest.mark.parametrize("corrupt", [lambda data: data[: len(data) // 2], lambda data: data[:-1] + b"?", lambda _: b""])
def test_corrupt_cache_is_rebuilt(root, get_completions, pattern, corrupt):
    (path,) = Engine.around(root).cache_directory.glob(pattern)
    path.write_bytes(corrupt(path.read_bytes()))
    engine = Engine(root)
    assert "Vexmoor" not in get_completions(engine)
    assert engine.learn().read == 2
    assert "Vexmoor" in get_completions(engine)
    assert (engine.problems, len(list(engine.cache_directory.iterdir()))) == ([], 2)


@pytest.mark.parametrize("nth_file", [1, 2])
def test_process_killed_while_writing_leaves_no_text(root, write, get_completions, kill_mid_write, nth_file):
    write(root, {"secret.md": "Quillfeather"})
    kill_mid_write("Engine(args[0]).learn()", nth_file, root)
    assert is_cached("Quillfeather")
    (root / "secret.md").unlink()
    assert "Vexmoor" in get_completions(Engine.around(root))
    assert not is_cached("Quillfeather")


def test_concurrent_trainers_read_each_file_once(root, start_process):
    trainers = [start_process("engine = Engine(args[0]); input(); print(engine.learn().read)", root) for _ in range(3)]
    for trainer in trainers:
        print(file=trainer.stdin, flush=True)
    assert sorted(int(trainer.communicate()[0]) for trainer in trainers) == [0, 0, 2]


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS])
def test_fallback_cache_is_used_on_a_full_or_read_only_disk(
    root, monkeypatch, get_completions, fallback_directory, error
):
    def write_to_fallback_only(path, mode, **options):
        if not path.is_relative_to(fallback_directory):
            raise OSError(error, os.strerror(error))
        return write_atomically(path, mode, **options)

    editor = Engine(root)
    write_atomically = arrayfile.write_atomically
    with monkeypatch.context() as patch:
        patch.setattr(arrayfile, "write_atomically", write_to_fallback_only)
        assert Engine(root).learn().is_stored
    assert editor.reload()
    assert "Vexmoor" in get_completions(editor)
    assert str(fallback_directory) in editor.problems[0]
    editor.learn(afresh=True)
    assert (editor.problems, list(fallback_directory.rglob("*.corpus"))) == ([], [])


def test_corpus_stays_in_memory_without_a_writable_cache(root, get_completions):
    for cache in get_cache_directories():
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.touch()
    engine = Engine(root)
    assert not engine.learn().is_stored
    assert not engine.is_stale()
    assert "Vexmoor" in get_completions(engine)
    assert "cannot be stored" in engine.problems[0]


@pytest.mark.parametrize("forget", [lambda root: Cache(root).delete_cache(), lambda _: delete_all_caches()])
def test_cache_deletion_while_an_editor_runs(root, get_completions, forget):
    Engine(root).learn()
    editor = Engine(root)
    assert "Vexmoor" in get_completions(editor)
    assert forget(root)
    assert not is_cached("Vexmoor")
    assert "Vexmoor" in get_completions(editor)
    assert editor.reload()
    assert "Vexmoor" not in get_completions(editor)
    assert editor.learn().read == 2
