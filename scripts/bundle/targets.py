"""The platforms that an extension is built for, and the layout of the server on each."""

import platform
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = ROOT / "build" / "bundle"
PYTHON_VERSION = "3.13"
"""The newest for which ONNX Runtime has a wheel on all targets."""


@dataclass(frozen=True)
class Target:
    name: str
    """VS Code's name for the platform."""
    conda_platform: str
    wheel_platform: str
    """As uv names it."""

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("win32")

    @property
    def executable(self) -> str:
        """Python's path in the server's directory. The extension's server-path.ts has it too."""
        return "python.exe" if self.is_windows else "bin/python3"

    @property
    def standard_library(self) -> str:
        return "Lib" if self.is_windows else f"lib/python{PYTHON_VERSION}"

    @property
    def extension_modules(self) -> str:
        return "DLLs" if self.is_windows else f"{self.standard_library}/lib-dynload"

    @property
    def site_packages(self) -> str:
        return f"{self.standard_library}/site-packages"


TARGETS = {
    target.name: target
    for target in (
        Target("linux-x64", "linux-64", "x86_64-manylinux_2_28"),
        Target("linux-arm64", "linux-aarch64", "aarch64-manylinux_2_28"),
        Target("win32-x64", "win-64", "x86_64-pc-windows-msvc"),
        Target("darwin-arm64", "osx-arm64", "aarch64-apple-darwin"),
        Target("darwin-x64", "osx-64", "x86_64-apple-darwin"),
    )
}


def get_host_target() -> Target:
    system = {"Linux": "linux", "Darwin": "darwin", "Windows": "win32"}[platform.system()]
    architecture = "arm64" if platform.machine().lower() in ("aarch64", "arm64") else "x64"
    return TARGETS[f"{system}-{architecture}"]
