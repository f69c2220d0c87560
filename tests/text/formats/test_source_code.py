import random
from dataclasses import replace

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS, detect_script_format
from ngram_ls.text.formats.source_languages import SOURCE_LANGUAGES
from ngram_ls.text.identifiers import Identifiers

LINE_COMMENTS = {
    "#": "bash cmake crystal docker elixir gdscript graphql julia make nim nix "
    "perl php powershell python r ruby terraform toml yaml",
    "//": "c cpp csharp dart go groovy java javascript jsx kotlin objective-c php rust scala scss swift tsx "
    "typescript zig d fsharp glsl protobuf solidity systemverilog",
    "///": "csharp dart rust swift zig",
    "--": "elm haskell lua sql vhdl",
    ";;": "clojure common-lisp emacs-lisp scheme",
    ";": "ini",
    "%": "matlab objective-c",
    "!": "fortran",
    "REM": "batch",
    "'": "vb.net",
    '"': "vim",
    "%%": "erlang",
}
BLOCK_COMMENTS = {
    ("/*", "*/"): "c cpp csharp css dart go java javascript kotlin php rust scala sql swift typescript",
    ("/**", "*/"): "c java kotlin php rust typescript",
    ("<!--", "-->"): "svelte vue",
    ("(*", "*)"): "ocaml",
    ("{-", "-}"): "haskell",
    ("--[[", "]]"): "lua",
    ("<#", "#>"): "powershell",
    ("#=", "=#"): "julia",
    ('"""', '"""'): "python julia",
    ('@doc """', '"""'): "elixir",
}
EXAMPLES = [
    ("python", 'A = {\n    "a":\n    """teh"""\n}\nB = (b if c else\n    """teh"""\n    if d else e)', ""),
    ("c", '#define A "http://a teh" \\\n  "/* teh */" // One.\n#error see http://a teh\n', "One."),
    ("ini", "[a]\n  ; One.\nb = Order #5 teh\nc = teh ; teh\n# Two.", "One. ¶ Two."),
    ("go", "// One.\nfunc Example() {\n\t// Unordered output:\n\t// teh teh\n}", "One."),
    ("typescript", "// export default teh\n// await teh\n// type Teh = Colr\n/* global teh, colr */", ""),
    ("go", "// var teh int\n// +kubebuilder:validation:teh\n/*\n#cgo LDFLAGS: -lteh\n*/", ""),
    ("cpp", "// unsigned long teh, colr;\n} // namespace teh", ""),
    ("ruby", "# puts teh\n# attr_reader :teh\n# Keep +teh+ here.", "Keep □ here."),
    ("bash", "# teh --colr widht\n# Usage: teh [-c colr]", ""),
    ("yaml", "# - name: teh\n# yaml-language-server: $schema=teh", ""),
    ("tsx", "const a = <p>it's {/* One. */} teh</p>;\n// Two.\nconst b = 'teh';", "One. ¶ Two."),
    ("vue", '<p class="teh">teh</p>\n<script>\n// One.\nlet teh\n</script>', "One."),
    ("bash", "# sudo apt-get install teh\n# One.", "One."),
    ("c", "int teh\n// " + "teh " * 5000 + "\n" * 5000 + "// One.", "One."),
    ("python", 'x = "# teh"  # One.\ny = 1  # two\n', "One. ¶ two"),
    ("python", 'def f():\n    r"""One.\n\n    Two.\n    """\n    return g(\n        """teh"""\n    )', "One. ¶ Two."),
    ("python", 'X = "teh"\n"""Its meaning."""\nY = """\nteh\n"""\ndef f():\n    "Short."', "Its meaning. ¶ Short."),
    ("python", "#!/usr/bin/env teh\n# -*- coding: teh -*-\nx = 1  # noqa: teh\ny = 2  # type: ignore[teh]", ""),
    (
        "python",
        "# Try this:\n# teh = widht(3)\n# for teh in x:\n#     print(teh)\n# import teh\n# return teh",
        "Try this:",
    ),
    ("python", '"""Add.\n\n>>> teh(1)\nteh\n\n:param teh: the size\n:type teh: teh\n"""', "Add. ¶ the size"),
    (
        "python",
        '"""Add.\n\nArgs:\n    teh (int): the size\n\nteh : teh\n    Its use.\n"""',
        "Add. ¶ the size ¶ Its use.",
    ),
    (
        "python",
        '"""Use it so::\n\n    teh teh\n\nSee :func:`teh`, ``teh`` or teh.Teh."""',
        "Use it so:: ¶ See □, □ or □.",
    ),
    ("python", "# TODO(teh): call getTeh or teh(x) with 'teh' here", "call □ or □ with □ here"),
    (
        "python",
        "# if the list is empty, return nothing;\n# for example (see above)",
        "if the list is empty, return nothing; for example (see above)",
    ),
    ("python", "# Copyright 2020 Teh\n# Licensed under the Teh License\n\n# Ours.", "Ours."),
    ("c", '#include <teh.h>\n#if 0\nteh teh\n#endif\nchar *s = "/* teh */"; /**/ int teh; /* One. */', "One."),
    (
        "c",
        "// int teh = 0;\n// if (teh) {\n//   teh++;\n// }\n/// \\brief Add \\p teh.\n/// \\param[in] teh Its size",
        "Add □. ¶ Its size",
    ),
    (
        "java",
        "/**\n * Add {@code teh} to\n * it.<p>\n * @param teh the size\n * @author Teh\n */",
        "Add □ to it. ¶ the size",
    ),
    (
        "javascript",
        "/** @param {Teh} teh - the size\n * @returns {Teh} the sum\n * @example\n * teh teh\n */",
        "the size ¶ the sum",
    ),
    ("javascript", "// eslint-disable-next-line teh\nlet a = `// teh`, b = /\\/\\/ teh/; // One.", "One."),
    ("tsx", "const a = <p title='teh'>{/* One. */}</p>; // Two.", "One. ¶ Two."),
    (
        "csharp",
        '/// <summary>Add <see cref="Teh"/>.</summary>\n/// <param name="teh">Its size.</param>',
        "Add □. ¶ Its size.",
    ),
    (
        "rust",
        "//! Add [`Teh`].\n//!\n//! ```\n//! teh teh\n//! ```\n#[derive(Teh)]\nfn f<'a>() {} // Two.",
        "Add [□]. ¶ Two.",
    ),
    ("go", "//go:generate teh\n\n// Add it:\n//\n//\tteh teh\nfunc teh() {}", "Add it:"),
    ("php", "<?php\n/** @param teh $teh the size */", "the size"),
    ("ruby", '=begin\nOne.\n=end\nputs "#{teh}" # Two.', "One. ¶ Two."),
    ("bash", "echo ${#teh} 'a # teh' # One.\n# shellcheck disable=teh\n# export TEH=1", "One."),
]


