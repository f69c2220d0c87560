import pytest


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("Run `thank yo", "markdown"),
        ("Run `a` and `thank yo", "markdown"),
        ("Let $x + than", "markdown"),
        ("Let $x + than", "latex"),
        ("See [[than", "markdown"),
        ('See <a href="than', "markdown"),
    ],
)
def test_no_suggestions_in_unclosed_markup(create_editor, text, format):
    assert create_editor().get_words(text, format=format) == []


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("Run `a` and thank yo", "markdown"),
        ("Run `f()`, and thank yo", "markdown"),
        ("It cost $5, thank yo", "markdown"),
        ("Let $(x)$s grow, thank yo", "latex"),
        ("He said `thank yo", "latex"),
        ("See [[plan|thank yo", "markdown"),
        ("A stray `tick.\nThank yo", "markdown"),
    ],
)
def test_prose_near_markup_gets_suggestions(create_editor, text, format):
    assert "you" in create_editor().get_words(text, format=format)
