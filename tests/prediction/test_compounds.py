import pytest

FAMILY = "My sister-in-law came to see us."


@pytest.mark.parametrize("typed", ["sister-", "sister-i", "sister-in"])
def test_rest_of_a_hyphenated_word_is_first(create_editor, typed):
    assert create_editor().accept_first(f"{FAMILY} I met her {typed}").endswith("her sister-in-law")
    assert create_editor(FAMILY).accept_first(f"I met her {typed}") == "I met her sister-in-law"


def test_whole_word_follows_its_first_part(create_editor):
    assert create_editor().get_words(f"{FAMILY} I met her sis")[:2] == ["sister", "sister-in-law"]


@pytest.mark.parametrize(
    "text, options",
    [
        (f"{FAMILY} It is built-i", {}),
        (f"{FAMILY} I met her sis‸-in-law", {}),
        (f"{FAMILY} I met her sis", {"blocked_words": frozenset(["law"])}),
        ("Both pre- and post-war. It is pr", {}),
    ],
)
def test_no_hyphenated_word_is_listed(create_editor, text, options):
    assert not any("-" in word for word in create_editor().get_words(text, **options))


def test_ghost_text_completes_a_hyphenated_word_unless_it_is_private(create_editor):
    assert create_editor().get_ghost_text(f"{FAMILY} I met her sister-i‸ today.") == "n-law"
    assert create_editor(FAMILY, FAMILY).get_ghost_text("I met her sister-i", selected="in-law").startswith("n-law")
    assert create_editor(FAMILY).get_ghost_text("I met her sister-i") == ""