@pytest.mark.parametrize(("language", "source", "expected"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_source_code(extract_prose, language, source, expected):
    assert extract_prose(language, source) == extract_prose(language, source.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize("delimiter", LINE_COMMENTS)
def test_consecutive_line_comments_are_one_paragraph(extract_prose, delimiter):
    source = f"{delimiter} We left\n{delimiter} at noon.\n\n{delimiter} Then\n"
    for language in LINE_COMMENTS[delimiter].split():
        assert (language, extract_prose(language, source)) == (language, "We left at noon. ¶ Then")


@pytest.mark.parametrize(("opener", "closer"), BLOCK_COMMENTS)
def test_block_comments_are_prose_even_before_they_are_closed(extract_prose, opener, closer):
    for language in BLOCK_COMMENTS[opener, closer].split():
        for source in (f"{opener}\nWe left\nat noon.\n{closer}\nteh\n", f"{opener}\nWe left\nat noon."):
            assert (language, extract_prose(language, source)) == (language, "We left at noon.")


def test_every_language_has_a_comment_test():
    assert set(" ".join([*LINE_COMMENTS.values(), *BLOCK_COMMENTS.values()]).split()) == SOURCE_LANGUAGES.keys()


@pytest.mark.parametrize(
    ("source_with_cursor", "expected"),
    [
        ("x = 1  # We wai|", "wai"),
        ("# We |\nx = 1", ""),
        ('def f():\n    """We wai|', "wai"),
        ('def f():\n    """We |"""', ""),
        ("wai|", None),
        ("# We\n|", None),
        ("x = |# We", None),
        ('x = "We wai|"', None),
        ('"""We."""|', None),
    ],
)
def test_there_is_a_cursor_only_in_comments(source_with_cursor, expected):
    document = Document.parse(source_with_cursor.replace("|", ""), FORMATS["python"])
    cursor = document.get_cursor(source_with_cursor.index("|"))
    assert (cursor and cursor.prefix) == expected


FUNCTION = (
    'def f(x):\n    """One.\n\n'
    + "    More words here.\n" * 30
    + '    """\n    # Two\n    # three.\n    y = """\n# a\n"""\n'
)


def test_typing_equals_a_full_parse():
    rng = random.Random(0)
    document = Document.parse(FUNCTION * 8, FORMATS["python"])
    for _ in range(60):
        offset = document.source.index("\n", rng.randrange(len(document.source)))
        document = document.apply_edit(offset, offset, rng.choice([" word", "\n", "  # new"]))
        assert document.mask == document.format.mask_source(document.source)


@pytest.mark.parametrize("typed", ["a", '"""'])
def test_a_keystroke_lexes_a_bounded_amount_of_text(typed):
    lengths = []
    python = FORMATS["python"]
    document = Document.parse(FUNCTION * 200, python)
    counting = replace(python, mask_source=lambda source: lengths.append(len(source)) or python.mask_source(source))
    offset = len(FUNCTION) * 100 + 60
    edited = replace(document, format=counting).apply_edit(offset, offset, typed)
    assert sum(lengths) < 10_000
    assert edited.reparse_document().mask == python.mask_source(edited.source)


@pytest.mark.parametrize(
    ("first_line", "expected"),
    [("#!/usr/bin/env python3", "python"), ("#!/bin/sh -e", "bash"), ("#!/bin/unknown", None), ("# Title", None)],
)
def test_script_format_follows_the_interpreter(first_line, expected):
    assert detect_script_format(f"{first_line}\n") is FORMATS.get(expected)


def test_quoted_key_is_an_identifier():
    identifiers = Identifiers(Document.parse('x = {"colr": "teh"}', FORMATS["python"]))
    assert identifiers.contains_name("colr")
    assert not identifiers.contains_name("teh")
