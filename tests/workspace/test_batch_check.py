"""The result cache, checking in several processes, and quick refusal of oversized workspaces."""

import os
import random
import subprocess
import sys
from itertools import pairwise

import pytest

from ngram_ls import Engine
from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.errors import MissingLibraryError
from ngram_ls.grammar.model import GrammarModel
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow
from ngram_ls.proofreading.checker import CheckerSet
from ngram_ls.proofreading.checkers import registry
from ngram_ls.text.symbol_table import BOUNDARY
from ngram_ls.workspace import scan
from ngram_ls.workspace.cache import Cache
from ngram_ls.workspace.parallel import partition_indices
from tests.workspace.test_cache import is_cached

TYPO = "We did not recieve the letter.\n"


def check_files(root, **options):
    """Return the batch findings of the Markdown files in `root`, after comparing them with uncached ones."""
    engine = Engine.around(root)
    paths = sorted(root.glob("*.md"))
    results = engine.check_texts([(path.read_text(), path) for path in paths], **options)
    assert results == [engine.check(engine.read(path)) for path in paths]
    return results


@pytest.mark.parametrize("count", [1, 2, 7, 60])
def test_partition_has_each_index_once_and_balanced_costs(count):
    costs = random.Random(count).choices(range(1, 100), k=50)
    shares = partition_indices(costs, count)
    totals = [sum(costs[index] for index in share) for share in shares]
    assert sorted(index for share in shares for index in share) == list(range(len(costs)))
    assert max(totals) - min(totals) <= max(costs)


def test_second_run_checks_nothing(root, write, monkeypatch):
    expected = check_files(write(root, {"c.md": TYPO}))
    monkeypatch.setattr(Snapshot, "proofreader", None)
    assert Engine.around(root).check_texts([(TYPO, root / "c.md")]) == expected[2:]


@pytest.mark.parametrize(
    "change",
    [
        {"c.md": "We did not acheive it."},
        {"d.md": "We met Vexmor. " * 9},
        {".ngram-ls/words.txt": "recieve"},
        {".ngram-ls/accepted.txt": "c.md: spelling: not recieve the"},
        {"ngram-ls.toml": 'terms.letter = "note"'},
    ],
)
def test_cached_results_follow_every_change(root, write, change):
    before = check_files(write(root, {"c.md": f"{TYPO}We waited for Vexmor."}))
    assert check_files(write(root, change))[2] != before[2]


def test_missing_library_gives_a_notice_and_its_findings_are_not_cached(root, write, monkeypatch):
    def raise_missing_library(*_):
        raise MissingLibraryError("the package onnxruntime is not installed")

    def check_file():
        engine = Engine.around(root)
        [findings] = engine.check_texts([((root / "c.md").read_text(), root / "c.md")])
        return [finding.code for finding in findings], engine.notices

    write(root, {"c.md": f"{TYPO}The password can be change at any time."})
    with monkeypatch.context() as patch:
        patch.setattr(GrammarModel, "list_windows", raise_missing_library)
        assert check_file() == (["spelling"], ["grammar is not checked, as the package onnxruntime is not installed"])
    assert check_file() == (["spelling", "grammar"], [])


def test_corrupt_results_are_ignored(root, write):
    check_files(write(root, {"c.md": TYPO}))
    (path,) = Cache(root).directory.glob("*.findings")
    path.write_bytes(path.read_bytes().replace(b"receive", b"deceive"))
    assert check_files(root)[2][0].fixes[0].text == "receive"


def test_results_hold_only_learned_text_and_are_erased(root, write):
    check_files(write(root, {".gitignore": "private.md", "private.md": "We can acheive it.", "c.md": TYPO}))
    Engine(root).check_texts([("They are seperate.", root / "a.md"), ("They are seperate.", None)])
    assert [is_cached(word) for word in ("“recieve”", "acheive", "seperate")] == [True, False, False]
    (root / "c.md").unlink()
    Engine(root).learn()
    assert not is_cached("recieve")
    check_files(write(root, {"c.md": TYPO}))
    Cache(root).delete_cache()
    assert not is_cached("recieve")


