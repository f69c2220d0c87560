"""Builds confusion sets: the common words for which each correctly spelled word may be an error."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from rapidfuzz.distance import OSA

from ngram_ls.spelling.candidate_index import CandidateIndex
from ngram_ls.spelling.error_model import find_edit_operations, get_channel_cost
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.lexicon_dictionary import LexiconDictionary

_MIN_LOG_FREQUENCY = -14.7
"""A rarer word is never proposed."""
_COMMON_LOG_FREQUENCY = -11.5
"""Two words with one phonetic key are confusable if both are this frequent."""
_UNSTRESSED_LOG_FREQUENCY = -7.5
"""The same for short words."""
_MAX_SHORT_WORD_LENGTH = 4
"""A short word's vowel is not confused, unless the word is so common that it is seldom stressed."""
_MAX_LOG_FREQUENCY_RATIO = 5.7
"""A word is no error for one that is 300 times as rare."""
_MAX_SET_SIZE = 20
"""Bounds the candidates of each token."""
_HOMOPHONE_COST = 1.5
"""The cap on the channel cost between homophones."""
PHONETIC_COST = 2.0
"""The cap on the channel cost between words that sound alike."""
_MAX_COST = 8.0
"""The highest channel cost for any other pair."""
_NEVER_INTENDED = WordFlag.BLOCKED | WordFlag.PROPER_NOUN | WordFlag.GB_ONLY


def write_candidate_index(dictionary: LexiconDictionary, path: Path) -> CandidateIndex:
    """Return the candidate index of `dictionary` with new confusion sets, having written it to `path`."""
    index = dictionary.build_candidate_index()
    confusion_sets = build_confusion_sets(dictionary, np.flatnonzero(index.phonetic_hashes).tolist())
    index = index.replace_confusion_sets(confusion_sets)
    index.save(path, dictionary.fingerprint)
    return index


def build_confusion_sets(dictionary: LexiconDictionary, ids: list[int]) -> list[list[tuple[int, float]]]:
    """Return, by base id, the `ids` that are one edit or suffix away or sound the same, with their channel costs."""
    words = dictionary.vocabulary.words
    log_frequencies = dictionary.log_frequencies.tolist()
    lexicon = dictionary.lexicon
    language = dictionary.language
    pronunciations = lexicon.pronunciation_ids.tolist()
    # Unstressed, "a" and "e" are one sound: then and than, affect and effect.
    encodings = [encoding.replace("a", "e") for encoding in language.encode_phonetic(words)]

    def get_bucket_keys(word_id: int) -> set[str | int]:
        word = words[word_id]
        deletions = (word[:index] + word[index + 1 :] for index in range(len(word)))
        roots = language.get_adjective_and_adverb_roots(word)
        return {word, *roots, *deletions, encodings[word_id], pronunciations[word_id] or word}

    def get_confusion_cost(word_id: int, other_id: int) -> float | None:
        short_word, long_word = sorted((words[word_id], words[other_id]), key=len)
        log_frequency = min(log_frequencies[word_id], log_frequencies[other_id])
        is_homophone = pronunciations[word_id] == pronunciations[other_id] > 0
        is_derived = len(short_word) > 3 and short_word in language.get_adjective_and_adverb_roots(long_word)
        is_phonetic = encodings[word_id] == encodings[other_id] and log_frequency > (
            _COMMON_LOG_FREQUENCY if len(long_word) > _MAX_SHORT_WORD_LENGTH else _UNSTRESSED_LOG_FREQUENCY
        )
        is_confusable = is_homophone or is_phonetic or is_derived or OSA.distance(short_word, long_word) == 1
        # A trigram's context is too short to judge number and tense.
        if not is_confusable or language.is_inflection(short_word, long_word):
            return None
        max_cost = _HOMOPHONE_COST if is_homophone else PHONETIC_COST if is_phonetic else _MAX_COST
        return min(get_channel_cost(find_edit_operations(words[word_id], words[other_id])), max_cost)

    buckets = defaultdict(list)
    for word_id in ids:
        if log_frequencies[word_id] > _MIN_LOG_FREQUENCY and not lexicon.flags[word_id] & _NEVER_INTENDED:
            for key in get_bucket_keys(word_id):
                buckets[key].append(word_id)
    confusion_sets: list[list[tuple[int, float]]] = [[] for _ in words]
    for word_id in ids:
        other_ids = {other_id for key in get_bucket_keys(word_id) for other_id in buckets.get(key, ())}
        members = [
            (other_id, cost)
            for other_id in sorted(other_ids - {word_id, int(lexicon.dialect_variants[word_id])})
            if log_frequencies[other_id] > log_frequencies[word_id] - _MAX_LOG_FREQUENCY_RATIO
            and (cost := get_confusion_cost(word_id, other_id)) is not None
        ]
        confusion_sets[word_id] = sorted(members, key=lambda member: member[1] - log_frequencies[member[0]])[
            :_MAX_SET_SIZE
        ]
    for observed_word, intended_word in language.extra_homophones:
        confusion_sets[words.index(observed_word)].append((words.index(intended_word), PHONETIC_COST))
    return confusion_sets
