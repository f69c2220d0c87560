import pytest

from benchmarks.client import SERVE


def test_items_are_ranked_and_show_their_probability(editor):
    buffer = editor.open_buffer("😀 Later we reached the Zan")
    result = buffer.send_request("textDocument/completion", position=buffer.get_position(len(buffer.text)))
    items = result["items"]
    assert result["isIncomplete"]
    assert sorted(items, key=lambda item: item["sortText"]) == items
    assert (items[0]["textEdit"]["newText"], items[0]["filterText"]) == ("Zanthorpe", "Zanthorpe~")
    assert buffer.text[buffer.get_span(items[0]["textEdit"]["range"])] == "Zan"
    assert items[0]["detail"].endswith("%")


def test_correction_matches_client_filter(editor):
    items = editor.open_buffer("I hope that you will recie").get_items()
    assert next(item for item in items if item["label"] == "receive")["filterText"] == "reciereceive"


def test_invoked_request_predicts_next_word(editor):
    assert "the" in editor.get_labels("We reached ")


@pytest.mark.parametrize("text", ["A list:\n\n-", "She said '", "It was late -", "We reached "])
@pytest.mark.parametrize("trigger_kind", [2, 3])
def test_automatic_request_outside_word_is_empty(editor, text, trigger_kind):
    assert (
        editor.open_buffer(text).get_labels(context={"triggerKind": trigger_kind, "triggerCharacter": text[-1]}) == []
    )


@pytest.mark.parametrize("apostrophe", "'’")
def test_the_list_stays_open_after_an_apostrophe(editor, apostrophe):
    assert apostrophe in editor.capabilities["completionProvider"]["triggerCharacters"]
    assert f"don{apostrophe}t" in editor.open_buffer(f"I don{apostrophe}").get_labels(
        context={"triggerKind": 2, "triggerCharacter": apostrophe}
    )


def test_code_block_has_no_completions(editor):
    buffer = editor.open_buffer("```\nWe reached the Zan")
    assert buffer.get_labels() == []
    assert (
        buffer.send_request("textDocument/inlineCompletion", position=buffer.get_position(len(buffer.text)))["items"]
        == []
    )


def test_distant_opening_fence_disables_completion(editor):
    buffer = editor.open_buffer("Start.\n\n" + "We walked on and on.\n\n" * 400 + "We reached the Zan")
    assert buffer.get_labels()
    buffer.replace_span(0, 0, "```\n")
    buffer.get_status()
    assert buffer.get_labels() == []


@pytest.mark.parametrize("paragraphs", [200, 12_000], ids=["short", "long"])
def test_distant_closing_delimiter_triggers_full_parse(editor, paragraphs):
    filler = "We walked on and on.\n\n" * paragraphs
    buffer = editor.open_buffer(f"<!--\n\nThey sailed around the wrold.\n\n{filler}")
    inside = buffer.text.index("sailed")
    assert buffer.get_labels(inside)
    assert "wrold" in buffer.get_flagged_words()
    buffer.type_text("-->\n")
    buffer.wait_until_flagged([])
    buffer.get_status()
    buffer.send_request("ngram/perplexity")
    assert buffer.get_labels(inside) == []
    buffer.send_notification("textDocument/didClose")


def test_ghost_text_continues_what_is_typed(editor):
    buffer = editor.open_buffer("It is far to Zanthorpe.\n\nWe reached the Zanth")
    end = len(buffer.text)
    (item,) = buffer.send_request(
        "textDocument/inlineCompletion", position=buffer.get_position(end), context={"triggerKind": 2}
    )["items"]
    assert item["insertText"].startswith("orpe")
    assert item["range"] == buffer.get_range(end, end)


def test_ghost_text_extends_the_selected_item(editor):
    buffer = editor.open_buffer("We reached the Zanthorpe before dark, and then we slept.\n\nWe reached the Zanth")
    end = len(buffer.text)
    selected = {"range": buffer.get_range(end - 5, end), "text": "Zanthorpe"}
    context = {"triggerKind": 2, "selectedCompletionInfo": selected}
    (item,) = buffer.send_request("textDocument/inlineCompletion", position=buffer.get_position(end), context=context)[
        "items"
    ]
    assert item["insertText"].startswith("Zanthorpe")
    assert item["range"] == selected["range"]


