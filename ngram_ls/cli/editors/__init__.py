"""Installs and removes the editor plugins. Each action returns a message for the user."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

SERVER_RECORD_FILE = "ngram-ls-path"
"""Gives an installed plugin the server's path, for editors that a desktop starts with a minimal PATH."""


def build_server_record() -> bytes:
    entry_point = Path(sys.argv[0])
    directories = [Path(sysconfig.get_path("scripts"))]
    if entry_point.stem == "ngram-ls":
        directories.insert(0, entry_point.parent)
    programs = filter(None, (shutil.which("ngram-ls", path=directory.absolute()) for directory in directories))
    path = next(programs, "")
    # Microsoft Store Python redirects AppData. Elsewhere a link is kept, as its target may change with an upgrade.
    return f"{os.path.realpath(path) if path and sys.platform == 'win32' else path}\n".encode()
