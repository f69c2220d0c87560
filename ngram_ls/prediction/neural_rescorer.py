"""The rescorer that fuses the n-gram probabilities with those of the optional neural language model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats
from ngram_ls.neural.messages import TokenPath
from ngram_ls.prediction.cache_model import COMPONENT_NAMES, CacheComponent
from ngram_ls.prediction.candidate_features import FeatureArray
from ngram_ls.prediction.mlp_rescorer import apply_mlp
from ngram_ls.prediction.nbest import NBestList
from ngram_ls.prediction.truecasing import Truecaser

if TYPE_CHECKING:
    from ngram_ls.neural.word_scores import FormScore, WordScores

_PROPOSAL_COUNT = 10
_NEURAL_EXPONENT = 0.7
"""Of the geometric mean of the two models, which the MLP then adjusts."""
_NGRAM_SMOOTHING = 0.02
"""It keeps a word that the neural model has never seen within reach."""
_CASE_MISMATCH_LOG_PROBABILITY = math.log(0.02)
"""That a writer types a capitalized word in lower case."""
_EPSILON = 1e-7
_MIN_OWN_WORD_COUNT = 5
_ODDS_SMOOTHING = 1e-3
_CACHE_COMPONENTS = (
    CacheComponent.RECENT_UNIGRAM,
    CacheComponent.UNIGRAM,
    CacheComponent.BIGRAM,
    CacheComponent.CORPUS_LONG_MATCH,
    CacheComponent.BIGRAM_CAPITALIZED,
    CacheComponent.BIGRAM_LOWER_CASE,
)
"""The writer's own evidence, by which the MLP can overrule the neural model."""


def compute_log_odds(probabilities: Floats | float) -> Floats:
    log_odds: Floats = np.log(
        np.add(probabilities, _ODDS_SMOOTHING) / (1 + _ODDS_SMOOTHING - np.minimum(probabilities, 1))
    )
    return log_odds


def find_own_words(nbest: NBestList) -> Bools:
    """Return whether each word of `nbest` is an established name or term of the writer's."""
    cases = nbest.case_features
    is_name = (cases.capitalized_rate > 0.5) & (cases.mid_sentence_capitalized_count >= _MIN_OWN_WORD_COUNT)
    is_outside_base = nbest.ids >= len(nbest.context.vocabulary.base)
    is_own_word: Bools = is_name | (is_outside_base & (cases.lower_case_count >= _MIN_OWN_WORD_COUNT))
    return is_own_word


