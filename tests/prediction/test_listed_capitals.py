import pytest


@pytest.mark.parametrize(
    ("listed_form", "workspace", "text", "expected"),
    [
        ("Javascript", "", "It is written in Javasc", "JavaScript"),
        ("Javascript", "We use Javascript. I like Javascript. It is Javascript.", "It is in Javasc", "Javascript"),
        ("Zorhooks", "We use zorhooks. I like zorhooks. They are zorhooks.", "See our zorh", "zorhooks"),
        ("Zorvane", "", "We met zorv", "Zorvane"),
        ("QuarlDB", "We use Quarldb once.", "We use Quarl", "QuarlDB"),
        ("LIGHTHOUSE", "", "Ask the Lightho", "Lighthouse"),
        ("LightHouse", "", "Ask the Light", "LightHouse"),
    ],
)
def test_a_listed_form_does_not_overrule_the_usual_one(create_editor, listed_form, workspace, text, expected):
    words = create_editor(workspace).get_words(text, user_words=frozenset({listed_form}))
    assert [word for word in words if word.lower() == expected.lower()] == [expected]
