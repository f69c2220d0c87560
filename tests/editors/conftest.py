from pathlib import Path

import pytest

from tests.editors.support import write_workspace

VSCODE_DIRECTORY = Path(__file__).with_name("vscode")
SLOWEST_GROUPS = ["editors.vscode", "editors.test_neovim_menus", "editors.test_neovim"]


def get_group_name(item):
    """Return the name of the tests that share an editor or a server with `item`: its file's, or all VS Code tests."""
    path = VSCODE_DIRECTORY if item.path.parent == VSCODE_DIRECTORY else item.path
    return f"{path.parent.name}.{path.stem}"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keep each group in one parallel worker, and run SLOWEST_GROUPS first, so that the workers finish together."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(get_group_name(item)))
    yield
    ranks = {name: rank for rank, name in enumerate(SLOWEST_GROUPS)}
    items.sort(key=lambda item: ranks.get(get_group_name(item), len(ranks)))


@pytest.fixture
def workspace(tmp_path):
    return write_workspace(tmp_path / "my writing")


@pytest.fixture(scope="module")
def shared_workspace(tmp_path_factory):
    """A workspace and a home directory for an editor that several tests share, to save server starts."""
    home = tmp_path_factory.mktemp("shared-home")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("HOME", str(home))
        for name in ("CACHE", "CONFIG", "DATA", "STATE"):
            monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
        yield write_workspace(tmp_path_factory.mktemp("shared") / "my writing")
