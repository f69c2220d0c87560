import random
from collections import defaultdict

import numpy as np
import pytest

from ngram_ls import Engine
from ngram_ls.revision.entries import MAX_ENTRIES
from ngram_ls.revision.repeated_phrases import iterate_repeats

CHAPTER = """\
The door opened suddenly, and there was a low murmur of voices in the hall.

Her brother suddenly stood up. Nobody spoke to Marlowe, until a low murmur of voices broke the silence.

It was suddenly cold at the end of the pier. With a low murmur of voices, they turned to Marlowe.

Suddenly the lamp at the end of the street went out, and Marlowe was alone at the end of the day.
"""
DUPLICATE = "Every visitor must sign the register before entering room {}."


def find_entries(text, kind, name="a.md"):
    engine = Engine(None)
    return [(entry.text, entry.count) for entry in engine.find_repetition(engine.open(text, name))[kind].entries]


def test_words_and_phrases_leave_out_names_and_stock_english():
    assert find_entries(CHAPTER, "words") == [("suddenly", 4)]
    assert find_entries(CHAPTER, "phrases") == [("a low murmur of voices", 3)]


def test_subject_terms_are_not_listed():
    text = (
        "A simple group has no normal subgroup. We study each finite simple group in turn. Is every simple group "
        "cyclic? The order of a simple group is obviously even. Any normal subgroup is obviously a kernel. "
        "That normal subgroup is obviously abelian. The group acts on its subgroup, and this group has a subgroup."
    )
    assert (find_entries(text, "words"), find_entries(text, "phrases")) == ([("obviously", 3)], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She gingerly lifted the lid. The box was empty, so she gingerly put it down.", [("gingerly", 2)]),
        ("She lifted the lid gingerly, very gingerly.", []),
        (f"She gingerly lifted the lid. {'The box was empty and so was the room. ' * 9}She gingerly left.", []),
        ("The kettle boiled over on the stove. She took the kettle off and left.", []),
    ],
)
def test_echoes(text, expected):
    assert find_entries(text, "echoes") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She ran. She fell.\n\nShe got up. He laughed.", [("She", 3)]),
        ("There was rain. There was wind. “There was hail.”", [("There was", 3)]),
        ("She ran. She fell. He laughed. She got up.", []),
        ("The dog ran. The cat fell. The bird sang.", []),
        ("- Add flour.\n- Add milk.\n- **Add** eggs.\n", []),
    ],
)
def test_openings(text, expected):
    assert find_entries(text, "openings") == expected


def test_duplicates_are_found_in_other_files_only(create_engine):
    repeated = "This long sentence is written twice in only one file."
    engine = create_engine(
        {
            "a.md": f"{DUPLICATE.format(1)} {repeated} {repeated}\n",
            "b.tex": f"Hello.\n{DUPLICATE.format(1).replace('register', '{register}')}\n",
            "c.md": DUPLICATE.format(2),
        }
    )
    [entry] = engine.find_repetition(engine.read(engine.root / "a.md"))["duplicates"].entries
    assert [(location.name, location.line) for location in entry.locations] == [("a.md", 1), ("b.tex", 2)]
    assert engine.find_repetition(engine.read(engine.root / "c.md"))["duplicates"].entries == []


def test_several_documents_are_read_as_one_text():
    engine = Engine(None)
    documents = [engine.open(text, f"{index}.md") for index, text in enumerate(CHAPTER.split("\n\n"))]
    [entry] = engine.find_repetition(*documents)["words"].entries
    assert [location.name[-4:] for location in entry.locations] == ["0.md", "1.md", "2.md", "3.md"]


def test_a_long_list_is_truncated_with_a_count():
    engine = Engine(None)
    document = engine.open("She ran. She fell. She rose. He left. " * (MAX_ENTRIES + 5))
    section = engine.find_repetition(document)["openings"]
    assert (len(section.entries), section.omitted_count) == (MAX_ENTRIES, 5)
    assert section.title.endswith(f"(first {MAX_ENTRIES} of {MAX_ENTRIES + 5})")


@pytest.mark.parametrize("text", ["", "`code`", "Word", "- - -", "la " * 3000, "这是一个句子。" * 3])
def test_degenerate_texts_have_no_overused_words_or_unlikely_names(text):
    engine = Engine(None)
    document = engine.open(text, "a.md")
    assert engine.find_repetition(document)["words"].entries == []
    assert engine.find_unlikely_phrases(document).entries == []


def test_repeats_equal_those_of_a_dictionary():
    rng = random.Random(0)
    words = np.array([*rng.choices(range(4), k=300), 0])
    expected = defaultdict(list)
    for start in range(len(words)):
        for end in range(start + 1, start + 1 + words[start:].tolist().index(0)):
            expected[tuple(words[start:end].tolist())].append(start)
    actual = {
        tuple(words[positions[0] :][: repeats.length].tolist()): positions.tolist()
        for repeats in iterate_repeats(words, words > 0)
        for positions in np.split(repeats.positions, repeats.group_starts[1:])
    }
    assert actual == {ngram: starts for ngram, starts in expected.items() if len(starts) > 1}


def test_unlikely_phrases_leave_out_names_findings_and_other_languages():
    text = (
        "We went to the station in the morning. They made a furiously green decision about it. "
        "I met Zorblatt Quincey at the house. She looked out of the widnow at the garden. It is the the end.\n\n"
        "Wir sind am Morgen in die Stadt gefahren, also war die Wohnung leer."
    )
    engine = Engine(None)
    entries = engine.find_unlikely_phrases(engine.open(text)).entries
    assert "furiously green" in entries[0].text
    assert entries[0].expected != entries[0].text and entries[0].expected in entries[0].detail
    listed = " | ".join(entry.text for entry in entries)
    assert [word for word in ("Zorblatt", "Quincey", "widnow", "the the", "die") if word in listed] == []


def test_a_phrase_that_was_expected_is_not_unlikely():
    engine = Engine(None)
    assert engine.find_unlikely_phrases(engine.open("One of the.")).entries == []
