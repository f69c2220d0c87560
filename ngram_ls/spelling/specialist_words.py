"""Accepts the terms, rare words and well-formed derivations that the base lexicon lacks."""

import math
from functools import lru_cache
from string import ascii_lowercase

from ngram_ls.spelling.error_model import enumerate_single_edits, get_channel_cost
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.spelling.lexicon_dictionary import LexiconDictionary
from ngram_ls.spelling.supplement import SupplementFlag, load_supplement

_MAX_AFFIX_COUNT = 3
"""With more, most strings have a derivation."""
_AFFIX_COST = 4.5
"""In nats: a derived word is about a hundredth as frequent as its stem."""
_MIN_STEM_LENGTH = 6
"""Of a stem that is a term or a rare word."""
_TERM_LOG_PROBABILITY = -14.0
"""Assumed for a listed term, and the most that a derivation gets."""
_RARE_WORD_LOG_PROBABILITY = -17.5
"""Assumed for a listed rare word."""
_MIN_DERIVED_LOG_PROBABILITY = -22.0
"""The least that a derivation gets."""
_MIN_HOMOPHONE_LOG_FREQUENCY = -14.5
"""A word that sounds like one this frequent may be a misspelling of it."""
_MAX_HOMOPHONE_COST = 7.5
"""The highest channel cost of such a misspelling."""
_MIN_CORRECTED_TERM_LENGTH = 7
"""A shorter word is one edit from some term by chance."""


@lru_cache(1 << 10)
def is_specialist_word(dictionary: LexiconDictionary, word: str) -> bool:
    """Return whether `word`, which `dictionary` lacks, is a term, or a rare or derived word that is no likely typo."""
    language = dictionary.language
    if load_supplement().has_any_flag(SupplementFlag.TERM, word):
        return True
    if (variant := language.simplify_digraphs(word)) != word and (
        _has_flag(dictionary, variant, WordFlag.IN_DICTIONARY) or is_specialist_word(dictionary, variant)
    ):
        return True
    if word in language.run_together_words or (log_probability := _estimate_log_probability(dictionary, word)) is None:
        return False
    has_alternative = any(
        _has_flag(dictionary, alternative, WordFlag.IN_DICTIONARY)
        for alternative in language.list_alternative_derivations(word)
    )
    return not has_alternative and not _resembles_typo(dictionary, word, log_probability)


@lru_cache(1 << 10)
def find_similar_terms(word: str) -> tuple[str, ...]:
    """Return the specialist terms that are one edit from `word`, if it is long enough for that to be no chance."""
    supplement = load_supplement()
    edits = enumerate_single_edits(word, ascii_lowercase) if len(word) >= _MIN_CORRECTED_TERM_LENGTH else ()
    words = sorted(set(filter(supplement.trie.__contains__, edits)) - {word})
    return tuple(other for other in words if supplement.has_any_flag(SupplementFlag.TERM, other))


def _estimate_log_probability(dictionary: LexiconDictionary, word: str) -> float | None:
    """Return a rough log probability of `word` as a correct word, or None if it is neither listed nor derived."""
    supplement = load_supplement()
    singular = min(word, dictionary.language.toggle_plural(word), key=len)
    log_probability = _score_derivation(dictionary, word, _MAX_AFFIX_COUNT)
    # The dictionary has the plurals that its own nouns take.
    if singular != word and not _has_flag(dictionary, singular, WordFlag.IN_DICTIONARY):
        if len(singular) >= _MIN_STEM_LENGTH and supplement.has_any_flag(SupplementFlag.TERM, singular):
            return _TERM_LOG_PROBABILITY
        log_probability = max(log_probability, _score_derivation(dictionary, singular, _MAX_AFFIX_COUNT))
    is_listed = supplement.has_any_flag(SupplementFlag.RARE_WORD, word)
    if log_probability == -math.inf and not is_listed:
        return None
    minimum = _RARE_WORD_LOG_PROBABILITY if is_listed else _MIN_DERIVED_LOG_PROBABILITY
    return min(max(log_probability, minimum), _TERM_LOG_PROBABILITY)


def _score_derivation(dictionary: LexiconDictionary, word: str, max_affix_count: int) -> float:
    """Return the log frequency of the likeliest stem of `word`, less a cost for each affix, or -inf if it has none."""
    if dictionary.language.is_neoclassical_compound(word):
        return _TERM_LOG_PROBABILITY
    scores = [
        dictionary.get_log_frequency(stem)
        if _has_flag(dictionary, stem, WordFlag.IN_DICTIONARY)
        else _TERM_LOG_PROBABILITY
        for stem in dictionary.language.list_derivation_stems(word)
        if _is_stem(dictionary, stem)
    ]
    if max_affix_count > 1:
        stems = dictionary.language.list_derivation_stems(word)
        scores += [_score_derivation(dictionary, stem, max_affix_count - 1) for stem in stems]
    return max(scores, default=-math.inf) - _AFFIX_COST


def _is_stem(dictionary: LexiconDictionary, word: str) -> bool:
    if _has_flag(dictionary, word, WordFlag.IN_DICTIONARY):
        return not _has_flag(dictionary, word, WordFlag.PROPER_NOUN)
    return len(word) >= _MIN_STEM_LENGTH and (
        _has_flag(dictionary, word, WordFlag.IN_EXTENDED_DICTIONARY)
        or load_supplement().has_any_flag(SupplementFlag.TERM, word)
    )


def _has_flag(dictionary: LexiconDictionary, word: str, flag: WordFlag) -> bool:
    return bool(dictionary.lexicon.flags.item(dictionary.vocabulary.get_id(word)) & flag.value)


def _resembles_typo(dictionary: LexiconDictionary, word: str, log_probability: float) -> bool:
    """Return whether `word` sounds like a word of `dictionary`, or exceeds `log_probability` as an error for one."""
    standard_word = dictionary.language.get_standard_spelling(word, False)
    for other, operations in dictionary.suggest_corrections(word):
        cost = get_channel_cost(operations)
        log_frequency = dictionary.get_log_frequency(other)
        is_homophone = not {"phonetic", "same_phonetic_key"}.isdisjoint(operations) and cost < _MAX_HOMOPHONE_COST
        is_likely = log_frequency - cost > log_probability or (
            is_homophone and log_frequency > _MIN_HOMOPHONE_LOG_FREQUENCY
        )
        if is_likely and other != standard_word:
            return True
    return False
