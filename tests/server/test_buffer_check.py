import pytest

from ngram_ls.server.buffer_check import is_sentence_unfinished
from ngram_ls.text.text_buffer import TextBuffer


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("We went ho", "", True),
        ("We went ", "\r\nThe next line.", True),
        ("We went home.", "", False),
        ("Did we go? ", "\n", False),
        ("We went ", "home.", False),
    ],
)
def test_only_text_that_is_being_appended_delays_the_slow_models(before, after, expected):
    assert is_sentence_unfinished(TextBuffer(before + after), len(before)) == expected
