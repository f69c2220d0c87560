import random
from pathlib import Path

import pytest

from benchmarks import cases, soak
from benchmarks.client import CAPABILITIES, SERVE
from tests.server.editor import TYPO_SENTENCE, make_text


def test_clean_document_gets_empty_diagnostics_and_status(editor):
    buffer = editor.open_buffer("We reached the Zanthorpe before dark.\n")
    assert buffer.get_diagnostics() == []
    expected = {"uri": buffer.uri, "version": 1, "suggest": True, "check": True}
    assert buffer.get_status() == expected | buffer.send_request("ngram/perplexity")


def test_diagnostic_has_code_source_and_severity(editor):
    (diagnostic,) = editor.open_buffer(TYPO_SENTENCE).get_diagnostics()
    assert (diagnostic["code"], diagnostic["source"], diagnostic["severity"]) == ("spelling", "ngram-ls", 3)


def test_closing_clears_diagnostics(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    assert buffer.get_flagged_words() == ["wrold"]
    buffer.send_notification("textDocument/didClose")
    editor.wait_until(lambda: editor.diagnostics[buffer.uri]["diagnostics"] == [], "the diagnostics to be cleared")


def test_last_word_of_opened_document_is_flagged(editor):
    assert editor.open_buffer("They sailed around the wrold").get_flagged_words() == ["wrold"]


@pytest.mark.parametrize("typed", ["wrold", "wrold-", "the", "wrold'"])
def test_finding_on_current_word_is_deferred(editor, typed):
    buffer = editor.open_buffer("My freind and I sailed around the ")
    buffer.type_text(typed)
    assert buffer.get_flagged_words() == ["freind"]


@pytest.mark.parametrize(
    "end_typing",
    [
        lambda buffer: buffer.type_text(" "),
        lambda buffer: buffer.type_text("."),
        lambda buffer: buffer.replace_span(0, 0, "So. "),
        lambda buffer: buffer.get_actions("They"),
        lambda buffer: buffer.send_notification("textDocument/didSave"),
        lambda buffer: buffer.send_notification("ngram/typingEnded"),
    ],
)
def test_deferred_finding_is_published_when_typing_ends(editor, end_typing):
    buffer = editor.open_buffer("They sailed around the ")
    buffer.type_text("wrold")
    assert buffer.get_flagged_words() == []
    end_typing(buffer)
    buffer.wait_until_flagged(["wrold"])


def test_diagnostic_survives_insertion_before_it(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    buffer.replace_span(TYPO_SENTENCE.index("wrold"), TYPO_SENTENCE.index("wrold"), "whole ")
    assert buffer.get_flagged_words() == ["wrold"]


def test_automatic_save_does_not_end_typing(editor):
    buffer = editor.open_buffer("They sailed around the ")
    buffer.type_text("wrold")
    buffer.send_notification("textDocument/willSave", reason=2)
    buffer.send_notification("textDocument/didSave")
    assert buffer.get_flagged_words() == []


def test_a_stale_result_is_never_published(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE * 3000)
    buffer.replace_span(0, len(buffer.text), "All is well.\n")
    buffer.send_request("ngram/perplexity")
    assert buffer.get_flagged_words() == []
    notifications = [
        notification
        for notification in editor.get_messages("textDocument/publishDiagnostics")
        if notification["uri"] == buffer.uri
    ]
    assert [notification["version"] for notification in notifications] == sorted(
        notification["version"] for notification in notifications
    )
    assert all(bool(notification["diagnostics"]) == (notification["version"] == 1) for notification in notifications)


def test_changes_in_one_notification_apply_in_order(editor):
    buffer = editor.open_buffer("x")
    first = {"text": "One.\r\nThey sailed.\r\n"}
    second = {"text": " around the wrold"}
    buffer.text = first["text"]
    buffer.send_changes(
        first, {**second, "range": buffer.get_range(17, 17)}, {"text": "Go. ", "range": buffer.get_range(0, 0)}
    )
    buffer.text = "Go. One.\r\nThey sailed around the wrold.\r\n"
    assert buffer.get_flagged_words() == ["wrold"]


def test_lone_surrogate_is_tolerated(editor):
    buffer = editor.open_buffer("So \ud83d. " + TYPO_SENTENCE)
    buffer.text = buffer.text.replace("\ud83d", "?")
    assert buffer.get_flagged_words() == ["wrold"]


def test_findings_are_truncated_around_cursor_with_one_warning(editor):
    buffer = editor.open_buffer("We went to to the shop.\n\n" * 2100, name="[click](command:quit).md")
    assert len(buffer.get_diagnostics()) == 2000
    buffer.type_text("We went to to the shop.\n")
    lines = [diagnostic["range"]["start"]["line"] for diagnostic in buffer.get_diagnostics()]
    assert (len(lines), lines[-1]) == (2000, 4200)
    buffer.send_request("ngram/perplexity")
    (warning,) = editor.get_warnings("2,000 findings")
    assert "[click] (command:quit).md" in warning
    buffer.send_notification("textDocument/didClose")


def test_oversized_document_warns_once_and_is_served_after_shrinking(editor):
    buffer = editor.open_buffer("word " * 4_000_001)
    assert buffer.get_diagnostics() == []
    buffer.replace_span(0, 0, "A ")
    assert buffer.get_diagnostics() == buffer.get_labels(5) == []
    assert "20 MB" in editor.get_error("ngram/perplexity", {"textDocument": {"uri": buffer.uri}})["message"]
    assert len(editor.get_warnings("20 MB")) == 1
    buffer.replace_span(0, len(buffer.text), TYPO_SENTENCE)
    assert buffer.get_flagged_words() == ["wrold"]


@pytest.mark.parametrize(
    "filler",
    [
        "It was a café 😀. " * 12_000,
        "x" * 200_000,
        "[" * 10_000 + "]" * 10_000,
        random.Random(0).randbytes(50_000).decode("latin-1"),
    ],
    ids=["long line", "long word", "nested brackets", "binary"],
)
def test_pathological_documents_are_served(editor, filler):
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\n{filler} ")
    buffer.type_text("and so ")
    buffer.get_labels()
    assert "wrold" in {buffer.text[buffer.get_span(diagnostic["range"])] for diagnostic in buffer.get_diagnostics()[:5]}
    buffer.send_notification("textDocument/didClose")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_results_after_random_edits_equal_fresh_open(start_editor, encoding):
    capabilities = {**CAPABILITIES, "general": {"positionEncodings": [encoding, "utf-16"]}}
    editor = start_editor({"trip.md": make_text("Zanthorpe")}, capabilities=capabilities)
    assert editor.capabilities["positionEncoding"] == encoding
    prose = (make_text("café 😀") + TYPO_SENTENCE + "We went to to the shop.\r\n\r\n") * 8
    buffer, _ = soak.run_soak(
        editor, (editor.root / "trip.md").as_uri(), prose, edit_count=400, seed=len(encoding) + int(encoding[4:])
    )
    edited = soak.collect_results(buffer)
    assert edited["diagnostics"]
    assert edited == soak.collect_results(soak.reopen_buffer(buffer))


def test_regression_cases_pass():
    _, failures = cases.run_cases(SERVE, Path(cases.__file__).with_suffix(".toml"))
    assert failures == []
