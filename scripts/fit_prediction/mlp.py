"""Training examples for the MLP rescorer, and its fit."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.prediction.candidate_features import FeatureArray, FeatureExtractor
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.prediction.mlp_rescorer import MlpWeights, run_mlp
from ngram_ls.prediction.nbest import NBEST_SIZE, NBestList, build_nbest_list
from ngram_ls.text.chunks import normalize_word
from scripts.fit_prediction.sampling import WordSample
from scripts.optimization import get_standardization, minimize_minibatch_loss

_LAYER_SIZES = 64, 32
"""Small, since the MLP runs on every keystroke."""
_EPOCH_COUNT = 6
"""One for each stage of the step size schedule."""
_STEP_SIZE = 0.003
"""Adam's initial step size, for standardized inputs."""
_BATCH_SIZE = 128
"""In keystrokes, each of which has a row for every word of its n-best list."""
_INITIAL_DEVIATION = 0.08
"""Of the random initial weights: small, so that training starts near the first pass's odds."""
_MAX_LOGIT = 30
"""Keeps `exp` finite in float32."""
_STANDARDIZATION_SAMPLE_SIZE = 20_000
"""In keystrokes. It bounds the float32 copy of the word features."""
_L2_PENALTY = 5e-5
"""On all weights, relative to the mean loss of a keystroke."""


class Examples(NamedTuple):
    """Each array has a row for each keystroke. N-best lists are padded to one size with words of odds 0."""

    word_feature_names: tuple[str, ...]
    list_feature_names: tuple[str, ...]
    word_features: Floats
    list_features: Floats
    odds: Floats
    """By the first pass, against the words outside the list."""
    is_target: Bools
    is_capitalized: Bools
    is_prefix_empty: Bools


def collect_examples(samples: Iterable[WordSample], rng: np.random.Generator) -> Examples:
    rows = []
    for sample in samples:
        first_pass = FirstPassModel(sample.create_context())
        form = sample.form
        extractor = FeatureExtractor(first_pass)
        for length in sample_prefix_lengths(form, rng):
            nbest = build_nbest_list(first_pass, form[:length])
            features = extractor.extract_word_features(nbest), extractor.extract_list_features(nbest)
            rows.append(build_example(nbest, *features, form, NBEST_SIZE))
    return stack_examples(rows)


def sample_prefix_lengths(form: str, rng: np.random.Generator) -> list[int]:
    """Return all lengths up to 2, and fewer of the longer ones.

    They must not depend on the suggestions, or the probabilities are calibrated only for immediate acceptance.
    """
    return [length for length in range(len(form) + 1) if rng.random() < (3 / max(3, length + 1)) ** 2]


def build_example(
    nbest: NBestList, word_features: FeatureArray, list_features: FeatureArray, form: str, list_size: int
) -> Examples:
    """Return the row for one keystroke of the word `form`, padded to `list_size` words."""
    size = len(nbest.words)
    padded_features = np.zeros((list_size, len(word_features.names)), np.float16)
    odds = np.zeros(list_size, np.float32)
    is_target = np.zeros(list_size, np.bool_)
    padded_features[:size] = word_features.values
    odds[:size] = nbest.probabilities / nbest.other_probability
    is_target[:size] = np.array(nbest.words) == normalize_word(form)
    flags = np.array(form[0].isupper()), np.array(not nbest.prefix)
    return Examples(
        word_features.names, list_features.names, padded_features, list_features.values, odds, is_target, *flags
    )


def stack_examples(rows: Sequence[Examples]) -> Examples:
    return Examples(*rows[0][:2], *map(np.array, zip(*(row[2:] for row in rows), strict=True)))


def fit_mlp(
    examples: Examples, layer_sizes: tuple[int, int] = _LAYER_SIZES, l2_penalty: float = _L2_PENALTY
) -> dict[str, Any]:
    """Return the sections of a weights file for MlpWeights.

    The loss is the cross-entropy of the word, among the n-best list and "other", plus that of its capitalization where
    the prefix is empty.
    """
    list_size = examples.odds.shape[1]
    subset = slice(None, None, 1 + len(examples.odds) // _STANDARDIZATION_SAMPLE_SIZE)
    word_mean, word_deviation = get_standardization(
        examples.word_features[subset][examples.odds[subset] > 0].astype(np.float32)
    )
    list_mean, list_deviation = get_standardization(examples.list_features)

    def compute_loss(weights: list[Floats], batch: Ints) -> float:
        word_features = ((examples.word_features[batch] - word_mean) / word_deviation).reshape(-1, len(word_mean))
        list_features = ((examples.list_features[batch] - list_mean) / list_deviation).repeat(list_size, axis=0)
        logits = anp.clip(run_mlp(MlpWeights(*weights), word_features, list_features), -_MAX_LOGIT, _MAX_LOGIT)
        word_logits, capital_logits = (anp.reshape(logits[:, column], (-1, list_size)) for column in range(2))
        is_target = examples.is_target[batch]
        is_capitalized = examples.is_capitalized[batch, None]
        normalizers = anp.log1p(anp.sum(examples.odds[batch] * anp.exp(word_logits), axis=1))
        capital_losses = anp.log1p(anp.exp(capital_logits)) - capital_logits * is_capitalized
        target_losses = capital_losses * examples.is_prefix_empty[batch, None] - word_logits
        penalty = l2_penalty * sum(anp.sum(array * array) for array in weights)
        return (anp.sum(normalizers) + anp.sum(target_losses * is_target)) / len(batch) + penalty

    rng = np.random.default_rng(0)
    first, second = layer_sizes
    shapes = (len(word_mean), first), (len(list_mean), first), (first, second), (second,), (second, 2)
    initial_weights = [(rng.standard_normal(shape) * _INITIAL_DEVIATION).astype(np.float32) for shape in shapes]
    weights = MlpWeights(
        *minimize_minibatch_loss(
            compute_loss, initial_weights, len(examples.odds), _EPOCH_COUNT, _STEP_SIZE, _BATCH_SIZE
        )
    )
    # Fold the standardization into the first layer.
    word_input = weights.word_input / word_deviation[:, None]
    list_input = weights.list_input / list_deviation[:, None]
    list_input[examples.list_feature_names.index("bias")] -= word_mean @ word_input + list_mean @ list_input
    return weights._asdict() | {
        "word_input": dict(zip(examples.word_feature_names, word_input, strict=True)),
        "list_input": dict(zip(examples.list_feature_names, list_input, strict=True)),
    }
