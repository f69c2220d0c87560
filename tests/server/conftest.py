from contextlib import ExitStack

import pytest

from tests.server.editor import Editor, make_text, write_files


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    root = write_files(
        tmp_path_factory.mktemp("shared"), {"trip.md": make_text("Zanthorpe"), "more/walk.md": make_text("harbour")}
    )
    with Editor(root) as editor:
        editor.wait_until_indexed()
        yield editor


@pytest.fixture
def editor(shared_editor):
    """A server shared by the tests that do not change its state, since each start takes a second."""
    shared_editor.messages.clear()
    return shared_editor


@pytest.fixture
def start_editor(tmp_path, home):
    """A function that starts a dedicated server on a workspace with `files`."""
    with ExitStack() as stack:

        def start_editor(files=None, root=tmp_path, **params):
            editor = stack.enter_context(Editor(write_files(root, files or {}), home, **params))
            editor.wait_until_indexed()
            return editor

        yield start_editor
