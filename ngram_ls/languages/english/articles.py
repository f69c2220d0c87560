"""Whether an English word takes "a" or "an"."""

import re

from ngram_ls.languages.english.phonetics import VOWELS

_VOWEL_ONSET = re.compile(r"[aei](?!u|w)|o(?!n[ce]|u)")
_CONSONANT_ONSET = re.compile(r"[bcdgjkpqtvwz]|(?:[fmnrsl]|f[lr]|s[chklmnptw]|s[cpt]r)[aeiou]")
_VARIABLE_ONSET = re.compile(r"hist|herb|homage|hotel|habit|horr|hyp|hero|sql|faq|ur[il]\b")
_INITIALISM_ONSET = re.compile(r"[^aeiouy]+$|[hlmnrx][^aeiouyh]|f[^aeiouylrj]|s[bdfgjrsvxz]")
"""Consonant clusters that start no English word, so that "rsync" may be read letter by letter."""
_LETTERS_WITH_VOWEL_ONSET = "aefhilmnorsx"


def has_vowel_onset(word: str, dictionary_value: bool | None, is_upper_case: bool) -> bool | None:
    if _VARIABLE_ONSET.match(word) or (_INITIALISM_ONSET.match(word) and not is_upper_case):
        return None
    as_word = dictionary_value
    if as_word is None:
        as_word = True if _VOWEL_ONSET.match(word) else False if _CONSONANT_ONSET.match(word) else None
    if is_upper_case or len(word) == 1:
        as_letters = word[0] in _LETTERS_WITH_VOWEL_ONSET
        is_pronounceable = len(word) > 2 and not VOWELS.isdisjoint(word)
        return as_letters if as_letters == as_word or not is_pronounceable else None
    return as_word
