import json
import subprocess
import sys

import pytest

from ngram_ls.adaptation.weights import load_weights
from ngram_ls.bundled import get_bundled_path

TEXT = "The keeper of the light was at sea when the rain came, and then the sea was the colour of rain. " * 3


def test_fitting_script_writes_weights_for_the_same_features(model_directory, tmp_path, write):
    pytest.importorskip("autograd")
    writers = [
        str(write(tmp_path / name, {"corpus/a.md": TEXT, "corpus.txt": TEXT, "typed/b.txt": TEXT}))
        for name in ("one", "two")
    ]
    options = ["--cache", str(tmp_path / "cache"), "--output", str(tmp_path), "--cross-validate"]
    command = [sys.executable, "-m", "scripts.fit_neural", *writers, *options]
    assert "two words neural" in subprocess.check_output(command, cwd=get_bundled_path("scripts").parent, text=True)
    weights = json.loads((tmp_path / "neural.json").read_bytes())
    shipped_weights = load_weights("neural")
    assert weights["hidden"] != shipped_weights["hidden"]
    assert weights["word_input"].keys() == shipped_weights["word_input"].keys()
