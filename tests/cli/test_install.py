import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from ngram_ls.cli.editors import neovim, vscode
from ngram_ls.errors import NgramError


@pytest.fixture
def data():
    return Path(os.environ["XDG_DATA_HOME"])


def list_files(directory):
    return {path.name: path for path in directory.rglob("*") if path.is_file()}


def test_neovim_is_installed_twice_and_removed_without_trace(data):
    neovim.install_plugin()
    assert str(data) in neovim.install_plugin()
    files = list_files(data)
    assert {"typing.lua", "tags"} <= files.keys()
    assert Path(files["ngram-ls-path"].read_text().strip()).stem == "ngram-ls"
    assert neovim.uninstall_plugin().startswith("Removed")
    assert not list_files(data)
    assert neovim.uninstall_plugin().startswith("Nothing")


def test_files_of_the_user_are_kept(data):
    neovim.install_plugin()
    files = list_files(data)
    user_file = files["typing.lua"].with_name("mine.lua")
    user_file.write_text("mine")
    outside = data / "outside"
    outside.write_text("mine")
    with files["installed-files"].open("a") as manifest:
        manifest.write(f"{outside}\npack/ngram-ls/start/ngram-ls/../../../../../../outside\n")
    neovim.install_plugin()
    assert "kept" in neovim.uninstall_plugin()
    assert set(list_files(data).values()) == {user_file, outside}


def test_a_copy_that_the_user_put_there_is_not_overwritten(data):
    neovim.install_plugin()
    files = list_files(data)
    files["installed-files"].unlink()
    files["typing.lua"].write_text("mine")
    with pytest.raises(NgramError, match="was not put there by ngram-ls"):
        neovim.install_plugin()
    assert neovim.uninstall_plugin().startswith("Nothing")
    assert files["typing.lua"].read_text() == "mine"


def test_missing_editor_is_reported():
    with pytest.raises(NgramError, match="no-such-editor"):
        vscode.install_extension("no-such-editor")


def test_an_editor_that_fails_gives_its_reason():
    with pytest.raises(NgramError, match=r"--list-extensions` failed: .*unknown option"):
        vscode.uninstall_extension(sys.executable)


def test_an_unbuilt_extension_without_node_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(vscode, "get_bundled_path", lambda name: tmp_path)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NgramError, match=r"install Node\.js"):
        vscode.install_extension(sys.executable)


def test_the_extension_is_told_where_the_server_is(monkeypatch, tmp_path):
    (tmp_path / "vscode").mkdir()
    ZipFile(tmp_path / "vscode" / "ngram-ls.vsix", "w").close()

    def editor(command, **options):
        shutil.copy(command[2], tmp_path / "given.vsix")
        return subprocess.CompletedProcess(command, 0, "", "")

    monkeypatch.setattr(vscode, "get_bundled_path", lambda name: tmp_path)
    monkeypatch.setattr(subprocess, "run", editor)
    vscode.install_extension(sys.executable)
    with ZipFile(tmp_path / "given.vsix") as given, ZipFile(tmp_path / "vscode" / "ngram-ls.vsix") as original:
        assert Path(given.read("extension/ngram-ls-path").decode().strip()).is_file()
        assert not original.namelist()