@pytest.fixture
def scored_sentences(monkeypatch):
    """Replace the slow checker and its model, and return the list of the sentences that the model scores."""
    scored = []

    class Model:
        def list_windows(self, tokens, is_checked):
            boundaries = (tokens.forms == BOUNDARY).nonzero()[0].tolist()
            ranges = [(start + 1, end) for start, end in pairwise(boundaries)]
            return [
                SentenceWindow("".join(map(tokens.get_form, range(start, end))).encode(), start, start, end)
                for start, end in ranges
            ]

        def score_windows(self, keys):
            scored.extend(keys)
            return [key.upper() for key in keys]

    class Checker:
        model = ModelSpec("test", 1000, Model)

        def detect_errors(self, features, scorer, languages, outputs):
            assert all(output == window.key.upper() for window, output in outputs)
            return []

    checkers = CheckerSet([], [Checker()])
    monkeypatch.setattr(registry.CheckerRegistry, "select_checkers", lambda *_: checkers)
    return scored


def check_in_new_session(root, names, **options):
    Engine.around(root).check_texts([((root / name).read_text(), root / name) for name in names], **options)


def test_only_new_sentences_are_scored_after_an_edit(root, write, scored_sentences):
    check_in_new_session(write(root, {"c.md": "One.\nTwo.", "d.md": "Three."}), ["c.md", "d.md"])
    Engine(write(root, {"a.md": "Learned by an editor."})).learn()
    check_in_new_session(write(root, {"c.md": "One.\nFour."}), ["c.md", "d.md"])
    assert sorted(scored_sentences) == [b"Four.", b"One.", b"Three.", b"Two."]


@pytest.mark.usefixtures("scored_sentences")
def test_sentence_results_hold_only_learned_text(root, write):
    files = {
        ".gitignore": "private.md",
        "private.md": "Private.",
        "c.md": "Edited.",
        "d.md": "Hidden.",
        "e.md": "Kept.",
    }
    check_in_new_session(write(root, files), ["private.md", "c.md", "d.md", "e.md"])
    words = ("PRIVATE", "EDITED", "HIDDEN", "KEPT")
    assert list(map(is_cached, words)) == [False, True, True, True]
    Engine(write(root, {"c.md": "New.", ".gitignore": "d.md"})).learn()
    assert list(map(is_cached, words)) == [False, False, False, True]
    Cache(root).delete_cache()
    assert not is_cached("KEPT")


def test_threads_score_each_sentence_of_a_long_document_once(root, write, scored_sentences):
    lines = [f"Sentence{'s' * (n % 20)}{'e' * (n // 20)}t." for n in range(301)]
    check_in_new_session(write(root, {"c.md": "\n".join(lines * 2)}), ["c.md"], processes=2)
    assert sorted(scored_sentences) == sorted(map(str.encode, lines))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_processes_give_the_same_results_and_survive_a_crash():
    code = """
import os
from ngram_ls import Engine
from ngram_ls.workspace.parallel import map_in_processes
assert len(set(map_in_processes(lambda _: os.getpid(), [10**5] * 4, int, 2))) == 2
parent_id = os.getpid()
assert map_in_processes(lambda n: n if os.getpid() == parent_id else os._exit(1), [10**5] * 3, int, 2) == [0, 1, 2]
engine, texts = Engine(None), [(f"We did not recieve letter {n}. " * (n % 3 * 200), None) for n in range(12)]
assert engine.check_texts(texts, processes=2) == engine.check_texts(texts)
"""
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})


@pytest.mark.parametrize(("line", "is_refused"), [(TYPO, True), ("1,2,3,4,5,6,7,8,9,10,11,12,13\n", False)])
def test_oversized_plain_text_is_refused_unread(root, write, monkeypatch, line, is_refused):
    monkeypatch.setattr(scan, "MAX_BYTES", 20_000)
    result = Engine(write(root, {f"{n}.txt": line * 100 for n in range(8)})).learn()
    assert (result.documents, result.read) == (([], 0) if is_refused else (["a.md", "b.md"], 10))


def test_refusal_by_token_count_is_not_repeated_in_full(tmp_path, write, monkeypatch):
    monkeypatch.setattr(scan, "MAX_TOKENS", 50)
    assert Engine(write(tmp_path, {f"{n}.md": TYPO for n in range(9)})).learn().read == 6
    result = Engine(write(tmp_path, {"0.md": "Changed."})).learn()
    assert (result.documents, result.read) == ([], 2)
    for n in range(4):
        (tmp_path / f"{n}.md").unlink()
    assert len(Engine(tmp_path).learn().documents) == 5