def keep_own_words(ngram: NBestList, fused: NBestList) -> NBestList:
    """Return `fused` with at least the `ngram` probability for each of the writer's own words, renormalized.

    A low neural score says little about a word that is not in the model's short context, or that it has never seen.
    """
    is_raised = find_own_words(ngram) & (ngram.probabilities > fused.probabilities)
    if not is_raised.any():
        return fused
    remaining_probability = fused.probabilities[~is_raised].sum() + fused.other_probability
    scale = max(0.0, 1 - ngram.probabilities[is_raised].sum()) / remaining_probability
    probabilities = np.where(is_raised, ngram.probabilities, scale * fused.probabilities)
    return replace(fused, probabilities=probabilities, other_probability=scale * fused.other_probability)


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
        forms = self.scores.propose_forms(self.separator, prefix.replace("’", "'"), _PROPOSAL_COUNT)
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
        forms = [score.best_form for score in word_scores]

        # Words whose scored tokens are the same share that probability in proportion to their n-gram probabilities.
        ngram = nbest.probabilities + 1e-12
        total_by_path: defaultdict[TokenPath, float] = defaultdict(float)
        for form, probability in zip(forms, ngram.tolist(), strict=True):
            total_by_path[form.scored_path] += probability
        shares = ngram / [total_by_path[form.scored_path] for form in forms]
        neural = np.exp([score.log_probability for score in word_scores]) * shares

        token_texts = self.scores.tokenizer.token_texts
        separator_length = len(self.separator)
        token_counts = np.array([form.token_count for form in forms])
        scored_counts = np.array([len(form.scored_path) for form in forms])
        token_lengths = [[len(token_texts[token_id]) for token_id in form.scored_path] for form in forms]
        first_lengths = np.array([path_lengths[0] for path_lengths in token_lengths]) - separator_length
        scored_lengths = np.array([sum(path_lengths) for path_lengths in token_lengths]) - separator_length
        lengths = np.array([len(word) for word in nbest.words])
        later_costs = np.array([form.first_log_probability - form.log_probability for form in forms])
        covers_prefix = first_lengths >= len(prefix)
        prefix_probability = self.scores.get_prefix_probability(self.separator, prefix)
        neural_other = max(prefix_probability - float(neural @ covers_prefix), 1e-3 * prefix_probability) + 1e-10
        neural_total = float(neural.sum()) + neural_other
        neural_share = neural / neural_total
        neural_other_share = neural_other / neural_total
        context = nbest.context
        base = context.base_statistics
        cases = nbest.case_features
        cache_counts = nbest.cache_counts
        word_features = {
            "ngram_probability": np.log(ngram + _EPSILON),
            "neural_probability": np.log(neural_share + _EPSILON),
            "probability_sum": np.log(ngram + neural_share + _EPSILON),
            "neural_unnormalized_probability": np.log(neural + 1e-10),
            "path_share": np.log(shares + 1e-3),
            "later_token_cost": np.minimum(later_costs, 12),
            "has_several_tokens": token_counts > 1,
            "has_unscored_tokens": scored_counts < token_counts,
            "is_end_scored": [form.is_end_scored for form in forms],
            "first_token_covers_prefix": covers_prefix,
            "scored_tokens_cover_prefix": scored_lengths >= len(prefix),
            "scored_length": np.log(np.maximum(scored_lengths, 1)),
            "unscored_length": np.log1p(np.maximum(lengths - scored_lengths, 0)),
            "equals_prefix": lengths == len(prefix),
            "ngram_log_odds": compute_log_odds(ngram),
            "neural_log_odds": compute_log_odds(neural_share),
            "base_unigram": np.log(base.unigrams.take(base.canonical_ids.take(nbest.ids, mode="clip")) + _EPSILON),
            "is_outside_base": nbest.ids >= len(context.vocabulary.base),
            "workspace_count": np.log1p(cases.lower_case_count + cases.capitalized_count),
            "mid_sentence_capitalized_count": np.log1p(cases.mid_sentence_capitalized_count),
            "capitalized_rate": cases.capitalized_rate,
            "ngram_capital_log_odds": compute_log_odds(nbest.capital_probabilities),
            "neural_capital_log_odds": np.clip([score.capital_log_odds for score in word_scores], -8, 8),
            **{COMPONENT_NAMES[component]: np.log1p(cache_counts[component]) for component in _CACHE_COMPONENTS},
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
        all_ngram = np.append(ngram, nbest.other_probability)
        all_neural = np.append(neural_share, neural_other_share) + _NGRAM_SMOOTHING * all_ngram
        means = all_ngram ** (1 - _NEURAL_EXPONENT) * all_neural**_NEURAL_EXPONENT
        means /= means.sum()
        return FusionInput(
            replace(nbest, probabilities=means[:-1], other_probability=float(means[-1])),
            FeatureArray(tuple(word_features), np.array(list(word_features.values()), np.float32).T),
            FeatureArray(tuple(list_features), np.array(list(list_features.values()), np.float32)),
        )

    def _score_word(self, word_id: int, word: str, has_own_form: bool, prefix: str) -> _WordScore:
        """Return the score of `word` in the surface forms that `prefix` allows."""
        if has_own_form:
            capitalized = self._truecaser.restore_case(word_id, word, prefix[:1].upper() + prefix[1:])
        else:
            capitalized = word.upper() if len(prefix) > 1 and prefix.isupper() else word[0].title() + word[1:]
        if prefix[:1].isupper() or (prefix and not has_own_form):
            form = self.scores.score_form(self.separator, capitalized if prefix[0].isupper() else word)
            return _WordScore(form, form.log_probability, 0.0)
        lower, upper = (self.scores.score_form(self.separator, form) for form in (word, capitalized))
        log_odds = upper.log_probability - lower.log_probability
        if prefix:
            log_odds += _CASE_MISMATCH_LOG_PROBABILITY
        log_probability = lower.log_probability + math.log1p(math.exp(log_odds))
        return _WordScore(upper if log_odds > 0 else lower, log_probability, 0.0 if prefix else log_odds)
