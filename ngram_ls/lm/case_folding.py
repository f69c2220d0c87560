"""Conversion of a case-sensitive backoff model into a case-folded one."""

from collections.abc import Callable

import numpy as np

from ngram_ls.arrays import Floats, Ints, sum_by_group
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.strings import StringArray
from ngram_ls.lm.trie import Trie, pack_keys
from ngram_ls.lm.vocabulary import RESERVED, START, Vocabulary

_MIN_PROBABILITY = 1e-99
"""A floor on joint probabilities, so that no context has zero weight."""


def fold_case(model: BackoffModel, normalize_word: Callable[[str], str]) -> BackoffModel:
    """Return `model` with the words merged that `normalize_word` maps to the same string.

    Merged words sum their probabilities, and merged contexts are weighted by theirs. With P(w|h) written as excess(h,
    w) + backoff(h) P(w|h'), both terms mix linearly, so each distribution keeps its sum.
    """
    if model.forms is not None:
        return model
    forms = model.vocabulary.words
    words = [
        *RESERVED,
        *(
            form if normalize_word(form) in (*RESERVED, START) else normalize_word(form)
            for form in forms[len(RESERVED) :]
        ),
    ]
    if words == forms:
        return model
    vocabulary = Vocabulary.from_words(words)
    word_of_form = merged_nodes = vocabulary.get_ids(words)
    joint = model.get_distribution(())
    preferred_forms = np.empty(len(vocabulary), object)
    for form in joint.argsort(kind="stable").tolist():
        preferred_forms[word_of_form[form]] = forms[form]
    result = BackoffModel(vocabulary, Trie(len(vocabulary), []), [_to_log10(sum_by_group(word_of_form, joint))], [])
    for level in range(2, model.trie.order + 1):
        joint = np.maximum(joint, _MIN_PROBABILITY)
        context_weights = joint / sum_by_group(merged_nodes, joint)[merged_nodes]
        parents = model.trie.get_parents(level)
        backoffs = model.to_probabilities(model.log_backoffs[level - 2])
        probabilities = model.to_probabilities(model.log_probabilities[level - 1])
        excess = probabilities - backoffs[parents] * _score_lower_order(model, model.trie.get_ngrams(level))
        merged_backoffs = sum_by_group(merged_nodes, context_weights * backoffs)
        keys = pack_keys(merged_nodes[parents], word_of_form[model.trie.get_last_words(level)])
        keys, merged_nodes = np.unique(keys, return_inverse=True)
        trie = Trie(len(vocabulary), [*result.trie.keys, keys])
        merged = merged_backoffs[trie.get_parents(level)] * _score_lower_order(result, trie.get_ngrams(level))
        merged += sum_by_group(merged_nodes, context_weights[parents] * excess, len(keys))
        # In a model that backs off without interpolating, the excess can be negative, and rarely `merged` too.
        corrections = np.where(
            merged > 0, 0, sum_by_group(merged_nodes, context_weights[parents] * probabilities, len(keys)) - merged
        )
        totals = 1 + sum_by_group(trie.get_parents(level), corrections, len(merged_backoffs))
        merged = (merged + corrections) / totals[trie.get_parents(level)]
        merged_backoffs = merged_backoffs / totals
        logs = [*result.log_probabilities, _to_log10(merged)], [*result.log_backoffs, _to_log10(merged_backoffs)]
        result = BackoffModel(vocabulary, trie, *logs)
        joint = joint[parents] * probabilities
    logs = result.log_probabilities, result.log_backoffs
    return BackoffModel(
        vocabulary,
        result.trie,
        *logs,
        metadata=model.metadata,
        forms=StringArray.from_strings(preferred_forms.tolist()),
    )


def _score_lower_order(model: BackoffModel, ngrams: Ints) -> Floats:
    """Return P(w|h') for each row h w of `ngrams`, where h' is h without its first word."""
    return model.score_tokens(ngrams[:, 1:], ngrams.shape[1] - 2).probability[:, 0]


def _to_log10(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log10(probabilities).astype(np.float32)
