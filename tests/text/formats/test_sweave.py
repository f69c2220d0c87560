import pytest

EXAMPLES = [
    ("One.\n<<teh, echo=FALSE>>=\nteh <- 5 %% teh$a\n\nteh\n@\nTwo is \\Sexpr{teh(teh teh)}.", "One. ¶ Two is □."),
    ('<<teh, fig.cap="Rain in the hills">>=\nteh\n@ %def teh\nText.', "Rain in the hills ¶ Text."),
    ("<<a>>=\nteh\n<<b>>=\n<<a>>\nteh@teh\n@\n\\SweaveOpts{teh teh}Text.", "Text."),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_sweave(extract_prose, source, expected):
    assert extract_prose("sweave", source) == expected
