import random
import re
from collections import Counter

import pytest

from ngram_ls import NgramError


def list_matches(result):
    return [(match.name, match.line, match.column, match.text) for match in result.matches]


def list_phrases(result):
    return [(phrase.text, phrase.count) for phrase in result.phrases]


def test_a_phrase_is_found_across_line_breaks_markup_and_case_but_not_in_code(create_engine):
    documents = {
        "a.md": "# One\n\nThere came a **sharp** in*take* from the door.\n",
        "b.tex": "Hello.\r\nA \\emph{sharp}\r\nintake again. % a sharp intake\r\n",
        "c.md": "The code is `a sharp intake`.\n\n```\na sharp intake\n```\n\nIt was a sharp\n\nintake.\n",
        "private/d.md": "He heard a sharp intake.\n",
    }
    result = create_engine(documents, exclude=["private/"]).search_phrase("a sharp intake")
    assert list_matches(result) == [("a.md", 3, 12, "a **sharp** in*take"), ("b.tex", 2, 1, "A \\emph{sharp} intake")]
    assert (result.matches[0].before, result.matches[0].after) == ("There came ", "* from the door.")


@pytest.mark.parametrize("seed", range(3))
def test_matches_equal_those_of_a_regular_expression(create_engine, seed):
    rng = random.Random(seed)

    def generate_text():
        words = ["red", "Red", "green", "café", "blue"]
        return "".join(rng.choice(words) + rng.choice([" ", " ", " ", "\n", ", ", "\n\n"]) for _ in range(60))

    texts = {f"{index}.md": generate_text() for index in range(5)}
    engine = create_engine(texts)
    texts["2.md"] = generate_text()
    unsaved = engine.open(texts["2.md"], engine.root / "2.md")
    for _ in range(20):
        words = ["red", *rng.choices(["red", "green", "café", "_"], k=rng.randint(0, 2))]
        rng.shuffle(words)
        phrase_pattern = "[ \n]".join(words).replace("_", r"\w+")
        pattern = re.compile(rf"(?i)\b(?=({phrase_pattern})\b)")
        expected = [(name, *match.span(1)) for name, text in texts.items() for match in pattern.finditer(text)]
        result = engine.search_phrase(" ".join(words), [unsaved])
        assert sorted((match.name, match.start, match.end) for match in result.matches) == expected
        expected_counts = Counter(" ".join(texts[name][start:end].lower().split()) for name, start, end in expected)
        assert {text.lower(): count for text, count in list_phrases(result)} == expected_counts


def test_fillers_are_ranked_by_count_and_matches_are_truncated(create_engine):
    text = "It depends upon Alice. It depends on Alice. All DEPENDS ON ALICE. That depends on Alice. It depends, Alice."
    result = create_engine({"a.md": text}).search_phrase("depends _ Alice", limit=1)
    assert list_phrases(result) == [("depends on Alice", 3), ("depends upon Alice", 1)]
    assert (len(result.matches), result.match_count, result.predictions) == (1, 4, [])


def test_the_base_model_fills_a_wildcard_without_a_match(create_engine):
    engine = create_engine({"a.md": "Nothing here."})
    assert engine.search_phrase("depends _ the").predictions[0].text == "depends on the"
    assert engine.search_phrase("as a _ _ fact").predictions[0].text == "as a matter of fact"
    assert engine.search_phrase("depends on the").predictions == []
    engine.never_suggest("on")
    assert engine.search_phrase("depends _ the").predictions[0].text == "depends upon the"


def test_numbers_and_punctuation_must_be_equal(create_engine):
    engine = create_engine({"a.md": "See chapter 7 now. See chapter 12 now. The end.", "b.md": "Then it rained."})
    assert [match.text for match in engine.search_phrase("chapter 12").matches] == ["chapter 12"]
    assert [match.text for match in engine.search_phrase("now. The end").matches] == ["now. The end"]
    assert engine.search_phrase("end. Then").matches == []


@pytest.mark.parametrize(("query", "message"), [("", "one word"), ("_ _", "one word"), ("the " * 51, "limited to 50")])
def test_invalid_queries_are_refused(create_engine, query, message):
    with pytest.raises(NgramError, match=message):
        create_engine({"a.md": "The end."}).search_phrase(query)


def test_unchanged_files_are_not_parsed(create_engine):
    [match] = create_engine({"a.md": "The old mill stood there."}).search_phrase("old mill").matches
    assert match.source.document is None


def test_files_that_changed_after_learning_are_read_again(create_engine):
    engine = create_engine(dict.fromkeys(["a.md", "b.md", "c.md"], "The old mill stood there."))
    (engine.root / "a.md").write_text("A new first line.\n\nThe old mill fell.")
    (engine.root / "b.md").unlink()
    assert [(match.name, match.line) for match in engine.search_phrase("old mill").matches] == [
        ("a.md", 3),
        ("c.md", 1),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He heard a sharp in|take of breath, and ran.", ["a sharp intake of breath"] * 2),
        ("One sharp in|take was enough.", ["sharp intake"] * 3),
        ("No in|take today.", ["intake"] * 4),
        ("A lone gir|affe.", ["giraffe"]),
        ("Well, giraffe| feet. Well, giraffe legs.", ["Well, giraffe"] * 2),
        ("Some `in|take` code.", None),
    ],
)
def test_references_are_those_of_the_longest_repeated_phrase(create_engine, text, expected):
    engine = create_engine({"a.md": "With a sharp intake of breath, she left. The sharp intake hurt. My intake fell."})
    result = engine.find_references(engine.open(text.replace("|", ""), engine.root / "b.md"), text.index("|"))
    assert (result and [match.text for match in result.matches]) == expected
