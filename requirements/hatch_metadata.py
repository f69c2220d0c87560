"""Computes the package's dependencies: those in pyproject.toml, and the `neural` extra wherever it has wheels.

ONNX Runtime has no source distribution, so requiring it on any other platform would fail the whole installation.
"""

import re
from collections.abc import Iterable
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

# Darwin 23 is macOS 14. Some versions of pip raise an error if `>=` meets a Linux kernel's release string.
_MACOS_14_OR_LATER = " or ".join(f"'{release}.' in platform_release" for release in range(23, 31))
_PLATFORM_MARKERS = (
    "sys_platform == 'linux' and (platform_machine == 'x86_64' or platform_machine == 'aarch64')",
    "sys_platform == 'win32'",
    f"sys_platform == 'darwin' and platform_machine == 'arm64' and ({_MACOS_14_OR_LATER})",
    # Version 1.23 is the last for macOS 13 and for Intel Macs, and has no wheel for Python 3.14.
    f"sys_platform == 'darwin' and python_version < '3.14' and ('22.' in platform_release or {_MACOS_14_OR_LATER})",
)
NEURAL_MARKER = f"python_version < '3.15' and ({' or '.join(f'({marker})' for marker in _PLATFORM_MARKERS)})"
# No marker tells musl from glibc, or a 32-bit Python from a 64-bit one. The tags of the installing interpreter do.
_SUPPORTED_TAG = re.compile(r"manylinux_2_27_|macosx_|win_(?:amd|arm)64")


def list_dependencies(required: list[str], neural: list[str], tags: Iterable[str]) -> list[str]:
    """Return the requirements `required`, and `neural` too if an interpreter with these platform `tags` may run it."""
    if not any(map(_SUPPORTED_TAG.match, tags)):
        return required
    return [*required, *(f"{requirement}; {NEURAL_MARKER}" for requirement in neural)]


class DependencyHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        neural = metadata["optional-dependencies"]["neural"]
        metadata["dependencies"] = list_dependencies(self.config["dependencies"], neural, platform_tags())
