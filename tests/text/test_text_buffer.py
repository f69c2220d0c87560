import random
import re

from ngram_ls.text import text_buffer
from ngram_ls.text.text_buffer import TextBuffer, TextEdit


def test_random_edits_match_a_plain_string(monkeypatch):
    monkeypatch.setattr(text_buffer, "_MAX_PENDING_LENGTH", 30)
    monkeypatch.setattr(text_buffer, "_INITIAL_WINDOW_SIZE", 2)
    rng, expected, buffer = random.Random(0), "", TextBuffer("")
    for _ in range(3000):
        start = rng.randint(0, len(expected))
        end, inserted = (
            min(len(expected), start + rng.randrange(8)),
            "".join(rng.choices("abcé😀 \n\r", k=rng.randrange(6))),
        )
        expected, buffer = (
            expected[:start] + inserted + expected[end:],
            buffer.apply_edit(TextEdit(start, end, inserted)),
        )
        low, high = sorted(rng.choices(range(len(expected) + 1), k=2))
        assert (len(buffer), buffer.get_slice(low, high + 3)) == (len(expected), expected[low : high + 3])
        assert buffer.find_chunk_start(low) == re.search(r"\S*\Z", expected[:low]).start()
        assert buffer.find_chunk_end(low) == re.compile(r"\S*").match(expected, low).end()
        first, last = re.search(r"[^\r\n]*\Z", expected[:low]), re.compile(r"[^\r\n]*\r?\n?").match(expected, high)
        assert buffer.find_line_span(low, high) == (first.start(), last.end())
        assert buffer.get_line_prefix(low, 4) == first[0][-4:]
        assert buffer.get_slice(-5, high) == expected[:high]
    assert buffer.text == expected
