import subprocess
import sys

import pytest

from ngram_ls import Engine


@pytest.fixture(autouse=True)
def fallback_directory(tmp_path_factory, monkeypatch):
    """The temporary directory, which contains the fallback cache."""
    fallback_directory = tmp_path_factory.mktemp("spare")
    monkeypatch.setenv("TMPDIR", str(fallback_directory))
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    return fallback_directory


@pytest.fixture
def root(tmp_path, write):
    """A workspace whose documents contain the name Vexmoor."""
    documents = {"a.md": "We met Vexmoor at noon. Later Vexmoor left.", "b.md": "We waited for Vexmoor."}
    return write(tmp_path / "book", documents)


@pytest.fixture
def get_completions():
    def get_completions(engine: Engine, text="We waited for Vexm"):
        return [suggestion.text for suggestion in engine.complete(engine.open(text))]

    return get_completions


@pytest.fixture
def start_process():
    """Runs code in another process, with `Engine` imported and the arguments in `args`."""

    def start_process(code, *arguments):
        program = f"import os, sys\nfrom ngram_ls import Engine\nargs = sys.argv[1:]\n{code}"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    return start_process


@pytest.fixture
def kill_mid_write(start_process):
    """Run code in another process, and kill it just before its nth atomic file replacement."""

    def kill_mid_write(code, nth, *arguments):
        pause = (
            "import itertools, sys\ncount = itertools.count(1)\n"
            "sys.addaudithook(lambda event, _: event == 'os.rename'"
            f" and next(count) == {nth} and (print('writing', flush=True), input()))\n"
        )
        with start_process(pause + code, *arguments) as process:
            assert process.stdout.readline() == "writing\n"
            process.kill()

    return kill_mid_write
