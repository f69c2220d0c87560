"""Properties of every format, for any input."""

import random
import subprocess
import sys
import unicodedata
from pathlib import PurePath

import pytest

from ngram_ls.text.formats import FORMATS, detect_format, is_document_name
from ngram_ls.text.mask_codes import BREAK, COMMENT, CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER, SPACE
from scripts.fuzz_formats import FRAGMENTS, check_mask

SENTENCE = "They sailed around the wide world, and came home in the spring."
UNCLOSED_MARKUP = r"""
    $ $$ ` `` { {{ [ [[ ( < <!-- <pre> <script> <? <div %% /* {/* //// * _ \[ \( \cite{ \emph{ \verb \iffalse
    \newcommand{ \begin{equation} \begin{comment} #f( #f[ #{ #f(" --- +++ #+begin_comment :PROPERTIES:
"""
COMMENTS = {
    "text": "{}",
    "markdown": "<!-- {} -->",
    "latex": "% {}",
    "rst": ".. {}",
    "typst": "// {}",
    "asciidoc": "// {}",
    "org": "# {}",
    "mdx": "{{/* {} */}}",
    "quarto": "<!-- {} -->",
    "gitcommit": "# {}",
    "html": "<!-- {} -->",
    "mail": "{}",
    "sweave": "% {}",
}
every_format = pytest.mark.parametrize("name", COMMENTS)
"""The formats in which unmarked text is prose."""


def make_random_sources(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(FRAGMENTS, k=rng.randrange(30))) for _ in range(count)]


@pytest.mark.parametrize("name", FORMATS)
def test_any_input_gives_a_mask(name):
    for source in make_random_sources(1, 40 if FORMATS[name].is_source_code else 1000):
        check_mask(FORMATS[name], source)


@every_format
def test_line_ends_and_byte_order_marks_change_nothing(name, extract_prose):
    for source in make_random_sources(2, 150):
        clean = source.replace("\r", "")
        for saved in (clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), "\ufeff" + clean):
            assert extract_prose(name, saved) == extract_prose(name, clean)


@every_format
def test_prose_is_independent_of_line_wrapping(name, extract_prose):
    assert FORMATS[name].mask_source(SENTENCE) == SENTENCE
    assert (
        extract_prose(name, SENTENCE.replace(" ", "\n"))
        == extract_prose(name, SENTENCE.replace(" ", "\xa0"))
        == SENTENCE
    )
    assert extract_prose(name, f"{SENTENCE}\n\n{SENTENCE}\n") == f"{SENTENCE} ¶ {SENTENCE}"


@every_format
def test_paragraphs_are_masked_the_same_alone_as_together(name):
    paragraphs = [f"{start}{SENTENCE}\n\n" for start in ("", "# ", "* ", "= ", "- ", "", "1. ")]
    mask = FORMATS[name].mask_source
    assert mask("".join(paragraphs)) == "".join(map(mask, paragraphs))


@every_format
def test_invisible_characters_are_hidden_except_joiners(name):
    assert (
        FORMATS[name].mask_source("a\xadb\u200bc\u200dd\u200ce") == f"a{HIDDEN_MARKUP}b{HIDDEN_MARKUP}c\u200dd\u200ce"
    )


@every_format
def test_unicode_normalization_form_is_preserved(name):
    source = unicodedata.normalize("NFD", "A café in Zürich")
    assert FORMATS[name].mask_source(source) == source


@every_format
def test_mask_codes_in_the_source_become_spaces(name):
    assert FORMATS[name].mask_source(f"a{HIDDEN_MARKUP}{CONTINUATION}{PLACEHOLDER}{COMMENT}b") == f"a{SPACE * 4}b"


@every_format
def test_a_directive_is_masked_as_a_comment(name):
    directive = "ngram-ls: ignore-next-line"
    source = f"{SENTENCE}\n\n{COMMENTS[name].format(directive)}\n{SENTENCE}\n"
    mask = FORMATS[name].mask_source(source)
    assert mask[source.index(directive) :].startswith(COMMENT * len(directive))
    assert mask.count(SENTENCE) == 2


