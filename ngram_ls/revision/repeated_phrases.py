"""Repeated phrases that are neither stock English nor the document's terms, each in its longest form."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ngram_ls.analysis.explanations import format_count
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.languages.english import style_words
from ngram_ls.revision.draft import COMMON_FREQUENCY, MIN_COUNT, MIN_KEYNESS, Draft, compute_keyness
from ngram_ls.revision.entries import MAX_ENTRIES, Entry, Section

_MIN_WORD_COUNT = 3
_MAX_LENGTH = 40
"""In tokens. It bounds the number of passes over a text that repeats throughout."""
_MIN_PLAIN_WORD_COUNT = 4
"""For a fragment of function words and one other, such as "a set of"."""
_MIN_PAIR_WORD_COUNT = 5
"""For a phrase that is used only twice."""
_MIN_WORD_COUNT_WITH_TERMS = 10
"""A longer phrase is more than a mention of the names and terms in it."""
_MIN_RATIO = 12
"""To the count that the base model expects."""
_MIN_COMMON_WORDS_RATIO = 60
"""For a phrase of common words alone, such as "that he had", since the base model understates those."""
_STOCK_LOG_PROBABILITY = -12.5
"""In nats: four in a million words. A likelier phrase, such as "at the end of", is listed only as a formula."""
_MIN_LOG_PROBABILITY = -20
"""In nats. Beyond it, the base model's estimate says only that the phrase is rare."""
_MIN_SCORE = 12
"""About the keyness of a phrase that is used twice where 0.001 uses are expected."""
_FORMULA_WEIGHT = 3
"""For a phrase that starts a clause or has a pronoun or a style word, as verbal habits do: "It turns out that"."""


class Repeats(NamedTuple):
    """The repeated n-grams of one length. Their positions are grouped by n-gram, in ascending order."""

    length: int
    positions: Ints
    group_starts: Ints
    counts: Ints


class _Phrase(NamedTuple):
    score: float
    length: int
    positions: Ints


def iterate_repeats(words: Ints, is_allowed: Bools) -> Iterator[Repeats]:
    """Yield the repeated n-grams of allowed tokens of `words`, for each length. The last token is not allowed."""
    positions = np.flatnonzero(is_allowed)
    prefix_ids = np.zeros(len(positions), np.int64)
    for length in range(1, _MAX_LENGTH + 1):
        keys = prefix_ids << 32 | words[positions + length - 1]
        order = keys.argsort(kind="stable")
        counts = np.diff(np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)))
        positions = positions[order][(counts > 1).repeat(counts)]
        counts = counts[counts > 1]
        if not len(positions):
            return
        yield Repeats(length, positions, counts.cumsum() - counts, counts)
        is_extended = is_allowed[positions + length]
        prefix_ids = np.arange(len(counts)).repeat(counts)[is_extended]
        positions = positions[is_extended]


