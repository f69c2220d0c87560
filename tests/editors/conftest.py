import pytest

from tests.editors.support import write_workspace

SLOWEST_FILES = ["test_vscode.py", "test_neovim_menus.py", "test_neovim.py"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Move SLOWEST_FILES to the front, so that the parallel workers finish at about the same time."""
    ranks = {name: rank for rank, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.name, len(ranks)))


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
