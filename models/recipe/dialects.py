"""Pairs the British and American spellings of a word."""

import re
from collections import defaultdict

from rapidfuzz.distance import Levenshtein

# Each rule removes one regular difference, so that both spellings of a word get the same key.
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("grey", "gray"),
        ("our", "or"),
        ("oul", "ol"),
        ("[ao]e(?=.)", "e"),
        ("ll", "l"),
        ("ph", "f"),
        ("mme", "m"),
        ("chequ(?:e(?=s?$|book))?", "check"),
        ("gue", "g"),
        ("z", "s"),
        ("enc", "ens"),
        ("sc", "sk"),
        ("plough", "plow"),
        ("draught", "draft"),
        ("(?<=[btgvhc])(?:re|er)e?", "r"),
        ("(?<=g)e(?=ing|ment)|(?<=[ksv])e(?=abl)", ""),
        ("pyjama", "pajama"),
        ("aluminium", "aluminum"),
        ("jewelery", "jewelry"),
        ("eroplane", "airplane"),
        ("artefact", "artifact"),
        ("moustach", "mustach"),
        ("speciality", "specialty"),
        ("specialitie", "specialtie"),
        ("practis", "practic"),
        ("tyre", "tire"),
        ("kerb", "curb"),
        ("(?<=p)p(?=ed|ing|er)|(?<=t)t(?=ed|ing|or|er)", ""),
    ]
]


def _get_dialect_key(word: str) -> str:
    for pattern, replacement in _RULES:
        word = pattern.sub(replacement, word)
    return word


def pair_us_spellings(british: set[str], american: set[str]) -> dict[str, str]:
    """Return, for each of `british` that has one, the nearest word of `american` with the same dialect key."""
    words_by_key = defaultdict(list)
    for word in sorted(american):
        words_by_key[_get_dialect_key(word)].append(word)
    return {
        word: min(candidates, key=lambda candidate: Levenshtein.distance(word, candidate))
        for word in sorted(british)
        if (candidates := words_by_key.get(_get_dialect_key(word)))
    }
