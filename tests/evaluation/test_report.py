import json
import re
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser

import pytest

from ngram_ls import Engine
from ngram_ls.cli import main
from ngram_ls.evaluation.report import DocumentReport, render_report
from tests.revision.test_repetition import CHAPTER

HTML_PAYLOAD = "</p></style><script>alert(1)</script> \"><img src=x onerror='alert(2)'> &amp; <!-- ]]>"
PROSE = "She looked out of the widnow at the garden.\n\n# Title\n\nPurple theorem sandwich gallops beneath Tuesday.\n"


class ParsedHtml(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements = []
        self.texts = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def render_and_parse(text, name="a.md"):
    engine = Engine(None)
    document = engine.open(text, name)
    return ParsedHtml(
        render_report(
            [DocumentReport(name, document, engine.surprisal(document), engine.check(document), "Explained.")]
        )
    )


def test_report_has_four_sections_and_every_link_has_a_target():
    report = render_and_parse(PROSE)
    assert {"Perplexity by paragraph", "Least likely sentences", "Findings", "Heat map"} <= set(report.texts)
    assert [text.partition(":")[0] for text in report.texts if text.startswith("Paragraph ")] == [
        "Paragraph 1",
        "Paragraph 3",
    ]
    assert report.texts.index("Purple") < report.texts.index("widnow")
    assert any("window" in attributes.get("title", "") for _, attributes in report.elements)
    targets = {f"#{attributes.get('id')}" for _, attributes in report.elements}
    assert {attributes["href"] for tag, attributes in report.elements if tag == "a"} <= targets


@pytest.mark.parametrize("name", [f"{HTML_PAYLOAD}.txt", "a.md"])
def test_document_text_is_escaped(name):
    plain = render_and_parse(PROSE + "\nWe ran `this` today.")
    with_payload = render_and_parse(f"{PROSE}\nWe typed `{HTML_PAYLOAD}` into the the {HTML_PAYLOAD} box.", name)
    assert {tag for tag, _ in with_payload.elements} <= {tag for tag, _ in plain.elements}
    assert {key for _, attributes in with_payload.elements for key in attributes} <= {
        key for _, attributes in plain.elements for key in attributes
    }
    assert HTML_PAYLOAD in "".join(with_payload.texts)


def test_content_security_policy_allows_only_the_inline_style():
    report = render_and_parse(PROSE)
    (policy,) = (attributes["content"] for _, attributes in report.elements if "http-equiv" in attributes)
    (style,) = (text for text in report.texts if "prefers-color-scheme" in text)
    assert policy.startswith(
        f"default-src 'none'; style-src 'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'"
    )
    assert not any(
        tag in ("script", "link") or {"src", "style"} & attributes.keys() for tag, attributes in report.elements
    )


@pytest.mark.parametrize("text", ["", "```\ncode\n```", "Hi", "1 2 3"])
def test_document_without_prose_is_rendered(text):
    assert "Explained." in render_and_parse(text).texts


def test_long_document_bins_paragraphs_into_bars():
    assert [tag for tag, _ in render_and_parse("We walked down to the river.\n\n" * 500).elements].count("rect") == 100


def test_paragraph_axis_is_linear_when_headings_have_no_bar():
    sentence = "We walked down to the river.\n\n"
    report = render_and_parse(sentence * 2 + "# Title\n\n" * 7 + sentence * 11)
    bar_starts = [float(attributes["x"][:-1]) for tag, attributes in report.elements if tag == "rect"]
    assert bar_starts == pytest.approx([5 * (number - 0.9) for number in (1, 2, *range(10, 21))])
    assert "5 10 15 20" in " ".join(report.texts)
    assert "Perplexity (logarithmic scale)" in report.texts


def test_repeated_sentence_is_listed_once_among_the_least_likely():
    texts = render_and_parse(PROSE * 7).texts
    assert texts[texts.index("Least likely sentences") : texts.index("Heat map")].count("Purple") == 1


def test_repetition_and_unlikely_phrases_link_to_their_paragraphs(tmp_path, write):
    write(tmp_path, {"ngram-ls.toml": "", "a.md": CHAPTER})
    assert main(["report", str(tmp_path / "a.md"), "-o", str(tmp_path / "report.html")]) == 0
    html = (tmp_path / "report.html").read_text("utf-8")
    assert {"Unlikely phrases", "Overused words", "Repeated phrases"} <= set(ParsedHtml(html).texts)
    row = html.partition(">a low murmur of voices<")[2].partition("</tr>")[0]
    assert re.findall('href="(.*?)"', row) == ["#d1-1", "#d1-2", "#d1-3"]


def test_a_heat_map_in_another_language_is_explained():
    def is_explained(text):
        return any("another language" in text for text in render_and_parse(text).texts)

    assert is_explained("Nous sommes allés à la gare ce matin, mais le train était déjà parti depuis longtemps.")
    assert not is_explained(PROSE)


def test_a_notebook_has_the_lines_of_its_cells():
    cells = [
        {"cell_type": "code", "source": []},
        {"cell_type": "markdown", "source": ["# Title `\\n`\n", "\n", "She looked out of the widnow."]},
    ]
    assert "cell 2, line 3" in render_and_parse(json.dumps({"cells": cells}, indent=1), "a.ipynb").texts


def test_the_paragraph_axis_ends_at_the_last_paragraph():
    texts = render_and_parse(PROSE).texts
    tick_labels = [text for text in texts[texts.index("Perplexity by paragraph") :] if text.isdigit()]
    assert "4" not in tick_labels and "12" not in tick_labels and "3" in tick_labels
