"""Fit the verification weights in models/neural.json, with the installed neural model. Rerun it after fit_grammar.

A set holds corpus/, docs/ and errors.jsonl. A writer holds corpus/ and new/, whose documents count as correct.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.bundled import get_bundled_path
from ngram_ls.neural.client import get_blocking_client
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.ratios import RatioLookup, TextPair, create_blocking_lookup
from ngram_ls.proofreading.checker import CheckedDocument, Detection
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.proofreading.verification import PassageVerifier, Verifier, extract_features
from ngram_ls.text.document import Document
from scripts.fit_grammar import generate_sentence_samples
from scripts.fit_prediction.__main__ import save_weights
from scripts.fit_proofreading.regression import TrainingSet
from scripts.fit_proofreading.samples import Sample, read_documents, read_typo_set, train_model

_LABELLED_FRACTION = 0.7
"""The share of real errors that their authors ever fixed. The rest would otherwise count as correct text."""
_NEGATIVE_STRIDE = 4
"""Only every this many documents of a set give negative examples, which saves most of the model's work."""
_MIN_NEGATIVE_DISTANCE = 15
"""In characters from a labelled error."""


def create_cached_lookup(cache_path: Path) -> RatioLookup:
    """Return a lookup that keeps each ratio as a line of JSON in `cache_path`."""
    get_ratio = create_blocking_lookup(get_blocking_client(get_model_directory()))
    lines = cache_path.read_text("utf-8").splitlines() if cache_path.exists() else []
    ratios = {(original, corrected): ratio for original, corrected, ratio in map(json.loads, lines)}

    def get_cached_ratio(pair: TextPair, offset: int) -> float:
        if pair not in ratios:
            ratios[pair] = get_ratio(pair, offset)
            with cache_path.open("a", encoding="utf-8") as file:
                print(json.dumps([*pair, ratios[pair]]), file=file)
        return ratios[pair]

    return get_cached_ratio


def generate_samples(typo_sets: list[Path], writers: list[Path]) -> Iterator[Sample]:
    yield from generate_sentence_samples("sentences.tsv", 1.0, 0.5)
    for writer in writers:
        for document in read_documents(writer / "new"):
            yield Sample(train_model(writer / "corpus"), document, [])
    for directory in typo_sets:
        samples = (sample for sample in read_typo_set(directory) if sample.model is train_model(directory / "corpus"))
        for index, sample in enumerate(samples):
            yield replace(sample, weight=_NEGATIVE_STRIDE * (index % _NEGATIVE_STRIDE == 0), error_weight=1.0)


@cache
def create_proofreader(model: AdaptedModel) -> Proofreader:
    return Proofreader(PassageCache(model))


def add_examples(sample: Sample, get_ratio: RatioLookup, training_set: TrainingSet) -> None:
    error_spans = np.array([(error.start, error.end) for error in sample.errors]).reshape(-1, 2)

    def measure_gap(document: Document, detection: Detection) -> int:
        """Return the distance from `detection` to the nearest error, which is negative if they overlap."""
        start = document.tokens.starts[detection.token_index]
        end = document.tokens.ends[detection.token_index + detection.token_count - 1]
        return int(np.maximum(error_spans[:, 0] - end, start - error_spans[:, 1]).min(initial=1000))

    def get_weight(gap: int) -> float:
        return sample.error_weight if gap < 0 else sample.weight * (gap > _MIN_NEGATIVE_DISTANCE)

    def record_detections(
        document: Document, statistics: CheckedDocument, detections: list[Detection], _: RatioLookup
    ) -> list[Detection]:
        # A hint repeats a detection of another type.
        selected = [detection for detection in detections if detection.error_type.code != "unlikely-phrase"]
        selected = [detection for detection in selected if get_weight(measure_gap(document, detection))]
        if verified := PassageVerifier().look_up_ratios(document, statistics, selected, get_ratio)[0]:
            gaps = [measure_gap(document, detection.detection) for detection in verified]
            weights = np.array([get_weight(gap) for gap in gaps], np.float64)
            training_set.add_rows(extract_features(verified), np.arange(len(gaps)), np.array(gaps) < 0, weights)
        return []

    with mock.patch.object(PassageVerifier, "verify_detections", side_effect=record_detections):
        proofreader = create_proofreader(sample.model)
        [passages] = proofreader.analyze_documents([sample.document], CheckOptions())
        proofreader.build_report(sample.document, passages, CheckOptions(), verifier=Verifier(get_ratio))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.fit_neural.verification", description=__doc__)
    parser.add_argument("--typos", nargs="+", type=Path, required=True)
    parser.add_argument("--writers", nargs="+", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="the directory that keeps the model's scores")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    get_ratio = create_cached_lookup(args.cache / "ratios.jsonl")
    training_set = TrainingSet()
    for sample in generate_samples(args.typos, args.writers):
        add_examples(sample, get_ratio, training_set)
    weights = training_set.fit_weights({}, 2.0, _LABELLED_FRACTION)
    save_weights(get_bundled_path("models"), "neural", {"verification": weights})


if __name__ == "__main__":
    main()
