"""Where a fix may be applied without review. In a source, "§" stands for CLAUSE, and WORD is what is tested."""

import json
import random
from pathlib import PurePath

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS, PLAIN, detect_format
from ngram_ls.text.own_prose import OwnProse
from scripts.fuzz_formats import FRAGMENTS

WORD = "recieve"
CLAUSE = f"we will {WORD} it by the end of the week"
MAIL_HEADERS = "From: a@example.invalid\nSubject: Plans\n"


def make_notebook(cell):
    return json.dumps(
        {"cells": [{"cell_type": "markdown", "source": cell.replace("§", CLAUSE).splitlines(keepends=True)}]}, indent=1
    )


OWN_PROSE = {
    "a.txt": [
        "So §.",
        "    They said that\n§.",
        "- One item, and\n  §.\n",
        "It’s Ann’s, and the boys’ too, so §.",
        "“One,” she said. ‘Two.’ So §.",
        "> Quoted.\n\nSo §.",
    ],
    "a.md": [
        "# Title\n\nSo §.",
        "\ufeff- One\n  - So §\n",
        "It is *very* **big**[^1], see [this](x) and `that`, so §.",
        "> Quoted.\n\nSo §.",
        "---\ntitle: Plans\n---\n\nSo §.",
        ":::note\n\nSo §.\n\n:::\n",
        "<details>\n\nSo §.\n\n</details>\n",
        "The {ref}`a` page and `b`'s text\\_ say so, and §.",
        "It reads:\n\n```\none two\n```\n\nSo §.",
        "Use Vec<T> here. {{< figure >}}\n\nSo §.",
    ],
    "a.mdx": ["import A from 'a'\n\n<A />\n\nSo §."],
    "a.ipynb": [make_notebook('# Title\n\nThe "café" is big.\nSo §.\n')],
    "a.tex": [
        "\\begin{document}\n\\section{One}\\label{a}\nIt is \\emph{big}, so §~\\cite{a}.\n\\end{document}",
        "\\begin{quote}\nOne.\n\\end{quote}\nThe ``big'' one.\\footnote{So §.}",
        "% \\begin{quote}\n\\begin{itemize}\n\\item So §.\n\\end{itemize}",
    ],
    "a.rst": ["Title\n=====\n\nSo §.", "- One\n\n  So §.", ".. note::\n\n   So §.", "So §::\n\n  code"],
    "a.adoc": ["= Title\n\n____\nOne.\n____\n\nSo §.", "* So §.", "NOTE: So §."],
    "a.org": ["* Title\n  So §.", "#+begin_quote\nOne.\n#+end_quote\n- So §."],
    "a.typ": ["= Title\n#quote[One.]\n\nIt is *big*, so §."],
    "a.html": ['<html lang="en"><body><h1>Title</h1><p>One<br><p>It is <b>big</b>, so §.</body></html>'],
    "a.eml": [MAIL_HEADERS + "\n> Quoted.\n\nSo §.\n"],
    "COMMIT_EDITMSG": ["Fix it\n\nSo §.\n# Comment\n"],
    "a.py": ["def f():\n    # TODO: so §.\n    pass\n", 'def f():\n    """So §."""\n    ...\n'],
    "a.c": ["/**\n * So §.\n */\nint a;\n", '#define A "http://a"\n// So §.\n'],
    "a.yml": ["a: |\n  b\n# So §.\nc: d\n"],
    "a.sh": ["cat <<EOT\na\nEOT\n# So §.\n"],
    "a.php": ["<?php\n// So §.\n"],
    "a.rs": ["/// So §.\nfn f() {}\n"],
    "a.ini": ["[a]\n; So §.\nb = c\n"],
    "a.ex": ['@doc """\nSo §.\n"""\n'],
}
MULTILINE_STRINGS = {
    "b.cpp": ("//", ('auto a = R"x(', ')x";'), ('#define A R"(', ')"')),
    "b.cs": ("//", ('var a = @"', '";'), ('var a = """', '""";'), ('var a = $@"', '";')),
    "b.java": ("//", ('String a = """', '""";')),
    "b.kt": ("//", ('val a = """', '"""')),
    "b.swift": ("//", ('let a = """', '"""'), ('let a = #"""', '"""#')),
    "b.scala": ("//", ('val a = s"""', '"""')),
    "b.dart": ("//", ("var a = '''", "''';")),
    "b.groovy": ("//", ("a = '''", "'''")),
    "b.rs": ("//", ('let a = r#"', '"#;'), ('let a = "', '";')),
    "b.js": ("//", ("a = `", "`")),
    "b.tsx": ("//", ("a = `", "`"), ("a = <pre>", "</pre>")),
    "b.jsx": ("//", ("a = <pre>", "</pre>")),
    "b.php": ("//", ("<?php $a = <<<EOT", "EOT;"), ("<pre>", "</pre><?php a() ?>"), ("<?php a() ?>", "")),
    "b.rb": ("#", ("a = <<~EOT", "EOT"), ("a = %q(", ")"), ("__END__", "")),
    "b.pl": ("#", ('print <<"EOT";', "EOT"), ("print <<~EOT;", "EOT"), ("__DATA__", "")),
    "b.sh": ("#", ("a='", "'"), ("cat <<-'EOT' > a", "EOT"), ('cat << "EOT"', "EOT")),
    "b.ps1": ("#", ('$a = @"', '"@')),
    "b.tf": ("#", ("a = <<-EOT", "EOT")),
    "b.toml": ("#", ('a = """', '"""'), ("a = '''", "'''")),
    "b.nix": ("#", ("a = ''", "'';")),
    "b.cmake": ("#", ("set(a [[", "]])"), ('set(a "', '")')),
    "b.jl": ("#", ('a = """', '"""')),
    "b.ex": ("#", ('a = """', '"""'), ('a = ~S"""', '"""')),
    "b.r": ("#", ('a <- "', '"')),
    "b.yaml": ("  #", ("- a: >-\n", ""), ('a: "b', '  c"')),
    "b.graphql": ("#", ('"""', '"""')),
    "Makefile": ("#", ("define A", "endef")),
    "Dockerfile": ("#", ("COPY <<EOT /a", "EOT")),
    "b.lua": ("--", ("a = [[", "]]")),
    "b.sql": ("--", ("select '", "';"), ("select $$", "$$;")),
}
"""A comment delimiter, and the opener and closer of each type of string, by file name."""
OTHER_TEXT = {
    "a.txt": [
        *(
            f"Her letter had {pair[0]}§{pair[1]} in it."
            for pair in ('""', "''", "“”", "‘’", "„“", "‚‘", "«»", "»«", "››")
        ),
        "Her letter had « § » in it.",
        "Her letter had 「§」 in it.",
        "Her letter had `§' in it.",
        "Her letter had ‘the boys’ word that §’ in it.",
        "Her letter had ‘it isn’t so, and §’ in it.",
        "Her letter had “a “big” one and §” in it.",
        'Her letter had:"§" in it.',
        "“…and §,” it began.",
        "“One.\n\nSo §.\n\nThree.” It ended there.",
        "‘One.\n\n‘So §.’",
        "So §,” it ended.",
        "— So §.",
        "Her letter said: §.",
        "Ann wrote on Monday:\n\nSo §.",
        "One.\n\n    So §,\n    and more.\n\nTwo.",
        "One.\n\n\tSo §.\n",
        "> One.\n> So §.",
        "> One, and\n§.",
        "```\nso §\n```",
        "id,note\n1,§\n",
        "1\t§\n",
        "greeting = §\n",
        "12:00:01 INFO §\n",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nSo §.\n",
    ],
    "a.md": [
        "> So §.",
        "> One, and\n§.",
        "- One\n  > So §.",
        "<blockquote>\n\nSo §.\n\n</blockquote>",
        "<blockquote>\n\nSo §.",
        '<div class="pull-quote">\n\nSo §.\n\n</div>',
        "It had <q>so §</q> in it.",
        "It had &ldquo;so §&rdquo; in it.",
        "::: {.epigraph}\nSo §.\n:::",
        "```{epigraph}\nSo §.\n```",
        "!!! quote\n\n    So §.",
        "{{< blockquote >}}\n\nSo §.\n\n{{< /blockquote >}}",
        "{% pullquote %}\n\nSo §.\n\n{% endpullquote %}",
        "# So §",
        "#So §",
        "So §\n---",
        "---\ntitle: So §\n\nsummary: b\n---\n",
        "+++\ntitle = 'So §'\n+++\n",
        "| a |\n|---|\n| So § |",
        "Read *So §* today.",
        "Read [So §] today.\n\n[so §]: x",
        "Read [So §](x) today.",
        "Read [[note|So §]] today.",
        "![So §](a.png)",
        '<img alt="So §" src="a.png">',
        "<!-- Generated. DO NOT EDIT. -->\n\nSo §.",
        f"They promised to {WORD} [sic] it.",
        f"They promised to {WORD} it (sic) by Monday.",
        f"Write receive, not {WORD}, in your letters.",
        f"It is {WORD} or Receive in most letters.",
        f"The word {WORD} is in the letter.",
        f"People often misspell it as {WORD} in letters.",
        f"Watch out for {WORD}, seperate and occured.",
        f"Watch out for seperate, occured and {WORD}.",
        f"Avoid forms such as {WORD}.",
        f"Remember that {WORD} is not a word.",
        "Common typos:\n\n- So §.",
        "Incorrect: §.",
        f"Run pip install {WORD} to start.",
        f"Call the {WORD} function to start.",
        f"Use the {WORD}-buffer or not.",
        f"- {WORD}\n- send",
        f"Smith, J. (2020). How to {WORD} it. Journal of Mail.",
    ],
    "a.mdx": ["<Testimonial>\n\nSo §.\n\n</Testimonial>"],
    "a.qmd": ["\\begin{quote}\n\nSo §.\n\n\\end{quote}"],
    "a.ipynb": [make_notebook("One.\n\n> So §.\n"), make_notebook("# So §\n"), make_notebook('It had "so §" in it.')],
    "a.tex": [
        *(
            f"\\begin{{{name}}}\nSo §.\n\\end{{{name}}}"
            for name in ("quote", "quotation", "verse", "displayquote", "x")
        ),
        "\\begin{quote}\n% \\end{quote}\n\\begin{itemize}\\item So §.\\end{itemize}\n\\end{quote}",
        "It had ``so §'' in it.",
        "It had `so §' in it.",
        "It had \\glqq so §\\grqq{} in it.",
        "It had \\og so § \\fg{} in it.",
        "It had << so § >> in it.",
        "It had \\enquote{ so § } in it.",
        "\\blockquote[Ann]{One.\n\nSo §.}",
        "\\epigraph{So §.}{Ann}",
        "{\\itshape So §.}",
        "\\section{So §}",
    ],
    "a.rst": [
        "One.\n\n   So §.\n",
        "- One.\n\n    So §.\n",
        ".. epigraph::\n\n   So §.",
        "| So §.",
        "So §\n" + "=" * 60,
        "See `so §`_ now.",
        f"See the {WORD}_ page now.",
        "See :term:`so §` now.",
        "=====  ====\nSo §  b\n=====  ====",
    ],
    "a.adoc": [
        "____\nOne.\n\nSo §.\n____",
        "[quote, Ann]\nSo §.",
        "[quote, Ann]\n____\nOne.\n\nSo §.\n____",
        "[verse]\n--\nOne.\n\nSo §.\n--",
        "> So §.",
        "== So §",
        ".So §\nOne.",
        "See <<a,so §>> now.",
        "|===\n|One\n\nSo §.\n|===",
    ],
    "a.org": [
        "#+BEGIN_QUOTE\nSo §.\n#+END_QUOTE",
        "#+begin_verse\nOne.\n\nSo §.\n#+end_verse",
        "* So §",
        "** TODO So §",
        "#+TITLE: So §",
        "| So § |",
    ],
    "a.typ": ["#quote(block: true)[\n  One.\n\n  So §.\n]", "= So §", '#image("a", alt: "So §")'],
    "a.html": [
        "<blockquote><p>So §.</p></blockquote>",
        "<p>It had <q> so § </q> in it.</p>",
        '<p lang="en-x-old">So §.</p>',
        "<h2>So §</h2>",
        "<table><tr><td>So §</table>",
    ],
    "a.eml": [
        "Subject: So §\n\nOne.",
        MAIL_HEADERS + "DKIM-Signature: v=1\n\nSo §.\n",
        MAIL_HEADERS + "Received: from a\n\nSo §.\n",
        *(
            MAIL_HEADERS + f"Content-Type: multipart/{subtype}; boundary=b\n\n--b\n\nSo §.\n--b\n\nTwo.\n--b--\n"
            for subtype in ("signed", "alternative")
        ),
    ],
    "a.py": [
        'A = {\n    "a":\n    """so §"""  # b\n}\n',
        'if a:\n    """so §"""\n',
        'A = """\n# So §.\n"""\n',
        "print(a)  # so §\n",
        "# => so §\n",
        "# Expected output:\n# so §\n",
    ],
    "a.c": ['#define A "see http://a or §"\n', "// CHECK-NEXT: so §\n", "// > So §.\n"],
    "a.go": ["func Example() {\n\t// Output:\n\t// so §\n}\n", "var a = `\n// So §.\n`\n"],
    "a.rs": ["//~ so §\n"],
    **{
        name: [f"{opener}\n{delimiter} So §.\n{closer}\n" for opener, closer in strings]
        for name, (delimiter, *strings) in MULTILINE_STRINGS.items()
    },
    "a.r": ["#> so §\n"],
    "a.sh": ["cat <<EOF\n# So §.\nEOF\n"],
    "a.yml": ["a: |\n  # So §.\n", "a: Order #5 §\n"],
    "a.ini": ["a = Order # §\n"],
    **{name: ["So §."] for name in ("a.xml", "a.csv", "a.json", "a.po", "a", "requirements.txt", "LICENSE.md")},
    "testdata/a.md": ["So §."],
}


