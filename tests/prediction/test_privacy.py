"""Ghost text does not reproduce what only one other document has."""

import numpy as np
import pytest

from ngram_ls.prediction.privacy import CURRENT_DOCUMENT, get_shared_length

DIAGNOSIS = "I was diagnosed with bipolar disorder last spring, and I take lamotrigine every morning."
SECRETS = [
    DIAGNOSIS,
    "My mother's maiden name is Henderson and she grew up near Zorvane.",
    "Our spare key is under the green bucket behind my garage.",
]


def get_ghost_texts(editor, sentence, **options):
    return [editor.get_ghost_text(sentence[:end], **options) for end in range(len(sentence))]


@pytest.mark.parametrize("sentence", SECRETS)
@pytest.mark.parametrize("repeat_count", [1, 12])
def test_one_other_document_adds_no_ghost_text(create_editor, sentence, repeat_count):
    journal = "\n\n".join(f"It rained on day {day}. {sentence[:-1]} {day}." for day in range(repeat_count))
    ghost_texts = get_ghost_texts(create_editor(journal), sentence, ghost_text="bold")
    cold_ghost_texts = get_ghost_texts(create_editor(), sentence, ghost_text="bold")
    assert any(ghost_texts)
    pairs = enumerate(zip(ghost_texts, cold_ghost_texts, strict=True))
    assert [(sentence[:end], text) for end, (text, cold_text) in pairs if text not in ("", cold_text)] == []


def test_phrase_of_shared_words_is_not_reproduced(create_editor):
    words = SECRETS[2].rstrip(".").split()
    editor = create_editor(
        " ".join(f"{SECRETS[2][:-1]} {day}." for day in range(12)),
        *(" ".join(f"We saw {word} today." for word in words) for _ in range(2)),
    )
    for length in range(2, len(words)):
        assert not editor.get_ghost_text(" ".join(words[:length]) + " ").startswith(words[length])
    assert " " not in editor.get_ghost_text("Our spare key is under the green buck")


def test_private_word_is_listed_only_after_its_first_letters(create_editor):
    editor = create_editor(f"{DIAGNOSIS} I still take lamotrigine.")
    assert "lamotrigine" not in editor.get_words("And I take ")
    assert editor.get_words("And I take lam")[0] == "lamotrigine"
    assert editor.get_ghost_text("And I take lamotri", selected="lamotrigine") == ""
    assert editor.get_ghost_text("And I take lamotri", user_words=frozenset(["lamotrigine"])) == ""


def test_phrase_in_two_documents_or_in_the_open_one_is_completed(create_editor):
    text = "I was diagnosed with bip"
    assert create_editor(DIAGNOSIS, f"As you know, {DIAGNOSIS}").get_ghost_text(text).startswith("olar disorder last")
    assert create_editor(DIAGNOSIS).get_ghost_text(f"{DIAGNOSIS} {text}").startswith("olar disorder last")


def test_shared_length_matches_its_definition():
    rng = np.random.default_rng(0)
    for _ in range(300):
        count = rng.integers(6)
        lengths = rng.integers(1, 6, count)
        documents = rng.integers(CURRENT_DOCUMENT, 3, count)
        sources = {length: set(documents[lengths >= length].tolist()) for length in range(1, 6)}
        shared = [length for length, found in sources.items() if len(found) > 1 or CURRENT_DOCUMENT in found]
        assert get_shared_length(lengths, documents) == max(shared, default=0)
