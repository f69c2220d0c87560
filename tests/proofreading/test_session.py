"""A session with two slow models, the second of which reads one sentence in a step."""

import random
from itertools import pairwise

import pytest

from ngram_ls.engine.snapshot import Snapshot
from ngram_ls.grammar import sentence_cache
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceCache, SentenceWindow
from ngram_ls.proofreading import passage_analysis
from ngram_ls.proofreading.checker import Detection, ErrorType
from ngram_ls.proofreading.edit_scorer import EditScorer
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.session import CheckSession
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS
from ngram_ls.text.symbol_table import BOUNDARY

COLORS = "red", "green", "blue", "black", "white", "brown", "pink", "yellow", "purple"
SOURCE = " ".join(f"We saw a {color} boat." for color in COLORS)


class WordChecker:
    """Flags `word`, and is its own model."""

    def __init__(self, word, tokens_per_second):
        self.model = ModelSpec(word, tokens_per_second, lambda: self)
        self.scored_keys = []

    def list_windows(self, tokens, is_checked):
        ranges = [(start + 1, end) for start, end in pairwise((tokens.forms == BOUNDARY).nonzero()[0].tolist())]
        return [
            SentenceWindow(" ".join(map(tokens.get_word, range(start, end))).encode(), start, start, end)
            for start, end in ranges
        ]

    def score_windows(self, keys):
        self.scored_keys += keys
        word = self.model.name.encode()
        return [bytes(index for index, token in enumerate(key.split()) if token == word) for key in keys]

    def detect_errors(self, features, scorer, languages, outputs):
        error_type = ErrorType("grammar", "Flagged")
        return [Detection(error_type, 9, (), window.start + index, 1) for window, output in outputs for index in output]


@pytest.fixture
def checkers():
    return [WordChecker("saw", 15_000), WordChecker("boat", 100)]


@pytest.fixture
def session(learn, checkers):
    snapshot = Snapshot(learn({}), SentenceCache())
    snapshot.proofreader.registry.slow_checkers = checkers
    return CheckSession(Document.parse(SOURCE, FORMATS["markdown"]), snapshot, CheckOptions())


def run_to_completion(session):
    """Return the flagged words of each report."""
    reports = []
    while not (reports and session.is_complete):
        if report := session.run_step(0):
            reports.append([finding.text for finding in report.findings])
    return reports


def test_models_run_in_order_and_report_before_a_passage_is_complete(session):
    counts = [(words.count("saw"), words.count("boat")) for words in run_to_completion(session)]
    assert counts == [(0, 0), (9, 0), (9, 4), (9, 9)]


def test_features_are_extracted_once_for_each_version(session, monkeypatch):
    calls = []
    monkeypatch.setattr(passage_analysis, "EditScorer", lambda features: calls.append(1) or EditScorer(features))
    run_to_completion(session)
    assert len(calls) == 1
    session.update_document(session.document.apply_edit(0, 2, "They"), 4)
    run_to_completion(session)
    assert len(calls) == 2


def test_sentences_nearest_to_the_cursor_are_read_first(session, checkers):
    session.update_document(session.document, SOURCE.index("purple"))
    run_to_completion(session)
    assert [key.split()[3].decode() for key in checkers[1].scored_keys] == list(reversed(COLORS))


def test_first_report_after_an_edit_waits_only_for_a_fast_model(session, checkers):
    run_to_completion(session)
    session.update_document(session.document.apply_edit(0, 2, "They"), 4)
    counts = [(words.count("saw"), words.count("boat")) for words in run_to_completion(session)]
    assert counts == [(9, 8), (9, 9)]
    assert [len(checker.scored_keys) for checker in checkers] == [10, 10]


def test_new_snapshot_scores_no_sentence_again(session, checkers, learn):
    expected = run_to_completion(session)[-1]
    snapshot = Snapshot(learn({"other": "The boat sank."}), session.snapshot.sentence_cache)
    snapshot.proofreader.registry.slow_checkers = checkers
    session.update_snapshot(snapshot, CheckOptions())
    assert run_to_completion(session) == [expected]
    assert [len(checker.scored_keys) for checker in checkers] == [9, 9]


@pytest.mark.parametrize("cache_size", [2, 1000])
def test_last_report_does_not_depend_on_interrupted_steps(session, monkeypatch, cache_size):
    monkeypatch.setattr(sentence_cache, "_MAX_SENTENCE_COUNT", cache_size)
    rng = random.Random(0)
    document = session.document
    for _ in range(15):
        offset = rng.randrange(len(document.source))
        document = document.apply_edit(offset, offset, rng.choice([" boat ", ". We saw ", "e"]))
        session.update_document(document, offset)
        for _ in range(rng.randrange(4)):
            session.run_step(0)
    session.update_document(document, 0)
    reopened = Document.parse(document.source, document.format)
    expected = session.snapshot.proofreader.check_document(reopened, CheckOptions())
    assert run_to_completion(session)[-1] == [finding.text for finding in expected]
