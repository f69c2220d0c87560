import json

import pytest

from ngram_ls.cli import COMMANDS, main
from tests.revision.test_repetition import CHAPTER


@pytest.fixture
def run(tmp_path, write, monkeypatch, capsys):
    documents = {"ngram-ls.toml": "", "a.md": CHAPTER, "notes/b.md": "语言 \x1b[0m at the end of it.\n"}
    monkeypatch.chdir(write(tmp_path / "book", documents))

    def run(*arguments):
        assert main(arguments) == 0
        return capsys.readouterr().out.replace("\\", "/")

    return run


def test_the_concordance_is_aligned_and_counts_the_fillers(run):
    *lines, _, first_filler, second_filler = run("search", "end of _").splitlines()
    assert [line.split()[0] for line in lines] == ["a.md:5:", "a.md:7:", "a.md:7:", "notes/b.md:1:"]
    assert lines[0].index("end of") == lines[1].index("end of") == lines[3].index("end of") + 2
    assert (first_filler.split(), second_filler.split()) == (["3", "end", "of", "the"], ["1", "end", "of", "it"])
    assert "\x1b" not in lines[3]


def test_search_reports_truncation_and_marks_predictions(run):
    assert run("search", "suddenly", "-n", "1").splitlines()[-1] == "Showing 1 of 4 uses."
    heading, best, *_ = run("search", "depends", "_", "the").splitlines()
    assert heading.startswith("Not in your writing.") and best.endswith("%  depends on the")


def test_json(run):
    result = json.loads(run("search", "suddenly stood", "--format", "json"))
    assert {"file": "a.md", "line": 3, "column": 13, "text": "suddenly stood"}.items() <= result["matches"][0].items()
    assert result["phrases"] == [{"text": "suddenly stood", "count": 1}]
    [word] = json.loads(run("repetition", ".", "--json"))["words"]
    assert (word["text"], word["count"]) == ("suddenly", 4)
    assert [location["line"] for location in word["locations"]] == [1, 3, 5, 7]


def test_repetition_as_text(run):
    assert run("repetition", "a.md").splitlines()[:3] == [
        "Overused words",
        "  “suddenly” 4 times; usually less than once in text this long",
        "    a.md:1, 3, 5, 7",
    ]
    assert run("repetition", "notes") == "Nothing stands out.\n"


def test_help_lists_a_writers_commands_before_the_toolkit(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line.startswith("  ")]
    assert (names[:3], names[-1], sorted(names)) == (["check", "search", "repetition"], "convert", sorted(COMMANDS))
