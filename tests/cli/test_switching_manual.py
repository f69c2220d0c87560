"""Runs the commands of docs/switching.md."""

from pathlib import Path

from tests.cli.test_check_workflow import requires_git, run_git
from tests.cli.test_manual import read_code_blocks

FILES = {
    "cspell.json": '{"words": ["kubelet", "etcd"], "flagWords": ["hte->the"], "ignorePaths": ["dist"]}',
    ".vale.ini": "StylesPath = .vale\nVocab = Docs\n",
    ".vale/config/vocabularies/Docs/accept.txt": "[Ww]ebhooks?\nGitHub\n[Pp]y.*\n",
    ".vale/config/vocabularies/Docs/reject.txt": "whitelist\n",
    ".harper-dictionary.txt": "Vexmoor\n",
    "guide.md": "The kubelet did not recieve the file from Github.\nAdd it to the whitelist.\nThen start again.\n",
}


@requires_git
def test_commands(run_cli, write):
    write(Path(), FILES)
    for arguments in ("init", "add .", "commit -m First", "update-ref refs/remotes/origin/main HEAD"):
        run_git(*arguments.split())
    for example in "".join(read_code_blocks("switching.md", "console")).split("$ ngram-ls ")[1:]:
        line, _, expected_output = example.partition("\n")
        assert run_cli(line)[:2] == (int(line.startswith("check") and bool(expected_output)), expected_output)
