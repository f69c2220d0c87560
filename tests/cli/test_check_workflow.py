"""The options of `check` for a team: baselines, revisions, fixes and CI output."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

from ngram_ls import Engine, NgramError
from ngram_ls.cli.sarif import build_rule
from ngram_ls.proofreading.findings import Code
from ngram_ls.workspace.document_writer import replace_document_text
from ngram_ls.workspace.settings import KEYS

TYPO = "We did not recieve the letter.\n"
FIXED = "We did not receive the letter.\n"
OTHER_TYPO = "It runs in a new enviroment.\n"
ACCEPTED = Path(".ngram-ls/accepted.txt")
requires_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def run_git(*arguments, stdin=None):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, input=stdin)


def get_locations(output):
    return [":".join(line.split(":")[:2]) for line in output.splitlines()]


def test_baseline_reports_only_new_findings_and_is_pruned(run_cli, write):
    write(Path(), {"a.md": TYPO, "b.md": OTHER_TYPO, "c  d.md": "It is the the end."})
    assert run_cli("check --accept-all .") == (0, "", "ngram-ls: accepted 3 findings\n")
    write(Path(), {"a.md": f"{OTHER_TYPO}\n{TYPO}"})
    assert get_locations(run_cli("check --no-personal .")[1]) == ["a.md:1"]
    write(Path(), {"a.md": FIXED})
    Path("b.md").unlink()
    assert run_cli("check --prune a.md") == (0, "", "ngram-ls: removed 2 stale accepted findings\n")
    assert ACCEPTED.read_text().splitlines()[1:] == ["c d.md: repeated-word: is the the end"]


@pytest.mark.parametrize(("option", "status"), [("", 0), ("--no-personal", 1)])
def test_baseline_never_quotes_an_ignored_file(run_cli, write, option, status):
    write(Path(), {"a.md": TYPO, "private/b.md": OTHER_TYPO, ".gitignore": "private/"})
    run_cli(f"check --accept-all {option} . private")
    assert ("recieve" in ACCEPTED.read_text(), "enviroment" in ACCEPTED.read_text()) == (True, False)
    assert run_cli("check private/b.md")[0] == status


@requires_git
def test_since_reports_only_changed_lines(run_cli, write):
    write(Path(), {"a.md": f"{TYPO}\n", "old.md": "We can acheive it.\n", "same.md": "It is the the end."})
    run_git("init", "-qb", "main")
    run_git("add", ".")
    run_git("commit", "-m", "First")
    run_git("branch", "topic")
    write(Path(), {"same.md": "It is the end."})
    run_git("commit", "-am", "Only on main")
    run_git("checkout", "topic")
    run_git("mv", "old.md", "moved.md")
    write(Path(), {"a.md": f"{OTHER_TYPO}\n{TYPO}\n".replace("\n", "\r\n"), "new.md": "We are seperate."})
    assert get_locations(run_cli("check . --since main")[1]) == ["a.md:1", "new.md:1"]
    for reference in ("missing", "--output=x"):
        status, _, errors = run_cli(f"check . --since={reference}")
        assert (status, "no revision" in errors) == (2, True)


@pytest.mark.parametrize(("level", "status"), [("hint", 1), ("warning", 1), ("error", 0), ("never", 0)])
def test_fail_on(run_cli, write, level, status):
    write(Path(), {"a.md": TYPO, "ngram-ls.toml": 'severity.spelling = "warning"'})
    assert run_cli(f"check a.md --fail-on {level}")[0] == status


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_fix_keeps_bytes_and_permissions(run_cli, write, bom, encoding):
    template = bom + "# The café’s “menu”\r\n\r\nIt runs in a new {}. It is the the end.\n\rThat is all."
    path = write(Path(), {"a.md": template.format("enviroment").encode(encoding)}) / "a.md"
    path.chmod(0o750)
    mode = path.stat().st_mode
    status, output, _ = run_cli("check --fix a.md")
    assert (path.read_bytes(), path.stat().st_mode) == (template.format("environment").encode(encoding), mode)
    assert (status, output) == run_cli("check a.md")[:2]
    assert sorted(child_path.name for child_path in Path().iterdir()) == ["a.md", "ngram-ls.toml"]


def test_fix_corrects_a_misspelling_that_is_in_every_file(run_cli, write):
    write(Path(), {f"{name}.md": f"They did not recieve the {name}." for name in ("letter", "parcel", "form", "bill")})
    assert run_cli("check --fix .") == (0, "", "ngram-ls: fixed 4 findings in 4 files\n")


def test_fix_keeps_a_notebook_valid(run_cli, write):
    notebook = {"cells": [{"cell_type": "markdown", "source": ['The "café"\n', TYPO]}], "nbformat": 4}
    write(Path(), {"a.ipynb": json.dumps(notebook)})
    run_cli("check --fix a.ipynb")
    assert json.loads(Path("a.ipynb").read_text())["cells"][0]["source"] == ['The "café"\n', FIXED]


def test_write_refuses_a_changed_or_read_only_file(tmp_path, write, monkeypatch):
    path = write(tmp_path, {"a.md": OTHER_TYPO}) / "a.md"
    with pytest.raises(NgramError, match="has changed"):
        replace_document_text(path, TYPO, FIXED)
    monkeypatch.setattr("os.fsync", lambda _: path.write_text("Saved meanwhile."))
    with pytest.raises(NgramError, match="has changed"):
        Engine(None).fix_file(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("Saved meanwhile.", [path])
    path.chmod(0o444)
    with pytest.raises(NgramError, match="read-only"):
        replace_document_text(path, "Saved meanwhile.", FIXED)


def test_fix_follows_a_named_link(run_cli, write, link, tmp_path):
    link(tmp_path / "link.md", write(tmp_path, {"a.md": TYPO}) / "a.md")
    assert run_cli("check --fix link.md")[0] == 0
    assert (Path("link.md").is_symlink(), Path("a.md").read_text()) == (True, FIXED)


@requires_git
def test_diff_is_a_patch_of_what_fix_writes(run_cli, write):
    source = f"\ufeffCafé\r\n\r\n{TYPO[:-1]}".encode()
    write(Path(), {"docs/a.md": source})
    status, patch, _ = run_cli("check --diff .")
    assert (status, Path("docs/a.md").read_bytes()) == (1, source)
    run_git("apply", stdin=patch.encode())
    assert Path("docs/a.md").read_bytes() == source.replace(b"recieve", b"receive")
    assert run_cli("check --diff .")[:2] == (0, "")


def test_interactive_keys(run_cli, write):
    lines = [TYPO, "It is the the end.\n", "We went to to town.\n", "I like it it seems.\n", "We saw qzxwvk there.\n"]
    write(Path(), {"a.md": "\n".join([*lines, "That is a a fact.\n"])})
    status, output, _ = run_cli("check --interactive a.md", stdin="?\nf\na\ns\nw\nq\n")
    assert Path("a.md").read_text().startswith(f"{FIXED}\nIt is the end.\n\nWe went to to town.")
    assert "qzxwvk" in Path(".ngram-ls/words.txt").read_text()
    assert (status, get_locations(output)) == (1, ["a.md:7", "a.md:11"])
    assert run_cli("check a.md")[1] == output


def test_sarif(run_cli, write):
    write(Path(), {"my docs/é.md": f"😀 {TYPO}"})
    (run,) = json.loads(run_cli("check . --format sarif")[1])["runs"]
    (result,) = run["results"]
    region = {"startLine": 1, "startColumn": 14, "endLine": 1, "endColumn": 21}
    location = {"artifactLocation": {"uri": "my%20docs/%C3%A9.md"}, "region": region}
    assert (result["ruleId"], result["locations"]) == ("spelling", [{"physicalLocation": location}])
    replacement = {"deletedRegion": region, "insertedContent": {"text": "receive"}}
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [replacement]
    assert (run["columnKind"], run["tool"]["driver"]["rules"][0]["id"]) == ("unicodeCodePoints", "spelling")


@pytest.mark.parametrize("code", get_args(Code))
def test_sarif_rule_has_what_github_requires(code):
    rule = build_rule(code)
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))


@pytest.mark.parametrize("directory, argument", [("repo/docs", "."), ("repo/other", "../docs/sub/a.md"), (".", "repo")])
def test_ci_paths_start_at_the_repository_root(run_cli, write, monkeypatch, directory, argument):
    write(Path("repo"), {".git/HEAD": "", "docs/ngram-ls.toml": "", "docs/sub/a.md": TYPO, "other/b.txt": ""})
    monkeypatch.chdir(directory)
    (result,) = json.loads(run_cli(f"check {argument} --format sarif")[1])["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/sub/a.md"
    assert run_cli(f"check {argument} --format github")[1].startswith("::warning file=docs/sub/a.md,")


def test_settings_schema(run_cli):
    schema = json.loads(run_cli("schema")[1])
    published = json.loads((Path(__file__).parents[2] / "docs/ngram-ls.schema.json").read_text())
    assert published == schema, "run `ngram-ls schema > docs/ngram-ls.schema.json`"
    assert list(schema["properties"]) == [*KEYS, "workspaces"]
    validator = jsonschema.Draft7Validator(schema)
    validator.check_schema(schema)
    assert validator.is_valid({"terms": {"a": False}, "exclude": ["x"], "workspaces": {"~/a": {"english": "gb"}}})
    assert not any(map(validator.is_valid, [{"english": "uk"}, {"exlude": []}, {"severity": {"spelling": 1}}]))


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
def test_bash_completion(run_cli):
    script = run_cli("completions bash")[1]
    script += '\nCOMP_WORDS=(ngram-ls check --acc); COMP_CWORD=2; _shtab_ngram_ls; echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout == "--accept-all\n"
