"""The driver of the seeded fuzzers, whose targets are too slow or too vectorized for coverage guidance."""

import argparse
import itertools
import os
import random
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import build_environment

SLOW_CASE_SECONDS = 2
"""Of CPU time. A case has a few kilobytes of input at most."""


def create_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="the CPU time to use")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first case")
    return parser


@contextmanager
def use_temporary_home() -> Iterator[Path]:
    """Yield an empty directory, and keep caches and personal settings in it."""
    with TemporaryDirectory() as name:
        environment = build_environment(Path(name))
        os.environ.clear()
        os.environ.update(environment)
        yield Path(name)


def run_cases(run_case: Callable[[random.Random], None], first_seed: int, seconds: float) -> int:
    """Run cases for `seconds` of CPU time. Print slow cases and distinct failures, and return 1 if any failed."""
    warnings.simplefilter("error", RuntimeWarning)
    failure_locations = set()
    deadline = time.process_time() + seconds
    for seed in itertools.count(first_seed):
        start_time = time.process_time()
        try:
            run_case(random.Random(seed))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (frame.filename, frame.lineno) not in failure_locations:
                failure_locations.add((frame.filename, frame.lineno))
                print(f"--seed {seed} failed:\n{traceback.format_exc(-4)}", flush=True)
        if (elapsed_seconds := time.process_time() - start_time) > SLOW_CASE_SECONDS:
            print(f"--seed {seed} took {elapsed_seconds:.1f} s", flush=True)
        if time.process_time() > deadline:
            break
    print(f"{seed + 1 - first_seed} cases, {len(failure_locations)} distinct failures")
    return int(bool(failure_locations))
