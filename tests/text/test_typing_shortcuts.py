"""The edits that skip masking or tokenizing must give what a full parse gives."""

import random
from dataclasses import replace

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS
from ngram_ls.text.text_buffer import TextBuffer

FRAGMENTS = ["a", "he", "The", "ing ", "s ", "x\n", " ", " ", "\n", "\n\n", ".", "Mr", ","]


def describe_document(document):
    tokens = document.tokens
    forms = [tokens.get_form(index) for index in range(len(tokens))]
    return document.mask, forms, tokens.starts.tolist(), tokens.ends.tolist()


@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_typed_words_and_whitespace_equal_a_full_parse(format_name):
    rng = random.Random(0)
    format = FORMATS[format_name]
    shortcut_count = 0
    for _ in range(30):
        document = Document.parse("", format)
        for _ in range(20):
            source = document.source
            end = rng.choice([len(source), rng.randint(0, len(source))])
            start = max(0, end - rng.choice([0, 0, 0, 1]))
            text = rng.choice(FRAGMENTS)
            expected = Document.parse(source[:start] + text + source[end:], format)
            if (shortcut := document.edit_word(start, end, text, TextBuffer(expected.source))) is not None:
                shortcut_count += 1
                assert describe_document(shortcut) == describe_document(expected)
            document = document.apply_edit(start, end, text)
            assert describe_document(document) == describe_document(expected)
    assert shortcut_count > 10


@pytest.mark.parametrize("format_name", ["text", "markdown", "latex", "rst", "org", "typst", "asciidoc"])
def test_cursor_after_a_space_has_the_tokens_of_a_full_parse(format_name):
    rng = random.Random(0)
    format = FORMATS[format_name]
    for _ in range(150):
        before = "".join(rng.choices(FRAGMENTS, k=rng.randrange(6))) + rng.choice([" word ", " word, ", " Mr "])
        after = rng.choice(["", " ", "\n"]) + "".join(rng.choices(FRAGMENTS, k=rng.randrange(3)))
        cursor = Document.parse(before + after, format).get_cursor(len(before))
        expected = Document.parse(f"{before}X{after}", format)
        if cursor:
            actual = replace(expected, tokens=cursor.tokens, mask_buffer=cursor.mask_buffer)
            assert describe_document(actual) == describe_document(expected)
