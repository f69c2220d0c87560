import random
import unicodedata

import pytest

from ngram_ls.text import tokens as tokens_module
from ngram_ls.text.formats import FORMATS
from ngram_ls.text.tokens import tokenize_mask


def format_tokens(source, format="text"):
    tokens = tokenize_mask(FORMATS[format].mask_source(source))
    return " ".join(tokens.get_form(index) for index in range(1, len(tokens) - 1)).replace("</s>", "|")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", ""),
        ("Don’t, I'd say.", "Don’t , I'd say ."),
        ("rain-soaked and/or well—dry", "rain - soaked and / or well — dry"),
        ("3.5% of $1,000 in the 1990s, 2nd", "<num> % of $ <num> in the <num> , <num>"),
        ("Mr. J. Smith left, e.g. Paris. So did I. Yes", "Mr . J . Smith left , e.g. Paris . | So did I . | Yes"),
        ('"Why?" he said. "No." She left...', "“ Why ? ” he said . | “ No . ” | She left …"),
        ("„Warum?“ «Oui»", "“ Warum ? ” | “ Oui ”"),
        ("See https://a.example/c?d=e, (www.example.org).", "See <code> , ( <code> ) ."),
        ("a-b@example.org @me #tag/x ./x/y ~/z C:\\dir a.md --flag f() a_b", " ".join(["<code>"] * 10)),
        ("Fake7Qx9 sk-live-abc123 xKqPzLmWvB iPhone", "<code> <code> <code> iPhone"),
        ("The ﬁnal oﬀer", "The final offer"),
        ("We left.Later it.The Mr.A isn't.Go", "We left . | Later it . | The Mr . A isn't . | Go"),
        ("os.Exit System.Console example.com file.TXT some.getName", " ".join(["<code>"] * 5)),
        ("你好。世界", "你 好 。 | 世 界"),
        ("ذهبَ الولدُ، ثم عاد؟ نعم", "ذهبَ الولدُ ، ثم عاد ؟ | نعم"),
        ("one\ntwo\n\nthree", "one two | three"),
        (unicodedata.normalize("NFD", "café 기차"), "café 기차"),
    ],
)
def test_tokens(source, expected):
    assert format_tokens(source) == expected


def test_offsets_cover_the_source_of_a_word():
    source = "The **Lig**hthouse caf&eacute;, 👩‍🔬 Don’t"
    tokens = tokenize_mask(FORMATS["markdown"].mask_source(source))
    spans = [source[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert spans == ["", "The", "Lig**hthouse", "caf&eacute;", ",", "👩‍🔬", "Don’t", ""]
    assert [tokens.get_word(index) for index in (2, 3, 6)] == ["lighthouse", "café", "don't"]


def test_tokens_are_independent_of_block_length(monkeypatch):
    rng = random.Random(0)
    mask = "".join(rng.choices(["a", "B", ". ", " ", "  ", "\n", "\x01", "。", "\t"], k=3000))
    expected = tokenize_mask(mask)
    monkeypatch.setattr(tokens_module, "_BLOCK_LENGTH", 3)
    in_blocks = tokenize_mask(mask)
    assert list(map(in_blocks.get_form, range(len(in_blocks)))) == list(map(expected.get_form, range(len(expected))))
    for name in ("starts", "ends"):
        assert getattr(in_blocks, name).tolist() == getattr(expected, name).tolist()
