import pytest

from tests.server.editor import Editor


@pytest.fixture(scope="module")
def autocorrecting_editor(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("autocorrect"), initializationOptions={"autocorrect": True}) as editor:
        editor.wait_until_indexed()
        editor.open_buffer("This sentnce loads the checker.").get_diagnostics()
        yield editor


def finish_word(buffer, text):
    """Type `text`, and apply the edits that its first character triggers."""
    buffer.type_text(text)
    position = buffer.get_position(len(buffer.text))
    for edit in buffer.send_request("textDocument/onTypeFormatting", position=position, ch=text[0], options={}):
        span = buffer.get_span(edit["range"])
        buffer.replace_span(span.start, span.stop, edit["newText"])
    return buffer.text


def test_autocorrect_is_off_by_default(editor):
    assert editor.capabilities["documentOnTypeFormattingProvider"]["firstTriggerCharacter"] == " "
    assert finish_word(editor.open_buffer("You will recieve"), " ") == "You will recieve "


@pytest.mark.parametrize(
    "text, typed, expected",
    [
        ("😀 You will recieve", " ", "😀 You will receive "),
        ("It is neccessary", ",", "It is necessary,"),
        ("It is neccessary.", " ", "It is necessary. "),
        ("- It is neccessary", "\n- ", "- It is necessary\n- "),
        ("We saw teh", " ", "We saw the "),
    ],
)
def test_finished_word_is_corrected(autocorrecting_editor, text, typed, expected):
    assert finish_word(autocorrecting_editor.open_buffer(text), typed) == expected


@pytest.mark.parametrize(
    "text", ["You will recieve it", "We met Brannoc", "```\nYou will recieve", "> You will recieve", "Open recieve.py"]
)
def test_other_text_is_unchanged(autocorrecting_editor, text):
    assert finish_word(autocorrecting_editor.open_buffer(text), " ") == f"{text} "


def test_correction_is_announced_and_left_alone_after_an_undo(autocorrecting_editor):
    buffer = autocorrecting_editor.open_buffer("You will recieve")
    assert finish_word(buffer, " ") == "You will receive "
    version = buffer.version
    buffer.replace_span(9, 16, "recieve")
    buffer.type_text("what we recieve")
    assert finish_word(buffer, " ") == "You will recieve what we recieve "
    notifications = autocorrecting_editor.get_messages("ngram/autocorrected")
    expected = {"version": version, "range": buffer.get_range(9, 16), "original": "recieve", "replacement": "receive"}
    assert [params for params in notifications if params["uri"] == buffer.uri] == [{"uri": buffer.uri, **expected}]


def test_correction_that_the_client_dropped_is_offered_again(autocorrecting_editor):
    buffer = autocorrecting_editor.open_buffer("You will recieve ")
    assert buffer.send_request("textDocument/onTypeFormatting", position=buffer.get_position(17), ch=" ")
    buffer.type_text("what we recieve")
    assert finish_word(buffer, " ") == "You will recieve what we receive "
