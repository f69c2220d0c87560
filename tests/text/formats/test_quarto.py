import pytest

EXAMPLES = [
    ("---\nformat: teh\n---\n\n```{r}\n#| label: teh\nteh\n```\n\nIt is `{r} teh`.", "It is □."),
    ("::: {.callout-note}\nSee [@teh] and \\@ref(fig:teh).\n:::\n\n{{< include teh.qmd >}}", "See □ and □. ¶ □"),
    ("Text \\teh{teh} here.\n\n![A cat](teh.png){#fig-teh}", "Text □ here. ¶ A cat"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_quarto(extract_prose, source, expected):
    assert extract_prose("quarto", source) == expected
