"""Pins and fetches conda-forge's build of CPython and of the C libraries that it links to."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.bundle.targets import BUILD_DIRECTORY, PYTHON_VERSION, ROOT, TARGETS, Target

LOCK_PATH = ROOT / "requirements" / "interpreter.json"
# Python's other dependencies serve modules that the bundle omits, such as tkinter, sqlite3 and readline.
_PACKAGE_NAMES = {
    "bzip2",
    "libexpat",
    "libffi",
    "liblzma",
    "libmpdec",
    "libuuid",
    "libzlib",
    "openssl",
    "python",
    "ucrt",
    "vc14_runtime",
}
_LOCKED_FIELDS = ("version", "build", "license", "sha256")
# The oldest systems that VS Code supports.
_SYSTEM_VERSIONS = {"CONDA_OVERRIDE_GLIBC": "2.28", "CONDA_OVERRIDE_OSX": "12.0"}


def update_lock() -> None:
    """Pin the newest packages for every target."""
    lock = {}
    for target in TARGETS.values():
        python = f"python={PYTHON_VERSION}.*=*cp{PYTHON_VERSION.replace('.', '')}"
        records = json.loads(_run_micromamba(target, "--dry-run", "--json", python))["actions"]["LINK"]
        lock[target.name] = {
            record["name"]: {field: record[field] for field in _LOCKED_FIELDS}
            for record in records
            if record["name"] in _PACKAGE_NAMES
        }
    LOCK_PATH.write_text(json.dumps(lock, indent=2, sort_keys=True) + "\n")


def read_lock(target: Target) -> dict[str, dict[str, str]]:
    """Return the locked fields of each package of `target`, by name."""
    return json.loads(LOCK_PATH.read_text())[target.name]


def extract_package(target: Target, name: str, output_directory: Path) -> Path:
    """Extract the locked package `name` to `output_directory`, and return that.

    The files stay as they were built. An installation would write its own path into them, which breaks macOS's
    signatures, and Python finds its libraries relative to its executable anyway.
    """
    lock = read_lock(target)
    file_name = "{name}-{version}-{build}.conda".format(name=name, **lock[name])
    cache_directory = _get_cache_directory(target)
    if not any(cache_directory.rglob(file_name)):
        specs = [f"{package}={fields['version']}={fields['build']}" for package, fields in lock.items()]
        _run_micromamba(target, "--download-only", "--no-deps", *specs)
    archive = next(cache_directory.rglob(file_name))
    if hashlib.sha256(archive.read_bytes()).hexdigest() != lock[name]["sha256"]:
        raise SystemExit(f"{archive} does not have the SHA-256 checksum in {LOCK_PATH}")
    shutil.rmtree(output_directory, ignore_errors=True)
    subprocess.run(["micromamba", "package", "extract", archive, output_directory], check=True, capture_output=True)
    return output_directory


def _get_cache_directory(target: Target) -> Path:
    return BUILD_DIRECTORY / "downloads" / target.name


def _run_micromamba(target: Target, *arguments: str) -> bytes:
    """Return the output of `micromamba create` with `arguments`, for a temporary environment."""
    environment = os.environ | _SYSTEM_VERSIONS | {"CONDA_PKGS_DIRS": str(_get_cache_directory(target))}
    with TemporaryDirectory() as directory:
        command = ["micromamba", "create", "--yes", "--quiet", f"--prefix={directory}/environment"]
        command += [f"--platform={target.conda_platform}", "--override-channels", "--channel=conda-forge"]
        return subprocess.check_output([*command, *arguments], env=environment)