def list_cases(sources_by_name):
    return [(name, source) for name, sources in sources_by_name.items() for source in sources]


def is_fix_allowed(name, template, line_end):
    source = template.replace("§", CLAUSE).replace("\n", line_end)
    document = Document.parse(source, detect_format(PurePath(name)) or PLAIN, name)
    start = source.index(WORD)
    is_prose = document.mask.startswith(WORD, start)
    return is_prose and OwnProse(document).allows_replacement((start, start + len(WORD)), "receive")


@pytest.mark.parametrize(("name", "template"), list_cases(OWN_PROSE))
def test_own_prose_may_be_fixed(name, template):
    assert all(is_fix_allowed(name, template, line_end) for line_end in ("\n", "\r\n", "\r"))


@pytest.mark.parametrize(("name", "template"), list_cases(OTHER_TEXT))
def test_other_text_needs_review(name, template):
    assert not any(is_fix_allowed(name, template, line_end) for line_end in ("\n", "\r\n", "\r"))


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if not format.is_source_code] + ["python"])
def test_a_quotation_is_protected_among_any_markup(name):
    rng = random.Random(1)
    for _ in range(100):
        before, after = ("".join(rng.choices(FRAGMENTS, k=rng.randrange(12))) for _ in range(2))
        source = f"{before}\n\nIt had “so {CLAUSE}” in it.\n\n{after}"
        start = source.index(CLAUSE) + CLAUSE.index(WORD)
        document = Document.parse(source, FORMATS[name])
        is_allowed = OwnProse(document).allows_replacement((start, start + len(WORD)), "receive")
        assert not (is_allowed and "“so" in document.mask), source
