"""Sets up a private environment in .venv, then runs the demonstration or the tests. It needs only Python and git.

python scripts/run.py demo
python scripts/run.py test [PYTEST ARGUMENTS]
"""

import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN_DIRECTORY = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
DEMO_COMMANDS = [
    ["complete", "We climbed to the top of the "],
    ["complete", "The boat was late, and Ma"],
    ["check", "draft.md"],
    ["perplexity", "draft.md", "03-fog.md"],
]
EXIT_FINDINGS = 1
# The tests of a file share an editor or a server. tests/editors/conftest.py orders the slowest files first.
PYTEST_OPTIONS = ["--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"]


def install_package(extras: str) -> None:
    if not (BIN_DIRECTORY.parent / "pyvenv.cfg").exists():
        print("Setting up .venv, which takes a minute the first time.", flush=True)
        venv.create(BIN_DIRECTORY.parent, with_pip=True)
    pip = [BIN_DIRECTORY / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT, check=True)


def run_demo() -> int:
    install_package("")
    sample = ROOT / "ngram_ls" / "sample"
    print(f"Learning from {sample}", flush=True)
    for arguments in DEMO_COMMANDS:
        print(f"\n$ ngram-ls {shlex.join(arguments)}", flush=True)
        status = subprocess.run([BIN_DIRECTORY / "ngram-ls", *arguments], cwd=sample, check=False).returncode
        if status > EXIT_FINDINGS:
            return status
    return 0


def run_tests(arguments: list[str]) -> int:
    install_package("[dev,editors]")
    command = [BIN_DIRECTORY / "python", "-m", "pytest", *PYTEST_OPTIONS, *arguments]
    return subprocess.run(command, cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ngram-ls needs Python 3.11 or later.")
    if sys.argv[1:2] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    try:
        sys.exit(run_demo() if sys.argv[1] == "demo" else run_tests(sys.argv[2:]))
    except subprocess.CalledProcessError:
        sys.exit("The packages could not be installed: see pip's message above.")