class _PhraseScorer:
    def __init__(self, draft: Draft, style_weights: Floats, is_allowed: Bools) -> None:
        self._draft = draft
        self._is_allowed = is_allowed
        self._is_personal = (style_weights >= 1) | draft.is_listed(style_words.PRONOUNS)
        self._is_content = draft.frequencies < COMMON_FREQUENCY
        self._is_topical = (self._is_content | draft.is_noun) & (style_weights == 0)
        self._is_determiner = draft.is_listed(style_words.DETERMINERS)
        self._is_definite = draft.is_listed(style_words.DEFINITE_DETERMINERS)
        self._is_hyphen = draft.is_listed({"-"})

    def list_phrases(self, repeats: Repeats) -> Iterator[_Phrase]:
        draft = self._draft
        length, positions, group_starts, counts = repeats
        groups = np.flatnonzero(self._is_maximal(repeats))
        tokens = positions[group_starts[groups], None] + np.arange(length)
        words = draft.words[tokens]
        clause_counts = np.add.reduceat(~draft.is_word[positions - 1], group_starts)[groups]
        starts_clause = (2 * clause_counts > counts[groups]) & ~self._is_determiner[words[:, 0]]
        is_formula = (starts_clause & ~self._is_topical[words[:, 0]]) | self._is_personal[words].any(axis=1)
        scores = self._score_phrases(words, counts[groups], is_formula)
        scores *= 2 * draft.has_capital[tokens[:, 1:]].sum(axis=1) < length  # Otherwise it is a title.
        for group, score in zip(groups[scores > 0].tolist(), scores[scores > 0].tolist(), strict=True):
            yield _Phrase(score, length, positions[group_starts[group] :][: counts[group]])

    def _is_maximal(self, repeats: Repeats) -> Bools:
        """Return whether each n-gram starts and ends with a word, and no word extends all its uses."""
        draft = self._draft
        length, positions, group_starts, _ = repeats
        firsts = positions[group_starts]
        is_maximal = draft.is_word[firsts] & draft.is_word[firsts + length - 1]
        for neighbours in (positions - 1, positions + length):
            words = np.where(draft.is_word[neighbours] & self._is_allowed[neighbours], draft.words[neighbours], -1)
            lowest = np.minimum.reduceat(words, group_starts)
            is_extensible = (lowest >= 0) & (lowest == np.maximum.reduceat(words, group_starts))
            is_maximal &= ~is_extensible | (length == _MAX_LENGTH)
            is_maximal &= ~self._is_hyphen[draft.words[neighbours[group_starts]]]
        return is_maximal

    def _score_phrases(self, words: Ints, counts: Ints, is_formula: Bools) -> Floats:
        """Return the keyness of the repetitions of each row of `words`, or 0 if it is not to be listed."""
        draft = self._draft
        probabilities = draft.base.model.score_tokens(draft.base_ids[words]).probability
        log_probabilities = np.log(draft.frequencies[words[:, 0]]) + np.log(probabilities + 1e-300).sum(axis=1)
        expected_counts = np.exp(np.maximum(log_probabilities, _MIN_LOG_PROBABILITY)) * draft.word_count
        scores = compute_keyness(counts - 1, expected_counts)

        word_counts = (draft.counts[words] > 0).sum(axis=1) - self._is_hyphen[words].sum(axis=1)
        word_counts -= self._is_determiner[words[:, -1]]
        has_two_content_words = self._is_content[words].sum(axis=1) > 1
        is_listed = word_counts >= np.where(is_formula | has_two_content_words, _MIN_WORD_COUNT, _MIN_PLAIN_WORD_COUNT)
        is_listed &= (counts >= MIN_COUNT) | (has_two_content_words & (word_counts >= _MIN_PAIR_WORD_COUNT))
        is_listed &= is_formula | (log_probabilities < _STOCK_LOG_PROBABILITY)
        min_ratios = np.where(self._is_content[words].any(axis=1), _MIN_RATIO, _MIN_COMMON_WORDS_RATIO)
        is_listed &= (counts >= min_ratios * expected_counts) & (scores >= _MIN_SCORE)
        is_listed &= (word_counts >= _MIN_WORD_COUNT_WITH_TERMS) | ~self._mentions_subject(words, counts)
        scores[is_formula] *= _FORMULA_WEIGHT
        scores[~is_listed] = 0
        return scores

    def _mentions_subject(self, words: Ints, counts: Ints) -> Bools:
        """Return whether each row of `words` has a name or a term, or is a definite noun phrase: "the front page"."""
        draft = self._draft
        keyness_elsewhere = compute_keyness(draft.counts[words] - counts[:, None], draft.expected_counts[words])
        is_term = self._is_topical[words] & (keyness_elsewhere >= MIN_KEYNESS)
        is_reference = self._is_definite[words[:, 0]] & ~self._is_personal[words].any(axis=1)
        mentions_subject: Bools = is_reference | (is_term | draft.is_name[words] | draft.is_jargon[words]).any(axis=1)
        return mentions_subject


def find_repeated_phrases(draft: Draft, style_weights: Floats, is_duplicate: Bools) -> Section:
    """Return the phrases outside the tokens that are marked `is_duplicate`, which have a list of their own."""
    is_allowed = (draft.is_word | draft.is_listed({"-", ","}).take(draft.words)) & draft.is_in_prose & ~is_duplicate
    scorer = _PhraseScorer(draft, style_weights, is_allowed)
    phrases = [
        phrase
        for repeats in iterate_repeats(draft.words, is_allowed)
        if repeats.length >= _MIN_WORD_COUNT
        for phrase in scorer.list_phrases(repeats)
    ]
    is_covered = np.zeros(len(draft.words), np.bool_)
    selected = []
    for phrase in sorted(phrases, key=lambda phrase: (-phrase.score, -phrase.length)):
        tokens = phrase.positions[:, None] + np.arange(phrase.length)
        if not is_covered[tokens].any():
            is_covered[tokens] = True
            selected.append(phrase)
    entries = [
        Entry(
            draft.get_text(positions, length),
            len(positions),
            draft.locate_spans(positions, length),
            format_count(len(positions)),
        )
        for _, length, positions in selected[:MAX_ENTRIES]
    ]
    return Section("phrases", entries, len(selected) - len(entries))
