"""Work between keystrokes must be used by the next one, and must not change its list."""

from ngram_ls import Engine
from ngram_ls.prediction.completion_state import CompletionState

TEXT = "The keeper climbed to the top of the lighthouse, and lit the lamp. Nobody saw Zorvane there."


def test_prefetching_changes_no_list_and_prepares_most_keystrokes(monkeypatch):
    engine = Engine(None)
    expected_lists = [engine.complete(engine.open(TEXT[:end])) for end in range(1, len(TEXT))]
    ranked_prefixes = []
    rank_words = CompletionState._rank_words

    def record_ranking(state, prefix):
        ranked_prefixes.append(prefix)
        return rank_words(state, prefix)

    monkeypatch.setattr(CompletionState, "_rank_words", record_ranking)
    document = engine.open("")
    prepared_count = 0
    for offset, expected in enumerate(expected_lists):
        document = document.apply_edit(offset, offset, TEXT[offset])
        ranked_prefixes.clear()
        assert engine.complete(document) == expected
        prepared_count += not ranked_prefixes
        engine.completer.prefetch_completions(document, offset + 1)
        engine.completer.prefetch_letters(document, offset + 1)
    assert prepared_count > len(TEXT) / 2
