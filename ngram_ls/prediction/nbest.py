"""The n-best list that the first pass produces for a prefix, and the interface of the rescorers that refine it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ngram_ls.arrays import Floats, MergedIds
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.cache_model import CacheComponent
from ngram_ls.prediction.context import PredictionContext
from ngram_ls.prediction.first_pass import FirstPassModel
from ngram_ls.text.chunks import normalize_word

NBEST_SIZE = 24
_EXTRA_CANDIDATE_COUNT = 60
"""Retrieved beyond the list's size, because the letter case of the prefix rules many words out."""
_UNKNOWN_LETTER_PROBABILITY = 0.12
"""The approximate fraction of unknown words that continue with any given letter."""
_DOCUMENT_CASE_WEIGHT = 3
"""Of an occurrence in the open document, relative to one in the corpus."""
_DICTIONARY_CAPITAL_COUNT = 0.9
"""The prior count of capitalized occurrences for a word that the dictionary capitalizes."""
_NEW_NAME_CAPITAL_COUNT = 0.6
"""The same, for a word outside the base model that has not occurred in lower case."""
_CASE_SMOOTHING = 0.02


class CaseFeatures(NamedTuple):
    """Each field has one value for each word."""

    lower_case_count: Floats
    capitalized_count: Floats
    mid_sentence_capitalized_count: Floats
    has_capitalized_form: Floats
    capitalized_rate: Floats
    prefix_case_likelihood: Floats
    """P(letter case of the prefix | word)."""


@dataclass(frozen=True, eq=False)
class NBestList:
    context: PredictionContext
    prefix: str
    """As typed."""
    ids: MergedIds
    words: list[str]
    """Normalized, in the order of the first pass."""
    probabilities: Floats
    """P(word | context, prefix) for each of `words`."""
    other_probability: float
    """That of all words outside the list: 1 - sum(probabilities)."""
    capital_probabilities: Floats
    """P(the word is capitalized here) for each of `words`."""
    prefix_probability: float
    """The first pass's P(prefix | context)."""
    pruned_probability: float
    """The part of `prefix_probability` that belongs to words outside the list."""
    cache_counts: Floats
    """As `CacheModel.get_counts(ids)`."""
    case_features: CaseFeatures


class Rescorer(Protocol):
    """Created from the `FirstPassModel` once for each word, then called for each prefix of that word.

    Register its factory in `predictor.RESCORER_FACTORIES`. Truecasing, dialect conversion and `CandidateFilter` are
    applied after all rescorers, to proposed words too.
    """

    def propose_words(self, prefix: str) -> Sequence[str]:
        """Return normalized words that start with `prefix`, to be added to the n-best list before any rescoring."""

    def rescore(self, nbest: NBestList) -> NBestList:
        """Return `nbest` with new `probabilities` and `other_probability`, and optionally `capital_probabilities`."""


RescorerFactory = Callable[[FirstPassModel], Rescorer]


def build_nbest_list(
    first_pass: FirstPassModel, prefix: str, size: int = NBEST_SIZE, proposed_words: Sequence[str] = ()
) -> NBestList:
    """Return the `size` likeliest words with `prefix`, and those of `proposed_words` that have an id."""
    document = first_pass.context.document
    normalized_prefix = normalize_word(prefix)
    ids = first_pass.find_top_words(normalized_prefix, size + _EXTRA_CANDIDATE_COUNT)
    known_probability = first_pass.get_prefix_probability(normalized_prefix)
    if proposed_ids := {word_id for word_id in map(document.find_word_id, proposed_words) if word_id is not None}:
        ids = np.array(sorted(proposed_ids.union(ids.tolist())))
    probabilities = first_pass.probabilities.take(ids)
    cache_counts = first_pass.cache.get_counts(ids)
    case_features = _extract_case_features(first_pass.context, ids, cache_counts, prefix)
    scores = probabilities * case_features.prefix_case_likelihood
    order = (-scores).argsort(kind="stable")
    kept = order[:size]
    if proposed_ids:
        is_proposed = [word_id in proposed_ids for word_id in ids.take(order[size:]).tolist()]
        kept = np.concatenate((kept, order[size:].compress(is_proposed)))
    ids = ids.take(kept)
    scores = scores.take(kept)

    prefix_likelihood = _UNKNOWN_LETTER_PROBABILITY ** min(len(normalized_prefix), 6)
    unknown_probability = first_pass.probabilities.item(UNKNOWN) * prefix_likelihood + 1e-12
    other_score = max(known_probability - float(probabilities.take(kept).sum()), 0) + unknown_probability
    total_score = float(scores.sum()) + other_score
    case_features = CaseFeatures._make(np.array(case_features).take(kept, axis=1))
    return NBestList(
        context=first_pass.context,
        prefix=prefix,
        ids=ids,
        words=document.get_words(ids),
        probabilities=scores / total_score,
        other_probability=other_score / total_score,
        capital_probabilities=case_features.capitalized_rate,
        prefix_probability=known_probability + unknown_probability,
        pruned_probability=other_score,
        cache_counts=cache_counts.take(kept, axis=1),
        case_features=case_features,
    )


def _extract_case_features(
    context: PredictionContext, ids: MergedIds, cache_counts: Floats, prefix: str
) -> CaseFeatures:
    lower, capitalized, mid_sentence = context.corpus.case_counts.take(context.vocabulary.to_workspace_ids(ids), axis=1)
    document_lower = cache_counts[CacheComponent.UNIGRAM] - cache_counts[CacheComponent.CAPITALIZED]
    lower = lower + _DOCUMENT_CASE_WEIGHT * document_lower
    mid_sentence = mid_sentence + _DOCUMENT_CASE_WEIGHT * cache_counts[CacheComponent.MID_SENTENCE_CAPITALIZED]
    has_capitalized_form = context.base_statistics.has_capitalized_form.take(ids, mode="clip")
    is_new_name = (lower == 0) & (ids >= len(context.vocabulary.base))
    prior = _DICTIONARY_CAPITAL_COUNT * has_capitalized_form + _NEW_NAME_CAPITAL_COUNT * is_new_name
    capitalized_rate = (mid_sentence + prior + _CASE_SMOOTHING) / (mid_sentence + lower + 1)
    likelihood = np.ones(len(ids))
    if prefix[:1].islower():
        likelihood = 1 + _CASE_SMOOTHING - capitalized_rate
    elif prefix[:1].isupper() and not context.is_sentence_start:
        likelihood = _CASE_SMOOTHING + capitalized_rate
    return CaseFeatures(lower, capitalized, mid_sentence, has_capitalized_form, capitalized_rate, likelihood)
