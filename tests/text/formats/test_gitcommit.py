import pytest

EXAMPLES = [
    (
        "fix(teh)!: mend it\n\nIt broke in `teh`\nlast week.\n# teh\n\nSigned-off-by: Teh",
        "mend it ¶ It broke in □ last week.",
    ),
    ("Mend it\n\n- one\n- two\n\n    $ teh\n\n```\nteh\n```\nDone.", "Mend it ¶ one ¶ two ¶ Done."),
    (f"Mend it\n# {'-' * 24} >8 {'-' * 24}\nteh\n\n+teh", "Mend it"),
    ("fixup! Mend it\n\ndiff --git a/teh b/teh\n teh", "Mend it"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_gitcommit(extract_prose, source, expected):
    assert extract_prose("gitcommit", source) == expected
