"""Context-dependent interpolation of the written genres, and then of the speech model."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from models.recipe.blocked_words import FILLERS
from models.recipe.table import BackoffTable, Expectation, merge_ngrams, pack_ngrams
from models.recipe.words import WordLists
from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.kneser_ney import KneserNey
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN, Vocabulary

# Fitted by `python -m models.recipe.measure --fit DIRECTORY...`, in the order of `extract_features`.
GENRE_WEIGHTS = np.array([0.7, 0.54, -1.26, 0.49, -0.85, 0.63, 0.58, -0.83, 0.1, 0.41, -0.64])
SPEECH_WEIGHTS = np.array([-0.39, -0.24, -0.43, -0.55, 0.14, 0.41, 0.8, -0.53, -0.12])

_FLOOR = 1e-7
_PAUSES = ",;:—“”(.!?…"
_COMMON_PAUSES = ",“"
# The exponent of unigram rescaling from speech towards writing (Kneser, Peters and Klakow 1997).
_ADAPTATION = 0.3
_PRIOR_WEIGHT = 0.02
_BATCH_SIZE = 1 << 20


class Mixture(Protocol):
    weights: np.ndarray

    def get_ngrams(self, order: int) -> np.ndarray:
        """Return the n-grams of `order` that any component stores."""

    def score_components(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the probabilities of `ngrams`, by row and component."""

    def extract_features(self, contexts: np.ndarray) -> np.ndarray:
        """Return the features of `contexts`, by row, component and feature. They are the input of a softmax."""


