"""The VS Code extension, through the editor's own command line."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from ngram_ls.bundled import get_bundled_path
from ngram_ls.cli.editors import SERVER_RECORD_FILE, build_server_record
from ngram_ls.errors import NgramError

_EXTENSION = "ngram-ls.ngram-ls"
_VSIX = "ngram-ls.vsix"
_PROGRAMS = (
    "code",
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "codium",
    "code-insiders",
    "cursor",
    "code-server",
)


def _find_editor(program: str | None) -> str:
    if path := next(filter(None, map(shutil.which, [program] if program else _PROGRAMS)), None):
        return path
    raise NgramError(f"found no program `{program or 'code'}`: give the path of VS Code's command with --program")


def _run_command(*command: str, directory: Path | None = None) -> str:
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        reason = " ".join((result.stderr.strip() or result.stdout.strip()).splitlines()[-3:])
        raise NgramError(f"`{' '.join(command)}` failed: {reason}")
    return result.stdout


def _copy_or_build(temporary_directory: Path) -> Path:
    source = get_bundled_path("editor_clients") / "vscode"
    if (source / _VSIX).is_file():
        return shutil.copyfile(source / _VSIX, temporary_directory / _VSIX)
    if not (npm := shutil.which("npm")):
        raise NgramError("the extension is not built: install Node.js 20 or later, then run this command again")
    print("Building the extension with npm, which takes a minute...", flush=True)
    # In a copy, as the package's own directory may be read-only.
    directory = shutil.copytree(source, temporary_directory / "source", ignore=shutil.ignore_patterns("node_modules"))
    _run_command(npm, "run", "vsix", directory=directory)
    return directory / _VSIX


def install_extension(program: str | None) -> str:
    editor = _find_editor(program)
    with TemporaryDirectory() as temporary_directory:
        vsix = _copy_or_build(Path(temporary_directory))
        with ZipFile(vsix, "a") as archive:
            archive.writestr(f"extension/{SERVER_RECORD_FILE}", build_server_record())
        _run_command(editor, "--install-extension", str(vsix.resolve()), "--force")
    return f"Installed the extension {_EXTENSION} with {editor}.\nReload any open window and open some prose."


def uninstall_extension(program: str | None) -> str:
    editor = _find_editor(program)
    if _EXTENSION not in _run_command(editor, "--list-extensions").split():
        return f"Nothing to remove: {editor} has no extension {_EXTENSION}."
    _run_command(editor, "--uninstall-extension", _EXTENSION)
    return f"Removed the extension {_EXTENSION} with {editor}."
