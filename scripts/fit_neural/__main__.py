"""Fit the prediction weights in models/neural.json, with the installed neural model.

Each directory holds one writer's documents under corpus/ and typed/, and the former as plain text in corpus.txt.
The weights contain no words.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from ngram_ls.bundled import get_bundled_path
from ngram_ls.neural.installation import get_model_directory, verify_installation
from ngram_ls.neural.worker import load_model
from ngram_ls.prediction import Predictor
from scripts.fit_neural.fusion import TrainingSet, fit_weights
from scripts.fit_neural.score_cache import SampledWord, ScoreCache
from scripts.fit_neural.simulation import TypedWord, count_outcomes, create_predictor, iterate_words, summarize_outcomes
from scripts.fit_prediction.__main__ import save_weights

_COLD_STRIDE = 3
"""Every third sampled word is also typed in an empty workspace."""
_SUBSETS: dict[str, Callable[[SampledWord], bool]] = {
    "words": lambda sample: bool(sample.nodes_by_prefix_length) and not sample.is_name,
    "names": lambda sample: sample.is_name,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.fit_neural", description=__doc__)
    parser.add_argument("writers", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="the directory that keeps the model's scores")
    parser.add_argument("--cross-validate", action="store_true", help="measure each writer with the others' weights")
    parser.add_argument("--output", type=Path, default=get_bundled_path("models"), help="the output directory")
    args = parser.parse_args(arguments)
    verify_installation(get_model_directory())
    args.cache.mkdir(parents=True, exist_ok=True)
    cache = ScoreCache(*load_model(get_model_directory()), args.cache)
    rng = np.random.default_rng(0)
    cold_predictor = create_predictor(None)
    predictors = {writer: create_predictor(writer) for writer in args.writers}

    def type_words(writer: Path, predictor: Predictor) -> Iterator[TypedWord]:
        return iterate_words(predictor, cache.load_documents(writer, predictors[writer]), cache.tokenizer)

    training_sets = {writer: TrainingSet() for writer in args.writers}
    for writer, training_set in training_sets.items():
        training_set.add_words(type_words(writer, predictors[writer]), rng)
        training_set.add_words(islice(type_words(writer, cold_predictor), 0, None, _COLD_STRIDE), rng)

    for writer in args.writers if args.cross_validate else []:
        other_sets = [training_set for other, training_set in training_sets.items() if other != writer]
        save_weights(args.cache, "neural", fit_weights(other_sets))
        for subset, is_selected in _SUBSETS.items():
            for models, use_scores in ("n-gram", False), ("neural", True):
                words = (word for word in type_words(writer, predictors[writer]) if is_selected(word.sample))
                figures = summarize_outcomes(count_outcomes(words, use_scores))
                print(writer.name, subset, models, json.dumps(figures), flush=True)
    save_weights(args.output, "neural", fit_weights(list(training_sets.values())))


if __name__ == "__main__":
    main()
