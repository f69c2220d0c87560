"""The .vsix file that includes the server, in an editor with no Python on its PATH."""

import os
from pathlib import Path

import pytest

from tests.editors.support import LEARNED_NAME, wait_until
from tests.editors.vscode import launcher
from tests.editors.vscode.window import write_probe

BUNDLE_PATH = os.environ.get("NGRAM_LS_TEST_BUNDLE")


@pytest.mark.skipif(not BUNDLE_PATH, reason="NGRAM_LS_TEST_BUNDLE does not name a platform's .vsix file")
def test_the_bundled_server_completes_and_checks_without_an_installed_python(home, workspace):
    draft_path = workspace / "draft.md"
    draft_path.touch()
    write_probe(workspace)
    launcher.install_vsix(home, Path(BUNDLE_PATH).resolve())
    with launcher.start_editor(home) as window:
        window.open_workspace(workspace)
        search_path = window.run_script("return process.env.PATH").split(os.pathsep)
        assert not [path for directory in search_path for path in Path(directory).glob("python*")]
        window.open_file(draft_path)
        window.type_misspelling()
        assert any(
            Path(server.exe()).is_relative_to(home / "extensions") for server in launcher.find_server_processes()
        )
        # The neural model's libraries are included, since the server would otherwise call it unsupported.
        wait_until(lambda: "neural model is not installed" in window.get_status_label(), window.get_status_label)
        window.replace_text()
        window.wait_for_training(workspace)
        window.type_until("We met Quil", lambda: window.get_suggestions()[:1] == [LEARNED_NAME])
        assert window.get_notifications() == []
