"""Whether an out-of-dictionary word is a typo, or a name or term. Completion and proofreading share these tests."""

import math
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.spelling.dictionary import SpellingCandidate
from ngram_ls.spelling.error_model import find_edit_operations, get_channel_cost
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.lexicon_dictionary import LexiconDictionary
from ngram_ls.spelling.specialist_words import is_specialist_word

VARIANT_COUNT_RATIO = 4
"""How much more frequent a word must be than its misspelling."""
MAX_SINGLE_EDIT_COST = 7.5
"""The channel cost of the least likely single edit."""
_MIN_TYPO_LOG_ODDS = 1
"""Of an error against a new word, for a word that is used once."""
_USE_COUNT_WEIGHT = 2
"""That threshold rises by this times the log of the uses."""
_PROPER_NOUN_LOG_ODDS = 5.0
"""Added to the thresholds for a name, since new names are common."""
_MIN_HABITUAL_LOG_ODDS = 5.0
"""Of an error against a new word, for a word that is used repeatedly."""
_MAX_SIMPLE_ERROR_COST = 3.5
"""The channel cost up to which even a well-formed word, or one with another initial, is an error."""
_MAX_NON_PHONETIC_COST = 5.0
"""A costlier error is repeated only if it sounds right."""
_MIN_NAME_LENGTH = 7
"""A shorter name is near some word by chance."""
_MIN_NAME_LOG_FREQUENCY = -12.0
"""Only a name this well known has habitual misspellings."""
_MIN_INNER_LOG_ODDS = 10.0
"""The least log-odds of an error inside a long word."""
_MAX_INNER_COST = 6.5
"""The highest channel cost of such an error."""
_MIN_INNER_LOG_FREQUENCIES = {False: -13.0, True: -11.0}
"""By whether the word is a proper noun."""
_MIN_DELIBERATE_COUNT = 4
"""An accidental error is not made this often, so such a word is a term or a habitual misspelling."""
_HABITUAL_LIMITS = (
    # Minimum length of the word, minimum log frequency of its correction, maximum channel cost. A short string is
    # near some word by chance, so it needs a likelier error for a more frequent word.
    (3, -6.5, 2.95),
    (4, -8.0, 3.5),
    (5, -12.5, 2.81),
    (5, -10.5, 3.5),
    (6, -14.0, 3.5),
    (6, -12.0, 5.0),
    (8, -13.8, 5.0),
    (9, -13.8, 7.0),
    (10, -11.0, 9.0),
)


@lru_cache(1 << 10)
def is_likely_typo(dictionary: LexiconDictionary, word: str, count: int, is_proper_noun: bool) -> bool:
    """Return whether `word`, used `count` times, is likelier an error for a word of `dictionary` than a new word."""
    if is_specialist_word(dictionary, word):
        return False
    if count >= _MIN_DELIBERATE_COUNT and not is_proper_noun:
        return is_habitual_misspelling(dictionary, word, False)
    threshold = _MIN_TYPO_LOG_ODDS + _USE_COUNT_WEIGHT * math.log(max(count, 1))
    if is_proper_noun:
        threshold += _PROPER_NOUN_LOG_ODDS
    log_odds = _compute_log_odds(dictionary, word, dictionary.suggest_corrections(word))
    return log_odds > threshold or is_habitual_misspelling(dictionary, word, is_proper_noun)


