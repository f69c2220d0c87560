import random
import re

from ngram_ls.text.line_index import LineIndex


def test_positions_after_random_edits_match_a_naive_count():
    rng = random.Random(0)
    source = ""
    index = LineIndex("")
    for _ in range(1000):
        start = rng.randint(0, len(source))
        end = min(len(source), start + rng.randrange(5))
        inserted = "".join(rng.choices("a😀\f\n\r", k=rng.randrange(6)))
        source = source[:start] + inserted + source[end:]
        index.replace_span(start, end, inserted)
        offset = rng.randint(0, len(source))
        line_starts = [0, *(match.end() for match in re.finditer("\r\n|\r|\n", source) if match.end() <= offset)]
        assert index.find_position(offset) == (len(line_starts) - 1, offset - line_starts[-1])
