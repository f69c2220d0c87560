"""Commands neither pass silently, nor store or overwrite what the user did not name."""

import io
import os
import sys
from pathlib import Path

import pytest

from ngram_ls.cli import main
from ngram_ls.cli.editors import build_server_record, neovim
from ngram_ls.workspace.paths import get_cache_directories

TYPO = "She looked out of the widnow.\n"
CLEAN = "She looked out of the window.\n"


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capsys.readouterr())


def is_cached(word):
    return any(word.encode() in path.read_bytes() for path in get_cache_directories()[0].rglob("*.corpus"))


@pytest.mark.parametrize(
    "template",
    [
        "[00:0{0}:10] Anna: {1}",
        "00:0{0}:10\tAnna\t{1}",
        "{0}.\t{1}",
        "{0}\t{1}",
        "Q{0}\t{1}",
        "ANNA\t{1}",
        "[ ]\t{1}",
        "Anna:\t{1}",
        "1/7/24, 10:0{0}:10 AM - Anna: {1}",
        "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n",
    ],
)
@pytest.mark.parametrize("full_stop", [".", ""])
def test_transcripts_and_lists_are_checked(run_command, tmp_path, write, template, full_stop):
    lines = [TYPO[:-2], "We went home after that", "It was late", "Nobody said a word", "It rained all night", "Yes"]
    write(tmp_path, {"a.txt": "\n".join(template.format(i, line + full_stop) for i, line in enumerate(lines, 1))})
    assert "widnow" in run_command("check .")[1]


def test_skipped_files_are_counted_and_listed(run_command, tmp_path, write):
    write(tmp_path, {"a.md": CLEAN, "data.txt": "1,2\n" * 9, "LICENSE.md": "", "build/a.md": "", ".git/HEAD": ""})
    assert run_command("check .") == (0, "", "ngram-ls: skipped 2 files and 1 folder; --list-skipped names them\n")
    assert "skipped data.txt: data, not prose" in run_command("check . --list-skipped")[2]


def test_invalid_setting_exits_2_after_checking(run_command, tmp_path, write):
    for settings in ('sensitivty = "high"', "exclude = [“x”]", 'base-model = "missing.arpa"'):
        write(tmp_path, {"a.md": TYPO, "ngram-ls.toml": settings})
        status, output, _ = run_command("check .")
        assert (status, "widnow" in output) == (2, True)


def test_run_without_documents_fails_except_in_the_hook(run_command, tmp_path, write):
    assert run_command("check .")[0] == run_command("check . --force-exclude")[0] == 2
    write(tmp_path, {"a.md": TYPO, "ngram-ls.toml": 'exclude = ["a.md"]'})
    assert run_command("check .")[0] == 2
    assert run_command("check --no-personal --force-exclude a.md")[0] == 0


def test_unmarked_directory_is_cached_only_if_named(run_command, tmp_path, write, monkeypatch):
    write(tmp_path, {"diary/may.md": "We met Vexmoor. Later Vexmoor left.", "diary/june.md": CLEAN})
    monkeypatch.chdir(tmp_path / "diary")
    run_command("check june.md")
    assert "Vexmoor" in run_command("complete Vexm")[1]
    assert not is_cached("Vexmoor")
    for checked, current in (("diary", "."), (".", "diary")):
        monkeypatch.chdir(tmp_path / checked)
        run_command("check .")
        assert is_cached("Vexmoor")
        monkeypatch.chdir(tmp_path / current)
        assert run_command("forget")[1].startswith("Erased")
        assert not is_cached("Vexmoor")


@pytest.mark.parametrize(
    "line", ["train a.md -o {}", "train a.md -o m.model --counts {}", "report a.md -o {}", "convert base.model {}"]
)
@pytest.mark.parametrize("name", ["refs.bib", "index.html", "x.model", "x.arpa", "x.arpa.gz"])
def test_output_replaces_only_its_own_kind(run_command, tmp_path, write, line, name):
    content = "ngram-ls is described in @book{key}\n"
    write(tmp_path, {"a.md": CLEAN, name: content})
    run_command("train a.md -o base.model")
    status, _, errors = run_command(line.format(name))
    assert (status, "--force" in errors, Path(name).read_text()) == (2, True, content)
    assert run_command(line.format(name) + " --force")[0] == run_command(line.format(name))[0] == 0


def test_globs_are_expanded(run_command, tmp_path, write):
    write(tmp_path, {"a.md": TYPO, "[a].md": CLEAN, "docs/b.md": "We will recieve it."})
    assert len(run_command("check **/*.md")[1].splitlines()) == 2
    assert run_command("check [a].md")[0] == run_command("train *.md -o m.model")[0] == 0
    assert run_command("check *.rst")[0] == 2


def test_redirected_output_is_utf8_under_an_ansi_code_page(tmp_path, write, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a.md": f"Łódź 漢. {TYPO}"}))
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    main(["check", "a.md", "--format", "full"])
    assert "Łódź 漢" in stream.buffer.getvalue().decode()


def test_editors_get_real_paths_when_app_data_is_redirected(home, link, monkeypatch, write):
    redirected = write(home / "Packages/Python/LocalCache", {"bin/ngram-ls": "", "bin/ngram-ls.exe": ""})
    (redirected / "bin/ngram-ls").chmod(0o755)
    link(Path(os.environ["XDG_DATA_HOME"]), redirected)
    assert f"runtimepath:append([[{redirected}" in neovim.install_plugin()
    program = str(Path(os.environ["XDG_DATA_HOME"], "bin/ngram-ls"))
    monkeypatch.setattr("shutil.which", lambda *_, **__: program)
    monkeypatch.setattr(sys, "platform", "win32")
    assert build_server_record().decode().strip() == str(redirected / "bin/ngram-ls")
