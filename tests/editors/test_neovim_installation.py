"""Installing the Neovim plugin, its server and the neural model."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.editors.neovim import REPOSITORY_ROOT, extract_plugin, start_neovim
from tests.editors.support import LEARNED_NAME, SERVER_PATH, read_documented_snippet, require_program, wait_until

VERSION = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
# It logs its arguments, waits while the file `block` exists, and installs a link to the development server.
UV_STUB = f"""#!/bin/sh
PATH=/usr/bin:/bin
echo "$*" >> "$HOME/uv.log"
while [ -e "$HOME/block" ]; do sleep 0.05; done
if [ -e "$HOME/offline" ]; then echo "error: no network" >&2; exit 2; fi
case "$*" in
  venv*) mkdir -p "$5/bin" && ln -s "{sys.executable}" "$5/bin/python" ;;
  *--editable*) ln -sf "{SERVER_PATH}" "$(dirname "$5")/ngram-ls" ;;
esac
"""
# It serves as the real server does, and downloads until it reads a line.
SERVER_STUB = f"""#!/bin/sh
if [ "$1" = serve ]; then exec "{SERVER_PATH}" serve; fi
echo "$*" > "$HOME/arguments"
if [ -e "$HOME/offline" ]; then echo "ngram-ls: no network" >&2; exit 2; fi
echo '{{"phase":"download","doneBytes":12000000,"totalBytes":600000000}}'
read -r line
echo "$line" > "$HOME/input"
exit 130
"""
# It answers only `initialize`.
OLD_SERVER_STUB = r"""#!/bin/sh
response='{"jsonrpc":"2.0","id":1,"result":{"capabilities":{},"serverInfo":{"name":"ngram-ls","version":"0.1.0"}}}'
printf 'Content-Length: %d\r\n\r\n%s' "${#response}" "$response"
cat > /dev/null
"""


def write_script(path, source):
    path.parent.mkdir(exist_ok=True)
    path.write_text(source)
    path.chmod(0o755)
    return path


def start_without_server(workspace, plugin_directory, search_path=""):
    init_lua = f"vim.env.PATH = [[{search_path}]]"
    return start_neovim(
        require_program("nvim"), workspace, server_path=None, plugin_directory=plugin_directory, init_lua=init_lua
    )


def wait_for_status(editor):
    wait_until(lambda: "perplexity" in editor.get_statusline(), editor.get_float_text)


@pytest.fixture
def clone(tmp_path):
    """A git repository with the files of this one that the plugin reads."""
    clone = tmp_path / "ngram-ls"
    for directory in ("lua", "plugin", "editor_clients/neovim", "requirements"):
        shutil.copytree(REPOSITORY_ROOT / directory, clone / directory)
    for command in ("init -q", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm Start"):
        subprocess.run([require_program("git"), *command.split()], cwd=clone, check=True)
    return clone


@pytest.mark.parametrize("manager", ["vim.pack", "lazy.nvim"])
def test_documented_plugin_manager_configuration(manager, workspace, home, clone):
    snippet = read_documented_snippet(f"-- {manager}").replace("<repository URL>", clone.as_uri())
    if manager == "lazy.nvim":
        runtime_line = f"vim.opt.runtimepath:prepend([[{extract_plugin(manager, home)}]])"
        snippet = f"{runtime_line}\nrequire('lazy').setup({{\n{snippet}}})"
    else:
        snippet = f"vim.fn.confirm = function() return 1 end\n{snippet}require('ngram-ls').setup()"
    (home / "init.lua").write_text(snippet)
    arguments = ("-u", str(home / "init.lua"))
    with start_neovim(require_program("nvim"), workspace, plugin_directory=None, arguments=arguments) as editor:
        editor.nvim.command("fclose!")
        editor.open_file("day-1.md")
        assert editor.run_lua("return require('ngram-ls.managed_server').is_available()")
        editor.nvim.command("help ngram-ls-keys")
        assert Path(editor.nvim.current.buffer.name).is_relative_to(home)


def test_server_is_offered_installed_and_updated(workspace, home, clone):
    search_path = write_script(home / "bin" / "uv", UV_STUB).parent
    with start_without_server(workspace, clone, search_path) as editor:
        editor.press_keys(":edit draft.md<CR>i")
        editor.wait_for_float_text(":NgramLs install-server")
        editor.type_text("yes\nno 1")
        assert editor.get_text() == "yes\nno 1"
        assert not (home / "uv.log").exists()

        (home / "block").touch()
        editor.press_keys("<Esc>:NgramLs install-server<CR>")
        editor.wait_for_float_text("step 1 of 4")
        editor.nvim.command("NgramLs cancel")
        editor.wait_for_float_text("was cancelled")
        (home / "block").unlink()
        editor.nvim.command("NgramLs install-server")
        wait_for_status(editor)
    assert (home / "uv.log").read_text().count("--require-hashes") == 2

    with start_without_server(workspace, clone, search_path) as editor:
        assert not editor.run_lua("return require('ngram-ls.managed_server').is_outdated()")
        with (clone / "requirements" / "runtime.txt").open("a") as requirements_file:
            requirements_file.write("# A later revision.\n")
        (home / "offline").touch()
        editor.nvim.command("edit day-1.md")
        editor.wait_for_float_text("Server setup failed: error: no network")
        wait_for_status(editor)


def test_setup_without_uv_or_python_names_both(workspace):
    with start_without_server(workspace, REPOSITORY_ROOT) as editor:
        editor.nvim.command("NgramLs install-server")
        editor.wait_for_float_text("it needs uv, or Python 3.11")


@pytest.mark.skipif(not os.environ.get("NGRAM_LS_TEST_DOWNLOAD"), reason="set NGRAM_LS_TEST_DOWNLOAD to use PyPI")
@pytest.mark.parametrize("has_uv", [True, False])
def test_real_server_installation(has_uv, workspace, home, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    (home / "bin").mkdir()
    (home / "bin" / "python3").symlink_to(Path(sys.executable).resolve())
    if has_uv:
        (home / "bin" / "uv").symlink_to(Path(SERVER_PATH).with_name("uv"))
    with start_without_server(workspace, REPOSITORY_ROOT, home / "bin") as editor:
        editor.press_keys(":edit draft.md<CR>iShe have a big wrold.<Esc>:NgramLs install-server<CR>")
        # Each step has its own timeout.
        for pattern in ("step [2-4]|complete", "step [3-4]|complete", "step 4|complete"):
            wait_until(lambda pattern=pattern: re.search(pattern, editor.get_float_text()), editor.get_float_text)
        wait_until(lambda: {"have", "wrold"} <= set(editor.get_flagged_words()), editor.get_float_text)
        assert Path(editor.run_lua("return vim.lsp.get_clients()[1].config.cmd[1]")).is_relative_to(home)


def test_plugin_has_package_version():
    version_source = (REPOSITORY_ROOT / "editor_clients/neovim/lua/ngram-ls/version.lua").read_text()
    assert f'return "{VERSION}"' in version_source


def test_other_server_version_is_reported_once_in_a_notice(workspace, home):
    stub_path = write_script(home / "old server", OLD_SERVER_STUB)
    with start_neovim(require_program("nvim"), workspace, init_lua="vim.notify = _G.default_notify") as editor:
        editor.run_lua("require('ngram-ls').setup({ server = ... })", str(stub_path))
        editor.nvim.command("edit day-1.md")
        editor.wait_for_float_text(f"has version 0.1.0 and the plugin has {VERSION}")
        editor.nvim.command("NgramLs cancel")
        editor.nvim.command("NgramLs restart")
        wait_until(lambda: editor.run_lua("return #vim.lsp.get_clients({ bufnr = 0 }) > 0"))
        assert editor.get_float_text() == ""


def test_neural_model_is_offered_once_and_downloaded_on_request(workspace, home):
    def accept_suggestion():
        editor.press_keys("<Esc>S")
        editor.type_until("We met Quil", editor.get_ghost_text)
        editor.press_keys("<C-l>")
        editor.wait_until_idle()

    stub_path = write_script(home / "server stub", SERVER_STUB)
    with start_neovim(require_program("nvim"), workspace) as editor:
        count_path = Path(editor.nvim.funcs.stdpath("state"), "ngram-ls-acceptance-count")
        count_path.parent.mkdir(parents=True, exist_ok=True)
        count_path.write_text("18\n")
        editor.run_lua("require('ngram-ls').setup({ server = ... })", str(stub_path))
        editor.open_file("draft.md")
        accept_suggestion()
        assert editor.get_float_text() == ""
        accept_suggestion()
        assert re.search(r"The download is \d{3} MB", editor.get_float_text())
        editor.type_text("\ny")
        assert re.fullmatch(f"We met {LEARNED_NAME}.*\ny", editor.get_text())
        editor.nvim.command("NgramLs cancel")
        accept_suggestion()
        assert editor.get_float_text() == ""
        assert not (home / "arguments").exists()

        editor.nvim.command("NgramLs install-neural")
        editor.wait_for_float_text("12 of 600 MB")
        editor.nvim.command("NgramLs cancel")
        editor.wait_for_float_text("was cancelled")
        assert (home / "arguments").read_text() == "install neural --progress json\n"
        assert (home / "input").read_text() == "cancel\n"
        (home / "offline").touch()
        editor.nvim.command("NgramLs install-neural")
        editor.wait_for_float_text("failed: no network")


@pytest.mark.parametrize("server_option", [None, "ngram-ls", "./ngram-ls"])
def test_server_is_never_taken_from_working_directory(workspace, server_option):
    """A "." in PATH makes executable() search the working directory first, as it always does on Windows."""
    (workspace / "ngram-ls").touch(mode=0o755)
    with start_neovim(require_program("nvim"), workspace, server_path=None) as editor:
        editor.run_lua("vim.env.PATH = '.::' .. vim.fs.dirname(...); vim.env.PIPX_BIN_DIR = '.'", SERVER_PATH)
        assert editor.nvim.funcs.exepath("ngram-ls") == str(workspace / "ngram-ls")
        editor.run_lua("require('ngram-ls').setup(...)", {"server": server_option} if server_option else {})
        server_path = editor.run_lua("return (require('ngram-ls.executable').find_server())")
        assert server_path == (None if server_option == "./ngram-ls" else SERVER_PATH)


def test_missing_server_is_reported_once(workspace):
    with start_neovim(require_program("nvim"), workspace, server_path=None, init_lua="vim.env.PATH = ''") as editor:
        editor.nvim.command("edit day-1.md | edit day-2.md")
        assert wait_until(editor.get_float_text).count(":NgramLs install-server") == 1
        editor.run_lua("require('ngram-ls').setup({ server = ... })", SERVER_PATH)
        editor.open_file("draft.md")
        assert editor.get_float_text() == ""


@pytest.mark.parametrize("init_lua", ["", "package.loaded.lazy = {} vim.go.packpath = vim.env.VIMRUNTIME"])
def test_installed_plugin_finds_server(workspace, init_lua):
    subprocess.run([SERVER_PATH, "install", "neovim"], check=True)
    init_lua += " vim.env.PATH = ''"
    with start_neovim(
        require_program("nvim"), workspace, server_path=None, plugin_directory=None, arguments=(), init_lua=init_lua
    ) as editor:
        editor.open_file("day-1.md")
        editor.nvim.command("help ngram-ls-keys")
