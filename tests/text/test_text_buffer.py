import random
import re

from ngram_ls.text import text_buffer
from ngram_ls.text.text_buffer import TextBuffer, TextEdit


def test_random_edits_match_a_plain_string(monkeypatch):
    monkeypatch.setattr(text_buffer, "_MAX_PENDING_LENGTH", 30)
    monkeypatch.setattr(text_buffer, "_INITIAL_WINDOW_SIZE", 2)
    rng = random.Random(0)
    expected = ""
    buffer = TextBuffer("")
    for _ in range(3000):
        start = rng.randint(0, len(expected))
        end = min(len(expected), start + rng.randrange(8))
        inserted = "".join(rng.choices("abcé😀 \n\r", k=rng.randrange(6)))
        expected = expected[:start] + inserted + expected[end:]
        buffer = buffer.apply_edit(TextEdit(start, end, inserted))
        low, high = sorted(rng.choices(range(len(expected) + 1), k=2))
        assert (len(buffer), buffer.get_slice(low, high + 3)) == (len(expected), expected[low : high + 3])
        assert buffer.find_chunk_start(low) == re.search(r"\S*\Z", expected[:low]).start()
        assert buffer.find_chunk_end(low) == re.compile(r"\S*").match(expected, low).end()
        first = re.search(r"[^\r\n]*\Z", expected[:low])
        last = re.compile(r"[^\r\n]*\r?\n?").match(expected, high)
        assert buffer.find_line_span(low, high) == (first.start(), last.end())
        assert buffer.get_line_prefix(low, 4) == first[0][-4:]
        assert buffer.get_slice(-5, high) == expected[:high]
    assert buffer.text == expected
