"""Language identification, from dictionary membership and word frequency."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ngram_ls.arrays import Bools, Floats
from ngram_ls.languages.profiles import count_language_votes
from ngram_ls.proofreading.paragraph_languages import (
    CERTAIN_THRESHOLD,
    MIN_VOTES,
    THRESHOLD,
    LanguageSpan,
    find_language_spans,
    look_up_tokens,
)
from ngram_ls.proofreading.sentence_languages import SentenceClassifier, find_voted_languages, split_sentences
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary_catalog import ENGLISH_CODE, DictionaryCatalog
from ngram_ls.spelling.error_model import get_channel_cost
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.specialist_words import is_specialist_word

# A word's log-odds that its sentence is in another language. About half of any text is its language's most frequent
# words, and languages share only short or borrowed words.
_FREQUENT_WORD = -2.0
_KNOWN_WORD = -0.8
_SHORT_RARE_WORD = 0.8
_UNKNOWN_WORD = 2.0
_UNKNOWN_NAME = 0.8
_HIGH_LOG_FREQUENCY = np.log(3e-4)
_LOW_LOG_FREQUENCY = np.log(3e-5)
"""The bounds of a frequent word and of a rare one."""
_PASSAGE_PRIOR_WEIGHT = 5.0
"""In words."""
_PASSAGE_PSEUDO_WORD_COUNT = 20
"""Neutral words that weaken the prior from a short passage."""
_MAX_SHORT_LENGTH = 4
"""Short foreign words are often rare English ones by chance."""
_MAX_TYPO_COST = 5.5
"""In nats: one common edit."""


class SentenceLanguages:
    """Arrays are indexed by token. Without a `catalog`, no other language has a dictionary.

    `get_paragraph_starts` gets the index of a passage, and only of one that may have another language.
    """

    def __init__(
        self,
        features: TokenFeatures,
        catalog: DictionaryCatalog | None = None,
        get_paragraph_starts: Callable[[int], list[int]] = lambda _: [],
    ) -> None:
        self._features = features
        base = features.base
        catalog = catalog or DictionaryCatalog((), "en")
        is_lower_case_name = features.is_lower_case & base.lexicon.has_any_flag(WordFlag.PROPER_NOUN, features.base_ids)
        is_base_word = features.is_in_dictionary & ~is_lower_case_name
        is_known_word = is_base_word | (features.get_word_counts(features.ids, slice(None)) > 0)
        self.language_log_odds = self._score_tokens(is_known_word, features.log_frequencies)
        """Each token's log-odds that its language is neither the base model's nor the workspace's."""
        base_log_odds = self._score_tokens(is_base_word, base.log_frequencies.take(features.base_ids))
        typos = self._find_typos_in_borderline_sentences(base_log_odds)
        base_log_odds[typos] = self.language_log_odds[typos] = 0
        self.is_base_language: Bools = self._sum_by_sentence(base_log_odds) < THRESHOLD
        self.is_known_language: Bools = self._sum_by_sentence(self.language_log_odds) < THRESHOLD
        """Whether the sentence is in the base language, though it may be dense with the workspace's terms."""
        self.is_in_dictionary = features.is_in_dictionary.copy()
        """Whether the dictionary of the token's sentence contains it, or that of another language of its passage."""
        self.has_other_dictionary = np.zeros(len(base_log_odds), np.bool_)
        self.dictionaries: list[dict[int, HunspellDictionary]] = [{} for _ in features.passages]
        """By passage, and then by the index in it of each word that `has_other_dictionary`."""
        self.unchecked_word_counts = [Counter[str]() for _ in features.passages]
        """By passage, and then by identified language that has no dictionary."""
        doubtful_passages = self._find_passages_with_foreign_words(base_log_odds) if catalog.is_enabled else ()
        for index, passage_slice in enumerate(features.passage_slices):
            is_base = self.is_base_language[passage_slice]
            if catalog.is_pinned or index in doubtful_passages or not is_base.all():
                passage_features = features.select_passage(index)
                log_odds = base_log_odds[passage_slice]
                spans = find_language_spans(passage_features, log_odds, is_base, get_paragraph_starts(index), catalog)
                self._apply_spans(index, spans)
                if catalog.is_enabled and not catalog.is_pinned:
                    classifier = SentenceClassifier(passage_features, spans, catalog)
                    self._apply_spans(index, list(classifier.find_sentence_spans()))
                    self._accept_words_of_any_language(index, list(classifier.dictionaries.values()))

    def _apply_spans(self, passage_index: int, spans: list[LanguageSpan]) -> None:
        """Give `spans` their languages, in place of any that they had."""
        passage_slice = self._features.passage_slices[passage_index]
        sentences = self._features.sentence_indices[passage_slice]
        dictionaries = self.dictionaries[passage_index]
        is_other_sentence = np.zeros(sentences[-1] + 1, np.bool_)
        is_base_sentence = is_other_sentence.copy()
        for indices, language, dictionary, is_in_dictionary in spans:
            (is_base_sentence if language == ENGLISH_CODE else is_other_sentence)[sentences[indices]] = True
            self.has_other_dictionary[passage_slice][indices] = bool(dictionary)
            if dictionary:
                self.is_in_dictionary[passage_slice][indices] = is_in_dictionary
                dictionaries |= dict.fromkeys(indices.tolist(), dictionary)
            elif language == ENGLISH_CODE:
                self.is_in_dictionary[passage_slice][indices] = self._features.is_in_dictionary[passage_slice][indices]
            elif language:
                self.unchecked_word_counts[passage_index][language] += len(indices)
        for flags in (self.is_base_language, self.is_known_language):
            flags[passage_slice] &= ~is_other_sentence[sentences]
            flags[passage_slice] |= is_base_sentence[sentences]

    def _accept_words_of_any_language(self, passage_index: int, dictionaries: list[HunspellDictionary]) -> None:
        """Count a word as correct if one of the passage's `dictionaries` has it, whatever its sentence's language."""
        passage_slice = self._features.passage_slices[passage_index]
        for dictionary in dictionaries:
            is_missing = self._features.is_word[passage_slice] & ~self.is_in_dictionary[passage_slice]
            if len(dictionaries) == 1:  # It has already rejected the words of its own sentences.
                is_missing &= ~self.has_other_dictionary[passage_slice]
            indices = np.flatnonzero(is_missing) + passage_slice.start
            self.is_in_dictionary[indices] = look_up_tokens(dictionary, self._features.tokens, indices)

    def _find_passages_with_foreign_words(self, log_odds: Floats) -> set[int]:
        """Return the passages with a sentence that has a foreign function word, but too little other evidence."""
        features = self._features
        sentences = features.sentence_indices
        is_doubtful = np.bincount(sentences, log_odds).take(sentences) > 0
        return {
            features.passage_indices.item(sentence[0])
            for sentence in split_sentences(
                features, np.flatnonzero(is_doubtful & self.is_base_language & features.is_word)
            )
            if find_voted_languages(features, sentence)
        }

    def _find_typos_in_borderline_sentences(self, log_odds: Floats) -> list[int]:
        """Return the indices of the terms and typos that may be all that makes their sentences look foreign."""
        features = self._features
        totals = self._sum_by_sentence(log_odds)
        is_borderline = (totals >= THRESHOLD) & (totals < CERTAIN_THRESHOLD) & features.is_word
        is_borderline &= (features.sum_by_passage(log_odds) < 4 * CERTAIN_THRESHOLD).take(features.passage_indices)
        typos = []
        for sentence in split_sentences(features, np.flatnonzero(is_borderline)):
            words = {index: features.tokens.get_word(index) for index in sentence.tolist()}
            if max(count_language_votes(words.values()).values(), default=0) <= MIN_VOTES:
                non_words = (index for index in words if not features.is_in_dictionary[index])
                typos += [index for index in non_words if self._is_typo_or_term(words[index])]
        return typos

    def _score_tokens(self, is_known: Bools, log_frequencies: Floats) -> Floats:
        features = self._features
        log_odds = np.full(len(is_known), _KNOWN_WORD)
        log_odds[(features.lengths <= _MAX_SHORT_LENGTH) & (log_frequencies < _LOW_LOG_FREQUENCY)] = _SHORT_RARE_WORD
        log_odds[(features.lengths > 1) & (log_frequencies > _HIGH_LOG_FREQUENCY)] = _FREQUENT_WORD
        log_odds[~is_known] = np.where(features.has_capitals[~is_known], _UNKNOWN_NAME, _UNKNOWN_WORD)
        log_odds[~features.is_word] = 0
        return log_odds

    def _sum_by_sentence(self, log_odds: Floats) -> Floats:
        features = self._features
        sentences = self._features.sentence_indices
        word_counts = features.sum_by_passage(features.is_word) + _PASSAGE_PSEUDO_WORD_COUNT
        passage_means = features.sum_by_passage(log_odds) / word_counts
        priors = _PASSAGE_PRIOR_WEIGHT * np.maximum(passage_means, 0)
        totals: Floats = np.bincount(sentences, log_odds).take(sentences) + priors.take(features.passage_indices)
        return totals

    def _is_typo_or_term(self, word: str) -> bool:
        """Return whether `word` is a specialist word or a likely typo, and so no evidence of another language."""
        dictionary = self._features.base.dictionary
        return is_specialist_word(dictionary, word) or any(
            get_channel_cost(operations) < _MAX_TYPO_COST
            if len(word) > _MAX_SHORT_LENGTH
            else operations[0] == "transposition"
            for intended_word, operations in dictionary.suggest_corrections(word)[:2]
            if dictionary.get_log_frequency(intended_word) > _LOW_LOG_FREQUENCY
        )
