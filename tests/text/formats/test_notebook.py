import json

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

MARKDOWN = '# Café 😀\n\nWe "left"\nat noon, `teh` \\* 2.\n\n```\nteh\n```\n- end'


def make_notebook(source, **options):
    output = {"output_type": "display_data", "data": {"text/markdown": ["teh"]}, "metadata": {"source": "teh"}}
    cells = [
        {"cell_type": "code", "source": ["# teh {\n", '"cell_type": "markdown"'], "outputs": [output]},
        {"source": source, "metadata": {"tags": ["teh"]}, "cell_type": "markdown"},
        {"cell_type": "raw", "source": "teh"},
        {"cell_type": "markdown", "source": []},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, **options)


@pytest.mark.parametrize("source", [MARKDOWN, MARKDOWN.splitlines(keepends=True)])
@pytest.mark.parametrize("options", [{}, {"indent": 1, "ensure_ascii": False, "sort_keys": True}])
def test_a_markdown_cell_reads_as_a_markdown_file(extract_prose, source, options):
    assert extract_prose("notebook", make_notebook(source, **options)) == extract_prose("markdown", MARKDOWN)


def test_replacing_any_token_leaves_valid_json():
    document = Document.parse(make_notebook(MARKDOWN.splitlines(keepends=True), indent=1), FORMATS["notebook"])
    replacement = 'a "b" \\'
    for start, end in zip(document.tokens.starts[1:].tolist(), document.tokens.ends[1:].tolist(), strict=True):
        edited = document.source[:start] + document.escape_text(replacement, start) + document.source[end:]
        assert replacement in "".join(json.loads(edited)["cells"][1]["source"])
