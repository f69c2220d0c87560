"""Extrinsic evaluation on a sample of words: next-word prediction, keystroke savings and typo correction."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.arrays import Floats, Ints
from ngram_ls.lm.arpa_reader import LOG_OF_ZERO
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.lm.vocabulary import BOUNDARY, Vocabulary
from ngram_ls.toolkit.text import Text

_MIN_TYPO_WORD_LENGTH = 3
_CONTEXT_LENGTH = MAX_ORDER - 1


@dataclass(frozen=True)
class WordSample:
    """The test words and injected typos that all models are evaluated on, by token index."""

    words: dict[int, str]
    typos: dict[int, str]

    @classmethod
    def from_text(cls, test: Text, size: int, seed: int) -> "WordSample":
        rng = random.Random(seed)
        word_indices = np.flatnonzero(np.array([word[0].isalpha() for word in test.words]).take(test.tokens)).tolist()
        words = {
            token_index: test.words[test.tokens[token_index]]
            for token_index in rng.sample(word_indices, min(size, len(word_indices)))
        }
        eligible_indices = [
            token_index for token_index, word in words.items() if word.isalpha() and len(word) >= _MIN_TYPO_WORD_LENGTH
        ]
        typo_indices = dict(
            zip(test.sentence_boundaries.searchsorted(eligible_indices).tolist(), eligible_indices, strict=True)
        ).values()
        letters = "".join(words[token_index][1:] for token_index in eligible_indices)
        typos = {token_index: _inject_typo(words[token_index], letters, rng) for token_index in sorted(typo_indices)}
        return cls(dict(sorted(words.items())), typos)


def _inject_typo(word: str, letters: str, rng: random.Random) -> str:
    """Return `word` with one deletion, transposition, or insertion or substitution of one of `letters`.

    The first letter is unchanged.
    """
    offset = rng.randrange(1, len(word))
    letter = rng.choice(letters)
    head = word[:offset]
    tail = word[offset:]
    typos = [head + tail[1:], head + letter + tail, head + letter + tail[1:], head + tail[1:2] + tail[0] + tail[2:]]
    return rng.choice([typo for typo in typos if typo != word])


@dataclass(frozen=True)
class TaskMetrics:
    """Fractions from 0 to 1, or None if the sample has no case for the task."""

    next_word: float | None
    keystrokes_saved: float | None
    typos_corrected: float | None

    @classmethod
    def from_attempts(
        cls, attempts: Iterable[tuple[str, Callable[[int], bool]]], corrections: list[bool]
    ) -> "TaskMetrics":
        """Return the metrics of `attempts` and `corrections`. Accepting a suggestion costs one keystroke.

        An attempt is a word and a function that says whether it is the top suggestion after a prefix of a given length.
        """
        word_count = predicted_count = letter_count = saved_count = 0
        for word, is_top_suggestion in attempts:
            prefix_length = next(filter(is_top_suggestion, range(max(1, len(word) - 1))), None)
            word_count += 1
            letter_count += len(word)
            predicted_count += prefix_length == 0
            saved_count += 0 if prefix_length is None else len(word) - prefix_length - 1
        return cls(
            _compute_ratio(predicted_count, word_count),
            _compute_ratio(saved_count, letter_count),
            _compute_ratio(sum(corrections), len(corrections)),
        )


def _compute_ratio(numerator: int, denominator: int) -> float | None:
    return numerator / denominator if denominator else None


class TaskEvaluator:
    """Evaluates models that share `vocabulary` on `sample`, whose indices refer to the test `ids`."""

    def __init__(self, sample: WordSample, ids: Ints, vocabulary: Vocabulary) -> None:
        self._sample = sample
        self._vocabulary = vocabulary
        self._windows = np.lib.stride_tricks.sliding_window_view(
            np.pad(ids, _CONTEXT_LENGTH, constant_values=BOUNDARY), 2 * _CONTEXT_LENGTH + 1
        )
        self._is_word = np.array([word[0].isalpha() for word in vocabulary.words])
        prefixes = {word[:prefix_length] for word in sample.words.values() for prefix_length in range(len(word))}
        self._completions = {prefix: self._find_completions(prefix) for prefix in prefixes}
        self._candidates = {token_index: self._find_candidates(typo) for token_index, typo in sample.typos.items()}

    def evaluate_model(self, model: BackoffModel) -> TaskMetrics:
        return TaskMetrics.from_attempts(
            ((word, self._create_attempt(model, token_index)) for token_index, word in self._sample.words.items()),
            self._evaluate_corrections(model),
        )

    def _find_completions(self, prefix: str) -> range:
        return self._vocabulary.find_prefix_range(prefix)[prefix in self._vocabulary :]

    def _find_candidates(self, typo: str) -> Ints:
        matches = process.extract(typo, self._vocabulary.words, scorer=OSA.distance, score_cutoff=1, limit=None)
        return np.array(
            sorted(word_id for _, distance, word_id in matches if distance and self._is_word[word_id]), np.int32
        )

    def _create_attempt(self, model: BackoffModel, token_index: int) -> Callable[[int], bool]:
        probabilities = model.get_distribution(self._windows[token_index, :_CONTEXT_LENGTH].tolist()) * self._is_word
        return partial(self._is_top_suggestion, probabilities, token_index)

    def _is_top_suggestion(self, probabilities: Floats, token_index: int, prefix_length: int) -> bool:
        ids = self._completions[self._sample.words[token_index][:prefix_length]]
        expected_id = int(self._windows[token_index, _CONTEXT_LENGTH])
        return (
            expected_id in ids
            and probabilities[expected_id] > 0
            and ids[probabilities[ids.start : ids.stop].argmax()] == expected_id
        )

    def _evaluate_corrections(self, model: BackoffModel) -> list[bool]:
        """Return, for each typo, whether the likeliest candidate at edit distance 1 is the original word."""
        if not self._candidates:
            return []
        counts = [len(ids) for ids in self._candidates.values()]
        windows = self._windows[np.repeat(list(self._candidates), counts)]
        windows[:, _CONTEXT_LENGTH] = np.concatenate(list(self._candidates.values()))
        logs = np.maximum(model.score_tokens_log(windows, _CONTEXT_LENGTH)[0], LOG_OF_ZERO).sum(axis=1)
        return [
            len(ids) > 0 and bool(ids[scores.argmax()] == self._windows[token_index, _CONTEXT_LENGTH])
            for (token_index, ids), scores in zip(
                self._candidates.items(), np.split(logs, np.cumsum(counts)), strict=False
            )
        ]
