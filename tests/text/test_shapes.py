import random
import unicodedata

import pytest

from ngram_ls.text.chunks import SHAPE_CHARACTERS, tokenize_chunk
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.shapes import BatchTokenizer
from ngram_ls.text.symbol_table import SymbolTable

WORDS = "a I A x the The NASA McDonald aBcDeFg Mr mr FIG approx al www mailto http ftp C s st nd th 1 42 1990 ٤٢ ²"
UNUSUAL_WORDS = [
    "é",
    "É",
    "größer",
    "e\u0301",
    "x\u0307",
    "\u212a",
    "ſt",
    "ﬁn",
    "l·l",
    "left.Then",
    "ǅ",
    "ʼ",
    "мир",
    "كتاب",
    "你好",
    "かな",
    "한",
    "w" * 30,
]
PUNCTUATION = [
    *".,;:!?'’\"“”()[]-‐—–…/\\@#$=+&_~%<>。！😀\u200d",
    "://",
    "--",
    "..",
    "()",
    "::",
    HIDDEN_MARKUP,
    CONTINUATION,
    PLACEHOLDER,
]


@pytest.mark.parametrize("seed", range(3))
def test_batch_tokenization_equals_tokenize_chunk(seed):
    rng = random.Random(seed)
    tokenizer = BatchTokenizer()
    table = SymbolTable()
    parts = WORDS.split() * 2 + UNUSUAL_WORDS + PUNCTUATION + [".", "-"] * 5
    for size in (3, 50, 4000):
        chunks = ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(size)]
        batch = tokenizer.tokenize_chunks(chunks, table.intern_forms)
        tokens = zip(
            map(table.forms.__getitem__, batch.forms), batch.starts, batch.ends, batch.sentence_ends, strict=True
        )
        for chunk, count in zip(chunks, batch.counts, strict=True):
            assert [next(tokens) for _ in range(count)] == tokenize_chunk(chunk), chunk


def test_hidden_markup_has_no_tokens():
    assert (
        BatchTokenizer().tokenize_chunks([HIDDEN_MARKUP] * 100, SymbolTable().intern_forms).counts.tolist() == [0] * 100
    )


def test_no_accent_composes_with_a_shape_character():
    composed = (unicodedata.normalize("NFD", chr(code)) for code in range(0x80, 0x3000))
    assert not {letters[0] for letters in composed if len(letters) > 1} & SHAPE_CHARACTERS.keys()
