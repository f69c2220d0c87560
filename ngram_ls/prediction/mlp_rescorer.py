"""The default rescorer: a multilayer perceptron that adjusts each word's log-odds and predicts its capitalization."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ngram_ls.adaptation.mlp import Layer, run_layers
from ngram_ls.arrays import Floats
from ngram_ls.prediction.candidate_features import FeatureArray, FeatureExtractor
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.prediction.nbest import NBestList
from ngram_ls.prediction.weights import load_weight_array

_MAX_LOGIT = 30


class MlpWeights(NamedTuple):
    """The field names are sections of a weights file."""

    word_input: Floats
    list_input: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats


def run_mlp(weights: MlpWeights, word_features: Floats, list_features: Floats) -> Floats:
    """Return two logits for each row of `word_features`: its log-odds adjustment, and that of being capitalized.

    `list_features` is broadcast over the rows. Only array operators are used, so that fitting can differentiate this.
    """
    first_layer = word_features @ weights.word_input + list_features @ weights.list_input
    return run_layers(first_layer, [Layer(weights.hidden, weights.hidden_bias), Layer(weights.output)])


def apply_mlp(file_stem: str, nbest: NBestList, word_features: FeatureArray, list_features: FeatureArray) -> NBestList:
    """Return `nbest` with its probabilities adjusted by the MLP whose weights are in models/`file_stem`.json."""
    weights = MlpWeights(
        load_weight_array("word_input", word_features.names, file_stem=file_stem),
        load_weight_array("list_input", list_features.names, file_stem=file_stem),
        *(load_weight_array(section, file_stem=file_stem) for section in ("hidden", "hidden_bias", "output")),
    )
    logits = run_mlp(weights, word_features.values, list_features.values)
    odds_ratios, capital_odds = np.exp(np.minimum(logits, _MAX_LOGIT).T, dtype=np.float64)
    scores = nbest.probabilities * odds_ratios
    total_score = float(scores.sum()) + nbest.other_probability
    return replace(
        nbest,
        probabilities=scores / total_score,
        other_probability=nbest.other_probability / total_score,
        capital_probabilities=capital_odds / (1 + capital_odds),
    )


class MlpRescorer:
    def __init__(self, first_pass: FirstPassModel) -> None:
        self._extractor = FeatureExtractor(first_pass)

    def propose_words(self, prefix: str) -> Sequence[str]:
        return ()

    def rescore(self, nbest: NBestList) -> NBestList:
        features = self._extractor.extract_word_features(nbest), self._extractor.extract_list_features(nbest)
        return apply_mlp("prediction", nbest, *features)