def compute_mixture_weights(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.exp(features @ weights)
    return odds / odds.sum(1, keepdims=True)


def flatten_mixture(mixture: Mixture) -> BackoffTable:
    """Return a backoff table that equals `mixture` on every n-gram that a component stores."""

    def score_ngrams(ngrams: np.ndarray) -> np.ndarray:
        is_new_context = np.diff(pack_ngrams(ngrams[:, :-1]), prepend=-1) > 0
        by_context = compute_mixture_weights(mixture.extract_features(ngrams[is_new_context, :-1]), mixture.weights)
        return (mixture.score_components(ngrams) * by_context[is_new_context.cumsum() - 1]).sum(1)

    ngrams = [mixture.get_ngrams(order) for order in (1, 2, 3)]
    return BackoffTable.from_probabilities(ngrams, [_map_in_batches(score_ngrams, rows) for rows in ngrams])


def _map_in_batches(function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    return np.concatenate([function(rows[start : start + _BATCH_SIZE]) for start in range(0, len(rows), _BATCH_SIZE)])


def _floor_log(probability: np.ndarray) -> np.ndarray:
    return np.log(probability + _FLOOR)


class GenreMixture:
    """A Kneser-Ney model per genre, whose weight rises with its probability of the context."""

    def __init__(self, vocabulary: Vocabulary, texts: dict[str, np.ndarray], prior: np.ndarray) -> None:
        """`prior` is a unigram distribution that is positive for every word."""
        counts = [NgramCounts.from_ids(vocabulary, texts[genre]) for genre in sorted(texts)]
        self.weights = GENRE_WEIGHTS
        self._models = [KneserNey.from_counts(genre) for genre in counts]
        self._log_frequencies = [_floor_log(genre.counts[0] / genre.counts[0].sum()) for genre in counts]
        self._prior = prior

    def get_ngrams(self, order: int) -> np.ndarray:
        return merge_ngrams(*(model.trie.get_ngrams(order) for model in self._models))

    def score_components(self, ngrams: np.ndarray) -> np.ndarray:
        context_length = ngrams.shape[1] - 1
        probability = np.hstack([model.score_tokens(ngrams, context_length).probability for model in self._models])
        return probability if context_length else probability + _PRIOR_WEIGHT * (self._prior[ngrams] - probability)

    def extract_features(self, contexts: np.ndarray) -> np.ndarray:
        count = len(self._models)
        length = contexts.shape[1]
        features = np.zeros((len(contexts), count, count + 3), np.float32)
        features[:, :, :count] = np.eye(count)
        for genre, model in enumerate(self._models if length else []):
            features[:, genre, -3] = self._log_frequencies[genre][contexts[:, -1]]
            if length == 2:
                features[:, genre, -2] = _floor_log(model.score_tokens(contexts).probability[:, 0]) * (
                    contexts[:, 1] != BOUNDARY
                )
            padded = np.pad(contexts, ((0, 0), (0, 1)))
            features[:, genre, -1] = _floor_log(model.score_tokens(padded, length).backoff[:, 0])
        return features


def build_speech_table(
    words: WordLists, spoken: list[str], ngrams: list, probabilities: list, backoffs: list
) -> BackoffTable:
    """Return PocketSphinx's model in the ids of `words`, without fillers, repetitions, British or unknown words."""
    ids = words.vocabulary.get_ids(spoken)
    is_kept = words.is_word[ids] & np.array([word not in FILLERS and word not in words.us_spellings for word in spoken])
    ids = np.where(is_kept, ids, UNKNOWN)
    ids[spoken.index("<s>")] = BOUNDARY
    size = len(words.vocabulary)
    levels = [(np.arange(size, dtype=np.int32)[:, None], np.zeros(size), np.ones(size))]
    levels[0][1][ids[is_kept]] = probabilities[0][is_kept]
    levels[0][2][ids[ids != UNKNOWN]] = backoffs[0][ids != UNKNOWN]
    for level in (1, 2):
        rows = ids[ngrams[level]]
        has_no_repetition = (rows[:, 1:] != rows[:, :-1]).all(1)
        kept = np.flatnonzero((rows[:, 0] != UNKNOWN) & words.is_word[rows[:, 1:]].all(1) & has_no_repetition)
        if level == 2:
            kept = kept[np.isin(pack_ngrams(rows[kept, :2]), pack_ngrams(levels[1][0]))]
        kept = kept[pack_ngrams(rows[kept]).argsort()]
        levels.append((rows[kept], probabilities[level][kept], backoffs[level][kept] if level == 1 else None))
    kept_ngrams, kept_probabilities, kept_backoffs = map(list, zip(*levels, strict=True))
    return BackoffTable(kept_ngrams, kept_probabilities, kept_backoffs[:2])


class SpeechMixture:
    """The written model gives the probability of a word against punctuation; both models choose the word."""

    def __init__(self, words: WordLists, written: BackoffTable, speech: BackoffTable) -> None:
        self.weights = SPEECH_WEIGHTS
        self._written = written
        self._speech = speech
        self._is_word = words.is_word
        self._common_pauses = words.vocabulary.get_ids(list(_COMMON_PAUSES))
        # Context ids for the speech model: a pause maps to BOUNDARY, and other punctuation to UNKNOWN.
        self._speech_ids = np.where(words.is_word, np.arange(len(words.is_word), dtype=np.int32), UNKNOWN)
        self._speech_ids[[BOUNDARY, *words.vocabulary.get_ids(list(_PAUSES))]] = BOUNDARY
        self._log_speech_ratios = _floor_log(speech.probabilities[0]) - _floor_log(written.probabilities[0])
        self._adaptation = np.exp(-_ADAPTATION * self._log_speech_ratios) * words.is_word
        self._speech_total = Expectation(speech, self._adaptation)
        self._word_mass = Expectation(written, words.is_word.astype(float))

    def get_ngrams(self, order: int) -> np.ndarray:
        spoken = self._speech.ngrams[order - 1]
        lists = [self._written.ngrams[order - 1], spoken]
        if order > 1:
            sentence_starts = spoken[spoken[:, 0] == BOUNDARY, 1:]
            lists += [np.insert(sentence_starts, 0, pause, axis=1) for pause in self._common_pauses]
        if order == 2:
            lists.append(self._speech.ngrams[2][:, 1:])
        return merge_ngrams(*lists)

    def score_components(self, ngrams: np.ndarray) -> np.ndarray:
        written = self._written.get_probabilities(ngrams)
        speech_ids = self._speech_ids[ngrams]
        word = ngrams[:, -1]
        conditional = (
            self._speech.get_probabilities(speech_ids)
            * self._adaptation[word]
            / self._speech_total.get_expectations(speech_ids[:, :-1])
        )
        spoken = np.where(self._is_word[word], conditional * self._word_mass.get_expectations(ngrams[:, :-1]), written)
        return np.column_stack([written, spoken])

    def extract_features(self, contexts: np.ndarray) -> np.ndarray:
        features = np.zeros((len(contexts), 2, len(self.weights)), np.float32)
        if contexts.shape[1] == 0:
            return features
        last = contexts[:, -1]
        speech_ids = self._speech_ids[contexts]
        is_word = self._is_word[last]
        is_pause = (speech_ids[:, -1] == BOUNDARY) & (last != BOUNDARY)
        columns = [
            is_word,
            last == BOUNDARY,
            is_pause,
            speech_ids[:, -1] == UNKNOWN,
            self._log_speech_ratios[last] * is_word,
        ]
        if contexts.shape[1] == 2:
            is_written = (self._written.find_ngrams(contexts) >= 0) & is_word
            is_spoken = self._speech.find_ngrams(speech_ids) >= 0
            ratio = _floor_log(self._speech.get_probabilities(speech_ids)) - _floor_log(
                self._written.get_probabilities(contexts)
            )
            columns += [
                ratio * (is_written | is_spoken) * is_word * (speech_ids[:, 0] != UNKNOWN),
                _floor_log(self._written.get_backoffs(contexts)),
                _floor_log(self._speech.get_backoffs(speech_ids)),
                is_written & (speech_ids[:, 0] == UNKNOWN),
            ]
        features[:, 1, : len(columns)] = np.column_stack(columns)
        return features
