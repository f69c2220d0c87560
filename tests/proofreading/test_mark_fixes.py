import pytest

from ngram_ls.proofreading.checker import CheckedDocument, TokenEdit
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.mark_fixes import build_mark_fix
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS


@pytest.mark.parametrize(
    ("source", "form", "removed_count", "words", "expected"),
    [
        ("Sadly we left.", "we", 0, ",", "Sadly, we left."),
        ("*Sadly* **we** left.", "we", 0, ",", "*Sadly*, **we** left."),
        ("See [it](a.md)\nand go.", "and", 0, ";", "See [it](a.md);\nand go."),
        ("It rained *we* left.", "we", 0, ".", "It rained. *We* left."),
        ("It rained, we left.", ",", 1, ".", "It rained. We left."),
        ("It rained, iOS failed.", ",", 1, ".", "It rained. iOS failed."),
        ("It rained, we left.", ",", 1, ";", "It rained; we left."),
        ("A *well* known fact.", "known", 0, "-", "A *well*-known fact."),
        ("> A well\n> known fact.", "known", 0, "-", "> A well-known fact."),
        ("It is well-known.", "-", 1, "", "It is well known."),
        ("We think, that it is.", ",", 1, "", "We think that it is."),
        ("We think , that it is.", ",", 1, "", "We think that it is."),
        ("Go. River is long.", "River", 0, "the", "Go. The river is long."),
        ("Thames is long.", "Thames", 0, "the", "The Thames is long."),
        ("The *life* is short.", "The", 1, "", "*Life* is short."),
    ],
)
def test_edit_keeps_spacing_markup_and_capitals(learn, source, form, removed_count, words, expected):
    document = Document.parse(source, FORMATS["markdown"])
    index = [document.tokens.get_form(index) for index in range(len(document.tokens))].index(form)
    statistics = CheckedDocument(learn({}), document, CheckOptions())
    _, fix = build_mark_fix(document, statistics, TokenEdit(index, removed_count, tuple(words.split())))
    assert source[: fix.start] + fix.text + source[fix.end :] == expected
