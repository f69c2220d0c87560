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
)
from ngram_ls.proofreading.token_features import TokenFeatures
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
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
_PASSAGE_PRIOR_WEIGHT = 5.0
"""In words."""
_MAX_SHORT_LENGTH = 4
_MAX_TYPO_COST = 5.5


class SentenceLanguages:
    """Arrays are indexed by token. Without a `catalog`, no other language has a dictionary.

    `get_paragraph_starts` gets the index of a passage, and only of one with a sentence outside the base language.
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
        """Whether the dictionary of the token's paragraph contains it, or without one the base model's."""
        self.has_other_dictionary = np.zeros(len(base_log_odds), np.bool_)
        self.dictionaries: list[dict[int, HunspellDictionary]] = [{} for _ in features.passages]
        """By passage, and then by the index in it of each word that `has_other_dictionary`."""
        self.unchecked_word_counts = [Counter[str]() for _ in features.passages]
        """By passage, and then by identified language that has no dictionary."""
        for index, passage_slice in enumerate(features.passage_slices):
            if catalog.is_pinned or not self.is_base_language[passage_slice].all():
                passage_features = features.select_passage(index)
                starts = get_paragraph_starts(index)
                log_odds = base_log_odds[passage_slice]
                is_base = self.is_base_language[passage_slice]
                self._apply_spans(index, find_language_spans(passage_features, log_odds, is_base, starts, catalog))

    def _apply_spans(self, passage_index: int, spans: list[LanguageSpan]) -> None:
        passage_slice = self._features.passage_slices[passage_index]
        sentences = self._features.sentence_indices[passage_slice]
        is_other_sentence = np.zeros(sentences[-1] + 1, np.bool_)
        for indices, language, dictionary, is_in_dictionary in spans:
            is_other_sentence[sentences[indices]] = True
            if dictionary:
                self.has_other_dictionary[passage_slice][indices] = True
                self.is_in_dictionary[passage_slice][indices] = is_in_dictionary
                self.dictionaries[passage_index] |= dict.fromkeys(indices.tolist(), dictionary)
            elif language:
                self.unchecked_word_counts[passage_index][language] += len(indices)
        self.is_base_language[passage_slice] &= ~is_other_sentence[sentences]
        self.is_known_language[passage_slice] &= ~is_other_sentence[sentences]

    def _find_typos_in_borderline_sentences(self, log_odds: Floats) -> list[int]:
        """Return the indices of the terms and typos that may be all that makes their sentences look foreign."""
        features = self._features
        totals = self._sum_by_sentence(log_odds)
        is_borderline = (totals >= THRESHOLD) & (totals < CERTAIN_THRESHOLD) & features.is_word
        is_borderline &= (features.sum_by_passage(log_odds) < 4 * CERTAIN_THRESHOLD).take(features.passage_indices)
        indices = np.flatnonzero(is_borderline)
        typos = []
        for sentence in np.split(indices, np.flatnonzero(np.diff(features.sentence_indices[indices])) + 1):
            words = {index: features.tokens.get_word(index) for index in sentence.tolist()}
            if words and max(count_language_votes(words.values()).values(), default=0) <= MIN_VOTES:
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
        passage_means = features.sum_by_passage(log_odds) / (features.sum_by_passage(features.is_word) + 20)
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
