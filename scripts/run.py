"""Sets up a private environment in .venv, then runs the demonstration or the tests. It needs only Python and git.

python scripts/run.py demo
python scripts/run.py test [PYTEST ARGUMENTS]
python scripts/run.py setup
"""

import hashlib
import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN_DIRECTORY = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
NEURAL_LOCK_PATH = "requirements/neural.txt"
DEMO_COMMANDS = [
    ["complete", "We climbed to the top of the "],
    ["complete", "The boat was late, and Ma"],
    ["check", "draft.md"],
    ["perplexity", "draft.md", "03-fog.md"],
]
EXIT_FINDINGS = 1
# tests/editors/conftest.py groups the tests that share an editor or a server, and orders the slowest groups first.
PYTEST_OPTIONS = ["--numprocesses=2", "--dist=loadgroup", "--no-loadscope-reorder"]


def install_package(*lock_names: str) -> None:
    """Install the package in .venv, with the locked versions of its libraries and of those in `lock_names`."""
    if not (BIN_DIRECTORY.parent / "pyvenv.cfg").exists():
        print("Setting up .venv, which takes a minute the first time.", flush=True)
        venv.create(BIN_DIRECTORY.parent, with_pip=True)
    lock_paths = [f"requirements/{name}.txt" for name in ("runtime", *lock_names)]
    inputs = b"".join((ROOT / path).read_bytes() for path in ("pyproject.toml", NEURAL_LOCK_PATH, *lock_paths))
    stamp_path = BIN_DIRECTORY.parent / "installed.sha256"
    stamp = hashlib.sha256(bytes(ROOT) + inputs).hexdigest()
    if stamp_path.exists() and stamp_path.read_text() == stamp:
        return
    pip = [BIN_DIRECTORY / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*pip, *(f"--requirement={path}" for path in lock_paths)], cwd=ROOT, check=True)
    subprocess.run([*pip, "--editable", "."], cwd=ROOT, check=True)
    neural_command = [*pip, "--only-binary=:all:", f"--requirement={NEURAL_LOCK_PATH}"]
    if subprocess.run(neural_command, cwd=ROOT, capture_output=True, check=False).returncode:
        print("ONNX Runtime could not be installed, so grammar is not checked. The rest works.", flush=True)
    else:
        stamp_path.write_text(stamp)


def run_demo() -> int:
    install_package()
    sample = ROOT / "ngram_ls" / "sample"
    print(f"Learning from {sample}", flush=True)
    for arguments in DEMO_COMMANDS:
        print(f"\n$ ngram-ls {shlex.join(arguments)}", flush=True)
        status = subprocess.run([BIN_DIRECTORY / "ngram-ls", *arguments], cwd=sample, check=False).returncode
        if status > EXIT_FINDINGS:
            return status
    return 0


def run_tests(arguments: list[str]) -> int:
    install_package("development")
    command = [BIN_DIRECTORY / "python", "-m", "pytest", *PYTEST_OPTIONS, *arguments]
    # OpenBLAS's idle threads spin, and would take CPU time from the other worker.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode


def run_action(action: str, arguments: list[str]) -> int:
    if action == "demo":
        return run_demo()
    if action == "test":
        return run_tests(arguments)
    install_package("development")
    return 0


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ngram-ls needs Python 3.11 or later.")
    if sys.argv[1:2] not in (["demo"], ["test"], ["setup"]):
        sys.exit(__doc__)
    try:
        sys.exit(run_action(sys.argv[1], sys.argv[2:]))
    except subprocess.CalledProcessError:
        sys.exit("The packages could not be installed: see pip's message above.")
