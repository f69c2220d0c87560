"""Evaluates the base model, or fits the recipe's mixture weights, on one directory of plain text per writer."""

import argparse
from pathlib import Path

import numpy as np

from models.recipe.build import ModelBuilder
from models.recipe.mixture import Mixture, compute_mixture_weights
from models.recipe.packages import DEFAULT_CACHE, PackageCache, load_packages
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN, Vocabulary
from ngram_ls.spelling.lexicon import Lexicon, WordFlag
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.symbol_table import TokenType, get_token_type
from ngram_ls.text.tokens import tokenize_mask

_FITTING_STEPS = 60
# Keeps the weight of a genre that these writers do not need away from zero.
_L2_PENALTY = 3e-3


def read_trigrams(directory: Path, vocabulary: Vocabulary, lexicon: Lexicon) -> np.ndarray:
    """Return the id trigrams of the *.txt files in `directory`, with British spellings mapped to US ones."""
    text = "\n\n".join(path.read_text("utf-8") for path in sorted(directory.glob("*.txt")))
    tokens = tokenize_mask(PLAIN.mask_source(text))
    ids = vocabulary.get_ids(tokens.table.words)[tokens.words]
    ids = np.where(lexicon.has_any_flag(WordFlag.GB_ONLY, ids), lexicon.dialect_variants[ids], ids)
    return np.lib.stride_tricks.sliding_window_view(np.insert(ids, 0, BOUNDARY), 3)


def compute_metrics(model: BackoffModel, lexicon: Lexicon, trigrams: np.ndarray) -> dict[str, float]:
    is_word = np.array([get_token_type(word) == TokenType.WORD for word in model.vocabulary.words])
    is_word[UNKNOWN] = True
    is_candidate = is_word & (np.arange(len(is_word)) != UNKNOWN)
    ranks = []
    for *history, word in trigrams[is_word[trigrams[:, 2]]].tolist():
        probability = model.get_distribution(history) * is_candidate
        ranks.append(np.count_nonzero(probability >= probability[word]))
    return {
        "perplexity": np.exp(-np.log(model.score_tokens(trigrams, 2).probability).mean()),
        "class perplexity": np.exp(
            -lexicon.class_model.score_trigrams(*lexicon.class_model.word_classes[trigrams].T).mean()
        ),
        "unknown %": 100 * np.mean(trigrams[:, 2] == UNKNOWN),
        "top-1 %": 100 * np.mean(np.array(ranks) == 1),
        "top-5 %": 100 * np.mean(np.array(ranks) <= 5),
    }


def fit_weights(mixture: Mixture, writers: list[np.ndarray]) -> np.ndarray:
    """Return the maximum-likelihood weights of `mixture`, weighting `writers` equally, by damped Newton's method."""
    trigrams = np.concatenate(writers)
    importance = np.concatenate([np.full(len(rows), 1 / len(rows) / len(writers)) for rows in writers])
    components = mixture.score_components(trigrams)
    features = mixture.extract_features(trigrams[:, :2]).astype(float)
    is_known = components.any(1)
    components = components[is_known]
    features = features[is_known]
    importance = importance[is_known]
    weights = np.zeros(features.shape[2])
    for _ in range(_FITTING_STEPS):
        prior = compute_mixture_weights(features, weights)
        posterior = prior * components / (prior * components).sum(1, keepdims=True)
        gradients = np.einsum("np,npf->nf", posterior - prior, features)
        curvature = gradients.T * importance @ gradients + _L2_PENALTY * np.eye(len(weights))
        weights += 0.3 * np.linalg.solve(curvature, importance @ gradients - _L2_PENALTY * weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.recipe.measure", description=__doc__)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, default=Path(__file__).parents[1], help="the directory of the model")
    parser.add_argument("--fit", action="store_true", help="print weights for mixture.py")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    arguments = parser.parse_args()
    model = BackoffModel.load(arguments.models / "english.model")
    lexicon = Lexicon.load(arguments.models / "english.lexicon")
    writers = [read_trigrams(directory, model.vocabulary, lexicon) for directory in arguments.directories]
    if arguments.fit:
        build = ModelBuilder(PackageCache(arguments.cache, load_packages()))
        new_ids = build.words.get_canonical_ids(model.vocabulary.words)
        writers = [new_ids[trigrams] for trigrams in writers]
        build.genres.weights = fit_weights(build.genres, writers).round(2)
        print("GENRE_WEIGHTS", build.genres.weights.tolist())
        print("SPEECH_WEIGHTS", fit_weights(build.mixture, writers).round(2).tolist())
        return
    for directory, trigrams in zip(arguments.directories, writers, strict=True):
        print(
            directory,
            *(f"{name}: {value:.1f}" for name, value in compute_metrics(model, lexicon, trigrams).items()),
            sep="  ",
        )


if __name__ == "__main__":
    main()
