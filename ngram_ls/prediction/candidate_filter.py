"""The filter for blocked words, likely typos and random strings. It runs lazily, on words about to be suggested."""

from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ngram_ls.adaptation.base_model import BaseModel
from ngram_ls.arrays import Floats, MergedIds
from ngram_ls.prediction.cache_model import CacheComponent
from ngram_ls.prediction.first_pass import FirstPassModel, select_top_candidates
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.typo_detection import (
    VARIANT_COUNT_RATIO,
    is_habitual_misspelling,
    is_likely_typo,
    is_rare_variant,
)
from ngram_ls.text.chunks import normalize_word

_MIN_ESTABLISHED_COUNT = 12
"""From this count on, only a habitual misspelling is a typo."""
_MIN_TESTED_PROBABILITY = 0.01
"""The typo test costs as much as a whole keystroke, so a less likely word that needs it is rejected untested."""
_NAME_COUNT_MULTIPLIERS = (2, 7, 50)
"""For a word that is never in lower case, by its number of mid-sentence occurrences: 0, 1, or more."""
_MIN_STEM_LENGTH = 4
_MIN_RANDOM_STRING_LENGTH = 12
_MIN_RANDOM_NATS_PER_LETTER = 5
_OTHER_LANGUAGE_COUNT_MULTIPLIER = 5
"""Without a dictionary, many correct words are one edit from a more frequent word."""
_MIN_OTHER_LANGUAGE_OOV_TYPES = 30
"""With fewer distinct out-of-vocabulary words, repeated misspellings may be the cause of a high OOV rate."""
_MAX_COMPARED_WORDS = 200
_IN_ANY_DICTIONARY = (WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY).value
_BLOCKED = WordFlag.BLOCKED.value


@lru_cache(1 << 11)
def _is_random_string(base: BaseModel, word: str) -> bool:
    """Return whether `word` is a long run of improbable letters. The tokenizer detects keys with digits or capitals."""
    is_long = len(word) >= _MIN_RANDOM_STRING_LENGTH and word.isascii()
    return is_long and bool(
        base.character_model.score_words([word])[0] < -_MIN_RANDOM_NATS_PER_LETTER * (len(word) + 1)
    )


@lru_cache(8)
def _expand_blocked_words(forms: frozenset[str]) -> frozenset[str]:
    return frozenset(word + suffix for word in map(normalize_word, forms) for suffix in ("", "'s"))


