"""Installs the Neovim plugin as a package in Neovim's data directory."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ngram_ls.bundled import get_bundled_path
from ngram_ls.cli.editors import SERVER_RECORD_FILE, build_server_record
from ngram_ls.errors import NgramError

_PACKAGE = Path("pack/ngram-ls/start/ngram-ls")
_MANIFEST = _PACKAGE / "installed-files"
_LOADER = Path("plugin/ngram-ls.lua")
_LOADER_SOURCE = f"""\
-- Written by `ngram-ls install neovim`, because lazy.nvim stops Neovim from loading packages.
if package.loaded.lazy and not vim.g.loaded_ngram_ls then
  local directory = vim.fs.joinpath(vim.fn.stdpath("data"), "site/{_PACKAGE.as_posix()}")
  vim.opt.runtimepath:append(directory)
  dofile(vim.fs.joinpath(directory, "plugin/ngram-ls.lua"))
end
"""


def _get_site_directory() -> Path:
    """Return `stdpath("data")/site`. Neovim follows XDG on macOS too, unlike platformdirs."""
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    if sys.platform == "win32":
        default = Path(os.environ["LOCALAPPDATA"])
        name = f"{name}-data"
    else:
        default = Path.home() / ".local/share"
    return Path(os.environ.get("XDG_DATA_HOME") or default) / name / "site"


def _read_plugin_files() -> dict[Path, bytes]:
    source = get_bundled_path("editor_clients") / "neovim"
    paths = (
        path for directory in ("doc", "lua", "plugin") for path in (source / directory).rglob("*") if path.is_file()
    )
    files = {_PACKAGE / path.relative_to(source): path.read_bytes() for path in paths}
    return files | {_PACKAGE / SERVER_RECORD_FILE: build_server_record(), _LOADER: _LOADER_SOURCE.encode()}


def _read_manifest(site: Path) -> set[Path]:
    if not (site / _MANIFEST).is_file():
        return set()
    paths = map(Path, (site / _MANIFEST).read_text(encoding="utf-8").splitlines())
    return {path for path in paths if path == _LOADER or (path.is_relative_to(_PACKAGE) and ".." not in path.parts)}


def _remove_files(site: Path, paths: set[Path]) -> None:
    for path in paths:
        (site / path).unlink(missing_ok=True)
        for directory in path.parents:
            if directory.is_relative_to("pack/ngram-ls"):
                with suppress(OSError):  # It is not empty.
                    (site / directory).rmdir()


def install_plugin() -> str:
    site = _get_site_directory()
    files = _read_plugin_files()
    previous_files = _read_manifest(site)
    for path in sorted(files.keys() - previous_files):
        if os.path.lexists(site / path):
            raise NgramError(f"{site / path} was not put there by ngram-ls: move it away, then install again")
    _remove_files(site, previous_files - files.keys())
    # The manifest is written first, so that an interrupted installation can be repeated or removed.
    manifest = "".join(f"{path.as_posix()}\n" for path in files).encode()
    for path, content in ({_MANIFEST: manifest} | files).items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)
    real_package = os.path.realpath(site / _PACKAGE)
    if "LocalCache" in Path(real_package).parts:
        return (
            f"Microsoft Store Python has redirected the plugin to {real_package}, where Neovim does not look.\n"
            f"Add this line to init.lua: vim.opt.runtimepath:append([[{real_package}]])"
        )
    return (
        f"Installed the Neovim plugin in {site / _PACKAGE}, with a loader for lazy.nvim at {site / _LOADER}.\n"
        "Restart Neovim and open some prose. See :help ngram-ls and :checkhealth ngram-ls."
    )


def uninstall_plugin() -> str:
    site = _get_site_directory()
    if not (paths := _read_manifest(site)):
        return f"Nothing to remove: ngram-ls has installed no plugin in {site}."
    _remove_files(site, paths)
    _remove_files(site, {_MANIFEST})
    kept = " Files that you added there are kept." if (site / _PACKAGE).exists() else ""
    return f"Removed the Neovim plugin from {site / _PACKAGE}.{kept}"
