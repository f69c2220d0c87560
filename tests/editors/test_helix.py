"""Helix has no RPC interface, so this test reads its screen in tmux."""

import os
import re
import subprocess
import time
from pathlib import Path

from tests.editors.support import (
    LEARNED_NAME,
    PAUSE_SECONDS,
    SERVER_PATH,
    read_documented_snippet,
    require_program,
    wait_until,
)


def test_documented_helix_configuration(workspace, tmp_path_factory):
    config_path = Path(os.environ["XDG_CONFIG_HOME"], "helix", "languages.toml")
    config_path.parent.mkdir(parents=True)
    config_path.write_text(read_documented_snippet("[language-server.ngram-ls]"))
    (workspace / "draft.md").write_text("We saw the whole wrold.\n")
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(SERVER_PATH).parent), *os.get_exec_path()])}
    tmux_command = [require_program("tmux"), "-S", tmp_path_factory.mktemp("tmux") / "socket", "-f", os.devnull]

    def run_tmux(*arguments):
        return subprocess.check_output([*tmux_command, *arguments], cwd=workspace, env=environment, text=True)

    def capture_screen():
        return run_tmux("capture-pane", "-p")

    def search_screen_after(keys, pattern):
        run_tmux("send-keys", *keys)
        time.sleep(PAUSE_SECONDS)
        return re.search(pattern, capture_screen())

    run_tmux("new-session", "-d", require_program("hx"), "draft.md:1:19")
    try:
        wait_until(lambda: "wrold" in capture_screen() and "●" in capture_screen(), capture_screen)
        run_tmux("send-keys", "Space", "a")
        wait_until(lambda: "word list" in capture_screen(), capture_screen)
        run_tmux("send-keys", "Enter")
        wait_until(lambda: "whole world." in capture_screen(), capture_screen)
        run_tmux("send-keys", "A", " We met Quil")
        wait_until(lambda: search_screen_after(["BSpace", "l", "C-x"], LEARNED_NAME), capture_screen)
    finally:
        run_tmux("kill-server")
