"""The dependencies have wheels on every platform that the README names. It needs PyPI: set NGRAM_LS_TEST_DOWNLOAD=1."""

import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from packaging.requirements import Requirement

from requirements.hatch_metadata import list_dependencies
from scripts.lock import LOCK_DIRECTORY, read_requirement_groups


class Platform(NamedTuple):
    uv_name: str
    tag: str
    sys_platform: str
    platform_machine: str
    platform_release: str
    newest_onnx_python: int
    """The minor version of the newest Python that gets ONNX Runtime, or 0."""
    macos_version: str = ""


PLATFORMS = [
    Platform("x86_64-manylinux_2_28", "manylinux_2_27_x86_64", "linux", "x86_64", "6.8.0-22.1-generic", 14),
    Platform("aarch64-manylinux_2_28", "manylinux_2_27_aarch64", "linux", "aarch64", "6.6.31+rpt-rpi-v8", 14),
    Platform("x86_64-unknown-linux-musl", "musllinux_1_2_x86_64", "linux", "x86_64", "6.6.58-0-lts", 0),
    Platform("aarch64-unknown-linux-musl", "musllinux_1_2_aarch64", "linux", "aarch64", "6.6.58-0-lts", 0),
    Platform("x86_64-pc-windows-msvc", "win_amd64", "win32", "AMD64", "11", 14),
    Platform("aarch64-pc-windows-msvc", "win_arm64", "win32", "ARM64", "11", 14),
    Platform("aarch64-apple-darwin", "macosx_12_0_arm64", "darwin", "arm64", "21.6.0", 0, "12.0"),
    Platform("aarch64-apple-darwin", "macosx_13_0_arm64", "darwin", "arm64", "22.6.0", 13, "13.0"),
    Platform("aarch64-apple-darwin", "macosx_14_0_arm64", "darwin", "arm64", "23.6.0", 14, "14.0"),
    Platform("x86_64-apple-darwin", "macosx_12_0_x86_64", "darwin", "x86_64", "21.6.0", 0, "12.0"),
    Platform("x86_64-apple-darwin", "macosx_15_0_x86_64", "darwin", "x86_64", "24.6.0", 13, "15.0"),
]
COMBINATIONS = [
    pytest.param(platform, minor, id=f"{platform.tag}-3.{minor}")
    for platform in PLATFORMS
    for minor in range(11, 16)
    if (platform.tag, minor) != ("win_arm64", 11)  # PyYAML has no wheel, and python.org's build was experimental.
]


def list_requirements(platform, minor):
    """Return the requirements that an installer on `platform` with Python 3.`minor` sees, without markers."""
    groups = read_requirement_groups()
    environment = platform._asdict() | {"python_version": f"3.{minor}"}
    requirements = map(Requirement, list_dependencies(groups["runtime"], groups["neural"], [platform.tag]))
    return [
        f"{requirement.name}{requirement.specifier}"
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate(environment)
    ]


def test_onnx_runtime_is_required_exactly_where_it_has_wheels():
    for platform, minor in (combination.values for combination in COMBINATIONS):
        is_required = any(name.startswith("onnxruntime") for name in list_requirements(platform, minor))
        assert is_required == (minor <= platform.newest_onnx_python), (platform, minor)


@pytest.mark.skipif(not os.environ.get("NGRAM_LS_TEST_DOWNLOAD"), reason="set NGRAM_LS_TEST_DOWNLOAD=1 to ask PyPI")
@pytest.mark.parametrize("platform, minor", COMBINATIONS)
def test_ranges_and_locks_resolve_to_wheels(platform, minor, tmp_path, tmp_path_factory):
    (tmp_path / "ranges.txt").write_text("\n".join(list_requirements(platform, minor)))
    lock_options = ["--no-deps", f"--requirements={LOCK_DIRECTORY}/runtime.txt"]
    if minor <= platform.newest_onnx_python:
        lock_options.append(f"--requirements={LOCK_DIRECTORY}/neural.txt")
    command = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--target=target", "--only-binary=:all:"]
    command += [f"--python-platform={platform.uv_name}", f"--python-version=3.{minor}"]
    command += [f"--cache-dir={tmp_path_factory.getbasetemp() / 'uv'}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": platform.macos_version}
    for options in (["--requirements=ranges.txt"], lock_options):
        result = subprocess.run([*command, *options], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
