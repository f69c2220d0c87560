from pathlib import Path

from pygls.uris import to_fs_path

from benchmarks.client import CAPABILITIES
from tests.server.editor import TYPO_SENTENCE, make_text


def test_fixes_come_first_and_the_best_is_preferred(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    diagnostics = buffer.get_diagnostics()
    actions = buffer.get_actions("wrold", diagnostics=diagnostics)
    fixes = [action for action in actions if "edit" in action]
    assert actions[: len(fixes)] == fixes
    assert [fix["isPreferred"] for fix in fixes] == [True] + [False] * (len(fixes) - 1)
    assert [action["title"] for action in actions[len(fixes) :]] == [
        "Add “wrold” to the workspace's word list",
        "Add “wrold” to your personal word list",
        "This is right here",
    ]
    assert all(action["diagnostics"] == diagnostics for action in actions)
    buffer.apply_action(fixes[0])
    assert buffer.text == TYPO_SENTENCE.replace("wrold", "world")
    assert buffer.get_flagged_words() == []


def test_a_fix_follows_edits_made_since_the_check(editor):
    buffer = editor.open_buffer(f"Hello.\n\n{TYPO_SENTENCE}")
    buffer.get_diagnostics()
    buffer.replace_span(0, 0, "😀 A new line.\n")
    buffer.apply_action(buffer.get_actions("wrold")[0])
    assert buffer.text == "😀 A new line.\nHello.\n\n" + TYPO_SENTENCE.replace("wrold", "world")


def test_a_word_edited_since_the_check_gets_no_stale_fix(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    buffer.get_diagnostics()
    start = TYPO_SENTENCE.index("wrold")
    buffer.replace_span(start, start + 5, "bay")
    assert buffer.get_actions("bay") == []


def test_automatic_request_on_correct_word_has_no_actions(editor):
    buffer = editor.open_buffer(TYPO_SENTENCE)
    buffer.get_diagnostics()
    assert buffer.get_actions("sailed", triggerKind=2) == buffer.get_actions("wrold", only=["refactor"]) == []
    assert [action["title"] for action in buffer.get_actions("sailed", triggerKind=1)] == ["Never suggest “sailed”"]


def test_the_word_being_typed_has_fixes_on_request(editor):
    buffer = editor.open_buffer("They sailed around the ")
    buffer.type_text("wrold")
    assert buffer.get_flagged_words() == []
    assert "world" in buffer.get_actions("wrold", triggerKind=1)[0]["title"]


def test_word_list_and_suppression_commands_persist(start_editor):
    editor = start_editor({"trip.md": make_text("Zanthorpe")})
    buffer = editor.open_buffer(f"{TYPO_SENTENCE}\nMy freind came too.\n\nIt was a beutiful day.\n", name="new.md")
    assert buffer.get_flagged_words() == ["wrold", "freind", "beutiful"]

    def get_word_list_path(personal):
        result = editor.request("ngram/wordList", {"textDocument": {"uri": buffer.uri}, "personal": personal})
        return Path(to_fs_path(result["uri"]))

    buffer.choose_action("wrold", "workspace's")
    buffer.wait_until_flagged(["freind", "beutiful"])
    buffer.choose_action("freind", "personal")
    buffer.wait_until_flagged(["beutiful"])
    buffer.choose_action("beutiful", "right here")
    buffer.wait_until_flagged([])
    assert get_word_list_path(False).is_relative_to(editor.root)
    assert ["wrold" in get_word_list_path(personal).read_text() for personal in (False, True)] == [True, False]
    assert "freind" in get_word_list_path(True).read_text()

    other = editor.open_buffer("We reached the Zanthorpe")
    assert editor.execute_command("neverSuggest", uri=other.uri, position=other.get_position(17)) == {
        "word": "Zanthorpe"
    }
    assert "Zanthorpe" not in editor.get_labels("We reached the Zan")
    editor.wait_for_training(lambda: editor.execute_command("relearn"))
    assert "Zanthorpe" not in editor.get_labels("We reached the Zan")
    buffer.replace_span(0, 0, "A new start.\n\n")
    assert buffer.get_flagged_words() == []

    get_word_list_path(False).write_text("")
    buffer.type_text("\n")
    buffer.wait_until_flagged(["wrold"])


def test_fix_has_document_version_if_client_supports_it(start_editor):
    capabilities = CAPABILITIES | {"workspace": {"workspaceEdit": {"documentChanges": True}}}
    buffer = start_editor(capabilities=capabilities).open_buffer(TYPO_SENTENCE)
    buffer.type_text("More.")
    version = buffer.get_status()["version"]
    edits = [{"range": buffer.get_range(TYPO_SENTENCE.index("wrold"), TYPO_SENTENCE.index(" and")), "newText": "world"}]
    expected = {"documentChanges": [{"textDocument": {"uri": buffer.uri, "version": version}, "edits": edits}]}
    assert version > 1
    assert buffer.get_actions("wrold")[0]["edit"] == expected


def test_unflagged_unknown_word_can_be_added_to_word_list(start_editor):
    buffer = start_editor().open_buffer("We met Kaelith's friend at the gate in London.\n")
    assert buffer.get_flagged_words() == []

    def get_titles(word, **context):
        return [action["title"] for action in buffer.get_actions(word, **context)]

    expected = ["Add “Kaelith” to the workspace's word list", "Add “Kaelith” to your personal word list"]
    assert get_titles("Kaelith") == get_titles("Kaelith", triggerKind=1)[:2] == expected
    assert get_titles("Kaelith", triggerKind=2) == get_titles("friend") == get_titles("London") == []
    buffer.choose_action("Kaelith", "workspace's")
    assert get_titles("Kaelith") == []
