"""Fit the prediction weights in models/neural.json, with the installed neural model.

Each directory holds one writer's documents under corpus/ and typed/. The weights contain no words.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ngram_ls.bundled import get_bundled_path
from ngram_ls.neural.installation import get_model_directory, verify_installation
from ngram_ls.neural.prediction_session import PredictionSession
from ngram_ls.neural.worker import load_model
from scripts.fit_neural.fusion import TrainingSet, fit_weights
from scripts.fit_neural.score_cache import load_sampled_documents
from scripts.fit_neural.simulation import count_outcomes, create_predictor, iterate_words, summarize_outcomes
from scripts.fit_prediction.__main__ import save_weights


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.fit_neural", description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="the directory that keeps the model's scores")
    parser.add_argument("--cross-validate", action="store_true", help="measure each writer with the others' weights")
    parser.add_argument("--output", type=Path, default=get_bundled_path("models"), help="the output directory")
    args = parser.parse_args(arguments)
    verify_installation(get_model_directory())
    transformer, tokenizer = load_model(get_model_directory())
    session = PredictionSession(transformer, tokenizer)
    rng = np.random.default_rng(0)
    args.cache.mkdir(parents=True, exist_ok=True)
    documents = {writer: list(load_sampled_documents(writer, session, args.cache)) for writer in args.writers}
    predictors = {writer: {"warm": create_predictor(writer), "cold": create_predictor(None)} for writer in args.writers}
    training_sets = {writer: TrainingSet() for writer in args.writers}
    for writer, training_set in training_sets.items():
        for predictor in predictors[writer].values():
            training_set.add_words(iterate_words(predictor, documents[writer], tokenizer), rng)

    for writer in args.writers if args.cross_validate else []:
        other_sets = [training_set for other, training_set in training_sets.items() if other != writer]
        save_weights(args.cache, "neural", fit_weights(other_sets))
        for workspace, predictor in predictors[writer].items():
            for models, use_scores in ("n-gram", False), ("neural", True):
                counts = count_outcomes(iterate_words(predictor, documents[writer], tokenizer), use_scores)
                print(writer.name, workspace, models, json.dumps(summarize_outcomes(counts)), flush=True)
    save_weights(args.output, "neural", fit_weights(list(training_sets.values())))


if __name__ == "__main__":
    main()
