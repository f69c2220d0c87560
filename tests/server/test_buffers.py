from types import SimpleNamespace

from ngram_ls import Engine
from ngram_ls.server.buffers import Buffer
from ngram_ls.server.positions import Position, Range

LINE_COUNT = 4000


def test_distant_edits_do_not_mask_the_text_between_them(window_lengths):
    workspace = SimpleNamespace(engine=Engine(None))
    buffer = Buffer("untitled:draft", "markdown", 1, "We saw the harbour.\n" * LINE_COUNT, "utf-16", workspace)
    buffer.get_document()
    for line in LINE_COUNT - 1, LINE_COUNT // 2, 0:
        buffer.apply_change(Range(Position(line, 0), Position(line, 0)), "*Then* ", change_count=3)
    document = buffer.get_completion_document()
    assert document.mask == document.format.mask_source(buffer.lines.text.text)
    assert max(window_lengths) < 1000
