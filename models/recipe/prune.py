"""Relative-entropy pruning (Stolcke 1998) to a budget of bytes."""

import numpy as np

from models.recipe.table import BackoffTable

BIGRAM_BYTES = 12
TRIGRAM_BYTES = 10
_POWER_ITERATIONS = 12
_REFIT_ITERATIONS = 2
_MIN_FRACTION = 1e-3


def compute_marginals(table: BackoffTable) -> tuple[np.ndarray, np.ndarray]:
    """Return the stationary probability of each word and each stored bigram under `table`.

    Kneser-Ney's lower orders use continuation counts, so they do not give these frequencies.
    """
    (first, second) = table.ngrams[1].T
    trigrams = table.ngrams[2]
    unigram, bigram, trigram = table.probabilities
    context = table.find_ngrams(trigrams[:, :2])
    suffix = table.find_ngrams(trigrams[:, 1:])
    surplus = trigram - table.backoffs[1][context] * bigram[suffix]
    size = len(unigram)
    explicit_mass = np.zeros(len(bigram))
    backoff_mass = unigram
    for _ in range(_POWER_ITERATIONS):
        bigram_state_mass = np.bincount(second, explicit_mass * table.backoffs[1], size) + backoff_mass
        unigram_state_mass = bigram_state_mass * table.backoffs[0]
        explicit_mass = bigram_state_mass[first] * bigram + np.bincount(
            suffix, explicit_mass[context] * surplus, len(bigram)
        )
        backoff_mass = unigram * (unigram_state_mass.sum() - np.bincount(second, unigram_state_mass[first], size))
    return np.bincount(second, explicit_mass, size) + backoff_mass, explicit_mass


def compute_removal_costs(table: BackoffTable, level: int, context_marginals: np.ndarray) -> np.ndarray:
    """Return the relative entropy caused by removing each n-gram of `level` by itself."""
    ngrams = table.ngrams[level]
    probability = table.probabilities[level]
    context = table.find_ngrams(ngrams[:, :-1])
    lower = table.get_probabilities(ngrams[:, 1:])
    unseen_mass = np.maximum(1 - table.sum_by_context(level, probability), 1e-12)[context]
    backoff = table.backoffs[level - 1][context]
    new_backoff = (unseen_mass + probability) / (unseen_mass / backoff + lower)
    change = probability * np.log(probability / (new_backoff * lower)) + unseen_mass * np.log(backoff / new_backoff)
    return context_marginals[context] * change


def prune_table(table: BackoffTable, max_bytes: int) -> BackoffTable:
    """Return `table` with the bigrams and trigrams of highest removal cost that fit in `max_bytes`."""
    word_marginals, bigram_marginals = compute_marginals(table)
    trigram_costs = compute_removal_costs(table, 2, bigram_marginals)
    bigram_costs = compute_removal_costs(table, 1, word_marginals)
    # A retained trigram needs both of its bigrams: one is its trie parent, and the other its backoff.
    for bigrams in (table.ngrams[2][:, :2], table.ngrams[2][:, 1:]):
        np.maximum.at(bigram_costs, table.find_ngrams(bigrams), trigram_costs)

    costs = np.concatenate([bigram_costs, trigram_costs])
    sizes = np.repeat([BIGRAM_BYTES, TRIGRAM_BYTES], [len(bigram_costs), len(trigram_costs)])
    ranking = np.argsort(-costs, kind="stable")
    is_kept = np.zeros(len(costs), bool)
    is_kept[ranking[np.cumsum(sizes[ranking]) <= max_bytes]] = True
    kept_by_level = [slice(None), *np.split(is_kept, [len(bigram_costs)])]
    pruned = BackoffTable.from_probabilities(
        [ngrams[keep] for ngrams, keep in zip(table.ngrams, kept_by_level, strict=True)],
        [values[keep] for values, keep in zip(table.probabilities, kept_by_level, strict=True)],
    )
    return restore_marginals(pruned, word_marginals, bigram_marginals[kept_by_level[1]])


def restore_marginals(table: BackoffTable, word_marginals: np.ndarray, bigram_marginals: np.ndarray) -> BackoffTable:
    """Return `table` with unigrams and bigrams re-estimated to give `word_marginals` and `bigram_marginals`.

    The lower orders were estimated for backing off from n-grams that are now pruned (Roark, Allauzen and Riley 2013).
    """
    (first, second) = table.ngrams[1].T
    trigrams = table.ngrams[2]
    context = table.find_ngrams(trigrams[:, :2])
    suffix = table.find_ngrams(trigrams[:, 1:])
    size = len(word_marginals)
    backoff_mass = np.maximum(
        word_marginals - np.bincount(second, bigram_marginals, size), _MIN_FRACTION * word_marginals
    )
    trigram_mass = np.bincount(suffix, bigram_marginals[context] * table.probabilities[2], len(first))
    bigram_mass = np.maximum(bigram_marginals - trigram_mass, _MIN_FRACTION * bigram_marginals)
    # The probability mass of each word's successors that have no stored bigram.
    outgoing_mass = np.maximum(
        word_marginals - np.bincount(first, bigram_marginals, size), _MIN_FRACTION * word_marginals
    )
    for _ in range(_REFIT_ITERATIONS):
        backed_off_mass = bigram_marginals * table.backoffs[1]
        bigram_state_mass = np.bincount(second, backed_off_mass, size) + backoff_mass
        exposure = bigram_state_mass[first] - np.bincount(suffix, backed_off_mass[context], len(first))
        bigram = bigram_mass / np.maximum(exposure, _MIN_FRACTION * bigram_state_mass[first])
        bigram /= (np.bincount(first, bigram, size) + outgoing_mass / bigram_state_mass)[first]
        unigram_state_mass = bigram_state_mass * table.backoffs[0]
        unigram = backoff_mass / (unigram_state_mass.sum() - np.bincount(second, unigram_state_mass[first], size))
        table = BackoffTable.from_probabilities(table.ngrams, [unigram / unigram.sum(), bigram, table.probabilities[2]])
    return table
