"""The rescorer that fuses the n-gram probabilities with those of the optional neural language model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from ngram_ls.arrays import Bools, Floats
from ngram_ls.prediction.cache_model import COMPONENT_NAMES, CacheComponent
from ngram_ls.prediction.candidate_features import FeatureArray
from ngram_ls.prediction.mlp_rescorer import apply_mlp
from ngram_ls.prediction.nbest import NBestList
from ngram_ls.prediction.truecasing import Truecaser

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import FormScore, WordScores

PROPOSAL_COUNT = 10
_NEURAL_EXPONENT = 0.7
"""Of the geometric mean of the two models, which the MLP then adjusts."""
_NGRAM_SMOOTHING = 0.02
"""It keeps a word that the neural model has never seen within reach."""
_CASE_MISMATCH_LOG_PROBABILITY = math.log(0.02)
"""That a writer types a capitalized word in lower case."""
_EPSILON = 1e-7
_MIN_OWN_WORD_COUNT = 5
_ODDS_SMOOTHING = 1e-3
_MAX_CAPITAL_LOG_ODDS = 8
_CACHE_COMPONENTS = (
    CacheComponent.RECENT_UNIGRAM,
    CacheComponent.UNIGRAM,
    CacheComponent.BIGRAM,
    CacheComponent.CORPUS_LONG_MATCH,
    CacheComponent.BIGRAM_CAPITALIZED,
    CacheComponent.BIGRAM_LOWER_CASE,
)
"""The writer's own evidence, by which the MLP can overrule the neural model."""
_CACHE_NAMES = [COMPONENT_NAMES[component] for component in _CACHE_COMPONENTS]

_Probability = TypeVar("_Probability", float, Floats)


def compute_log_odds(probabilities: Floats | float) -> Floats:
    log_odds: Floats = np.log(
        np.add(probabilities, _ODDS_SMOOTHING) / (1 + _ODDS_SMOOTHING - np.minimum(probabilities, 1))
    )
    return log_odds


def _compute_geometric_mean(ngram: _Probability, neural: _Probability) -> _Probability:
    mean: _Probability = ngram ** (1 - _NEURAL_EXPONENT) * (neural + _NGRAM_SMOOTHING * ngram) ** _NEURAL_EXPONENT
    return mean


def _has_name_prefix(nbest: NBestList) -> bool:
    return nbest.prefix[:1].isupper() and not nbest.context.is_sentence_start


def find_own_words(nbest: NBestList) -> Bools:
    """Return whether each word of `nbest` is an established name or term of the writer's."""
    cases = nbest.case_features
    is_name = cases.mid_sentence_capitalized_count >= _MIN_OWN_WORD_COUNT
    if not _has_name_prefix(nbest):  # Such a prefix makes a name of "Cargo", although "cargo" is more frequent.
        is_name &= cases.capitalized_rate > 0.5
    is_outside_base = nbest.ids >= len(nbest.context.vocabulary.base)
    is_own_word: Bools = is_name | (is_outside_base & (cases.lower_case_count >= _MIN_OWN_WORD_COUNT))
    return is_own_word


def keep_own_words(ngram: NBestList, fused: NBestList) -> NBestList:
    """Return `fused` with at least the `ngram` probability for each of the writer's own words, renormalized.

    A name that is first in `ngram` for a capitalized prefix also stays above every word that is not the writer's own.
    A low neural score says little about a word that is not in the model's short context, or that it has never seen.
    """
    is_own_word = find_own_words(ngram)
    fused = _raise_probabilities(fused, ngram.probabilities * is_own_word)
    name_index = ngram.probabilities.argmax()
    rival_index = fused.probabilities.argmax()
    if not _has_name_prefix(ngram) or not is_own_word[name_index] or is_own_word[rival_index]:
        return fused
    name_probability, rival_probability = fused.probabilities[[name_index, rival_index]]
    min_probabilities = np.zeros(len(ngram.words))
    # With this probability, the name ties with its rival after renormalization.
    min_probabilities[name_index] = rival_probability / (1 - name_probability + rival_probability) + _EPSILON
    return _raise_probabilities(fused, min_probabilities)


