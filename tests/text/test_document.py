import random
import re
from itertools import product

import pytest

from ngram_ls.text import document as document_module
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

PROSE = ["word", "Other", " ", " ", " ", ". ", ", ", "\n", "\n\n", "\r\n", "’", "-", "é", "😀", "你。", '"', "Mr. "]
MARKUP = ["**", "`", "\n```\n", "\n# ", "\n- ", "<!--", "-->", "$", "&amp;", "[", "](x)"]


def get_state(document):
    tokens = document.tokens
    forms = [tokens.get_form(index) for index in range(len(tokens))]
    return document.source, document.mask, forms, tokens.starts.tolist(), tokens.ends.tolist()


def generate_random_edits(rng, document, fragments):
    for _ in range(150):
        start = rng.randint(0, len(document.source))
        end = min(len(document.source), start + rng.choice([0, 0, 1, 5, 40]))
        document = document.apply_edit(start, end, "".join(rng.choices(fragments, k=rng.choice([0, 1, 1, 9]))))
        yield document


@pytest.mark.parametrize("size", [0, 1500])
@pytest.mark.parametrize("format", ["text", "markdown"])
def test_edits_to_prose_equal_a_full_parse(format, size):
    rng = random.Random(size)
    prose = [fragment for fragment in PROSE if fragment != "-"]
    start = Document.parse("".join(rng.choices(prose, k=size)), FORMATS[format])
    for document in generate_random_edits(rng, start, prose):
        assert get_state(document) == get_state(Document.parse(document.source, document.format))


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_edits_of_single_letters_equal_a_full_parse(format):
    rng = random.Random(0)
    document = Document.parse(f"Mr. Gray left. it rained, Dr. no said\n\nA {'long' * 10} day. The end", FORMATS[format])
    for _ in range(400):
        start = rng.randrange(len(document.source))
        document = document.apply_edit(start, start + (rng.random() < 0.4), rng.choice([*"aeinrst" * 2, *"A .", ""]))
        assert get_state(document) == get_state(Document.parse(document.source, document.format))


def test_any_edits_equal_a_full_parse_after_reparse():
    rng = random.Random(1)
    fragments = PROSE * 4 + MARKUP
    for document in generate_random_edits(
        rng, Document.parse("".join(rng.choices(fragments, k=1500)), FORMATS["markdown"]), fragments
    ):
        assert get_state(document.reparse_document()) == get_state(Document.parse(document.source, document.format))


def test_an_unclosed_fence_masks_the_rest_without_a_reparse():
    document = Document.parse("Some prose.\n\n" * 500, FORMATS["markdown"]).apply_edit(13, 13, "```\n")
    assert len(document.tokens) == 5
    assert document.get_cursor(len(document.source) - 4) is None


@pytest.mark.parametrize(
    "section",
    [
        "Some prose.\n\n```\n" + "let value = 1;\n" * 40 + "```\n\n",
        "See [the notes] for details, and then continue.\n\n",
        "- An item.\n\n" + "    Its second paragraph.\n" * 20 + "\n",
    ],
    ids=["code", "reference links", "lists"],
)
def test_an_edit_masks_a_small_part_of_a_long_document(section, window_lengths):
    source = section * (40_000 // len(section)) + "[the notes]: notes.md\n"
    document = Document.parse(source, FORMATS["markdown"])
    offsets = [match.end() for match in re.finditer("prose|value|details|second", source)]
    for offset in random.Random(0).sample(offsets, 8):
        edited = document.apply_edit(offset, offset, ", too")
        assert edited.mask == document.format.mask_source(edited.source)
    assert max(window_lengths) < 5000


def test_the_chunk_cache_stays_bounded(monkeypatch):
    monkeypatch.setattr(document_module, "_MAX_UNUSED_SYMBOLS", 20)
    document = Document.parse("a", FORMATS["text"])
    for length in range(200):
        document = document.apply_edit(0, len(document.source), "b" * length + " c")
    assert len(document.tokens.table.chunks) < 30


def test_the_forms_of_typed_prefixes_stay_bounded(monkeypatch):
    monkeypatch.setattr(document_module, "_MAX_UNUSED_SYMBOLS", 20)
    document = Document.parse("a b", FORMATS["text"])
    for first, second in product("cdefghijkl", repeat=2):
        document = document.apply_edit(3, len(document.source), first + second)
    assert len(document.tokens.table.forms) < 30


@pytest.mark.parametrize(
    ("source_with_cursor", "expected"),
    [
        ("|", ("", "")),
        ("We wai|", ("wai", "")),
        ("We |", ("", "")),
        ("We couldn’|", ("couldn’", "")),
        ("a rain-so|ked road", ("so", "ked")),
        ("The XX|X", ("XX", "X")),
        ("The **Lig**ht|", ("Light", "")),
        ("It was _absol|", ("absol", "")),
        ("It was __absol| so", ("absol", "")),
        ("It was snake_ca|", None),
        ("See /us|", None),
        ("See `co|de`", None),
        ("See https://example.org/pa|", None),
        ("Ask @so|", None),
        ("```\nthank yo|", None),
        ("[text](tar|)", None),
    ],
)
def test_get_cursor_finds_the_current_word(source_with_cursor, expected):
    cursor = Document.parse(source_with_cursor.replace("|", ""), FORMATS["markdown"]).get_cursor(
        source_with_cursor.index("|")
    )
    assert (cursor and (cursor.prefix, cursor.suffix)) == expected


def test_a_slash_opens_emphasis_in_org():
    assert Document.parse("It was /absol", FORMATS["org"]).get_cursor(13).prefix == "absol"
