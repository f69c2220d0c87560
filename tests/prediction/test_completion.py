import pytest

GERMAN = [
    "Der alte Mann geht in das Haus. Die Kinder spielen vor dem Haus. Wir haben das Wetter heute nicht gesehen.",
    "Das Wetter ist schön, und wir gehen mit den Kindern zu dem Haus. Sie wohnen nicht weit von hier.",
    "Wenn das Wetter schlecht ist, bleiben wir in dem Haus und lesen die Zeitung, weil wir nicht frieren wollen.",
]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Thank you very ", "much"),
        ("It rained. Unfortun", "Unfortunately"),
        ("It rained. UNFORTUN", "UNFORTUNATELY"),
        ("THIS IS A VERY I", "IMPORTANT"),
        ("We flew to lond", "London"),
        ("We flew to New ", "York"),
        ("The President of the United ", "States"),
        ("I think i", "I"),
        ("I think i'", "I'm"),
        ("It’s late. We couldn", "couldn’t"),
        ("It's late. We couldn", "couldn't"),
        ("It's late. It's dark. We couldn’", "couldn’t"),
        ("You will recie", "receive"),
        ("That is defina", "definitely"),
        ("It is hteref", "therefore"),
        ("Then we met Ysmerel at the gate. We waited for Ysm", "Ysmerel"),
        ("We waited for Ysm‸.\n\nYsmerel came at last.", "Ysmerel"),
        ("We tried MeshCore today. Then Meshc", "MeshCore"),
        ("We bought an iPhone. The ip", "iPhone"),
        ("The harbour was full. What is your favo", "favourite"),
        ("The harbor was full. What is your favo", "favorite"),
        ("The harbor was full. What is your favouri", "favourite"),
        ("I got a letter f‸ the bank.", "from"),
    ],
)
def test_expected_word_is_in_the_top_three(create_editor, text, word):
    assert word in create_editor().get_words(text)[:3]


def test_sentence_start_is_capitalized(create_editor):
    assert all(word[0].isupper() for word in create_editor().get_words("It rained all day. "))


def test_heading_continues_in_title_case(create_editor):
    words = create_editor().get_words("# How We Built Our First Small ")
    assert sum(word[0].isupper() for word in words) > len(words) / 2


def test_capitalization_depends_on_the_previous_word(create_editor):
    editor = create_editor(
        *(f"On day {day} we sailed past the Black Rock, and sat on a rock." for day in ["one", "two", "six"])
    )
    assert editor.get_words("She saw the Black ")[0] == "Rock"
    assert "Rock" not in editor.get_words("She sat on a ")


def test_german_workspace_gives_german_words_and_capitalized_nouns(create_editor):
    german = create_editor(*GERMAN)
    assert {"Wetter", "Haus"} <= set(german.get_words("Heute ist das "))
    assert german.get_words("Heute ist das wett")[0] == "Wetter"
    assert german.get_words("Sie gehen heute n")[0] == "nicht"


def test_dialect_precedence_is_setting_then_document_then_workspace(create_editor):
    british = create_editor("My neighbour lives by the harbour. A lovely colour.")
    american = "My favorite neighbor. "

    def get_spellings(text, **options):
        return {"color", "colour"}.intersection(british.get_words(text + "It is a lovely colo", **options))

    assert get_spellings("") == get_spellings(american, english="gb") == {"colour"}
    assert get_spellings(american) == get_spellings("", english="us") == {"color"}


def test_oxford_spelling(create_editor):
    assert create_editor().get_words("We realize that the harbour is full. We must organi")[0] == "organize"
    assert create_editor().get_words("We see that the harbour is full. We must organi")[0] == "organise"


def test_the_apostrophe_comes_from_the_workspace_if_the_document_has_none(create_editor):
    assert create_editor("It’s late, and we can’t stay.").get_words("We couldn")[0] == "couldn’t"


@pytest.mark.parametrize("text", ["", "We ", "We saw the", "We saw th‸e", "It was 5 or a.b, 6 or c.d, 7 or ", "A. I"])
def test_suggestions_are_distinct_words_other_than_the_prefix(create_editor, text):
    suggestions = create_editor().get_suggestions(text)
    words = [suggestion.text for suggestion in suggestions]
    assert len(set(words)) == len(words) > 0
    assert all(word[0].isalpha() for word in words)
    assert text.replace("‸", "").split(" ")[-1] not in words
    assert 0 < sum(suggestion.probability for suggestion in suggestions) <= 1


@pytest.mark.parametrize("limit", [0, 1, 10, 40])
def test_limit_is_the_number_of_suggestions(create_editor, limit):
    assert len(create_editor().get_words("We saw the s", limit=limit)) == limit


@pytest.mark.parametrize(
    "text", ["Run this:\n\n```sh\nthank yo", "See `thank yo‸` here", "See https://example.invalid/tha"]
)
def test_no_suggestions_outside_prose(create_editor, text):
    assert create_editor().get_words(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thank you very mu‸hc for it.", "Thank you very much for it."),
        ("It was **Unfort**unatel", "It was **Unfort**unately"),
        ("It was *unfortunatel‸* late", "It was *unfortunately* late"),
        ("Thank you very mu‸x**h**", "Thank you very muc**h**"),
    ],
)
def test_edit_replaces_the_whole_word_and_preserves_markup(create_editor, text, expected):
    assert create_editor().accept_first(text) == expected


def test_prefix_correction_sets_is_correction(create_editor):
    best = create_editor().get_suggestions("You will recie")[0]
    assert (best.text, best.is_correction) == ("receive", True)
    assert not create_editor().get_suggestions("You will recei")[0].is_correction


def test_closing_quote_is_not_corrected(create_editor):
    assert not any(suggestion.is_correction for suggestion in create_editor().get_suggestions("He said 'absolutely'"))


def test_previous_word_is_not_in_the_top_three(create_editor):
    assert "White" not in create_editor().get_words("The White ")[:3]
