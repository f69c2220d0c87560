"""A fixed file keeps its metadata, and a failed write loses nothing."""

import os
import struct
import sys

import pytest

from ngram_ls.errors import NgramError
from ngram_ls.workspace import document_writer
from ngram_ls.workspace.document_writer import replace_document_text

OLD_TEXT = "We recieve it.\n"
NEW_TEXT = "We get it.\n"
NO_ID = 0xFFFFFFFF
# Version 2, then a tag, permissions and id each for the owner, user 4242, the group, the mask and others.
ACCESS_CONTROL_LIST = struct.pack(
    "<I" + "HHI" * 5, 2, *(1, 6, NO_ID), *(2, 6, 4242), *(4, 0, NO_ID), *(16, 6, NO_ID), *(32, 0, NO_ID)
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Python has extended attributes only on Linux")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "documents").mkdir()
    path = tmp_path / "documents/a.md"
    path.write_bytes(OLD_TEXT.encode())
    return path


def force_in_place_write(monkeypatch):
    def refuse_metadata(*_):
        raise document_writer._MetadataError

    monkeypatch.setattr(document_writer, "_copy_metadata", refuse_metadata)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip(f"the file system does not support {name}")


def read_metadata(path):
    return path.stat().st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}


@linux_only
@pytest.mark.parametrize("is_in_place", [False, True])
@pytest.mark.parametrize(
    ("target", "name", "value"),
    [
        ("a.md", "user.xdg.tags", b"draft"),
        ("a.md", "system.posix_acl_access", ACCESS_CONTROL_LIST),
        (".", "system.posix_acl_default", ACCESS_CONTROL_LIST),
    ],
)
def test_metadata_is_kept(path, monkeypatch, is_in_place, target, name, value):
    set_attribute(path.parent / target, name, value)
    expected = read_metadata(path)
    if is_in_place:
        force_in_place_write(monkeypatch)
    replace_document_text(path, OLD_TEXT, NEW_TEXT)
    assert (path.read_bytes(), read_metadata(path)) == (NEW_TEXT.encode(), expected)
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_in_place_is_undone(path, monkeypatch):
    force_in_place_write(monkeypatch)
    write_durably = document_writer._write_durably

    def write_partially(target, data):
        is_new_text = data == NEW_TEXT.encode()
        write_durably(target, data[:4] if is_new_text else data)
        if is_new_text:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(document_writer, "_write_durably", write_partially)
    with pytest.raises(NgramError, match="was not fixed: No space"):
        replace_document_text(path, OLD_TEXT, NEW_TEXT)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (OLD_TEXT.encode(), [path])
