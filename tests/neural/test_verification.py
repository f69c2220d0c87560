import json
import time
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from ngram_ls import Engine
from ngram_ls.cli import main
from ngram_ls.neural.client import get_blocking_client
from ngram_ls.neural.ratios import PENDING
from ngram_ls.proofreading.checker import CheckedDocument, Detection, TokenEdit
from ngram_ls.proofreading.checkers.real_word import REAL_WORD
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.verification import BackgroundVerifier, PassageVerifier
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS
from tests.server.editor import Editor

DOUBTFUL_TEXT = """The results of the survey was published. We talked about there plans for a new house.

He go to work form home, and is taller then me. She could not here the the door, so they waited their.

It was one of the best meal we had. There are a few explanation for this, and I went to store for milk.
"""


@pytest.fixture
def verify_detection(learn):
    """Verifies one detection, with `edits` as (first surface form, removed count, words), in a Markdown source."""

    def verify_detection(source, edits, get_ratio, log_odds=-1.0):
        document = Document.parse(source, FORMATS["markdown"])
        forms = [document.tokens.get_form(index) for index in range(len(document.tokens))]
        edits = tuple(TokenEdit(forms.index(form), count, tuple(words.split())) for form, count, words in edits)
        detection = Detection(REAL_WORD, log_odds, edits, edits[0].token_index, 1)
        statistics = CheckedDocument(learn({}), document, CheckOptions())
        [verified] = PassageVerifier().verify_detections(document, statistics, [detection], get_ratio)
        return verified

    return verify_detection


@pytest.mark.parametrize(
    "edit, expected",
    [
        (("There", 1, "their"), "Their dog was very old, too."),
        (("was", 1, "is"), "There dog is very old, too."),
        (("old", 1, ""), "There dog was very, too."),
        (("very", 0, "not"), "There dog was not very old, too."),
        (("very", 2, "old very"), "There dog was old very, too."),
    ],
)
def test_text_pairs_are_one_sentence_without_markup(verify_detection, edit, expected):
    pairs = []
    verify_detection(
        "It rained. There dog **was** very\nold, too. It barked.", [edit], lambda pair, _: pairs.append(pair)
    )
    assert pairs == [("There dog was very old, too.", expected)]


def test_ratio_decides_a_doubtful_detection(verify_detection):
    source = "It is bigger then that."
    edits = [("then", 1, "than")]
    assert verify_detection(source, edits, lambda *_: 11.0).log_odds > REAL_WORD.threshold
    assert verify_detection(source, edits, lambda *_: -3.0).log_odds < REAL_WORD.threshold
    assert verify_detection(source, edits, lambda *_: None).log_odds == -1
    assert verify_detection(source, edits, lambda *_: PENDING, log_odds=1.0).log_odds < 0
    assert (
        verify_detection(
            source, edits, lambda *_: pytest.fail("a certain detection was verified"), log_odds=6.0
        ).log_odds
        == 6
    )


def test_likelier_fix_moves_first(verify_detection):
    edits = [("then", 1, "the"), ("then", 1, "than")]
    verified = verify_detection("It is bigger then that.", edits, lambda pair, _: 9.0 if "than" in pair[1] else 0.0)
    assert [edit.words for edit in verified.edits] == [("than",), ("the",)]


def test_pairs_near_the_cursor_go_first_and_distant_ones_wait():
    compared_pairs = []

    def compare_texts(*pair):
        compared_pairs.append(pair)
        future = Future()
        future.set_result(2.0)
        return future

    verifier = BackgroundVerifier(SimpleNamespace(compare_texts=compare_texts))
    verifier.start_report(1000)
    offsets = {("c", "d"): 0, ("e", "f"): 1100, ("g", "h"): 900_000}
    assert [verifier.get_ratio(pair, offset) for pair, offset in offsets.items()] == [PENDING, PENDING, None]
    assert verifier.compare_pending_pairs(time.monotonic() + 60)
    assert compared_pairs == [("e", "f"), ("c", "d")]
    assert verifier.get_ratio(("c", "d"), 900_000) == 2


def test_check_uses_the_model_only_with_the_flag(model_directory, tmp_path, write, capsys):
    path = str(write(tmp_path, {"a.md": DOUBTFUL_TEXT}) / "a.md")
    client = get_blocking_client(model_directory)
    assert main(["check", "--json", path]) == 1 and client.get_state() == "unloaded"
    capsys.readouterr()
    assert main(["check", "--json", "--neural", path]) in (0, 1) and client.get_state() == "running"
    client.stop_worker()
    assert isinstance(json.loads(capsys.readouterr().out), list)


def test_flag_without_a_model_is_an_error(tmp_path, write, capsys):
    assert main(["check", "--neural", str(write(tmp_path, {"a.md": DOUBTFUL_TEXT}) / "a.md")]) == 2
    assert "ngram-ls install neural" in capsys.readouterr().err


def test_server_publishes_the_verified_findings_before_the_status(model_directory, home, tmp_path):
    text = DOUBTFUL_TEXT
    engine = Engine(tmp_path)
    unverified = [finding.message for finding in engine.check(engine.open(text, "a.md"))]
    engine.enable_verification()
    expected = [finding.message for finding in engine.check(engine.open(text, "a.md"))]
    engine.neural_client.stop_worker()
    assert expected != unverified
    with Editor(tmp_path, home) as editor:
        editor.wait_until_indexed()
        assert [diagnostic["message"] for diagnostic in editor.open_buffer(text).get_diagnostics()] == expected
