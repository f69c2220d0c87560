"""The test that closes the shared workspace. The file's name sorts last, so the workspace is not opened twice."""

import os
import subprocess
import sys

import pytest

from tests.editors.support import PLUGINS_DIRECTORY, SERVER_PATH, require_module, skip_or_fail, wait_until
from tests.editors.vscode.launcher import find_server_processes, run_installer


@pytest.fixture(scope="module")
def uv_tool_directory(tmp_path_factory):
    """The result of `uv tool install .`. The scope gives uv the real home directory, with its settings and cache."""
    directory = tmp_path_factory.mktemp("uv")
    variables = {"UV_TOOL_DIR": str(directory / "tools"), "UV_TOOL_BIN_DIR": str(directory / "bin")}
    uv_path = require_module("uv").find_uv_bin()
    command = [uv_path, "tool", "install", "--python", sys.executable, PLUGINS_DIRECTORY.parent]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if result.returncode:
        skip_or_fail(f"`uv tool install` needs a package index, and failed: {result.stderr}")
    return directory


def test_a_window_without_a_workspace_starts_the_server_of_uv_on_demand_and_keeps_the_heat_map(
    window, workspace_directory, uv_tool_directory
):
    """It is one test because a reload takes as long as ten others. The server is outside the PATH."""
    executable = uv_tool_directory / "bin" / "ngram-ls"
    run_installer("install", window.home, executable)
    window.run_command("ngram-ls.toggleHeatMap")
    old_servers = set(find_server_processes())
    window.open_without_workspace(workspace_directory / "my writing" / "draft.py")
    for server_path in (SERVER_PATH, None):
        window.update_setting("ngram-ls.server", server_path)
        window.wait_until_idle()
        assert not set(find_server_processes()) - old_servers
    window.update_setting("ngram-ls.extra-formats", ["source"])
    wait_until(lambda: set(find_server_processes()) - old_servers)
    window.open_file(workspace_directory / "formats" / "a.txt")
    wait_until(lambda: window.count_diagnostics() and window.count_decorations() and window.get_status_text("heatMap"))
    assert any(str(executable) in server.cmdline() for server in find_server_processes())
    window.replace_text()
    window.type_until("It is import", lambda: "important" in window.get_suggestions())
