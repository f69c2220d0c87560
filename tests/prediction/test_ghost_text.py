import pytest

SOCIETY = [
    f"{opening} the Royal Society for Sea-Birds, Seals and Whales{ending}"
    for opening, ending in [
        ("We wrote to", "."),
        ("She left", " in May."),
        ("He gave it to", " last year."),
        ("Ask", " about it."),
        ("I joined", "."),
    ]
]


def test_high_probability_word_is_completed(create_editor):
    assert create_editor().get_ghost_text("Thank you very mu") == "ch"
    assert create_editor().get_ghost_text("It rained. UNFORTUN") == "ATELY"


def test_phrase_keeps_its_spacing_punctuation_and_case(create_editor):
    text = "They met at the Royal Soc"
    rest = "iety for Sea-Birds, Seals and Whales"
    assert create_editor(*SOCIETY).get_ghost_text(text, ghost_text="bold") == rest
    assert create_editor(*SOCIETY).get_ghost_text(text).startswith("iety for Sea-Birds")
    assert create_editor().get_ghost_text(" ".join([*SOCIETY, text])) == rest


def test_phrase_stops_before_a_blocked_word_a_number_or_code(create_editor):
    assert (
        create_editor(*SOCIETY).get_ghost_text("They met at the Royal Soc", blocked_words=frozenset({"seals"}))
        == "iety for Sea-Birds"
    )
    for inside in ("12", "`x`"):
        editor = create_editor(*(source.replace("Seals", inside) for source in SOCIETY))
        assert editor.get_ghost_text("They met at the Royal Soc") == "iety for Sea-Birds"


def test_no_phrase_in_the_middle_of_a_line(create_editor):
    assert create_editor(*SOCIETY).get_ghost_text("They met at the Royal Soc‸ on Monday.") == "iety"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "We saw a ",
        "Thank you very\n",
        "- Thank you very\n- ",
        "1. Thank you very much.\n2. ",
        "Thank you very much. Thank you very much. Thank you very much.",
        "Thank you very mu‸ch",
        "Thank you very ‸much",
        "Thank you very ‸ much",
        "Thank you very mu‸(",
        "```\nThank you very mu",
        "You will recie",
        "Thank you very muc",
        "We flew to lond",
    ],
)
def test_ghost_text_is_empty(create_editor, text):
    assert create_editor().get_ghost_text(text) == ""


def test_each_level_shows_a_superset_of_the_previous_level(create_editor):
    editor = create_editor()
    text = "We walked down to the river in the morning and looked at the boats for a while"
    shown = [
        {end for end in range(len(text)) if editor.get_ghost_text(text[:end], ghost_text=level)}
        for level in ("off", "shy", "normal", "bold")
    ]
    assert set() == shown[0] < shown[1] < shown[2] < shown[3]


def test_ghost_text_extends_the_selected_item(create_editor):
    editor = create_editor(*SOCIETY)
    assert editor.get_ghost_text("They met at the Royal S", selected="Society").startswith("ociety for")
    assert editor.get_ghost_text("They met at the Royal S", selected="Something else") == ""
    assert editor.get_ghost_text("It is in the", selected="their") == ""
