import pytest

EXAMPLES = [
    ("-----BEGIN PGP SIGNATURE-----\n\nteh\n-----END PGP SIGNATURE-----\n", ""),
    (
        "= Plans\n:teh: teh\n\n[[teh]]\n== Go\nPlans *change*\n_now_, **a**gain.",
        "Plans ¶ Go ¶ Plans change now, again.",
    ),
    ("Plans\n-----\nText.\n\nMore\n----\nText.", "Plans ¶ Text. ¶ More ¶ Text."),
    (".A title\n[source,c]\n----\nteh\n\n....\n----\nText.\n\n teh\n teh\n\n[source]\nteh", "A title ¶ Text."),
    ("a\n// teh\nb\n\n////\nteh\n\nteh\n////\n\nc", "a b ¶ c"),
    ("Use `teh`, +teh+, {teh}, <<teh>>, kbd:[teh] and stem:[teh].", "Use □, □, □, □, □ and □."),
    ("See https://teh[the page], link:teh[this^] and <<teh,that>>.", "See the page, this and that."),
    ("* one\n  two\n+\nthree\n. four\n\nTerm:: five", "one two ¶ three ¶ four ¶ Term ¶ five"),
    ("NOTE: Take care.footnote:[A note.]\n\nimage::teh[]\n\n====\nInside.\n====", "Take care. ¶ A note. ¶ Inside."),
    ('[cols="1,1"]\n|===\n|a |b\n\n2+|c\n|===', "a ¶ b ¶ c"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_asciidoc(extract_prose, source, expected):
    assert extract_prose("asciidoc", source) == expected
