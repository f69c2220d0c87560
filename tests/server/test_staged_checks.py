"""The server runs with a slow checker that flags "purple", and whose model is held up while a file exists."""

import random

import pytest

from tests.server.editor import TYPO_SENTENCE, Editor, make_text, write_files

SLOW_CHECKER = """
import os, time
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow
from ngram_ls.proofreading.checker import Detection, ErrorType, TokenEdit
from ngram_ls.proofreading.checkers import registry
from ngram_ls.server.workers import buffer_copy

class SlowModel:
    def list_windows(self, tokens, is_checked):
        starts = ((tokens.forms == 0).nonzero()[0] + 1).tolist()
        return [
            SentenceWindow(" ".join(map(tokens.get_word, range(start, end))).encode(), start, start, end - 1)
            for start, end in zip(starts, starts[1:])
        ]

    def score_windows(self, keys):
        while os.path.exists("blocked"):
            time.sleep(0.01)
        if any(b"failure" in key for key in keys):
            raise KeyError
        return [bytes(index for index, word in enumerate(key.split()) if word == b"purple") for key in keys]

class SlowChecker:
    model = ModelSpec("slow", 15_000, SlowModel, can_retract=True)

    def detect_errors(self, features, scorer, languages, outputs):
        for index in (window.start + offset for window, output in outputs for offset in output):
            yield Detection(ErrorType("grammar", "Slow", priority=50), 9, (TokenEdit(index, 1, ("red",)),), index, 1)

slow_checkers = [SlowChecker()]
select_checkers = registry.CheckerRegistry.select_checkers
registry.CheckerRegistry.select_checkers = lambda *arguments: select_checkers(*arguments)._replace(slow=slow_checkers)
buffer_copy._STEP_SECONDS = 0  # One passage or one batch of sentences per job.
"""
NOUNS = "house", "garden", "river", "market", "school", "station", "bridge", "forest", "village", "church", "farm"
PURPLE_SENTENCE = "We saw a purple boat in the bay.\n\n"


def make_filler(sentence_count, seed=0):
    """Return `sentence_count` sentences, which rarely repeat."""
    rng = random.Random(seed)
    template = "We walked from the {} to the {}, past the {} and {}.\n\n"
    return "".join(template.format(*rng.sample(NOUNS, 4)) for _ in range(sentence_count))


@pytest.fixture(scope="module")
def slow_editor(tmp_path_factory):
    site = write_files(tmp_path_factory.mktemp("site"), {"sitecustomize.py": SLOW_CHECKER})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(site))
        with Editor(write_files(tmp_path_factory.mktemp("staged"), {"trip.md": make_text("harbour")})) as editor:
            editor.wait_until_indexed()
            yield editor


@pytest.fixture
def editor(slow_editor):
    slow_editor.messages.clear()
    yield slow_editor
    (slow_editor.root / "blocked").unlink(missing_ok=True)


def list_events(buffer):
    """Return the notifications for the current version: "status", or the text of each diagnostic above a hint."""
    return [
        [
            buffer.text[buffer.get_span(diagnostic["range"])]
            for diagnostic in params["diagnostics"]
            if diagnostic["severity"] < 4
        ]
        if "diagnostics" in params
        else "status"
        for message in buffer.server.messages
        if (params := message.get("params") or {}).get("uri") == buffer.uri and params.get("version") == buffer.version
    ]


def wait_for_first_event(buffer):
    buffer.server.wait_until(lambda: list_events(buffer), "the first diagnostics")
    return list_events(buffer)


def test_spelling_is_published_while_slow_checker_is_blocked(editor):
    (editor.root / "blocked").touch()
    buffer = editor.open_buffer(PURPLE_SENTENCE + TYPO_SENTENCE)
    assert wait_for_first_event(buffer) == [["wrold"]]
    assert "world" in buffer.get_actions("wrold")[0]["title"]
    assert buffer.send_request("textDocument/completion", position=buffer.get_position(5))["items"]
    (editor.root / "blocked").unlink()
    buffer.get_status()
    assert list_events(buffer) == [["wrold"], ["purple", "wrold"], "status"]


