import pytest

EXAMPLES = [
    ("= Plans <teh>\nPlans *change*\n_now_, snake_case.", "Plans ¶ Plans change now, snake_case."),
    ("- one\n  two\n+ three\n/ Term: four", "one two ¶ three ¶ Term ¶ four"),
    ("See `teh`, $teh$, @teh:a and #teh.a(1). // teh\n/* teh\n\n/* teh */ */ End", "See □, □, □ and □. End"),
    ("a\n```c\nteh\n\n```\nb https://a.invalid/b c", "a ¶ b https://a.invalid/b c"),
    ('#import "teh": teh\n#let teh(a) = {\n  teh\n\n  "}"\n}\n#set teh(a: 1)\nText.', "Text."),
    ('A #emph[big [sic]] #link("teh")[page]#footnote[A note.] here', "A big [sic] page ¶ A note. ¶ here"),
    ('#figure(\n  image("teh"), // teh\n  caption: [A cat.],\n  teh: 1,\n) <teh>\nText.', "A cat. ¶ Text."),
    ("#table(columns: 2, [a], [b #teh])", "a ¶ b □"),
    ("#if teh [yes] else [no]\nIt costs \\$5~now---so\\\nthen", "yes ¶ no ¶ It costs $5 now—so then"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_typst(extract_prose, source, expected):
    assert extract_prose("typst", source) == expected
