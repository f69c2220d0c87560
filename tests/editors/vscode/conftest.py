"""The tests share one window, because starting it takes longer than any of them."""

import json

import pytest

from tests.editors.support import FILES_BY_FORMAT, LEARNED_NAME, wait_until, write_workspace
from tests.editors.vscode import launcher
from tests.editors.vscode.window import write_probe

DRAFT_NAMES = ["draft.md", "draft.tex", "draft.txt", "draft.py", "draft.html"]
# Prefixes that ordinary words match, as they match the built-in Markdown snippets.
USER_SNIPPETS = {
    prefix: {"prefix": prefix, "body": "<<snippet>>"} for prefix in ("the end", "it is", "and", "I think", r"\zz")
}
# What Toggle Suggestions stored in version 0.1.0. Markdown has no list unless the extension removes the override.
LEGACY_SETTINGS = {"ngram-ls.suggest": False, "[markdown]": {"editor.quickSuggestions": {"other": "off"}}}
# With this, accepted suggestions do not count towards the offer of the neural model.
DEFAULT_SETTINGS = {"neural": False}


@pytest.fixture(scope="package")
def workspace_directory(tmp_path_factory):
    """Two roots of one untrusted workspace, whose settings name paths outside it."""
    directory = tmp_path_factory.mktemp("roots")
    writing_directory = write_workspace(directory / "my writing")
    for name in DRAFT_NAMES:
        (writing_directory / name).touch()
    write_probe(writing_directory)

    private_directory = write_workspace(directory / "private")
    for path in private_directory.glob("*.md"):
        path.write_text(path.read_text().replace(LEARNED_NAME, "Quilverton"))

    formats_directory = directory / "formats"
    formats_directory.mkdir()
    plain_text = FILES_BY_FORMAT["a.txt"]
    for name, text in (FILES_BY_FORMAT | {"journal": plain_text, "table.csv": plain_text}).items():
        (formats_directory / name).write_text(text)
    # Training on these files would add their misspelling to the vocabulary.
    (formats_directory / "ngram-ls.toml").write_text('exclude = ["*"]\n')

    workspace = {
        "folders": [{"path": str(writing_directory)}, {"path": str(formats_directory)}],
        "settings": {"ngram-ls.server": str(directory / "untrusted"), "ngram-ls.folders": [str(private_directory)]},
    }
    (directory / "both.code-workspace").write_text(json.dumps(workspace))
    return directory


@pytest.fixture(scope="package")
def writing_directory(workspace_directory):
    return workspace_directory / "my writing"


@pytest.fixture(scope="package")
def shared_window(tmp_path_factory, workspace_directory):
    home = tmp_path_factory.mktemp("vscode")
    snippets_path = launcher.get_user_directory(home) / "snippets" / "user.code-snippets"
    snippets_path.parent.mkdir(parents=True)
    snippets_path.write_text(json.dumps(USER_SNIPPETS))
    launcher.run_installer("install", home)
    with launcher.start_editor(home, LEGACY_SETTINGS, viewport={"width": 1200, "height": 900}) as window:
        window.open_workspace(workspace_directory / "both.code-workspace")
        get_override = "return vscode.workspace.getConfiguration().inspect('[markdown]').globalValue ?? {}"
        wait_until(lambda: not window.run_script(get_override), lambda: window.run_script(get_override))
        yield window
    assert launcher.run_installer("uninstall", home).startswith("Removed")
    assert launcher.run_installer("uninstall", home).startswith("Nothing")


@pytest.fixture
def window(shared_window):
    """The shared window, with the default settings and no notifications."""
    shared_window.press("Escape")
    settings = shared_window.get_extension_settings()
    for key in settings | DEFAULT_SETTINGS:
        if settings.get(key) != DEFAULT_SETTINGS.get(key):
            shared_window.update_setting(f"ngram-ls.{key}", DEFAULT_SETTINGS.get(key))
    shared_window.run_command("notifications.clearAll")
    return shared_window


@pytest.fixture
def wait_for_training(window, writing_directory):
    """A function that waits until the server runs and has learned the workspace."""
    return lambda: window.wait_for_training(writing_directory)


@pytest.fixture
def editor(window, workspace_directory, writing_directory, wait_for_training, request):
    """The window with an empty draft, whose name is the indirect parameter, and a trained server."""
    if not window.workspace_path:
        window.open_workspace(workspace_directory / "both.code-workspace")
    window.open_file(writing_directory / getattr(request, "param", "draft.md"))
    window.replace_text()
    wait_for_training()
    return window