class CandidateFilter:
    def __init__(self, first_pass: FirstPassModel) -> None:
        self._context = first_pass.context
        self._cache = first_pass.cache
        self._blocked_words = _expand_blocked_words(self._context.options.blocked_words)
        self._flags = self._context.base_statistics.lexicon.flags
        self._language = self._context.model.base.language
        self._is_typo_by_id: dict[int, bool] = {}
        self._frequent_words_by_initial: dict[str, tuple[list[str], Floats]] = {}

    def is_word_allowed(self, word_id: int, word: str, probability: float = 1.0) -> bool:
        """Return whether `word`, with the id `word_id` and the predicted `probability`, may be suggested."""
        if word in self._blocked_words:
            return False
        context = self._context
        language = context.cursor_language
        if language and language.excludes_english_words and not self._get_counts(np.array([word_id]))[0]:
            return word_id in self._user_word_ids
        flags = self._flags.item(word_id) if word_id < len(self._flags) else 0
        if (flags & _IN_ANY_DICTIONARY and not flags & _BLOCKED) or word_id in self._user_word_ids:
            return True
        if not context.is_other_language and _is_random_string(context.model.base, word):
            return False
        count = int(self._get_counts(np.array([word_id]))[0])
        if not count or flags & _IN_ANY_DICTIONARY:
            return count > 0
        if count < _MIN_ESTABLISHED_COUNT and probability < _MIN_TESTED_PROBABILITY and not context.is_other_language:
            return False
        if language and language.lexicon.contains_any_case(word):
            return True
        if word_id not in self._is_typo_by_id:
            is_misspelling = self._is_habitual_misspelling(word_id, word)
            self._is_typo_by_id[word_id] = is_misspelling or (
                count < _MIN_ESTABLISHED_COUNT and self._is_typo(word_id, word, count)
            )
        return not self._is_typo_by_id[word_id]

    def find_correction(self, word_id: int, word: str) -> str | None:
        """Return the intended word if `word` is a habitual misspelling that is not in the word list, or else None."""
        if (
            word_id < len(self._flags) and self._flags.item(word_id) & _IN_ANY_DICTIONARY
        ) or word_id in self._user_word_ids:
            return None
        if word != self._language.strip_possessive(word) or not self._is_habitual_misspelling(word_id, word):
            return None
        if word in self._language.run_together_words:
            return None
        return self._context.model.base.dictionary.suggest_corrections(word)[0].word

    def is_in_document_or_word_list(self, word_id: int) -> bool:
        return bool(self._context.document.word_counts[word_id]) or word_id in self._user_word_ids

    def is_unattested_name(self, word_id: int, form: str, is_sentence_start: bool) -> bool:
        """Return whether `form` is a name that the writer has not used with a capital letter."""
        flags = self._flags.item(word_id) if word_id < len(self._flags) else 0
        is_name = flags & WordFlag.PROPER_NOUN or (not is_sentence_start and form != form.lower())
        if not is_name or normalize_word(form).partition("'")[0] == "i" or word_id in self._user_word_ids:
            return False
        context = self._context
        corpus_count = context.corpus.case_counts[1, context.vocabulary.to_workspace_id(word_id)]
        return not corpus_count and not self._cache.get_counts(np.array([word_id]))[CacheComponent.CAPITALIZED, 0]

    def _is_habitual_misspelling(self, word_id: int, word: str) -> bool:
        context = self._context
        stem = self._language.strip_possessive(word)
        oov_type_count = context.document.vocabulary_size - len(context.vocabulary.base)
        if context.is_other_language and (context.cursor_language or oov_type_count >= _MIN_OTHER_LANGUAGE_OOV_TYPES):
            return False
        if stem != word and context.document.find_word_id(stem) in self._user_word_ids:
            return False
        # The test is stricter for a proper noun, so most words are cleared without counting their cases.
        if not is_habitual_misspelling(context.model.base.dictionary, stem, False):
            return False
        lower_count, mid_sentence_count = self._count_cases(word_id)
        is_proper_noun = not lower_count and mid_sentence_count > 0
        return not is_proper_noun or is_habitual_misspelling(context.model.base.dictionary, stem, True)

    def _is_typo(self, word_id: int, word: str, count: int) -> bool:
        context = self._context
        stem = self._language.strip_possessive(word)
        lemma = stem if stem != word or word.endswith("ys") else self._language.toggle_plural(word)
        lemma_id = context.document.find_word_id(lemma) if _MIN_STEM_LENGTH <= len(lemma) < len(word) else None
        if lemma_id and self.is_word_allowed(lemma_id, lemma):
            return False
        if self._is_typo_of_workspace_word(stem, count):
            return True
        if context.is_other_language:
            return False
        lower_count, mid_sentence_count = self._count_cases(word_id)
        count *= 1 if lower_count else _NAME_COUNT_MULTIPLIERS[min(mid_sentence_count, 2)]
        return is_likely_typo(context.model.base.dictionary, stem, count, not lower_count)

    def _count_cases(self, word_id: int) -> tuple[int, int]:
        """Return the counts of `word_id` in lower case, and capitalized directly after a word."""
        workspace_id = self._context.vocabulary.to_workspace_id(word_id)
        lower_count, _, mid_sentence_count = self._context.corpus.case_counts[:, workspace_id]
        cache_counts = self._cache.get_counts(np.array([word_id]))[:, 0]
        lower_count += cache_counts[CacheComponent.UNIGRAM] - cache_counts[CacheComponent.CAPITALIZED]
        return int(lower_count), int(mid_sentence_count + cache_counts[CacheComponent.MID_SENTENCE_CAPITALIZED])

    def _is_typo_of_workspace_word(self, word: str, count: int) -> bool:
        """Return whether `word`, which occurs `count` times, is a rare variant of a word that is in no dictionary."""
        context = self._context
        is_other_language = self._context.is_other_language
        if len(word) < _MIN_STEM_LENGTH + is_other_language:
            return False
        multiplier = _OTHER_LANGUAGE_COUNT_MULTIPLIER if is_other_language else 1
        min_count = VARIANT_COUNT_RATIO * multiplier if is_other_language else 2
        if word[0] not in self._frequent_words_by_initial:
            ids = context.document.find_ids_with_prefix(word[0])
            counts = self._get_counts(ids)
            ids = ids[counts >= min_count]
            counts = counts[counts >= min_count]
            is_compared = is_other_language | ~context.base_statistics.lexicon.has_any_flag(WordFlag.IN_DICTIONARY, ids)
            kept = select_top_candidates(counts * is_compared, _MAX_COMPARED_WORDS)
            self._frequent_words_by_initial[word[0]] = context.document.get_words(ids.take(kept)), counts.take(kept)
        words, counts = self._frequent_words_by_initial[word[0]]
        return any(
            is_rare_variant(word, count * multiplier, other, int(counts[index]))
            for other, _, index in process.extract(word, words, scorer=OSA.distance, score_cutoff=1, limit=None)
        )

    def _get_counts(self, ids: MergedIds) -> Floats:
        """Return the larger of the document and corpus counts: the distant passages of a long document are in both."""
        return np.maximum(self._context.document.word_counts.take(ids), self._context.corpus.model.get_word_counts(ids))

    @cached_property
    def _user_word_ids(self) -> set[int]:
        return set(self._context.document.user_word_ids.tolist())