def test_ordinary_edit_is_published_once(editor):
    buffer = editor.open_buffer(PURPLE_SENTENCE + TYPO_SENTENCE)
    buffer.get_status()
    buffer.replace_span(0, 0, "Then ")
    buffer.get_status()
    assert list_events(buffer) == [["purple", "wrold"], "status"]


def test_reviewed_findings_stay_while_pasted_text_waits(editor):
    buffer = editor.open_buffer(PURPLE_SENTENCE)
    buffer.get_status()
    (editor.root / "blocked").touch()
    buffer.replace_span(0, 0, f"{TYPO_SENTENCE}\n{make_filler(40)}The sky was purple.\n\n")
    assert wait_for_first_event(buffer) == [["wrold", "purple"]]
    start = buffer.text.rindex("purple")
    actions = buffer.send_request("textDocument/codeAction", range=buffer.get_range(start, start), context={})
    assert actions[0]["edit"]["changes"][buffer.uri] == [
        {"range": buffer.get_range(start, start + 6), "newText": "red"}
    ]
    (editor.root / "blocked").unlink()
    buffer.get_status()
    assert list_events(buffer) == [["wrold", "purple"], ["wrold", "purple", "purple"], "status"]


def test_slow_checker_starts_at_cursor(editor):
    buffer = editor.open_buffer("")
    buffer.get_status()
    buffer.type_text(f"It was Purple.\n\n{make_filler(800, seed=2)}{PURPLE_SENTENCE}")
    buffer.get_status()
    assert list_events(buffer) == [[], ["purple"], ["Purple", "purple"], "status"]
    buffer.send_notification("textDocument/didClose")


def test_edit_abandons_slow_stage(editor):
    (editor.root / "blocked").touch()
    buffer = editor.open_buffer(make_filler(800) + PURPLE_SENTENCE)
    wait_for_first_event(buffer)
    buffer.type_text(TYPO_SENTENCE)
    buffer.get_labels()
    (editor.root / "blocked").unlink()
    buffer.get_status()
    # If the model had started before the edit, it reads the edited passage before the first report.
    assert list_events(buffer) in ([["wrold"], ["purple", "wrold"], "status"], [["purple", "wrold"], "status"])
    assert [status["version"] for status in editor.get_messages("ngram/status") if status["uri"] == buffer.uri] == [2]
    buffer.send_notification("textDocument/didClose")


def test_failure_of_slow_checker_keeps_spelling_findings(editor):
    buffer = editor.open_buffer(f"It was a failure.\n\n{TYPO_SENTENCE}")
    assert buffer.get_flagged_words() == ["wrold"]
    assert len(editor.get_warnings("could not be checked")) == 1
    buffer.send_notification("textDocument/didClose")


def test_long_document_keeps_its_model_until_recheck_is_complete(editor):
    buffer = editor.open_buffer(f"{make_filler(800, seed=1)}{PURPLE_SENTENCE}{TYPO_SENTENCE}", name="long.md")
    assert buffer.get_flagged_words() == ["purple", "wrold"]
    write_files(editor.root, {"long.md": buffer.text})
    (editor.root / "blocked").touch()
    editor.wait_for_training(lambda: buffer.send_notification("textDocument/didSave"))
    buffer.type_text("\nMy freind came too.\n")
    buffer.get_labels()
    (editor.root / "blocked").unlink()
    first_status = buffer.get_status()
    assert list_events(buffer) == [["purple", "wrold", "freind"], "status"]
    editor.wait_until(lambda: editor.statuses[buffer.uri] != first_status, "the status from the new model")
    diagnostics = buffer.get_diagnostics()
    perplexity = buffer.get_status()["perplexity"]
    reopened = editor.open_buffer(buffer.text, name="long.md")
    assert (reopened.get_diagnostics(), reopened.get_status()["perplexity"]) == (diagnostics, perplexity)