@lru_cache(1 << 10)
def is_habitual_misspelling(dictionary: LexiconDictionary, word: str, is_proper_noun: bool) -> bool:
    """Return whether `word` is so likely an error for a common word that no number of uses makes it a new word."""
    lexicon = dictionary.lexicon
    language = dictionary.language
    get_id = dictionary.vocabulary.get_id
    is_in_any_dictionary = lexicon.flags.item(get_id(word)) & (WordFlag.IN_DICTIONARY | WordFlag.IN_EXTENDED_DICTIONARY)
    if is_in_any_dictionary or (is_proper_noun and len(word) < _MIN_NAME_LENGTH):
        return False
    if word in language.run_together_words:
        return True
    toggled_word = language.toggle_plural(word)
    root_ids = map(get_id, (language.strip_derivational_affix(word), toggled_word))
    is_well_formed = any(lexicon.flags.item(word_id) & WordFlag.IN_DICTIONARY for word_id in root_ids)

    def is_common_error(candidate: SpellingCandidate) -> bool:
        cost = get_channel_cost(candidate.edit_operations)
        log_frequency = dictionary.get_log_frequency(candidate.word)
        is_phonetic = not {"phonetic", "same_phonetic_key"}.isdisjoint(candidate.edit_operations)
        is_distinct = is_well_formed or word[0] != candidate.word[0]
        if (is_distinct and cost > _MAX_SIMPLE_ERROR_COST) or (not is_phonetic and cost > _MAX_NON_PHONETIC_COST):
            return False
        is_common_name = lexicon.forms[get_id(candidate.word)] and log_frequency > _MIN_NAME_LOG_FREQUENCY
        if candidate.word == toggled_word or (
            is_proper_noun and (not is_common_name or share_stem(word, candidate.word))
        ):
            return False
        return any(
            len(word) >= min_length and log_frequency > min_log_frequency and cost < max_cost
            for min_length, min_log_frequency, max_cost in _HABITUAL_LIMITS
        )

    def is_inner_error(candidate: SpellingCandidate) -> bool:
        """Jargon differs from a common word at its start or end, so a long word that differs inside is an error."""
        other = candidate.word
        is_name = bool(lexicon.forms[get_id(candidate.word)])
        return (
            len(word) >= _MIN_NAME_LENGTH
            and (word[:2], word[-2:]) == (other[:2], other[-2:])
            and not is_well_formed
            and (is_name or not is_proper_noun)
            and dictionary.get_log_frequency(other) > _MIN_INNER_LOG_FREQUENCIES[is_proper_noun]
            and get_channel_cost(candidate.edit_operations) < _MAX_INNER_COST
            and _compute_log_odds(dictionary, word, [candidate]) > _MIN_INNER_LOG_ODDS
        )

    alternatives = language.list_alternative_derivations(word)
    candidates = [
        correction
        for correction in dictionary.suggest_corrections(word)
        if is_common_error(correction)
        or is_inner_error(correction)
        or (correction.word in alternatives and not is_proper_noun)
    ]
    threshold = _MIN_HABITUAL_LOG_ODDS
    if is_proper_noun:
        threshold += _PROPER_NOUN_LOG_ODDS
    return _compute_log_odds(dictionary, word, candidates) > threshold and not is_specialist_word(dictionary, word)


def is_rare_variant(word: str, count: int, other_word: str, other_count: int) -> bool:
    """Return whether `word`, used `count` times, is one edit from the writer's far more frequent `other_word`.

    Words that differ only at the end are inflections or distinct names, as "Maren" and "Marek" are.
    """
    if len(word) < 4 or other_count < (VARIANT_COUNT_RATIO * count if count > 1 else 2) or word == other_word:
        return False
    if share_stem(word, other_word) and Postfix.similarity(word, other_word) < 2:
        return False
    return get_channel_cost(find_edit_operations(word, other_word)) < MAX_SINGLE_EDIT_COST


def share_stem(word: str, other_word: str) -> bool:
    """Return whether `word` and `other_word` differ only at the end."""
    return Prefix.similarity(word, other_word) >= min(len(word), len(other_word) - 1)


def _compute_log_odds(dictionary: LexiconDictionary, word: str, candidates: Sequence[SpellingCandidate]) -> float:
    """Return the log-odds that `word` is an error for the best of `candidates`, against its being a new word."""
    if not candidates:
        return -math.inf
    as_error = max(dictionary.get_log_frequency(other) - get_channel_cost(edits) for other, edits in candidates)
    return float(as_error - dictionary.log_frequencies[UNKNOWN] - dictionary.character_model.score_words([word])[0])
