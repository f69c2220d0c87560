"""The input text, temporary workspaces, timers and table rows that the speed benchmarks share."""

import json
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import cycle
from pathlib import Path
from string import ascii_letters, ascii_lowercase
from typing import NamedTuple

from benchmarks.client import SERVE, Server, build_environment
from ngram_ls.text.files import read_text
from ngram_ls.text.formats import PLAIN, detect_format

NGRAM_LS = shlex.split(SERVE)[0]
NOT_INSTALLED = "not installed"
Command = Sequence[str | Path]
DEFAULT_TIMEOUT_SECONDS = 300

# This runs in a small process of its own, because a child's peak memory starts from its parent's.
_MEASURE_SCRIPT = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
for command in json.loads(sys.argv[1]):
    # Without a pipe to wait on, a timeout makes `run` poll every 50 ms.
    process = subprocess.run(command, stdout=subprocess.PIPE, timeout=float(sys.argv[2]))
    has_findings = process.returncode in (1, 3) and process.stdout
    if process.returncode and not has_findings:
        sys.exit(f"{' '.join(command[:2])} exited with status {process.returncode}")
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
"""


class Row(NamedTuple):
    path: str
    result: str
    reference: str = ""
    ratio: str = ""

    def format_markdown(self) -> str:
        return f"| {' | '.join(self)} |"


class ResourceUsage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """The peak resident size of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.peak_mb:.0f} MB"


class Corpus:
    """The documents in `directory`, with every tenth one held out."""

    def __init__(self, directory: Path) -> None:
        self.paths = sorted(path for path in directory.rglob("*") if path.is_file() and detect_format(path))
        self.held_out_paths = self.paths[::10]
        self.training_paths = [path for index, path in enumerate(self.paths) if index % 10]

    @cached_property
    def held_out_prose(self) -> str:
        return extract_prose(self.held_out_paths)

    @cached_property
    def training_prose(self) -> str:
        return extract_prose(self.training_paths)

    @cached_property
    def paragraphs(self) -> list[str]:
        """The prose of all documents, the held-out ones first."""
        return f"{self.held_out_prose}\n{self.training_prose}".splitlines()

    def take_paragraphs(self, word_count: int, encipher: bool = False, include_held_out: bool = True) -> list[str]:
        """Return paragraphs with `word_count` words in total, repeating the corpus as needed.

        With `encipher`, each repetition has a random permutation of the alphabet, so that its n-grams are new.
        """
        rng = random.Random(0)
        table = {}
        paragraphs = []
        source_paragraphs = self.paragraphs if include_held_out else self.training_prose.splitlines()
        for index, paragraph in cycle(enumerate(source_paragraphs)):
            if word_count <= 0:
                break
            if encipher and index == 0 and paragraphs:
                alphabet = "".join(rng.sample(ascii_lowercase, len(ascii_lowercase)))
                table = str.maketrans(ascii_letters, alphabet + alphabet.upper())
            words = paragraph.split()[:word_count]
            paragraphs.append(" ".join(words).translate(table))
            word_count -= len(words)
        return paragraphs


class Workspace:
    """A workspace root and a home directory, both inside the temporary `directory`."""

    def __init__(self, directory: Path, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS) -> None:
        self.timeout_seconds = timeout_seconds
        self.directory = directory
        self.root = directory / "workspace"
        self.home = directory / "home"
        self.root.mkdir(parents=True)
        self.home.mkdir()
        (self.root / "ngram-ls.toml").touch()

    def write_file(self, name: str, text: str) -> Path:
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def copy_files(self, paths: Sequence[Path]) -> list[Path]:
        return [Path(shutil.copyfile(path, self.root / f"{index}-{path.name}")) for index, path in enumerate(paths)]

    def clear_home(self) -> None:
        """Delete the home directory's contents, including every cache."""
        shutil.rmtree(self.home)
        self.home.mkdir()

    @contextmanager
    def start_server(self) -> Iterator[Server]:
        """Yield a server that has finished training on the workspace."""
        with Server(SERVE, self.root, self.home) as server:
            server.wait_until_indexed()
            yield server

    def measure_commands(self, *commands: Command, stdin: str = "") -> ResourceUsage:
        """Return the total usage of running `commands` in the root. Exit status 1, or LTeX's 3, means findings."""
        arguments = [json.dumps(commands, default=str), str(self.timeout_seconds)]
        process = subprocess.run(
            [sys.executable, "-c", _MEASURE_SCRIPT, *arguments],
            cwd=self.root,
            env=build_environment(self.home),
            input=stdin.encode(),
            capture_output=True,
        )
        if process.returncode or b"Traceback (most" in process.stderr:
            raise RuntimeError(process.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return ResourceUsage(*map(float, process.stdout.split()))

    def time_command(self, *arguments: str | Path) -> float:
        """Return the seconds that `ngram-ls` takes with `arguments`."""
        return self.measure_commands([NGRAM_LS, *arguments]).seconds


def extract_prose(paths: Sequence[Path]) -> str:
    """Return the words and common punctuation of the documents at `paths`, one paragraph per line."""
    masks = "\n".join((detect_format(path) or PLAIN).mask_source(read_text(path)) for path in paths)
    lines = (" ".join(re.findall(r"[\w'’.,;:?!-]+", line)) for line in masks.splitlines())
    return "\n".join(filter(None, lines))


def time_call(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def compute_percentiles(seconds: Sequence[float]) -> tuple[float, float]:
    """Return the median and the 99th percentile of `seconds`."""
    return statistics.median(seconds), statistics.quantiles(seconds, n=100, method="inclusive")[-1]


def format_percentiles(seconds: Sequence[float]) -> str:
    p50, p99 = compute_percentiles(seconds)
    return f"p50 {1000 * p50:.1f} ms, p99 {1000 * p99:.1f} ms"


def compare_seconds(path: str, seconds: float, reference_name: str, reference_seconds: float | None) -> Row:
    """Return a row with the speed-up over `reference_seconds`, which is None for a peer that is not installed."""
    if reference_seconds is None:
        return Row(path, f"{seconds:.2f} s", f"{reference_name}: {NOT_INSTALLED}")
    ratio = f"{reference_seconds / seconds:.2f}× the speed"
    return Row(path, f"{seconds:.2f} s", f"{reference_name}: {reference_seconds:.2f} s", ratio)
