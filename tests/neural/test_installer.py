import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from ngram_ls.errors import NgramError
from ngram_ls.neural import installation
from ngram_ls.neural.installer import install_model, install_releases, uninstall_model


@pytest.fixture
def target(tmp_path):
    return tmp_path / "data" / "neural"


def list_entries(target):
    return sorted(path.name for path in target.parent.iterdir() if path.suffix != ".lock")


def test_install_repair_and_uninstall(source, target):
    install_model(target, *source)
    (target / "model.onnx.data").write_bytes(b"truncated")
    with pytest.raises(NgramError, match="is damaged"):
        installation.verify_installation(target)
    install_model(target, *source)
    assert installation.verify_installation(target).model_name == "test/tiny"
    assert list_entries(target) == ["neural"]
    assert uninstall_model(target) and not uninstall_model(target)
    assert list_entries(target) == []


def test_files_of_a_killed_installer_are_removed(source, target, write):
    write(target.with_suffix(".partial"), {"download/model.safetensors": "half"})
    assert installation.get_install_stamp(target) is None
    install_model(target, *source)
    assert list_entries(target) == ["neural"]


def test_wrong_or_missing_source_file_is_named(source, target, tmp_path):
    copy = shutil.copytree(source[0], tmp_path / "copy")
    (copy / "tokenizer.json").write_text("{}")
    with pytest.raises(NgramError, match=r"tokenizer\.json has the wrong SHA-256"):
        install_model(target, copy, source[1])
    (copy / "tokenizer.json").unlink()
    with pytest.raises(NgramError, match=r"tokenizer\.json is missing"):
        install_model(target, copy, source[1])
    assert list_entries(target) == []


def test_concurrent_installer_is_refused(source, target):
    target.parent.mkdir()
    with FileLock(target.with_suffix(".lock")), pytest.raises(NgramError, match="another process"):
        install_model(target, *source)


def test_missing_library_is_named(monkeypatch):
    monkeypatch.setattr(installation, "find_missing_modules", lambda: ["onnx"])
    with pytest.raises(NgramError, match="package onnx is not installed"):
        install_releases(None, print)


def test_runtime_telemetry_is_disabled_before_the_import(source):
    program = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, arguments: event == 'import' and arguments[0] == 'onnxruntime'"
        " and print(os.environ['ORT_DISABLE_TELEMETRY']))\n"
        "import ngram_ls.neural.worker"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split() == ["1"]
