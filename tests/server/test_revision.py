import pytest

from tests.revision.test_repetition import CHAPTER
from tests.server.editor import Editor, write_files

PHRASE = "a sharp intake of breath"


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    files = {
        "ngram-ls.toml": 'exclude = ["private/"]',
        "a.md": f"# One\n\n😀 came {PHRASE} from the door.\n",
        "b.md": f"Once there was {PHRASE} here.\n",
        "private/c.md": f"It was {PHRASE}.\n",
    }
    with Editor(write_files(tmp_path_factory.mktemp("book"), files)) as editor:
        editor.wait_until_indexed()
        yield editor


def list_starts(locations):
    return [(location["uri"].rpartition("/")[2], *location["range"]["start"].values()) for location in locations]


def find_references(editor, buffer, character):
    params = {"textDocument": {"uri": buffer.uri}, "position": {"line": 0, "character": character}}
    return editor.request("textDocument/references", params | {"context": {"includeDeclaration": True}})


def test_references_use_unsaved_text_and_skip_excluded_files_and_diff_views(editor):
    buffers = [
        editor.open_buffer(f"He heard {PHRASE} behind him.", "new.md"),
        editor.open_buffer(f"\n\nNow {PHRASE}.", "b.md"),
        editor.open_buffer(f"Also {PHRASE}.", "other.md"),
        editor.open_buffer(PHRASE, "private/c.md"),
        editor.open_buffer(PHRASE, "private/new.md"),
        editor.open_buffer(PHRASE, uri=(editor.root / "a.md").as_uri().replace("file:", "git:")),
    ]
    starts = list_starts(find_references(editor, buffers[0], 13))
    for buffer in buffers:
        buffer.send_notification("textDocument/didClose")
    assert starts == [("new.md", 0, 9), ("b.md", 2, 4), ("other.md", 0, 5), ("a.md", 2, 8)]


def test_source_files_get_no_references(editor):
    assert find_references(editor, editor.open_buffer(f"# It was {PHRASE}.\n", "a.py", "python"), 13) is None


def test_search_reads_the_markup_of_the_document(editor):
    buffer = editor.open_buffer("", "selection.tex", "latex")
    result = editor.request("ngram/search", {"textDocument": {"uri": buffer.uri}, "query": "\\emph{sharp}\n _"})
    assert (result["matchCount"], result["phrases"]) == (2, [{"text": "sharp intake", "count": 2}])
    match = result["matches"][0]
    assert (match["before"], match["text"], match["after"]) == (
        "😀 came a ",
        "sharp intake",
        " of breath from the door.",
    )
    assert editor.request("ngram/search", {"query": "depends _ the"})["predictions"][0]["text"] == "depends on the"
    assert editor.get_error("ngram/search", {"query": "_"})["code"] == -32803


def test_revision_lists(editor):
    buffer = editor.open_buffer(CHAPTER, uri="untitled:Untitled-1")
    params = {"textDocument": {"uri": buffer.uri}}
    words = editor.request("ngram/repetition", params)["sections"][0]
    assert (words["kind"], words["entries"][0]["text"]) == ("words", "suddenly")
    assert list_starts(words["entries"][0]["locations"])[:2] == [(buffer.uri, 0, 16), (buffer.uri, 2, 12)]
    [unlikely] = editor.request("ngram/unlikelyPhrases", params)["sections"]
    assert unlikely["entries"][0]["detail"].startswith("expected “")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A tall giraffe", "You have not used “giraffe” anywhere else."),
        ("A tall door", "Elsewhere you have used “door” once, but never “tall door”."),
        ("From the door", "Elsewhere you have used “door” once, “the door” once, “From the door” once."),
    ],
)
def test_the_hover_says_where_else_a_word_is_used(editor, text, expected):
    params = {"textDocument": {"uri": editor.open_buffer(text).uri}, "position": {"line": 0, "character": 10}}
    assert editor.request("textDocument/hover", params)["contents"]["value"].endswith(expected)