def _raise_probabilities(nbest: NBestList, min_probabilities: Floats) -> NBestList:
    """Return `nbest` with at least `min_probabilities` where it has less, and the other words scaled down."""
    is_raised = min_probabilities > nbest.probabilities
    if not is_raised.any():
        return nbest
    remaining_probability = nbest.probabilities[~is_raised].sum() + nbest.other_probability
    scale = max(0.0, 1 - min_probabilities[is_raised].sum()) / remaining_probability
    probabilities = np.where(is_raised, min_probabilities, scale * nbest.probabilities)
    return replace(nbest, probabilities=probabilities, other_probability=scale * nbest.other_probability)


class FusionInput(NamedTuple):
    nbest: NBestList
    """With the geometric mean of the two models as its probabilities."""
    word_features: FeatureArray
    list_features: FeatureArray


class _WordScore(NamedTuple):
    best_form: "FormScore"
    log_probability: float
    """Of all the word's surface forms."""
    capital_log_odds: float


class NeuralRescorer:
    def __init__(self, truecaser: Truecaser, scores: "WordScores", separator: str) -> None:
        """`separator` is the space before the word at the cursor, or "" if there is none."""
        self._truecaser = truecaser
        self.scores = scores
        self.separator = separator

    def propose_words(self, prefix: str) -> Sequence[str]:
        forms = self.scores.propose_forms(self.separator, prefix.replace("’", "'"), PROPOSAL_COUNT)
        return [form.lower() for form in forms]

    def rescore(self, nbest: NBestList) -> NBestList:
        if not nbest.words:
            return nbest
        return keep_own_words(nbest, apply_mlp("neural", *self.extract_features(nbest)))

    def extract_features(self, nbest: NBestList) -> FusionInput:
        prefix = nbest.prefix.replace("’", "'")
        has_own_form = (nbest.case_features.capitalized_rate >= 0.5).tolist()
        word_scores = [
            self._score_word(*row, prefix) for row in zip(nbest.ids.tolist(), nbest.words, has_own_form, strict=True)
        ]
        forms, log_probabilities, capital_log_odds = zip(*word_scores, strict=True)
        paths, *form_columns = zip(*forms, strict=True)
        first_log_probabilities, form_log_probabilities, token_counts, is_end_scored = np.array(form_columns)

        # Words whose scored tokens are the same share that probability in proportion to their n-gram probabilities.
        ngram = nbest.probabilities + 1e-12
        path_indices = list(map(paths.index, paths))
        shares = ngram / np.bincount(path_indices, ngram).take(path_indices)
        neural = np.exp(log_probabilities) * shares

        get_length = self.scores.tokenizer.token_lengths.__getitem__
        first_lengths, scored_lengths = np.array(
            [[get_length(path[0]) for path in paths], [sum(map(get_length, path)) for path in paths]]
        ) - len(self.separator)
        lengths = np.array(list(map(len, nbest.words)))
        covers_prefix = first_lengths >= len(prefix)
        prefix_probability = self.scores.get_prefix_probability(self.separator, prefix)
        neural_other = max(prefix_probability - float(neural @ covers_prefix), 1e-3 * prefix_probability) + 1e-10
        neural_total = float(neural.sum()) + neural_other
        neural_share = neural / neural_total
        neural_other_share = neural_other / neural_total
        ngram_log_odds, neural_log_odds, ngram_capital_log_odds = compute_log_odds(
            np.array([ngram, neural_share, nbest.capital_probabilities])
        )
        context = nbest.context
        base = context.base_statistics
        cases = nbest.case_features
        word_features = {
            "ngram_probability": np.log(ngram + _EPSILON),
            "neural_probability": np.log(neural_share + _EPSILON),
            "probability_sum": np.log(ngram + neural_share + _EPSILON),
            "neural_unnormalized_probability": np.log(neural + 1e-10),
            "path_share": np.log(shares + 1e-3),
            "later_token_cost": np.minimum(first_log_probabilities - form_log_probabilities, 12),
            "has_several_tokens": token_counts > 1,
            "has_unscored_tokens": token_counts > list(map(len, paths)),
            "is_end_scored": is_end_scored,
            "first_token_covers_prefix": covers_prefix,
            "scored_tokens_cover_prefix": scored_lengths >= len(prefix),
            "scored_length": np.log(np.maximum(scored_lengths, 1)),
            "unscored_length": np.log1p(np.maximum(lengths - scored_lengths, 0)),
            "equals_prefix": lengths == len(prefix),
            "ngram_log_odds": ngram_log_odds,
            "neural_log_odds": neural_log_odds,
            "base_unigram": np.log(base.unigrams.take(base.canonical_ids.take(nbest.ids, mode="clip")) + _EPSILON),
            "is_outside_base": nbest.ids >= len(context.vocabulary.base),
            "workspace_count": np.log1p(cases.lower_case_count + cases.capitalized_count),
            "mid_sentence_capitalized_count": np.log1p(cases.mid_sentence_capitalized_count),
            "capitalized_rate": cases.capitalized_rate,
            "ngram_capital_log_odds": ngram_capital_log_odds,
            "neural_capital_log_odds": capital_log_odds,
            **dict(zip(_CACHE_NAMES, np.log1p(nbest.cache_counts.take(_CACHE_COMPONENTS, axis=0)), strict=True)),
        }
        list_features = {
            "bias": 1,
            "prefix_is_empty": not prefix,
            "prefix_length": math.log1p(len(prefix)),
            "prefix_is_capitalized": prefix[:1].isupper(),
            "is_sentence_start": context.is_sentence_start,
            "context_length": math.log(min(context.token_index, 1000) + 1),
            "workspace_size": math.log1p(context.mixture.workspace.bigram_count / 1000),
            "ngram_other_probability": math.log(nbest.other_probability + _EPSILON),
            "neural_other_probability": math.log(neural_other_share + _EPSILON),
            "ngram_prefix_probability": math.log(nbest.prefix_probability + 1e-10),
            "neural_prefix_probability": math.log(neural_total),
        }
        means = _compute_geometric_mean(ngram, neural_share)
        other_mean = _compute_geometric_mean(nbest.other_probability, neural_other_share)
        total = float(means.sum()) + other_mean
        return FusionInput(
            replace(nbest, probabilities=means / total, other_probability=other_mean / total),
            FeatureArray(tuple(word_features), np.array(list(word_features.values()), np.float32).T),
            FeatureArray(tuple(list_features), np.array(list(list_features.values()), np.float32)),
        )

    def _score_word(self, word_id: int, word: str, has_own_form: bool, prefix: str) -> _WordScore:
        """Return the score of `word` in the surface forms that `prefix` allows."""
        if prefix and not prefix[0].isupper() and not has_own_form:  # The usual case.
            form = self.scores.score_form(self.separator, word)
            return _WordScore(form, form.log_probability, 0.0)
        if has_own_form:
            capitalized = self._truecaser.restore_case(word_id, word, prefix[:1].upper() + prefix[1:])
        else:
            capitalized = word.upper() if len(prefix) > 1 and prefix.isupper() else word[0].title() + word[1:]
        upper = self.scores.score_form(self.separator, capitalized)
        if prefix[:1].isupper():
            return _WordScore(upper, upper.log_probability, 0.0)
        lower = self.scores.score_form(self.separator, word)
        log_odds = upper.log_probability - lower.log_probability
        if prefix:
            log_odds += _CASE_MISMATCH_LOG_PROBABILITY
        log_probability = lower.log_probability + math.log1p(math.exp(log_odds))
        capital_log_odds = 0.0 if prefix else max(-_MAX_CAPITAL_LOG_ODDS, min(log_odds, _MAX_CAPITAL_LOG_ODDS))
        return _WordScore(upper if log_odds > 0 else lower, log_probability, capital_log_odds)