@every_format
@pytest.mark.parametrize("unclosed", UNCLOSED_MARKUP.split())
def test_unclosed_markup_does_not_affect_the_next_paragraph(name, unclosed):
    if (name, unclosed) == ("html", "<script>"):
        pytest.skip("like a fence, it runs to the end")
    for before in ("", "Start.\n\n", "It was "):
        assert SENTENCE in FORMATS[name].mask_source(f"{before}{unclosed}\nword\n\n{SENTENCE}\n")


@pytest.mark.parametrize("unclosed", ["<!--", "<pre>", "<script>", "<?", "$$"])
def test_unclosed_markup_does_not_unmask_later_code(extract_prose, unclosed):
    assert "teh" not in extract_prose("markdown", f"{unclosed}\n\n```\nteh\n```\n\n<!-- teh -->\n\nEnd.")


@every_format
def test_conflict_markers_are_breaks(name, extract_prose):
    source = "One\n<<<<<<< HEAD\ntwo\n||||||| teh\nthree\n=======\nfour\n>>>>>>> teh (teh)\nfive\n"
    assert extract_prose(name, source) == "One ¶ two ¶ three ¶ four ¶ five"


@every_format
@pytest.mark.parametrize(("opener", "closer"), ["[]", "{}", "()", ("> ", ""), ("#f[", "]"), ("\\emph{", "}")])
def test_deep_nesting_needs_no_limit(name, opener, closer):
    assert FORMATS[name].mask_source(f"{opener * 10_000}a{closer * 10_000}\n\n{SENTENCE}").endswith(BREAK + SENTENCE)


@pytest.mark.parametrize(
    ("file", "language", "expected"),
    [
        ("NOTES.MD", None, "markdown"),
        ("a.Tex", None, "latex"),
        ("a.docx", None, "text"),
        ("a.Rmd", None, "quarto"),
        (".git/COMMIT_EDITMSG", None, "gitcommit"),
        (None, "git-commit", "gitcommit"),
        (None, "restructuredtext", "rst"),
        (None, "plaintext", "text"),
        (None, "markdown.mdx", "mdx"),
        ("a.txt", "markdown", "markdown"),
        ("a.org", "plaintext", "org"),
        ("a.mdx", "markdown", "mdx"),
        ("a.adoc", "unheard-of", "asciidoc"),
        ("a.json", "json", None),
        ("a.py", "plaintext", "python"),
        (None, "shellscript", "bash"),
        ("Makefile", None, "make"),
        ("a.Rnw", "latex", "sweave"),
        ("a.ipynb", "json", "notebook"),
        ("a.ipynb", "markdown", "markdown"),
        (None, None, None),
    ],
)
def test_detect_format(file, language, expected):
    assert detect_format(PurePath(file) if file else None, language) is FORMATS.get(expected)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("an agree-\nment", "an agreement"),
        ("well-\nknown, pre-\nand Anglo-\nSaxon, up-\nto-date", "well- known, pre- and Anglo- Saxon, up- to-date"),
    ],
)
@every_format
def test_a_word_hyphenated_at_a_line_end_is_joined(name, source, expected, extract_prose):
    assert extract_prose(name, source) == expected


def test_extra_formats_are_searched_only_on_request():
    names = ["a.md", "a.ODT", "a.html", "a.eml", "a.py", "Makefile", "COMMIT_EDITMSG", "a.json", "md"]
    assert [name for name in names if is_document_name(name)] == ["a.md", "a.ODT"]
    assert [name for name in names if is_document_name(name, ["source"])] == ["a.md", "a.ODT", "a.py", "Makefile"]


def test_a_format_is_imported_only_when_used():
    script = "import sys, ngram_ls.text.formats as f; f.PLAIN.mask_source('a'); print('pyromark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
