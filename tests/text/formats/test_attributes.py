"""Visible text in front matter, options and attributes."""

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

EXAMPLES = [
    (
        "markdown",
        "---\ntitle: A plan # teh\nslug: teh\ndescription: 'It''s `teh`'\n---\nText.",
        "A plan ¶ It's □ ¶ Text.",
    ),
    ("markdown", "---\nsummary: >-\n  One\n  two.\ntags: [teh]\ntitle:\n  teh: teh\n---\n", "One two."),
    ("markdown", '+++\ntitle = "A \\"big\\" plan"\nslug = "teh"\n+++\nText.', 'A "big" plan ¶ Text.'),
    ("markdown", "---\ntitle: '```'\n---\nText.", "``` ¶ Text."),
    ("markdown", '<img src="teh" alt="A cat">\n\n```\n<img alt="teh">\n```\n`<img alt="teh">`', "A cat ¶ □"),
    ("markdown", '{{< figure src="teh" caption="A cat" >}}\n\n`{{< figure alt="teh" >}}`', "□ ¶ A cat ¶ □ ¶ □"),
    (
        "markdown",
        '!!! teh "Take care"\n\n    Inside.\n\n???+ teh "More"\n    Too.',
        "Take care ¶ Inside. ¶ More ¶ Too.",
    ),
    ("markdown", "```{admonition} Take care\n:class: teh\nInside.\n```", "Take care ¶ Inside."),
    ("markdown", "```{figure} teh.png\n:alt: A cat\n:name: teh\n\nIts caption.\n```", "A cat ¶ Its caption."),
    ("markdown", "```yaml\ntitle: teh\n```\n\n```r\n#| fig-cap: teh\n```", ""),
    (
        "mdx",
        ":::warning[Take care]\nOne.\n:::\n\n:::tip Two words\nThree.\n:::",
        "Take care ¶ One. ¶ Two words ¶ Three.",
    ),
    ("mdx", '---\ntitle: A plan\n---\n<Card title="A cat" icon="teh">\n  Text.\n</Card>', "A plan ¶ A cat ¶ Text."),
    (
        "quarto",
        '```{r}\n#| label: teh\n#| fig-cap: "Rain"\n#| fig-alt: |\n#|   One\n#|   two\nf(title="teh")\n```',
        "Rain ¶ One two",
    ),
    ("quarto", "```{r teh, fig.cap='Rain in $teh$'}\nteh\n```", "Rain in □"),
    ("quarto", '::: {.callout-tip title="Take care"}\n![](teh.png){fig-alt="A cat"}\n:::', "Take care ¶ A cat"),
    ("asciidoc", ":description: A plan\n:teh: teh\n\nimage::teh.png[A cat,300,link=teh]", "A plan ¶ A cat"),
    ("asciidoc", 'image::teh.png[width=3, alt="A cat, asleep"]\n\n----\nimage::teh[teh]\n----', "A cat, asleep"),
    ("org", "#+ATTR_HTML: :width 3 :alt A cat :class teh\n[[teh.png]]", "A cat ¶ □"),
    (
        "rst",
        ".. image:: teh.png\n   :alt: A cat\n   :class: teh\n\n.. admonition:: Take care\n\n   Text.",
        "A cat ¶ Take care ¶ Text.",
    ),
    (
        "rst",
        ".. figure:: teh.png\n   :alt: A cat\n\n   Text.\n\n.. code-block:: teh\n   :caption: A loop\n\n   teh",
        "A cat ¶ Text. ¶ A loop",
    ),
    ("quarto", '```{r}\n#| fig-subcap:\n#|   - "Rain"\n#|   - More snow\n#| label: teh\n```', "Rain ¶ More snow"),
    ("quarto", '```{r}\n#| fig-cap: ["Rain", "Snow"]\n```', "Rain ¶ Snow"),
    ("mdx", '<Image alt={"A cat"} src={teh} />', "A cat"),
    ("html", '<input placeholder="Your name" value="teh">', "Your name"),
    ("html", "<meta name=description content='A plan'>", "A plan"),
    ("latex", "\\begin{theorem}[Mean value]\\label{teh}\nText.\n\\end{theorem}", "Mean value ¶ Text."),
    ("latex", "\\begin{tcolorbox}[colback=teh, title={Take care}, teh]\nText.", "Take care ¶ Text."),
    ("typst", '#set document(title: "A plan")\n#image("teh.png", alt: "A cat")', "A plan ¶ A cat"),
    ("latex", "\\includegraphics[width=3cm, alt={A cat}]{teh}\n% \\includegraphics[alt={teh}]{teh}", "A cat"),
]


@pytest.mark.parametrize(("name", "source", "expected"), EXAMPLES)
def test_visible_text_is_prose(extract_prose, name, source, expected):
    assert extract_prose(name, source) == expected


@pytest.mark.parametrize(
    ("name", "source", "text", "expected"),
    [
        ("markdown", "---\ntitle: 'We X'\n---\n", "don't", "don’t"),
        ("markdown", '---\ntitle: "We X"\n---\n', "don't", "don't"),
        ("markdown", "He said: 'We X'", "don't", "don't"),
        ("html", "<img alt='We X'>", "don't", "don’t"),
        ("html", "<p>X</p>", "R&D", "R&amp;D"),
        ("latex", "X", "R&D", "R\\&D"),
    ],
)
def test_inserted_text_is_escaped(name, source, text, expected):
    assert Document.parse(source, FORMATS[name]).escape_text(text, source.index("X")) == expected
