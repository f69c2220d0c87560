"""Decides the language of each sentence among those of its passage, where the paragraph's language does not fit."""

from collections.abc import Iterator

import numpy as np

from ngram_ls.arrays import Bools, Ints
from ngram_ls.languages.profiles import count_language_votes
from ngram_ls.proofreading.paragraph_languages import (
    MIN_VOTES,
    LanguageSpan,
    choose_dictionary,
    identify_new_language,
    look_up_tokens,
    score_words,
)
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary_catalog import ENGLISH_CODE, DictionaryCatalog

_MIN_LOG_ODDS = 2.5
"""Of another of the passage's languages against the paragraph's, in nats."""
_MAX_MISSING_SHARE = 1 / 3
_MAX_TIED_LANGUAGES = 3


class SentenceClassifier:
    """Serves one passage, whose paragraphs in other languages are `spans`."""

    def __init__(self, features: TokenFeatures, spans: list[LanguageSpan], catalog: DictionaryCatalog) -> None:
        self._features = features
        self._catalog = catalog
        self.dictionaries = {span.dictionary.language: span.dictionary for span in spans if span.dictionary}
        """By language. `find_sentence_spans` adds those that it identifies."""
        self._languages = np.full(len(features.ids), ENGLISH_CODE, "U8")
        self._is_missing = features.is_word & ~features.is_in_dictionary
        self._is_unchecked = np.zeros(len(features.ids), np.bool_)
        for indices, language, dictionary, is_in_dictionary in spans:
            if dictionary and is_in_dictionary is not None:
                self._languages[indices] = dictionary.language
                self._is_missing[indices] = ~is_in_dictionary
            elif language:
                self._is_unchecked[indices] = True

    def find_sentence_spans(self) -> Iterator[LanguageSpan]:
        """Yield the sentences that belong to another language than their paragraph's, which may be English."""
        features = self._features
        sentences = features.sentence_indices
        has_missing_word = np.bincount(sentences, self._is_missing).take(sentences) > 0
        indices = np.flatnonzero(features.is_word & has_missing_word & ~self._is_unchecked)
        groups = split_sentences(features, indices)
        for sentence in groups:
            if self._is_missing[sentence].mean() > _MAX_MISSING_SHARE:
                self._identify_new_language(sentence)
        if not (groups and self.dictionaries):
            return
        languages = [ENGLISH_CODE, *self.dictionaries]
        starts = np.cumsum([0, *map(len, groups[:-1])])
        all_scores = np.add.reduceat(score_words(features, indices, languages[1:]), starts, axis=1)
        for sentence, scores in zip(groups, all_scores.T, strict=True):
            best = int(scores.argmax())
            if scores[best] - scores[languages.index(self._languages[sentence[0]])] < _MIN_LOG_ODDS:
                continue
            if languages[best] == ENGLISH_CODE:
                if _has_coverage(features.is_in_dictionary[sentence]):
                    yield LanguageSpan(sentence, ENGLISH_CODE)
                continue
            dictionary = self.dictionaries[languages[best]]
            is_in_dictionary = look_up_tokens(dictionary, features.tokens, sentence)
            if is_in_dictionary.any() and _has_coverage(is_in_dictionary | features.is_in_dictionary[sentence]):
                yield LanguageSpan(sentence, dictionary.language, dictionary, is_in_dictionary)

    def _identify_new_language(self, sentence: Ints) -> None:
        """Add the dictionary of the language that the function words of `sentence` name, if it fits far better."""
        known_languages = list(self.dictionaries)
        codes = find_voted_languages(self._features, sentence)
        codes = [code for code in codes if code not in known_languages and self._catalog.find_dictionaries(code)]
        if codes and (code := identify_new_language(self._features, sentence, known_languages, codes)):
            span = choose_dictionary(self._features, sentence, code, self._catalog.find_dictionaries(code))
            if span.dictionary and span.is_in_dictionary is not None and _has_coverage(span.is_in_dictionary):
                self.dictionaries[code] = span.dictionary


def split_sentences(features: TokenFeatures, indices: Ints) -> list[Ints]:
    """Return the ascending token `indices`, grouped by sentence."""
    return np.split(indices, np.flatnonzero(np.diff(features.sentence_indices[indices])) + 1) if len(indices) else []


def find_voted_languages(features: TokenFeatures, sentence: Ints) -> list[str]:
    """Return the languages with most function words at the indices `sentence`. One is enough if it is not English."""
    other_words = map(features.tokens.get_word, sentence[~features.is_in_dictionary[sentence]].tolist())
    votes = count_language_votes(map(features.tokens.get_word, sentence.tolist())) + count_language_votes(other_words)
    min_votes = max(MIN_VOTES, *votes.values(), 0)
    return [code for code, count in votes.items() if count >= min_votes][:_MAX_TIED_LANGUAGES]


def _has_coverage(is_in_dictionary: Bools) -> bool:
    return bool((~is_in_dictionary).sum() <= max(1, _MAX_MISSING_SHARE * len(is_in_dictionary)))
