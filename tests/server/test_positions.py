import random

import msgspec
import pytest

from benchmarks.editing import find_line_starts, get_position, snap_to_crlf_start
from ngram_ls.server.positions import Position, PositionIndex

ENCODINGS = ["utf-8", "utf-16", "utf-32"]
FRAGMENTS = ["a", "word", " ", "é", "e\u0301", "語", "😀", "\n", "\r", "\r\n", "\f", "\v", "\x85", "\u2028"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_random_edits_agree_with_the_reference(encoding):
    rng = random.Random(encoding)
    text = ""
    lines = PositionIndex(text, encoding)
    for _ in range(1500):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice([0, 0, 1, 2, 9]))
        new = "".join(rng.choices(FRAGMENTS, k=rng.randrange(4)))
        text = text[:start] + new + text[end:]
        lines.replace_span(start, end, new)
        assert (lines.text.text, len(lines)) == (text, len(find_line_starts(text)))
        spans = [sorted(snap_to_crlf_start(text, rng.randint(0, len(text))) for _ in "ab") for _ in range(3)]
        for span, lsp_range in zip(spans, lines.get_ranges(spans), strict=True):
            assert list(msgspec.to_builtins(lsp_range).values()) == [
                get_position(text, offset, encoding) for offset in span
            ]
            assert list(lines.get_span(lsp_range)) == span


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_position_past_end_is_clamped(encoding):
    lines = PositionIndex("é😀\r\nb\n", encoding)
    offsets = [lines.get_offset(Position(*position)) for position in [(0, 99), (1, 2**31), (2, 0), (2, 5), (9, 0)]]
    assert offsets == [2, 5, 6, 6, 6]


def test_position_inside_character_rounds_down():
    assert PositionIndex("a😀b", "utf-16").get_offset(Position(0, 2)) == 1
    assert PositionIndex("a😀b", "utf-8").get_offset(Position(0, 4)) == 1


def test_many_ranges_on_one_long_line():
    lines = PositionIndex("😀 word " * 30_000, "utf-16")
    ranges = lines.get_ranges([(start + 2, start + 6) for start in range(0, len(lines.text), 7)])
    assert [text_range.start.character for text_range in ranges] == list(range(3, 240_000, 8))