@pytest.mark.parametrize(
    "text",
    ["I like the blog", "We went to the shop", "Last month, I decided to", "It was an", "We met Brannoc", "I don'"],
)
def test_list_is_empty_where_enter_would_replace_complete_word(editor, text):
    assert editor.open_buffer(text).get_labels(context={"triggerKind": 1, "enterAccepts": True}) == []


@pytest.mark.parametrize(
    ("text", "expected"), [("Last month, I deci", "decided"), ("You will recie", "receive"), ("We reached ", "the")]
)
def test_incomplete_word_has_suggestions_where_enter_accepts(editor, text, expected):
    assert expected in editor.open_buffer(text).get_labels(context={"triggerKind": 1, "enterAccepts": True})


def test_longer_words_are_listed_by_default(editor):
    assert "blogs" in editor.open_buffer("I like the blog").get_labels()


def test_client_name_selects_list_behavior(start_editor):
    editor = start_editor(command=f"{SERVE} --stdio --clientProcessId=1", clientInfo={"name": "Sublime Text LSP"})
    items = editor.open_buffer("It is up to the governm").get_items() + editor.open_buffer("You will recie").get_items()
    assert {"government", "receive"} <= {item["filterText"] for item in items}
    assert all(item["filterText"] == item["label"] for item in items)
    buffer = editor.open_buffer("I like the blog")
    result = buffer.send_request("textDocument/completion", position=buffer.get_position(len(buffer.text)))
    assert result == {"isIncomplete": True, "items": [], "isSuppressed": True}
    assert "blogs" in buffer.get_labels(context={"triggerKind": 1, "enterAccepts": False})


@pytest.mark.parametrize(("text", "expected"), [("She doesn’t", True), ("```\nShe doesn’t", False)])
def test_complete_word_without_suggestions_is_marked_only_in_prose(editor, text, expected):
    buffer = editor.open_buffer(text)
    result = buffer.send_request(
        "textDocument/completion", position=buffer.get_position(len(text)), context={"enterAccepts": True}
    )
    assert (result["items"], result.get("isSuppressed", False)) == ([], expected)


@pytest.mark.parametrize("text", ["I gave it to th", "We saw the s", "I hope that you will recie"])
def test_percentages_are_in_order(editor, text):
    details = [item["detail"] for item in editor.open_buffer(text).get_items() if "detail" in item]
    percentages = [float(detail.strip("<>%")) for detail in details]
    assert percentages and percentages == sorted(percentages, reverse=True)


def test_invoked_inline_completion_gives_continuations(editor):
    buffer = editor.open_buffer("Thank you for your letter.")
    end = len(buffer.text)
    first_result, result = (
        buffer.send_request(
            "textDocument/inlineCompletion", position=buffer.get_position(end), context={"triggerKind": 1}
        )
        for _ in range(2)
    )
    assert len(result["items"]) == 3 and not result["isIncomplete"]
    assert all(item["range"] == buffer.get_range(end, end) and item["insertText"][0] == " " for item in result["items"])
    for first_item, item in zip(first_result["items"], result["items"], strict=False):
        assert item["insertText"].startswith(first_item["insertText"])


def test_lists_while_typing_equal_those_of_a_fresh_open(editor):
    buffer = editor.open_buffer("A **bold** start. ")
    for key in "Then we reached the Zanth":
        buffer.type_text(key)
        labels = buffer.get_labels()
        if key in " h":
            assert labels == editor.open_buffer(buffer.text).get_labels()


def test_offer_that_is_typed_past_is_lowered_after_prompt_acceptances(start_editor):
    editor = start_editor()
    buffer = editor.open_buffer("They said")
    for _ in range(12):
        buffer.type_text(" co")
        buffer.type_text(buffer.get_labels()[0].removeprefix("co"))
    buffer.type_text(". We saw the s")
    offer = buffer.get_labels()[0]
    buffer.type_text(offer[1])
    lowered_percentage, fresh_percentage = (
        next(float(item["detail"].strip("<%")) for item in items if item["label"] == offer)
        for items in (buffer.get_items(), editor.open_buffer(buffer.text).get_items())
    )
    assert lowered_percentage < fresh_percentage
