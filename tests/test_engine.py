import subprocess
import sys
from pathlib import Path

import pytest

import ngram_ls
from ngram_ls import Engine, NgramError

TEXT = "She looked out of the widnow. It was the the end.\n"


def test_importing_and_help_load_no_heavy_library():
    code = "import sys, ngram_ls.cli; ngram_ls.cli.main([]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_every_public_name_exists():
    assert all(getattr(ngram_ls, name).__name__ == name for name in ngram_ls.__all__)
    assert not hasattr(ngram_ls, "nothing")


def test_saving_a_document_changes_no_result(tmp_path, write):
    engine = Engine.around(write(tmp_path, {"other.md": "It was the end of the road."}))
    unsaved = engine.open(TEXT, tmp_path / "a.md")
    before = engine.check(unsaved), pytest.approx(engine.perplexity(unsaved).perplexity, rel=0.05)
    write(tmp_path, {"a.md": TEXT})
    engine.learn()
    saved = engine.read(tmp_path / "a.md")
    assert (engine.check(saved), engine.perplexity(saved).perplexity) == before


def test_a_code_can_be_turned_off():
    engine = Engine(None)
    assert {"spelling", "repeated-word"} <= {finding.code for finding in engine.check(engine.open(TEXT))}
    engine.configure({"severity": {"spelling": "off"}})
    assert "spelling" not in {finding.code for finding in engine.check(engine.open(TEXT))}


def test_perplexity_of_a_part():
    engine = Engine(None)
    document = engine.open(TEXT)
    cut = TEXT.index("It")
    parts = engine.perplexity(document, None, cut), engine.perplexity(document, cut)
    assert sum(part.tokens for part in parts) == engine.perplexity(document).tokens
    assert [part.unknown_words for part in parts] == [1, 0]
    assert engine.perplexity(engine.open("")).perplexity is None


def test_invalid_arguments_are_reported(tmp_path):
    engine = Engine(tmp_path / "missing")
    assert "not a directory" in engine.problems[0]
    with pytest.raises(NgramError, match="outside the text"):
        engine.complete(engine.open("abc"), 4)
    with pytest.raises(NgramError, match="longer than"):
        engine.open("a" * 20_000_001)


def test_only_the_draft_of_the_sample_has_findings():
    sample = Path(ngram_ls.__file__).parent / "sample"
    engine = Engine(sample, personal=False)
    engine.learn()
    assert [path.name for path in sorted(sample.glob("*.md")) if engine.check(engine.read(path))] == ["draft.md"]
