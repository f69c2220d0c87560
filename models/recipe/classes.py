"""Word classes by exchange clustering (Martin, Liermann and Ney 1998), and the trigram table over them."""

from collections import Counter, defaultdict

import numpy as np

_PASS_COUNT = 6
_MAX_SUFFIX_LENGTH = 4
_SUFFIX_PRIOR = 8.0
_DISCOUNT = 0.8
# Small classes are closed classes ("been", "than"), to which a rare word never belongs.
_MIN_OPEN_CLASS_FRACTION = 0.005


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1e-9))


def _group_neighbours(words: np.ndarray, others: np.ndarray, counts: np.ndarray, size: int) -> list[tuple]:
    by_word = np.argsort(words, kind="stable")
    boundaries = np.searchsorted(words[by_word], np.arange(1, size))
    return list(zip(np.split(others[by_word], boundaries), np.split(counts[by_word], boundaries), strict=True))


def cluster_words(
    bigrams: np.ndarray, counts: np.ndarray, word_count: int, singleton_count: int, class_count: int
) -> np.ndarray:
    """Return the class of each of `word_count` words, whose ids are in order of decreasing frequency.

    The first `singleton_count` get singleton classes. Each other word moves, in turn, to the class that maximizes the
    likelihood of a class bigram model of `bigrams` and `counts`.
    """
    distinct = bigrams[:, 0] != bigrams[:, 1]
    (first, second) = bigrams[distinct].T
    counts = counts[distinct]
    following = _group_neighbours(first, second, counts, word_count)
    preceding = _group_neighbours(second, first, counts, word_count)
    # Unassigned words start in one extra class.
    classes = np.minimum(np.arange(word_count), class_count)
    width = class_count + 1
    pairs = np.bincount(classes[first] * width + classes[second], counts, width * width).reshape(width, width)
    shared_classes = slice(singleton_count, class_count)
    for word in np.tile(np.arange(singleton_count, word_count), _PASS_COUNT):
        after, before = (
            np.bincount(classes[neighbours], n, width) for neighbours, n in (following[word], preceding[word])
        )
        pairs[classes[word]] -= after
        pairs[:, classes[word]] -= before
        gain = _compute_gain(pairs[shared_classes], after) + _compute_gain(pairs.T[shared_classes], before)
        classes[word] = singleton_count + gain.argmax()
        pairs[classes[word]] += after
        pairs[:, classes[word]] += before
    return classes


def _compute_gain(pairs: np.ndarray, added: np.ndarray) -> np.ndarray:
    """Return, for each row of `pairs`, the change in log likelihood from adding the neighbour counts `added`."""
    is_changed = added > 0
    old = pairs[:, is_changed]
    totals = pairs.sum(1)
    pair_gain = (_n_log_n(old + added[is_changed]) - _n_log_n(old)).sum(1)
    return pair_gain - _n_log_n(totals + added.sum()) + _n_log_n(totals)


def classify_rare_words(classes: np.ndarray, forms: list[str], bigrams: np.ndarray) -> np.ndarray:
    """Return `classes` with each -1 replaced, by naive Bayes over the word's shape and its neighbours' classes."""
    class_count = classes.max() + 1
    rare = np.flatnonzero(classes < 0)
    sizes = np.bincount(classes[classes >= 0])
    is_open = sizes > max(1, _MIN_OPEN_CLASS_FRACTION * sizes.sum())
    scores = np.log(_compute_shape_priors(classes, forms, rare, is_open))
    for words, neighbours in (bigrams.T, bigrams.T[::-1]):
        word_classes = classes[words]
        neighbour_classes = classes[neighbours]
        both = (word_classes >= 0) & (neighbour_classes >= 0)
        pairs = np.bincount(neighbour_classes[both] * class_count + word_classes[both], minlength=class_count**2) + 0.5
        pairs = pairs.reshape(class_count, class_count)
        evidence = (word_classes < 0) & (neighbour_classes >= 0)
        cells = np.searchsorted(rare, words[evidence]) * class_count + neighbour_classes[evidence]
        scores += np.bincount(cells, minlength=scores.size).reshape(scores.shape) @ np.log(pairs / pairs.sum(0))
    result = classes.copy()
    result[rare] = np.where(is_open, scores, -np.inf).argmax(1)
    return result


def _get_shapes(form: str) -> list[tuple[bool, str]]:
    """Return a pair of whether `form` is capitalized and its suffix, for each suffix length."""
    return [(not form.islower(), form[len(form) - n :]) for n in range(min(_MAX_SUFFIX_LENGTH, len(form)) + 1)]


def _compute_shape_priors(classes: np.ndarray, forms: list[str], rare: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    class_count = classes.max() + 1
    counts_by_shape: dict[tuple[bool, str], Counter[int]] = defaultdict(Counter)
    for word in np.flatnonzero((classes >= 0) & is_open[classes]):
        for shape in _get_shapes(forms[word]):
            counts_by_shape[shape][classes[word]] += 1
    counts = {
        shape: np.bincount(list(class_counts), list(class_counts.values()), class_count)
        for shape, class_counts in counts_by_shape.items()
    }
    priors = np.full((len(rare), class_count), 1 / class_count)
    for prior, word in zip(priors, rare, strict=True):
        for shape in _get_shapes(forms[word]):
            if shape in counts:
                prior[:] = (counts[shape] + _SUFFIX_PRIOR * prior) / (counts[shape].sum() + _SUFFIX_PRIOR)
    return priors


def estimate_class_trigrams(counts: np.ndarray) -> np.ndarray:
    """Return P(third | first, second) from the 3-dimensional `counts`, by interpolated absolute discounting."""
    unigram = counts.sum((0, 1)) + 1.0
    probability = unigram / unigram.sum()
    for level in (counts.sum(0), counts):
        discounted = np.maximum(level - _DISCOUNT, 0)
        # One more count for the lower order, so that an unseen context falls back to it.
        total = level.sum(-1, keepdims=True) + 1.0
        probability = discounted / total + (1 - discounted.sum(-1, keepdims=True) / total) * probability
    return probability
