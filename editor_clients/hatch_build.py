"""Builds the .vsix into a source distribution, from which a release's wheel is made.

An install from a checkout or a git URL makes its wheel directly, and so needs no Node.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildExtension(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not (npm := shutil.which("npm")):
            raise RuntimeError("A release carries the VS Code extension, and building that needs Node.js 20 or later")
        subprocess.run([npm, "run", "vsix"], cwd=Path(self.root, "editor_clients", "vscode"), check=True)
