"""`manual/` is a frozen copy of this project's manual, with synthetic errors injected into `docs/`."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest

from ngram_ls.adaptation.weights import load_weights
from ngram_ls.spelling.error_model import load_operation_costs
from scripts import fit_grammar
from scripts.fit_proofreading import mlp

TYPO_SET = Path(__file__).parent / "manual"
MIN_RECALL = {
    "non_word": 0.9,
    "real_word": 0.65,
    "word_boundary": 0.8,
    "swapped_words": 0.7,
    "missing_word": 0.13,
    "extra_word": 0.4,
}
MIN_RECALL_WITH_GRAMMAR = MIN_RECALL | {"real_word": 0.8, "missing_word": 0.23, "extra_word": 0.55}
MIN_FIRST_FIX_ACCURACY = 0.9
MAX_FALSE_ALARMS = {False: 8, True: 15}
"""Without and with grammar, hints included. Errors are so frequent here that the thresholds of its hints fall."""


def read_directory(name):
    return {path.name: path.read_text(encoding="utf-8") for path in (TYPO_SET / name).iterdir()}


def find_shortfalls(check_text, grammar=False):
    """Return the metrics on the typo set that miss their limits."""
    errors = list(map(json.loads, (TYPO_SET / "errors.jsonl").read_text(encoding="utf-8").splitlines()))
    detected = Counter()
    fixed_count = 0
    false_alarm_count = 0
    for name, source in read_directory("docs").items():
        unmatched = check_text(source, read_directory("corpus"), grammar=grammar)
        lines = source.splitlines(keepends=True)
        for error in (error for error in errors if error["file"] == name):
            line_start = sum(map(len, lines[: error["line"]]))
            start = line_start + error["start"]
            end = line_start + error["end"]
            matches = [finding for finding in unmatched if finding.start <= end and start <= finding.end]
            unmatched = [finding for finding in unmatched if finding not in matches]
            detected[error["kind"]] += bool(matches)
            if error["kind"] == "non_word" and matches and matches[0].fixes:
                fixed_count += matches[0].fixes[0].text == error["right"]
        false_alarm_count += len(unmatched)
    totals = Counter(error["kind"] for error in errors)
    metrics = {kind: detected[kind] / count for kind, count in totals.items()}
    metrics["first_fix"] = fixed_count / detected["non_word"]
    limits = (MIN_RECALL_WITH_GRAMMAR if grammar else MIN_RECALL) | {"first_fix": MIN_FIRST_FIX_ACCURACY}
    shortfalls = {name: value for name, value in metrics.items() if value < limits[name]}
    return shortfalls | ({"false_alarms": false_alarm_count} if false_alarm_count > MAX_FALSE_ALARMS[grammar] else {})


@pytest.mark.parametrize("grammar", [False, True])
def test_accuracy_meets_the_floor(check_text, grammar):
    assert find_shortfalls(check_text, grammar) == {}


@pytest.mark.parametrize("name", [name for name in load_weights("proofreading") if not name.endswith("_first_stage")])
def test_zeroed_weights_miss_the_floor(check_text, monkeypatch, name):
    weights = load_weights("proofreading")
    for stage in weights.keys() & {name, f"{name}_first_stage"}:
        monkeypatch.setitem(weights, stage, dict.fromkeys(weights[stage], 0.0))
    assert find_shortfalls(check_text)


def test_the_fitting_script_writes_usable_weights(check_text, monkeypatch, tmp_path):
    for name in ("corpus", "new"):
        shutil.copytree(TYPO_SET / "corpus", tmp_path / name)
    arguments = ["--typos", TYPO_SET, "--writers", tmp_path, "--output-directory", tmp_path, "--keep-index"]
    subprocess.run([sys.executable, "-m", "scripts.fit_proofreading", *arguments], cwd=TYPO_SET.parents[2], check=True)
    assert json.loads((tmp_path / "error_model.json").read_bytes()).keys() == load_operation_costs().keys()
    fitted = json.loads((tmp_path / "proofreading.json").read_bytes())
    assert fitted.keys() == load_weights("proofreading").keys()
    for name, weights in fitted.items():
        monkeypatch.setitem(load_weights("proofreading"), name, weights)
    assert "non_word" not in find_shortfalls(check_text)


def test_the_grammar_fitting_script_writes_usable_weights(check_text, monkeypatch, tmp_path):
    arguments = ["--typos", TYPO_SET, "--writers", TYPO_SET, "--output", tmp_path / "classifier.json"]
    monkeypatch.setattr(fit_grammar, "_SENTENCE_FILES", [("sentences.tsv", 1.0, 0.5)])
    page_samples = list(islice(fit_grammar.generate_page_samples([TYPO_SET]), 20))
    monkeypatch.setattr(fit_grammar, "generate_page_samples", lambda _: page_samples)
    monkeypatch.setattr(mlp, "_ENSEMBLE_SIZE", 2)
    fit_grammar.main(list(map(str, arguments)))
    for section, weights in json.loads((tmp_path / "classifier.json").read_bytes()).items():
        monkeypatch.setitem(load_weights("grammar/classifier"), section, weights)
    assert [finding.text for finding in check_text("The name can be change later.")] == ["change"]
