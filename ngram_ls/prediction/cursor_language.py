"""Identifies the language of the sentence at the cursor, from the words around it or else from the workspace."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngram_ls.arrays import Floats
from ngram_ls.languages.profiles import count_language_votes, list_languages_of_script
from ngram_ls.languages.word_frequencies import estimate_probabilities, is_new_language_evident
from ngram_ls.spelling.language_lexicon import LanguageLexicon
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.symbol_table import TokenType

if TYPE_CHECKING:
    from ngram_ls.prediction.context import PredictionContext

_PRECEDING_TOKEN_COUNT = 120
_FOLLOWING_TOKEN_COUNT = 30
_MIN_OOV_RATE = 0.25
"""A sentence with fewer words outside the English dictionary is not examined, so English text costs little."""
_MIN_WORKSPACE_OOV_RATE = 0.3
_MIN_VOTES = 2
_MIN_RELATIVE_VOTES = 0.7
_MAX_CANDIDATE_COUNT = 3
_PREVIOUS_SENTENCE_WEIGHT = 0.7
"""In the prior of the cursor's sentence. The other sentences around it have the rest."""
_MIN_PRIOR = 0.01
_MIN_PROBABILITY = 0.05
"""A less probable language contributes no words."""


class CursorLanguage(NamedTuple):
    lexicon: LanguageLexicon
    """Of the likeliest language other than English."""
    english_probability: float
    """0 if it is negligible."""

    @property
    def excludes_english_words(self) -> bool:
        """Whether the words of `lexicon` replace those of the base model."""
        return not (self.english_probability or self.lexicon.is_empty)


def identify_cursor_language(context: "PredictionContext") -> CursorLanguage | None:
    """Return the language at the cursor of `context`, or None if it is English or is not identified."""
    catalog = context.corpus.statistics.get_catalog(context.options.dictionary_paths, context.options.language)
    if catalog.is_pinned:
        return CursorLanguage(LanguageLexicon(catalog, catalog.pinned_language), 0.0)
    if not catalog.is_enabled:
        return None
    window = _Window(context)
    languages = window.list_languages() or _list_workspace_languages(context)
    if not languages:
        return None
    log_probabilities = window.score_words(languages)
    posteriors = window.compute_posteriors(log_probabilities)
    if posteriors[0] > 1 - _MIN_PROBABILITY:
        return None
    index = int(posteriors[1:].argmax())
    is_evident = window.has_evident_sentence(log_probabilities[index + 1] - log_probabilities[0])
    if not (is_evident or window.list_script_languages() or _list_workspace_languages(context)):
        return None
    lexicon = LanguageLexicon(catalog, languages[index])
    return CursorLanguage(lexicon, float(posteriors[0]) if posteriors[0] >= _MIN_PROBABILITY else 0.0)


class _Window:
    """The words around the cursor, which index the arrays."""

    def __init__(self, context: "PredictionContext") -> None:
        self._context = context
        document = context.document
        start = max(0, document.cursor_index - _PRECEDING_TOKEN_COUNT)
        token_slice = slice(start, document.cursor_index + _FOLLOWING_TOKEN_COUNT)
        is_word = document.types[token_slice] == TokenType.WORD.value
        self._ids = document.ids[token_slice][is_word]
        self._is_english = context.base_statistics.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, self._ids)
        # The cursor's own token is a boundary, so the rest of its sentence is another sentence here.
        token_sentences = (document.types[token_slice] == TokenType.BOUNDARY.value).cumsum()
        self._sentences = token_sentences[is_word]
        self._sentence_count = token_sentences.item(-1) + 1
        self._cursor_sentence = token_sentences.item(document.cursor_index - start) - 1
        oov_rates = np.bincount(self._sentences, ~self._is_english) / (np.bincount(self._sentences) + 1)
        is_examined = oov_rates.take(self._sentences) >= _MIN_OOV_RATE
        self._examined_words = document.get_words(self._ids[is_examined]) if is_examined.any() else []

    def list_script_languages(self) -> list[str]:
        """Return the languages of the last examined word's alphabet. A single letter may be a symbol, such as "π"."""
        word = "".join(self._examined_words[-1:])
        return list_languages_of_script(word) if len(word) > 1 else []

    def has_evident_sentence(self, word_log_odds: Floats) -> bool:
        """Return whether one sentence alone shows the language for which the words have `word_log_odds`."""
        sentence_starts = np.flatnonzero(np.diff(self._sentences)) + 1
        return any(map(is_new_language_evident, np.split(word_log_odds, sentence_starts)))

    def list_languages(self) -> list[str]:
        """Return the languages other than English that lead in the window, and in the cursor's sentence."""
        get_words = self._context.document.get_words
        if not self._examined_words:
            return []
        votes = _count_votes(self._examined_words)
        languages = _select_leaders(votes)
        if not languages:
            return self.list_script_languages()
        sentence_votes = _count_votes(get_words(self._ids[self._sentences == self._cursor_sentence]))
        leader = max(sentence_votes, key=lambda code: (sentence_votes[code], votes[code]), default="")
        return list(dict.fromkeys([*languages, leader])) if sentence_votes[leader] >= _MIN_VOTES else languages

    def score_words(self, languages: list[str]) -> Floats:
        """Return the log probability of each word: a row for English, and one for each of `languages`."""
        context = self._context
        english = np.exp(context.model.base.log_frequencies.take(context.vocabulary.to_base_ids(self._ids)))
        words = context.document.get_words(self._ids)
        log_probabilities: Floats = np.log(estimate_probabilities(words, english * self._is_english, languages))
        return log_probabilities

    def compute_posteriors(self, log_probabilities: Floats) -> Floats:
        """Return P(language) for the cursor's sentence, for each row of the words' `log_probabilities`."""
        sentences = self._sentences
        log_likelihoods = np.array([np.bincount(sentences, row, self._sentence_count) for row in log_probabilities])
        likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=0))
        posteriors = likelihoods / likelihoods.sum(axis=0)
        prior = np.full(len(log_probabilities), _MIN_PRIOR)
        if len(other_sentences := sentences[sentences != self._cursor_sentence]):
            prior += (1 - _PREVIOUS_SENTENCE_WEIGHT) * posteriors[:, other_sentences].mean(axis=1)
        else:
            prior[1] = 1  # The language that the workspace or the sentence itself suggested.
        if len(previous_sentences := sentences[sentences < self._cursor_sentence]):
            prior += _PREVIOUS_SENTENCE_WEIGHT * posteriors[:, previous_sentences[-1]]
        joint: Floats = prior * likelihoods[:, self._cursor_sentence]
        return joint / float(joint.sum())


def _list_workspace_languages(context: "PredictionContext") -> list[str]:
    """Return the languages of the workspace's most frequent words, unless most of its text is English."""
    if context.mixture.base_oov_rate < _MIN_WORKSPACE_OOV_RATE:
        return []
    return _select_leaders(_count_votes(context.corpus.statistics.most_frequent_words))


def _count_votes(words: list[str]) -> Counter[str]:
    """A function word that English letters cannot spell counts twice."""
    return count_language_votes(words) + count_language_votes(word for word in words if not word.isascii())


def _select_leaders(votes: Counter[str]) -> list[str]:
    min_votes = max(_MIN_VOTES, _MIN_RELATIVE_VOTES * max(votes.values(), default=0))
    return [code for code, count in votes.most_common(_MAX_CANDIDATE_COUNT) if count >= min_votes]
