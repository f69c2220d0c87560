import pytest

TEXT = "We discussed \\SkelCL today. We like \\SkelCL a lot, and we use "


@pytest.mark.parametrize(
    ("typed", "has_markup_server", "is_listed"), [("\\Ske", False, True), ("\\Ske", True, False), ("Skel", True, True)]
)
def test_an_opened_term_is_left_to_a_dedicated_server(editor, typed, has_markup_server, is_listed):
    buffer = editor.open_buffer(TEXT + typed, "a.tex", "latex")
    labels = buffer.get_labels(context={"triggerKind": 1, "hasMarkupServer": has_markup_server})
    assert ("\\SkelCL" in labels) == is_listed
