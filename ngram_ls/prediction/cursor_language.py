"""Identifies the language of the sentence at the cursor, from the words before it."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.languages.profiles import count_language_votes
from ngram_ls.languages.word_frequencies import estimate_probabilities
from ngram_ls.spelling.language_lexicon import LanguageLexicon
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.text.symbol_table import TokenType

if TYPE_CHECKING:
    from ngram_ls.prediction.context import PredictionContext

_PRECEDING_TOKEN_COUNT = 120
_FOLLOWING_TOKEN_COUNT = 30
_MIN_OOV_RATE = 0.25
"""A sentence with fewer words outside the English dictionary is not examined, so English text costs little."""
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


def identify_cursor_language(context: "PredictionContext") -> CursorLanguage | None:
    """Return the language at the cursor of `context`, or None if it is English or is not identified."""
    catalog = context.corpus.statistics.get_catalog(context.options.dictionary_paths, context.options.language)
    if catalog.is_pinned:
        return CursorLanguage(LanguageLexicon(catalog, catalog.pinned_language), 0.0)
    document = context.document
    start = max(0, document.cursor_index - _PRECEDING_TOKEN_COUNT)
    window = slice(start, document.cursor_index + _FOLLOWING_TOKEN_COUNT)
    is_word = document.types[window] == TokenType.WORD.value
    ids = document.ids[window][is_word]
    is_english = context.base_statistics.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)
    if not catalog.is_enabled or is_english.all():
        return None
    # The cursor's own token is a boundary, so the rest of its sentence is another sentence here.
    token_sentences = (document.types[window] == TokenType.BOUNDARY.value).cumsum()
    cursor_sentence = token_sentences.item(document.cursor_index - start) - 1
    sentences = token_sentences[is_word]
    oov_rates = np.bincount(sentences, ~is_english) / (np.bincount(sentences) + 1)
    is_examined = oov_rates.take(sentences) >= _MIN_OOV_RATE
    votes = _count_votes(document.get_words(ids[is_examined])) if is_examined.any() else Counter[str]()
    if max(votes.values(), default=0) < _MIN_VOTES:
        return None
    languages = _select_candidates(votes, _count_votes(document.get_words(ids[sentences == cursor_sentence])))
    words = document.get_words(ids)
    english = np.exp(context.model.base.log_frequencies.take(context.vocabulary.to_base_ids(ids))) * is_english
    posteriors = _compute_posteriors(estimate_probabilities(words, english, languages), sentences, cursor_sentence)
    if posteriors[0] > 1 - _MIN_PROBABILITY:
        return None
    lexicon = LanguageLexicon(catalog, languages[int(posteriors[1:].argmax())])
    return CursorLanguage(lexicon, float(posteriors[0]) if posteriors[0] >= _MIN_PROBABILITY else 0.0)


def _count_votes(words: list[str]) -> Counter[str]:
    """A function word that English letters cannot spell counts twice."""
    return count_language_votes(words) + count_language_votes(word for word in words if not word.isascii())


def _select_candidates(window_votes: Counter[str], sentence_votes: Counter[str]) -> list[str]:
    """Return the languages that lead in the window, and in the cursor's sentence."""
    min_votes = _MIN_RELATIVE_VOTES * max(window_votes.values())
    languages = [code for code, count in window_votes.most_common(_MAX_CANDIDATE_COUNT) if count >= min_votes]
    leader = max(sentence_votes, key=lambda code: (sentence_votes[code], window_votes[code]), default=languages[0])
    return list(dict.fromkeys([*languages, leader])) if sentence_votes[leader] >= _MIN_VOTES else languages


def _compute_posteriors(probabilities: Floats, sentences: Ints, cursor_sentence: int) -> Floats:
    """Return P(language) for `cursor_sentence`. `probabilities` has a row by language, and a column by word."""
    sentence_count = max(cursor_sentence, sentences.max()) + 1
    log_likelihoods = np.array([np.bincount(sentences, row, sentence_count) for row in np.log(probabilities)])
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=0))
    posteriors = likelihoods / likelihoods.sum(axis=0)
    is_other_sentence: Bools = sentences != cursor_sentence
    prior = np.full(len(probabilities), _MIN_PRIOR)
    if is_other_sentence.any():
        prior += (1 - _PREVIOUS_SENTENCE_WEIGHT) * posteriors[:, sentences[is_other_sentence]].mean(axis=1)
    if sentences[0] < cursor_sentence:
        prior += _PREVIOUS_SENTENCE_WEIGHT * posteriors[:, sentences[sentences < cursor_sentence][-1]]
    joint: Floats = prior * likelihoods[:, cursor_sentence]
    return joint / float(joint.sum())
