"""check, complete, status and forget, and the behavior that all commands share."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ngram_ls import Engine
from ngram_ls.cli import COMMANDS, main
from ngram_ls.cli.common import show_progress
from ngram_ls.text.formats import FORMATS
from ngram_ls.workspace.paths import get_personal_directory

TYPO = "She looked out of the widnow.\n"
CLEAN = "She looked out of the window.\n"


@pytest.fixture
def write_files(tmp_path, monkeypatch, write):
    """Return a function that writes into the working directory, which is a repository."""
    monkeypatch.chdir(write(tmp_path, {".git/HEAD": ""}))
    return lambda files: write(tmp_path, files)


@pytest.fixture
def run(write_files, capsys, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(arguments), *capsys.readouterr()

    return run


def get_reported_files(output):
    return [Path(line.partition(":")[0]).as_posix() for line in output.splitlines()]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: ngram-ls {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "line",
    ["chek", "check", "check no.md", "check a.md --model a.md", "check a.md --workspace no", "complete a -n 0"],
)
def test_error_is_reported_in_one_line(run, write_files, line):
    write_files({"a.md": CLEAN})
    status, output, errors = run(*line.split())
    assert (status, output) == (2, "")
    assert re.fullmatch("ngram-ls: .*\n", errors)


def test_exit_status(run, write_files):
    write_files({"a.md": f"# Title\r\n\r\n{TYPO}", "b.md": CLEAN, "bad.md": b"\0"})
    assert run("check", "b.md") == (0, "", "")
    status, output, _ = run("check", "a.md", "./a.md")
    assert status == 1
    assert re.fullmatch("a.md:3:23: spelling .*window.*\n", output)
    status, rest, errors = run("check", "bad.md", "a.md")
    assert (status, rest, "bad.md: is binary" in errors) == (2, output, True)
    write_files({"ngram-ls.toml": 'severity.spelling = "hint"'})
    assert run("check", "a.md") == (0, output, "")


def test_directory_walk_uses_the_discovery_rules(run, write_files):
    typos = {"a.md": TYPO, "docs/b.rst": "It is the the end.", "private/c.md": "We will recieve it tomorrow."}
    write_files({".gitignore": "private/", "data.txt": "recieve\n" * 9, **typos})
    assert get_reported_files(run("check", ".")[1]) == ["a.md", "docs/b.rst"]
    assert get_reported_files(run("check", "docs")[1]) == ["docs/b.rst"]
    assert get_reported_files(run("check", "private")[1]) == ["private/c.md"]
    assert get_reported_files(run("check", "--force-exclude", "private", "private/c.md", "data.txt", "a.md")[1]) == [
        "a.md"
    ]


def test_each_file_is_checked_in_its_own_workspace(run, write_files):
    write_files({"a.md": TYPO, "inner/ngram-ls.toml": 'severity.spelling = "off"', "inner/a.md": "We will recieve it."})
    assert get_reported_files(run("check", ".")[1]) == ["a.md"]
    assert get_reported_files(run("check", "inner", "--workspace", ".")[1]) == ["inner/a.md"]


def test_home_is_not_searched(run, home):
    assert run("check", str(home))[0] == run("status", "--workspace", str(home))[0] == 2


def test_no_personal_matches_ci(run, write_files, write):
    write_files({"a.md": TYPO})
    write(get_personal_directory(), {"words.txt": "widnow"})
    assert (run("check", "a.md")[0], run("check", "a.md", "--no-personal")[0]) == (0, 1)


def test_standard_input(run):
    assert run("check", "-", stdin=TYPO)[1].startswith("-:1:23: spelling")
    assert run("check", "-", "--stdin-name", "a.tex", stdin=f"% {TYPO}{TYPO}")[1].startswith("a.tex:2:23: spelling")


def test_json_holds_the_findings_of_the_api(run, write_files):
    text = f"😀 {TYPO}It is the\nthe end.\n"
    engine = Engine.around(write_files({"a.md": text}))
    typo, repeat = json.loads(run("check", "a.md", "--json")[1])
    assert [typo["message"], repeat["message"]] == [finding.message for finding in engine.check(engine.read("a.md"))]
    assert [repeat[key] for key in ("line", "column", "endLine", "endColumn")] == [2, 7, 3, 4]
    fix = typo["fixes"][0]
    assert (typo["column"], text[fix["start"] : fix["end"]], fix["text"]) == (25, "widnow", "window")


def test_caret_is_aligned_with_the_word(run):
    output = run("check", "-", "--format", "full", stdin=f"漢字\te\u0301\x1b[2J {TYPO}")[1]
    assert output.splitlines()[-2:] == [f"    漢字    e\u0301�[2J {TYPO[:-1]}", " " * 40 + "^^^^^^"]


def test_long_line_is_truncated_around_the_finding(run):
    filler = CLEAN.replace("\n", " ") * 50
    _, line, caret = run("check", "-", "--format", "full", stdin=filler + TYPO[:-1] + " " + filler)[1].splitlines()
    assert (line[caret.index("^") : len(caret)], line[4], line[-1], len(line)) == ("widnow", "…", "…", 112)


def test_file_names_stay_text(run):
    arguments = "check", "-", "--stdin-name", "a,b:%\n\x1b.md"
    assert run(*arguments, stdin=TYPO)[1].startswith("a,b:%��.md:1:23:")
    properties = "file=a%2Cb%3A%25%0A�.md,line=1,endLine=1,col=23,endColumn=28,title=ngram-ls spelling"
    assert run(*arguments, "--format", "github", stdin=TYPO)[1].startswith(f"::warning {properties}::")


def test_any_locale(write_files):
    write_files({"a.md": f"漢 {TYPO}"})
    command = [sys.executable, "-m", "ngram_ls", "check", "a.md", "--format", "full"]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, text=True)
    message, line, caret = result.stdout.splitlines()
    assert ('"widnow"' in message, line.index("widnow"), result.stderr) == (True, caret.index("^"), "")


def test_a_closed_pipe_is_quiet(write_files):
    command = [sys.executable, "-m", "ngram_ls", "complete", "the "]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_an_interrupt_is_quiet(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Engine, "learn", interrupt)
    assert run("status") == (130, "", "")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr("ngram_ls.cli.common._PROGRESS_DELAY_SECONDS", 0)
    with show_progress("Learning") as report:
        report(1, 3)
    assert ("Learning" in capsys.readouterr().err) == is_terminal


def test_complete_uses_the_surrounding_workspace_or_a_model(run, write_files, monkeypatch):
    unigrams = "".join(f"-0.6 {word}\n" for word in ("<unk>", "<s>", "</s>", "vexmark"))
    arpa = f"\\data\\\nngram 1=4\n\n\\1-grams:\n{unigrams}\n\\end\\\n"
    root = write_files(
        {"a.md": "We met Vexmoor. Later Vexmoor left.", "sub/b.md": "We saw Vexmoor.", "sub/m.arpa": arpa}
    )
    monkeypatch.chdir(root / "sub")
    assert run("complete", "-", "-n", "1", stdin="We met Vexm\n")[1].split()[1:] == ["Vexmoor"]
    best, *_ = json.loads(run("complete", "We met vexm", "--json", "--model", "m.arpa")[1])
    assert (best["text"], best["start"]) == ("vexmark", 7)


def test_status_and_forget(run, write_files):
    root = write_files(
        {"a.md": CLEAN, "b.md": "", ".gitignore": "b.md", "ngram-ls.toml": 'english = "gb"\nchek = false'}
    )
    Engine(root).add_word("kept")
    _, output, errors = run("status")
    assert all(part in output for part in ("1 document,", "Skipped: named in .gitignore\n  b.md", 'english: "gb"'))
    assert "did you mean `check`" in errors
    for arguments in (["forget"], ["forget", "--all"]):
        cache = Path(json.loads(run("status", "--json")[1])["places"]["cache"])
        assert cache.exists()
        assert run(*arguments)[1].startswith("Erased")
        assert not cache.exists()
    assert run("forget")[1].startswith("Nothing")
    assert "kept" in (root / ".ngram-ls/words.txt").read_text()


def test_the_pre_commit_hook(run, write_files):
    hook = dict(re.findall(r"(\w+): (.*)", (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()))
    extensions = [extension for format in FORMATS.values() if not format.opt_in for extension in format.extensions]
    assert [extension for extension in extensions if not re.search(hook["files"], extension.upper())] == [
        ".docx",
        ".odt",
    ]
    write_files({"a.md": TYPO, "requirements.txt": "recieve"})
    assert get_reported_files(run(*hook["entry"].split()[1:], "a.md", "requirements.txt")[1]) == ["a.md"]
