import pytest

EXAMPLES = [
    ("---\na: teh\n---\nimport {Teh} from 'teh'\nexport const teh = {\n  a: 1,\n\n  b: 2,\n}\n\nText.", "Text."),
    (
        '<Teh a="teh" b={() => `teh`}\n  c={{d: 1}}>\n    Some **bold**\n    text.\n\n    More.\n</Teh>',
        "Some bold text. ¶ More.",
    ),
    ("It is {teh.a} <Teh a={b > 1}>big</Teh> {/* teh\n\nteh */} now", "It is □ big now"),
    ("<Tab>\n    ```js\n    teh({\n    ```\n</Tab>\n\nUse `{` and `}`.", "Use □ and □."),
    ("We\nimport wine.", "We import wine."),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_mdx(extract_prose, source, expected):
    assert extract_prose("mdx", source) == expected
