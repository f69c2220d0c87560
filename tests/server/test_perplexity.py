import pytest

from ngram_ls.engine import Engine
from ngram_ls.server.positions import PositionIndex
from ngram_ls.server.workers import reports

PROBABLE_TEXT = "We reached the harbour before dark.\n\n"
IMPROBABLE_TEXT = "Marmalade xqzzyv the of sideways.\n"


def test_an_empty_document_has_no_perplexity(editor):
    result = editor.open_buffer("").send_request("ngram/perplexity")
    assert (result["perplexity"], result["tokens"], result["oovRate"]) == (None, 0, 0)


def test_perplexity_of_a_range(editor):
    buffer = editor.open_buffer(PROBABLE_TEXT + IMPROBABLE_TEXT)
    ranges = buffer.get_range(0, len(PROBABLE_TEXT)), None, buffer.get_range(len(PROBABLE_TEXT), len(buffer.text))
    probable, whole, improbable = (buffer.send_request("ngram/perplexity", range=text_range) for text_range in ranges)
    assert probable["perplexity"] < whole["perplexity"] < improbable["perplexity"]
    assert probable["tokens"] + improbable["tokens"] == whole["tokens"]
    assert (probable["oovRate"], improbable["oovRate"]) == (0, pytest.approx(1 / 5))
    assert "like choosing among" in whole["explanation"]


def test_a_request_sees_edits_that_have_not_been_checked(editor):
    buffer = editor.open_buffer(PROBABLE_TEXT)
    before = buffer.send_request("ngram/perplexity")["tokens"]
    buffer.type_text(PROBABLE_TEXT)
    assert buffer.send_request("ngram/perplexity")["tokens"] == 2 * before


def test_heat_map_levels_and_range(editor):
    buffer = editor.open_buffer(PROBABLE_TEXT + "😀 " + IMPROBABLE_TEXT)
    result = buffer.send_request("ngram/surprisal")
    levels = {buffer.text[buffer.get_span(span["range"])]: span["level"] for span in result["spans"]}
    assert (result["version"], levels["xqzzyv"]) == (1, 4)
    assert "reached" not in levels
    visible = {"start": {"line": 2, "character": 0}, "end": {"line": 99, "character": 0}}
    assert buffer.send_request("ngram/surprisal", range=visible)["spans"] == [
        span for span in result["spans"] if span["range"]["start"]["line"] == 2
    ]


def test_hover_explains_a_word(editor):
    buffer = editor.open_buffer("At last I saw the Zanthorpe, `code`.")
    hover = buffer.send_request("textDocument/hover", position=buffer.get_position(20))
    assert buffer.text[buffer.get_span(hover["range"])] == "Zanthorpe"
    assert hover["contents"]["kind"] == "plaintext"
    for part in (
        "The chance of “Zanthorpe” here was",
        "each extra bit means half as likely",
        "“Zanthorpe” 4 times",
        "“saw the Zanthorpe” once",
    ):
        assert part in hover["contents"]["value"]
    assert buffer.send_request("textDocument/hover", position=buffer.get_position(32)) is None


def test_markdown_hover_escapes_document_text():
    engine = Engine(None)
    text = "So U.S. law"
    contents = reports.build_hover(engine, engine.open(text), PositionIndex(text, "utf-16"), 4, is_markdown=True)[
        "contents"
    ]
    assert contents["kind"] == "markdown"
    assert contents["value"].startswith(r"The chance of “U\.S\.”")
